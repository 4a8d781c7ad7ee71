"""Each fact has a rule, a sentence and an entry in the manual; and a collector needs no sandbox."""

import re
from pathlib import Path

from judge.evidence.base_files import BaseFiles
from judge.evidence.context import Wishes
from judge.evidence.planner import Planner
from judge.policy import POLICY
from judge.types.contest import Contest, FileChange, MergedCandidate, Subject
from judge.types.facts import Fact
from judge.types.runs import Case, Outcome, Run, Step, Suite, written

ROOT = Path(__file__).parents[2]


def test_the_policy_and_the_manual_name_the_same_facts():
    manual = re.findall(r"(?m)^\| `([a-z-]+)` \|", (ROOT / "docs/findings.md").read_text("utf-8"))
    assert sorted(POLICY) == sorted(manual)


def test_collectors_read_recorded_runs():
    change = FileChange("a.c", written("old"), written("new"))
    candidates = (MergedCandidate(label="x", changes=(change,)),)
    contest = Contest(
        title="", issue_text="", subject=Subject(), base_tree="", base_paths=frozenset(), candidates=candidates
    )
    suite = Suite(base_tree="", image="", test="check && lint", steps=("check", "lint"))
    planner, done = Planner(contest, suite, BaseFiles(frozenset(), lambda _: None)), {}

    def recorded(spec):
        steps = (Step("check", 0, True), Step("lint", int(bool(spec.code)), False))
        return Run(exit_code=steps[1].exit_code, cases=(Case("suite", "test_a", Outcome.PASSED),), steps=steps)

    while (plan := planner.plan(done, Wishes())).wanted:
        done |= {spec.key: recorded(spec) for spec in plan.wanted}
    (fact,) = (each for each in plan.observations if isinstance(each, Fact))
    assert (fact.id, fact.candidate, fact.values["step"], fact.values["tests_pass"]) == (
        "step-fails",
        "x",
        "lint",
        True,
    )

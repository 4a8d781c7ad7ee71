"""The engine's rule for a steady result, on recorded runs."""

import json
from types import SimpleNamespace

from judge.evidence.base_files import BaseFiles
from judge.evidence.baseline import Baseline
from judge.evidence.candidate_files import CandidateFiles
from judge.evidence.context import Context
from judge.evidence.runs import Runs
from judge.evidence.statements import Step
from judge.evidence.trials.engine import steady_rows
from judge.evidence.trials.statements import Statement, Statements
from judge.types.contest import FileChange, MergedCandidate
from judge.types.runs import Run, Suite, written

SUITE, BASE = Suite(base_tree="", image="", test="pytest"), BaseFiles(frozenset(), {}.get)
DIALECT = SimpleNamespace(COMMAND="python", script=lambda *_: ({}, {}))


def table(values, wanted=None):
    """`values` has what each version gives, run after run. Returns the row's outcomes, and who ran twice."""
    changes = {label: (FileChange("lib.c", None, written(label)),) for label in values if label != "base"}
    candidates = [CandidateFiles(MergedCandidate(label=k, changes=v), SUITE, BASE) for k, v in changes.items()]
    done, repeated = {}, []
    while True:
        runs = Runs(SUITE, done, ())
        context = Context(None, BASE, Baseline(Run(exit_code=0)), runs, candidates, candidates)
        statements = [Statement("q", "try", Step("f()"))]
        inputs = Statements(
            context=context, about="", dialect=DIALECT, statements=statements, made_up=False, verdicts=list
        )
        rows, _ = steady_rows(context, inputs, candidates)
        if not runs.wanted:
            given = [{"base": row.base, **row.behaviours} for row in rows]
            return {label: each.text for row in given for label, each in row.items() if each}, sorted(repeated)
        for spec in runs.wanted.values():
            label = spec.code["lib.c"].text if spec.code else "base"
            value = values[label][spec.attempt]
            record = {"id": "q", "value": value, "held": None if wanted is None else value == wanted}
            done[spec.key] = Run(exit_code=0, records={f"watch{spec.tag}.jsonl": json.dumps(record)})
            if spec.attempt:
                repeated.append(label)


def test_nothing_is_repeated_where_all_agree():
    assert table({"base": "1", "a": "1", "b": "1"}) == ({"base": "1", "a": "1", "b": "1"}, [])


def test_repeats_grow_with_the_behaviours_and_not_with_the_candidates():
    values = {"base": "00"} | {f"c{number}": str(number % 3 + 1) * 2 for number in range(30)}
    outcomes, repeated = table(values)
    assert (len(outcomes), len(repeated)) == (31, 4)
    assert len(table(values, wanted="1")[1]) == 5


def test_a_value_that_changes_between_runs_is_no_row():
    assert table({"base": "12", "a": "33"})[0] == {}


def test_a_miss_that_does_not_happen_again_counts_against_nobody():
    outcomes, _ = table({"base": "00", "right": "5", "by-chance": "45", "twice": "44"}, wanted="5")
    assert outcomes == {"right": "5"}


def test_a_miss_is_steady_whatever_its_value():
    assert table({"base": "01", "right": "5"}, wanted="5") == ({"base": "0", "right": "5"}, ["base"])

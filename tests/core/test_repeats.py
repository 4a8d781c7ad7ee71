"""When a failure counts: the rule for one test, and the whole planner against runs that fail by chance."""

import random

import pytest

from judge.evidence.base_files import BaseFiles
from judge.evidence.context import Wishes
from judge.evidence.planner import Planner
from judge.evidence.repeats import MOST_REPEATS, Finding, History, Sides, Tally, classify
from judge.pipeline import MAX_ROUNDS
from judge.policy import POLICY, sentence
from judge.types.contest import Contest, FileChange, MergedCandidate, Subject
from judge.types.facts import Fact
from judge.types.runs import Case, Outcome, Run, Step, Suite, written


def sides(text):
    """The base's runs and the candidate's, such as `... F.F`."""
    return Sides(*(Tally(each.count("."), each.count("F")) for each in text.split(" ")))


@pytest.mark.parametrize(
    ("whole", "alone", "finding", "at_the_bound"),
    [
        (". F", ". F", None, Finding.BROKEN),
        (". F", "... FFF", Finding.BROKEN, None),
        (".... FFFF", ". .", Finding.BROKEN, None),  # it needs the earlier tests in order to fail
        (".... FFFF", "F F", Finding.BROKEN, None),  # or in order to pass
        (". F", "F F", None, Finding.UNDECIDED),
        (". .", "F FF", Finding.PASSES, None),
        (". .", "... FFFF", Finding.FAILS_ALONE, None),
        ("........ F.......", " ", None, Finding.UNDECIDED),
        ("......... F.FFF.FFF", " ", Finding.NOW_AND_THEN, None),
        ("..F F.F", " ", Finding.FLAKY, None),
        (". F", ".F .F", Finding.FLAKY, None),
        (".FFFF FFFFF", " ", Finding.FLAKY, None),
        ("..F FFF", " ", None, Finding.UNDECIDED),
        ("..F..... FFFFFFFF", " ", Finding.BROKEN, None),
        (" F.F", " ", Finding.NOW_AND_THEN, None),  # a test of its own
    ],
)
def test_one_test_is_classified(whole, alone, finding, at_the_bound):
    history = History(sides(whole), sides(alone))
    assert (classify(history), classify(history, is_last=True)) == (finding, at_the_bound or finding)


def judged(fails, seconds=1.0, own_test=False):
    """The candidate's facts and its runs of the suite, where `fails(spec)` says whether `test_b` does."""
    tests = [FileChange("tests/b_test.c", None, written("test"))] if own_test else []
    candidate = MergedCandidate(label="x", changes=(FileChange("a.c", written("old"), written("new")), *tests))
    contest = Contest(
        title="", issue_text="", subject=Subject(), base_tree="", base_paths=frozenset(), candidates=(candidate,)
    )
    suite = Suite(base_tree="", image="", test="check", steps=("check",))
    planner, done, own = Planner(contest, suite, BaseFiles(frozenset(), lambda _: None)), {}, []

    def run(spec):
        cases = [Case("suite", "test_a", Outcome.PASSED)]
        if spec.overlay or not own_test:
            cases.append(Case("suite", "test_b", Outcome.FAILED if fails(spec) else Outcome.PASSED))
        code = int(cases[-1].outcome is Outcome.FAILED)
        own.extend([code] if spec.code else [])
        return Run(exit_code=code, seconds=seconds, cases=tuple(cases), steps=(Step("check", code, True),))

    for _ in range(MAX_ROUNDS // 2):
        plan = planner.plan(done, Wishes())
        if not plan.wanted:
            break
        done |= {spec.key: run(spec) for spec in plan.wanted}
    assert not plan.wanted
    return [each for each in plan.observations if isinstance(each, Fact) and each.candidate], own


def is_held_against_it(facts):
    return any(POLICY[fact.id].holds or POLICY[fact.id].standing != "eligible" for fact in facts)


@pytest.mark.parametrize("own_test", [False, True])
@pytest.mark.parametrize("rate", [0.1, 0.5, 0.9])
def test_a_failure_that_only_the_candidate_shows_never_passes(rate, own_test):
    chance = random.Random(1)
    for _ in range(40):
        facts, own = judged(lambda spec: spec.code and chance.random() < rate, own_test=own_test)
        assert is_held_against_it(facts) is any(own)


@pytest.mark.parametrize("rate", [0.2, 0.5, 0.8])
def test_a_test_that_is_flaky_on_the_base_seldom_costs_anything(rate):
    chance = random.Random(2)
    assert sum(is_held_against_it(judged(lambda _: chance.random() < rate)[0]) for _ in range(100)) <= 2


@pytest.mark.parametrize(("seconds", "runs"), [(1, MOST_REPEATS + 1), (100, 4), (1000, 2)])
def test_the_repeats_are_bounded_by_number_and_by_time(seconds, runs):
    facts, own = judged(lambda spec: spec.code and not spec.attempt, seconds)
    [fact] = (each for each in facts if POLICY[each.id].holds)
    assert len(own) == runs
    assert sentence(fact).startswith(f"`test_b` failed 1 of {runs} runs, and none of {runs} on the base")

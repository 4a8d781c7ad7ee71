"""The score's bands: shown and checked (90 and up), in need of a look (70 to 89), and contradicted by a run."""

from dataclasses import replace

import pytest

from judge.types.analysis import Analysis, Finding
from judge.types.contest import Answer
from judge.types.facts import Fact
from judge.types.runs import Case, Outcome
from tests.support.tables import candidate, evidence, ids, raises, row, rows, varied, verdict_of, written

PROOF = written("it", "clamp(9)", ())
ISSUE = "clamp ignores its upper limit"


def example(gives):
    return row("example", "clamp(7)", "7", {"it": gives}, "5")


def lone(*trials, own="it", **more):
    verdict = verdict_of(evidence([own], *trials, issue=ISSUE, **more))
    return verdict, verdict.ranking[0]


def test_a_fix_that_is_shown_and_tested_reaches_the_top_band_and_is_asked_nothing():
    verdict, own = lone(PROOF, example("5"), varied("clamp(8)", "8", {"it": "5"}, varied_from="test"))
    assert (own.composite, own.feedback, verdict.questions) == (100, "", ())
    assert [(each.input, each.shows) for each in verdict.inputs] == [("`clamp(7)`", "fix"), ("`clamp(9)`", "fix")]


@pytest.mark.parametrize("gives", ["4", "7"])
def test_a_result_that_the_issue_states_binds_a_lone_patch(gives):
    verdict, own = lone(PROOF, example(gives))
    assert own.composite < 70 and own.gate is False
    assert own.summary == f"Fails the issue's example `clamp(7)`: it gives `{gives}`, not `5`"
    assert (verdict.inputs[0].wanted, verdict.inputs[0].outcomes) == ("`5`", {"it": f"`{gives}`"})
    assert f"For `clamp(7)`, expected: `5`. Got: `{gives}`." in own.feedback


@pytest.mark.parametrize(("error", "passes"), [("KeyError", False), ("OSError", True)])
def test_leaving_the_reported_error_counts_and_a_later_error_does_not(error, passes):
    base, own = raises("KeyError", as_wanted=False), raises(error, as_wanted=False)
    assert lone(PROOF, row("example", "clamp(7)", base, {"it": own}))[1].gate is passes


def test_a_hint_is_shown_and_asked_about_and_proves_nothing():
    verdict, own = lone(row("example", "clamp(7)", "7", {"it": "4"}))
    assert "unproven" in ids(own) and verdict.inputs[0].as_wanted == ()
    assert [each.outcome for each in verdict.questions[0].options] == ["`4`", "`7`, as on the base"]


def test_an_example_that_cannot_run_says_why_and_costs_nothing():
    broken = raises("NameError", lacks_name=True)
    verdict, own = lone(PROOF, row("example", "clamp(seven)", broken, {"it": broken}, "5"))
    assert (own.composite, verdict.inputs[0].problem) == (100, "`NameError: oh`")


@pytest.mark.parametrize(
    ("trials", "fact", "advice"),
    [
        ([], "unproven", "A test that fails on the base"),
        ([example("5")], "untested", "Add one that fails on the base"),
        ([PROOF, varied("add(-1, 2)", "1", {"it": "3"})], "side-effect", "For `add(-1, 2)`, expected: `1`, as on the"),
    ],
)
def test_what_is_unshown_costs_the_top_band_and_reaches_the_agent(trials, fact, advice):
    _, own = lone(*trials)
    assert 70 <= own.composite < 90 and own.gate and fact in ids(own)
    assert advice in own.feedback
    assert not verdict_of(evidence(["it"], *trials, issue=ISSUE), min_score=90).ranking[0].gate


@pytest.mark.parametrize("words", ["", "bump"])
def test_a_change_of_docs_or_dependencies_passes_seventy(words):
    _, own = lone(own=replace(candidate("it", words), analysis=Analysis(analysed={})))
    assert 70 <= own.composite < 90 and own.gate


@pytest.mark.parametrize(("option", "at_least"), [("=3", 90), ("either", 90), ("=1", 0)])
def test_an_answer_settles_a_side_effect(option, at_least):
    change = varied("add(-1, 2)", "1", {"it": "3"})
    assert lone(PROOF, change)[0].questions[0].id == change.id
    _, own = lone(PROOF, change, answers=(Answer(change.id, option),))
    assert own.composite >= at_least and own.gate is bool(at_least)


def test_another_change_in_the_function_of_the_issue_is_asked_about_and_costs_nothing():
    verdict, own = lone(PROOF, varied("clamp(-3)", "0", {"it": "-3"}))
    assert own.composite == 100 and "`clamp(-3)`" in verdict.questions[0].text


@pytest.mark.parametrize(
    ("outcome", "same_type", "fact", "state"),
    [
        (raises("ZeroDivisionError"), True, "new-crash", "pending"),
        (raises("TypeError"), False, "crash-on-varied-input", "success"),
        (raises("ValueError", on_purpose=True), True, None, "success"),
    ],
)
def test_only_a_crash_on_an_input_of_the_tests_own_type_makes_the_gate_wait(outcome, same_type, fact, state):
    _, own = lone(PROOF, varied("clamp([])", "0", {"it": outcome}, same_type=same_type))
    assert (ids(own) - {None}, own.gate_state) == ({fact} - {None}, state)
    assert (own.composite < 90) == (state == "pending")


def test_a_new_crash_ranks_below_a_rival_without_one_however_many_share_it():
    labels = ["one", "two", "three", "sound"]
    crash = varied("clamp([])", "0", dict.fromkeys(labels, raises("IndexError")) | {"sound": "0"})
    assert verdict_of(evidence(labels, written("one", "clamp(9)", labels), crash)).recommended == "sound"


def test_a_broken_test_scores_under_seventy():
    broken = Fact("breaks-test", (Case("suite", "test_old", Outcome.FAILED, "assert 1 == 2"),))
    assert lone(PROOF, own=candidate("it", None, broken))[1].composite < 70


@pytest.mark.parametrize(("approver", "state"), [("", "pending"), ("maintainer", "success")])
def test_a_high_security_finding_needs_a_look_until_it_is_approved(approver, state):
    risk = Finding(dimension="security", rule="B307", path="a.py", line=1, message="Runs text.", severity="high")
    risky = candidate("it", approved_by=approver)
    _, own = lone(PROOF, own=replace(risky, analysis=replace(risky.analysis, findings=(risk,))))
    assert (own.gate_state, own.cap) == (state, None if approver else 89)


def test_a_patch_with_no_code_ranks_below_an_unproven_fix_and_both_pass():
    verdict = verdict_of(evidence([candidate("comment", ""), "fix"]))
    assert [(each.label, each.rank, each.gate) for each in verdict.ranking] == [("fix", 1, True), ("comment", 2, True)]


def test_a_patch_with_no_test_loses_to_an_equal_one_with_a_test_however_central_it_is():
    candidates = [candidate("central", "uvw"), candidate("left", "uv"), candidate("tested", "wz")]
    verdict = verdict_of(evidence(candidates, written("tested", "f()", ["central", "left"])))
    assert verdict.best == "tested" and rows(verdict)["central"].composite == rows(verdict)["left"].composite

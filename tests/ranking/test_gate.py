import pytest

from judge.types.contest import Origin
from judge.types.verdict import Note, Override, Score
from tests.support.scorecards import card, judged, row

REWRITE = Note("changed-expectation", "It rewrites `test_zero`.", holds=True)
WORKFLOW = Note("workflow", "It edits `ci.yml`.", holds=True)
OPPOSED = (Score(1, "Fails a rival's test.", unopposed=4), 4, 4, 4, 4)
ACCEPT = [Override(label="#1", by="ann", reason="known flake")]
ERROR = card("#1", [None] * 5, "error", summary="Conflicts with `main`")


@pytest.mark.parametrize(
    ("candidate", "settings", "state", "reason"),
    [
        (card("#1", [3.5] * 5), {}, "success", "Scores 70.0; the minimum is 70."),
        (card("#1", (3, 3.5, 3.5, 3.5, 3.5)), {}, "failure", "66.0, below the minimum of 70. It loses most on correct"),
        (card("#1", standing="failing", summary="Breaks `test_zero`"), {}, "failure", "Failing: breaks `test_zero`."),
        (card("#1", standing="disqualified", summary="Skips `t`"), {}, "failure", "Disqualified: skips `t`."),
        (ERROR, {"min_score": 0}, "error", "Could not be judged: conflicts with `main`."),
        (card("#1", [None] * 5), {"min_score": 0}, "error", "Could not be judged"),
        (card("#1", OPPOSED), {}, "success", "Scores 80.0 (minimum 70) without"),
        (card("#1", OPPOSED), {"min_score": 81}, "failure", "Scores 56.0"),
        (card("#1", OPPOSED, cap=60), {}, "failure", "Capped at 60"),
        (card("#1", notes=(REWRITE,)), {}, "pending", "approve this commit. It rewrites `test_zero`."),
        (card("#1", notes=(REWRITE,), origin=Origin(approved_by="ann")), {}, "success", "Scores 100.0"),
        (card("#1", notes=(REWRITE,)), {"require_approval": False}, "success", "Scores 100.0"),
        (card("#1", notes=(REWRITE, WORKFLOW)), {"require_approval": False}, "pending", "`ci.yml`"),
        (card("#1", [1] * 5, notes=(REWRITE,)), {}, "failure", "below the minimum"),
        (card("#1", [1] * 5, origin=Origin(approved_by="ann")), {}, "failure", "below the minimum"),
        (card("#1", [1] * 5, notes=(WORKFLOW,)), {"overrides": ACCEPT}, "success", "Accepted by `ann`: `known flake`."),
        (card("#1", standing="failing"), {"overrides": ACCEPT}, "success", "Accepted by"),
        (card("#2", standing="failing"), {"overrides": ACCEPT}, "failure", "Failing."),
        (ERROR, {"overrides": ACCEPT}, "error", "Could not be judged"),
    ],
)
def test_the_gate(candidate, settings, state, reason):
    [result] = judged(candidate, **{"min_score": 70} | settings).ranking
    assert (result.gate_state, result.gate) == (state, state == "success")
    assert reason in result.gate_reason


def test_there_is_no_gate_without_a_minimum():
    [result] = judged(card("#1"), require_recommended=True).ranking
    assert (result.gate, result.gate_state, result.gate_reason) == (None, None, "")


def test_only_the_named_one_of_a_tie_counts_as_recommended():
    verdict = judged(card("#1"), card("#2", convergence=0.5), min_score=70, require_recommended=True)
    assert {row.label: row.gate for row in verdict.ranking} == {"#1": False, "#2": True}
    assert "that is #2" in row(verdict, "#1").gate_reason


def test_a_maintainers_lower_score_is_not_lifted_by_the_unopposed_one():
    override = Override(label="#1", by="ann", reason="wrong", dimension="correctness", score=0)
    assert judged(card("#1", OPPOSED), min_score=70, overrides=[override]).ranking[0].gate is False

import pytest

from judge.ranking.methods.ahp import judged_weights
from judge.settings.ranking import METHODS
from judge.types.verdict import DEFAULT_WEIGHTS, Comparison, ModelReview
from tests.support.scorecards import card, judged, ranks


def method_scores(verdict):
    return {row.label: row.method_score for row in verdict.ranking}


def test_the_composite_leaves_out_what_has_no_evidence():
    verdict = judged(card("a", (5, 4, 3, 2, 1)), card("b", (5, 4, 3, None, 1)), card("c", [None] * 5, "error"))
    assert {row.label: row.composite for row in verdict.ranking} == {"a": 73.0, "b": 78.8, "c": None}


def test_weights_on_nothing_but_a_missing_dimension_fall_back_to_the_defaults():
    weights = dict.fromkeys(DEFAULT_WEIGHTS, 0) | {"edge_cases": 1}
    assert judged(card("a", (5, 4, 3, None, 1)), weights=weights).ranking[0].composite == 78.8


def test_a_cap_limits_the_composite_but_makes_no_tie():
    verdict = judged(card("a", (4, 5, 5, 5, 5), cap=60), card("b", cap=60), card("c", (3, 3, 3, 3, 4)))
    assert [(row.label, row.rank, row.composite) for row in verdict.ranking] == [
        ("c", 1, 62),
        ("b", 2, 60),
        ("a", 3, 60),
    ]


@pytest.mark.parametrize("method", METHODS)
def test_style_never_outweighs_a_failed_test(method):
    polished = [card(f"failing {number}", standing="failing", convergence=1) for number in range(3)]
    near_miss = card("near miss", behaviour=("one",), convergence=1)
    verdict = judged(*polished, near_miss, card("plain", (3, 1, 1, 1, 1), behaviour=("one", "two")), scoring=method)
    assert [row.label for row in verdict.ranking[:2]] == ["plain", "near miss"]
    assert set(verdict.winners.values()) == {"plain"}


@pytest.mark.parametrize("method", METHODS)
def test_nobody_wins_when_all_fail(method):
    verdict = judged(card("a", standing="failing"), card("b", standing="disqualified"), scoring=method)
    assert (verdict.recommended, verdict.confidence, verdict.tied) == (None, None, ())
    assert verdict.winners == dict.fromkeys(METHODS)


def test_a_tie_names_the_most_central_and_is_not_proven():
    cards = [
        card(label, convergence=c, fingerprint=label, confidence="proven") for label, c in (("a", 0.2), ("b", 0.6))
    ]
    verdict = judged(*cards, card("c", (1, 1, 1, 1, 1)))
    assert ranks(verdict) == {"a": 1, "b": 1, "c": 3}
    assert (verdict.recommended, verdict.tied, verdict.confidence) == ("b", ("b", "a"), "likely")


def test_of_two_copies_the_older_pull_request_is_named():
    verdict = judged(*(card(label, fingerprint="same", confidence="proven") for label in ("#10", "#9")))
    assert (verdict.recommended, verdict.confidence) == ("#9", "proven")


def test_consensus_follows_thinktanks_formula():
    verdict = judged(
        card("a", lines_changed=10, line_similarity={"b": 0.8, "c": 0.1, "d": 0.29}),
        card("b", lines_changed=10, line_similarity={"a": 0.8, "c": 0.3}),
        card("c", lines_changed=30, line_similarity={"a": 0.1, "b": 0.3}),
        card("d", lines_changed=10, line_similarity={"a": 0.29}),
        scoring="consensus",
    )
    # a, b and c are a group through b: 3 of 4, with a mean similarity of 0.4. c is three times the median size.
    assert method_scores(verdict) == {"a": 138.75, "b": 138.75, "c": 133.75, "d": 141.25}


def test_copeland_shows_a_cycle_as_a_tie():
    cards = [card("a", (5, 4, 3, 5, 5)), card("b", (4, 3, 5, 5, 5)), card("c", (3, 5, 4, 5, 5))]
    verdict = judged(*cards, card("d", (1, 1, 1, 1, 1)), scoring="copeland")
    assert ranks(verdict) == {"a": 1, "b": 1, "c": 1, "d": 4}
    assert verdict.head_to_head["a"] == {"b": 1, "c": -1, "d": 1}
    assert "`a`, `b` and `c` beat one another in a cycle" in verdict.explanation


def test_a_criterion_without_weight_has_no_vote():
    cards = [card("a", (5, 1, 1, 5, 5)), card("b", (4, 5, 5, 5, 5))]
    weights = DEFAULT_WEIGHTS | {"complexity": 0, "readability": 0}
    for method in ("copeland", "borda", "elo"):
        assert judged(*cards, scoring=method).recommended == "b"
        assert judged(*cards, scoring=method, weights=weights).recommended == "a"


def test_judgments_share_out_the_weight_of_the_criteria_that_they_link():
    weights, consistency = judged_weights(DEFAULT_WEIGHTS, {"security/correctness": 2, "correctness/complexity": 2})
    assert weights == pytest.approx(DEFAULT_WEIGHTS | {"security": 40, "correctness": 20, "complexity": 10})
    assert consistency == pytest.approx(0, abs=1e-9)


def test_judgments_can_change_the_winner_and_contradictions_are_reported():
    cards = [card("a", (5, 5, 5, 5, 3)), card("b", (4, 5, 5, 5, 5))]
    assert judged(*cards, scoring="ahp").recommended == "a"
    verdict = judged(*cards, scoring="ahp", judgments={"security/correctness": 5})
    assert verdict.recommended == "b"
    assert "consistency ratio of 0.00" in verdict.explanation
    circular = {"security/correctness": 5, "correctness/complexity": 5, "complexity/security": 5}
    assert "contradict" in judged(*cards, scoring="ahp", judgments=circular).explanation


def test_the_models_opinion_feeds_copeland_elo_and_the_ensemble_only():
    review = ModelReview(model="m", comparisons=(Comparison(first="b", second="a", winner="b", reason=""),))
    cards = [card("a", fingerprint="1"), card("b", fingerprint="2"), card("copy of b", fingerprint="2")]
    for method in METHODS:
        rank = ranks(judged(*cards, scoring=method, review=review))
        assert rank == {"b": 1, "copy of b": 1, "a": 3 if method in ("copeland", "elo", "ensemble") else 1}


def test_a_crash_on_a_models_input_breaks_a_tie_but_never_beats_a_higher_composite():
    review, crashes = ModelReview(model="m"), card("a", crashes_for_model=True)
    assert ranks(judged(crashes, card("b"), review=review)) == {"b": 1, "a": 2}
    assert judged(crashes, card("b", (4, 5, 5, 5, 5)), review=review).recommended == "a"

"""What must hold under every method."""

import math
from dataclasses import replace
from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judge.files import parse_verdict, verdict_json
from judge.ranking.saved import ranks_by_method, settings_of
from judge.report.verdicts import rerank
from judge.settings.ranking import METHODS
from judge.types.verdict import DIMENSIONS, Comparison, ModelReview, ModelTest, Override, Score, Standing
from tests.support.scorecards import card, contests, judged, ranks

methods = st.sampled_from(METHODS)


def every_rank(cards, **settings):
    return ranks_by_method(judged(*cards, **settings))


@given(contests(), methods)
def test_the_side_by_side_ranks_are_those_of_the_verdict(cards, method):
    verdict = judged(*cards, scoring=method)
    assert ranks(verdict) == every_rank(cards)[method]
    assert verdict.recommended == judged(*cards).winners[method]


@given(contests(), st.data())
def test_input_order_changes_nothing(cards, data):
    settings = {"scoring": data.draw(methods), "min_score": 70, "require_recommended": True}
    assert judged(*data.draw(st.permutations(cards)), **settings) == judged(*cards, **settings)


@given(contests(), st.data())
def test_labels_change_nothing(cards, data):
    labels = [entry.label for entry in cards]
    new = dict(zip(labels, data.draw(st.permutations(labels)), strict=True))
    before, after = judged(*cards), judged(*(replace(entry, label=new[entry.label]) for entry in cards))
    assert after.winners == {method: new.get(winner) for method, winner in before.winners.items()}
    for method, rank in ranks_by_method(before).items():
        assert ranks_by_method(after)[method] == {new[label]: place for label, place in rank.items()}


@given(contests(), st.sampled_from(["", "another change"]))
def test_equal_evidence_shares_a_rank(cards, fingerprint):
    twin = replace(cards[0], label="twin", fingerprint=fingerprint or cards[0].fingerprint)
    for rank in every_rank([*cards, twin]).values():
        assert rank["twin"] == rank["#1"]


@given(contests(("eligible",)), st.lists(st.sampled_from([0, 0.1, 1]), min_size=6, max_size=6))
def test_a_dominated_candidate_never_ranks_higher(cards, losses):
    dimensions = {
        name: Score(entry.score and max(0, entry.score - loss), "")
        for (name, entry), loss in zip(cards[0].dimensions.items(), losses, strict=False)
    }
    convergence = max(0, cards[0].convergence - losses[-1])
    worse = replace(cards[0], label="worse", fingerprint="0", dimensions=dimensions, convergence=convergence)
    for rank in every_rank([*cards, worse]).values():
        assert rank["#1"] <= rank["worse"]


@given(contests())
def test_the_fixed_order_comes_before_any_method(cards):
    def tier(entry):
        return list(Standing).index(entry.standing), -entry.acceptance_passed, entry.demotion

    for rank in every_rank(cards).values():
        for one, other in permutations(cards, 2):
            if tier(one) < tier(other) or (tier(one) == tier(other) and set(one.behaviour) > set(other.behaviour)):
                assert rank[one.label] < rank[other.label]


@given(contests())
def test_ineligible_candidates_sway_nothing(cards):
    eligible = [entry for entry in cards if entry.standing is Standing.ELIGIBLE]
    together = every_rank(cards)
    for method, rank in every_rank(eligible).items():
        assert rank.items() <= together[method].items()


@given(contests(("eligible",), min_size=2), st.sampled_from(sorted(set(METHODS) - {"consensus", "ensemble"})))
def test_copies_count_once(cards, method):
    copies = [replace(cards[0], label=f"copy {number}") for number in range(3)]
    scores = [
        {row.label: row.method_score for row in judged(*field, scoring=method).ranking}
        for field in (cards, cards + copies)
    ]
    assert scores[0].items() <= scores[1].items()


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("size", [1, 3])
@pytest.mark.parametrize("score", [0, 5])
def test_equal_candidates_give_numbers_and_a_tie(method, size, score):
    verdict = judged(*(card(f"#{number}", [score] * 5) for number in range(size)), scoring=method)
    assert all(row.rank == 1 and math.isfinite(row.method_score) for row in verdict.ranking)
    assert len(verdict.tied) == (size if size > 1 else 0)


@given(contests(), methods, st.data())
def test_the_model_never_touches_standings_composites_or_the_gate(cards, method, data):
    labels = data.draw(st.permutations([entry.label for entry in cards]))
    review = ModelReview(
        model="m",
        comparisons=tuple(Comparison(first=labels[0], second=rival, winner=labels[0], reason="") for rival in labels),
        tests=(ModelTest(name="t", source="", passed_by=tuple(labels[:1]), failed_by=tuple(labels[1:])),),
    )
    outcomes = [
        {
            row.label: (row.standing, row.composite, row.gate_state, row.gate_reason)
            for row in judged(*cards, scoring=method, min_score=40, require_recommended=True, review=given).ranking
        }
        for given in (None, review)
    ]
    assert outcomes[0] == outcomes[1]


@given(contests(), methods, st.sampled_from(DIMENSIONS))
def test_a_saved_verdict_ranks_again_to_itself(cards, method, dimension):
    overrides = [
        Override(label="#1", by="ann", reason="checked", dimension=dimension, score=3),
        Override(label="#2", by="ann", reason="urgent"),
    ]
    review = ModelReview(model="m", comparisons=(Comparison(first="#1", second="#2", winner="#2", reason="r"),))
    settings = {"scoring": method, "min_score": 70, "judgments": {"security/correctness": 1 / 3}}
    verdict = judged(*cards, overrides=overrides, review=review, **settings)
    saved = parse_verdict(verdict_json(verdict), "verdict.json")
    assert rerank(saved, settings_of(saved)) == verdict


@given(contests(), methods)
def test_sentences_are_whole_and_few(cards, method):
    verdict = judged(*cards, scoring=method, min_score=70)
    assert verdict.justification.endswith(".")
    assert verdict.justification.count(". ") <= 2
    assert "None" not in verdict.justification + verdict.agreement + verdict.explanation
    assert all(0 < len(row.gate_reason) <= 140 for row in verdict.ranking)

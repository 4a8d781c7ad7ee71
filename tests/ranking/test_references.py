"""The methods give the same figures as libraries written by others."""

import math
from itertools import combinations

import choix
import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from pref_voting.profiles_with_ties import ProfileWithTies
from pref_voting.scoring_methods import symmetric_borda_scores
from pymcdm.methods import PROMETHEE_II, TOPSIS, WSM
from pymcdm.normalizations import sum_normalization, vector_normalization
from pymcdm.weights.subjective import AHP

from judge.ranking.methods.ahp import judged_weights
from judge.ranking.methods.elo import strengths
from judge.types.verdict import DEFAULT_WEIGHTS, DIMENSIONS
from tests.support.scorecards import card, judged

# A row is the five dimensions and then convergence, all out of 5.
tables = st.lists(st.lists(st.sampled_from([0.5, 2.5, 4, 4.25, 5]), min_size=6, max_size=6), min_size=2, max_size=7)
WEIGHTS = np.array([40, 20, 15, 15, 10, 15]) / 115
BENEFITS = np.ones(6)


def ours(table, method):
    cards = [card(str(number), line[:5], convergence=line[5] / 5) for number, line in enumerate(table)]
    verdict = judged(*cards, scoring=method)
    return [row.method_score for row in sorted(verdict.ranking, key=lambda row: row.label)], verdict


def profile(table):
    """Each criterion is a voter."""
    return ProfileWithTies([{at: -value for at, value in enumerate(column)} for column in zip(*table, strict=True)])


@given(tables)
def test_topsis(table):
    assume(any(line != table[0] for line in table))
    expected = TOPSIS(vector_normalization)(np.array(table, float), WEIGHTS, BENEFITS, validation=False)
    assert ours(table, "topsis")[0] == pytest.approx(expected, abs=1e-6)


@given(tables)
def test_promethee(table):
    expected = PROMETHEE_II("vshape", p=np.ones(6))(np.array(table, float), WEIGHTS, BENEFITS, validation=False)
    assert ours(table, "promethee")[0] == pytest.approx(expected, abs=1e-6)


@given(tables)
def test_ahp_priorities(table):
    expected = WSM(sum_normalization)(np.array(table, float), WEIGHTS, BENEFITS, validation=False)
    assert ours(table, "ahp")[0] == pytest.approx(expected, abs=1e-6)


@given(st.integers(3, 5), st.lists(st.sampled_from([1 / 9, 1 / 5, 1 / 2, 1, 3, 7, 9]), min_size=10, max_size=10))
def test_ahp_weights_and_consistency(size, ratios):
    matrix, judgments = np.ones((size, size)), {}
    for (i, j), ratio in zip(combinations(range(size), 2), ratios, strict=False):
        matrix[i, j], matrix[j, i] = ratio, 1 / ratio
        judgments[f"{DIMENSIONS[i]}/{DIMENSIONS[j]}"] = ratio
    reference = AHP(matrix=matrix)
    weights, consistency = judged_weights(DEFAULT_WEIGHTS, judgments)
    joint = sum(DEFAULT_WEIGHTS[name] for name in DIMENSIONS[:size])
    assert [weights[name] / joint for name in DIMENSIONS[:size]] == pytest.approx(reference(), abs=1e-6)
    # pymcdm's random indices are a later estimate than Saaty's, and differ from his by under 1%.
    assert consistency == pytest.approx(reference.get_cr(), rel=0.01, abs=1e-6)


@given(tables)
def test_copeland(table):
    scores, verdict = ours(table, "copeland")
    election = profile(table)
    assert dict(enumerate(scores)) == election.copeland_scores()
    assert ("is the Condorcet winner" in verdict.explanation) == (election.condorcet_winner() is not None)


@given(tables)
def test_borda(table):
    # The symmetric score counts rivals below less rivals above, which is the sum of ranks turned about its middle.
    middle = 6 * (len(table) + 1) / 2
    scores = ours(table, "borda")[0]
    assert {at: 2 * (middle - score) for at, score in enumerate(scores)} == symmetric_borda_scores(profile(table))


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)).filter(lambda game: game[0] != game[1]), max_size=40))
def test_bradley_terry(games):
    wins = [[games.count((winner, loser)) for loser in range(6)] for winner in range(6)]
    assert strengths(wins) == pytest.approx(choix.opt_pairwise(6, games, alpha=0.5, tol=1e-9), abs=1e-4)


@given(tables)
def test_elo_ratings(table):
    ratings, verdict = ours(table, "elo")
    # Every game is played twice, so that a draw can be one win each; the penalty doubles to match.
    games = [
        (int(label), int(rival))
        for label, results in verdict.head_to_head.items()
        for rival, result in results.items()
        for _ in range(result + 1)
    ]
    expected = 1500 + 400 / math.log(10) * choix.opt_pairwise(len(table), games, alpha=1, tol=1e-9)
    assert ratings == pytest.approx(expected, abs=0.06)


def test_bradley_terry_converges_on_a_long_chain():
    games = list(combinations(range(40), 2))
    wins = [[int(winner < loser) for loser in range(40)] for winner in range(40)]
    assert strengths(wins) == pytest.approx(choix.opt_pairwise(40, games, alpha=0.5, tol=1e-9), abs=1e-4)

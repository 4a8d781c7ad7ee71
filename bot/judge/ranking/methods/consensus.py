"""thinktank's sum. Copies count in full here, because agreement is what it measures."""

from itertools import combinations
from statistics import fmean, median

from judge.ranking.groups import connected
from judge.ranking.pool import MethodResult, Pool
from judge.types.verdict import Scorecard, Standing

TEST_POINTS = 100
CONVERGENCE_POINTS = 50
SIZE_POINTS = 10
ALIKE = 0.3


def _similarity(first: Scorecard, second: Scorecard) -> float:
    return max(first.line_similarity.get(second.label, 0), second.line_similarity.get(first.label, 0))


def _size_points(lines: int, usual: float) -> float:
    ratio = lines / usual if usual else 1
    return max(0, SIZE_POINTS - 5 * max(0, ratio - 2))


def rank(pool: Pool) -> MethodResult:
    usual = median(card.lines_changed for card in pool.cards)
    scores = {}
    for group in connected(pool.cards, lambda first, second: _similarity(first, second) >= ALIKE):
        likeness = fmean([_similarity(*pair) for pair in combinations(group, 2)] or [1])
        convergence = (len(group) / len(pool.cards) + likeness) / 2
        for card in group:
            tests = TEST_POINTS if card.standing is Standing.ELIGIBLE else 0
            scores[card.label] = tests + CONVERGENCE_POINTS * convergence + _size_points(card.lines_changed, usual)
    return MethodResult(
        scores, "Consensus adds 100 for passing tests, up to 50 for likeness to rivals and up to 10 for size"
    )

"""Agents' Bradley-Terry ratings on the Elo scale, each with an interval."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from math import cosh, sqrt
from statistics import NormalDist

from judge.ranking.methods.elo import AVERAGE_RATING, PENALTY, POINTS_PER_UNIT, strengths
from judge.report.record import Entry
from judge.types.verdict import Standing

Attempts = Mapping[str, Sequence[Entry]]  # one contest's, by agent


@dataclass(frozen=True)
class Rating:
    value: int
    low: int
    high: int


def rate(contests: Sequence[Attempts], agents: Sequence[str], confidence: float) -> dict[str, Rating]:
    """An agent that met no other has no rating."""
    wins = win_matrix(contests, agents)
    met = [i for i, row in enumerate(wins) if any(won + wins[j][i] for j, won in enumerate(row))]
    if not met:
        return {}
    wins = [[wins[i][j] for j in met] for i in met]
    fit, spread = strengths(wins), NormalDist().inv_cdf((1 + confidence) / 2)
    # Ratings are relative to their mean, so what is unknown about the mean itself is taken off.
    margins = (spread * sqrt(variance - 1 / (2 * PENALTY * len(met))) for variance in _variances(wins, fit))
    return {
        agents[index]: Rating(*(round(AVERAGE_RATING + POINTS_PER_UNIT * (value + by)) for by in (0, -margin, margin)))
        for index, value, margin in zip(met, fit, margins, strict=True)
    }


def _variances(wins: list[list[float]], fit: list[float]) -> list[float]:
    """The diagonal of the inverse of the penalised likelihood's curvature at its peak."""
    rows = []
    for i, value in enumerate(fit):
        row = [-(wins[i][j] + wins[j][i]) / (2 + 2 * cosh(value - other)) for j, other in enumerate(fit)]
        row[i] = 2 * PENALTY - sum(row)
        rows.append(row)
    # Gauss-Jordan elimination in place. The diagonal dominates, so no rows need swapping.
    for i, pivot in enumerate(rows):
        scale, pivot[i] = pivot[i], 1.0
        pivot[:] = [entry / scale for entry in pivot]
        for row in rows[:i] + rows[i + 1 :]:
            factor, row[i] = row[i], 0.0
            row[:] = [entry - factor * above for entry, above in zip(row, pivot, strict=True)]
    return [row[i] for i, row in enumerate(rows)]


def win_matrix(contests: Sequence[Attempts], agents: Sequence[str]) -> list[list[float]]:
    index = {agent: position for position, agent in enumerate(agents)}
    wins = [[0.0] * len(agents) for _ in agents]
    for contest in contests:
        present = sorted(agent for agent in contest if agent in index)
        # The games of one contest are not independent. At this weight, the wins of m equally strong agents
        # vary as much as the fit expects them to.
        weight = 3 / (len(present) + 1)
        for first, second in combinations(present, 2):
            results = [_result(mine, theirs) for mine in contest[first] for theirs in contest[second]]
            share = sum(results) / len(results)
            wins[index[first]][index[second]] += weight * share
            wins[index[second]][index[first]] += weight * (1 - share)
    return wins


def _result(mine: Entry, theirs: Entry) -> float:
    if mine.rank == theirs.rank or Standing.ELIGIBLE not in (mine.standing, theirs.standing):
        return 0.5
    return float(mine.rank < theirs.rank)

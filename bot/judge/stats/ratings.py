"""Agents' Bradley-Terry ratings on the Elo scale, each with an interval."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import NormalDist

import numpy as np

from judge.model.verdict import Standing
from judge.ranking.methods.elo import AVERAGE_RATING, PENALTY, POINTS_PER_UNIT, strengths
from judge.report.record import Entry

Attempts = Mapping[str, Sequence[Entry]]  # one contest's, by agent


@dataclass(frozen=True)
class Rating:
    value: int
    low: int
    high: int


def rate(contests: Sequence[Attempts], agents: Sequence[str], confidence: float) -> dict[str, Rating]:
    """An agent that met no other has no rating."""
    wins = win_matrix(contests, agents)
    games = np.array(wins) + np.array(wins).T
    if not games.any():
        return {}
    met = np.flatnonzero(games.any(axis=1))
    fit = np.array(strengths([[wins[i][j] for j in met] for i in met]))
    # The interval comes from the curvature of the penalised likelihood at its peak.
    chance = 1 / (1 + np.exp(fit[None, :] - fit[:, None]))
    information = games[np.ix_(met, met)] * chance * chance.T
    curvature = np.diag(information.sum(axis=1) + 2 * PENALTY) - information
    # Ratings are relative to their mean, so what is unknown about the mean itself is taken off.
    variance = np.diag(np.linalg.inv(curvature)) - 1 / (2 * PENALTY * len(met))
    margins = NormalDist().inv_cdf((1 + confidence) / 2) * np.sqrt(variance)
    return {
        agents[index]: Rating(*(round(AVERAGE_RATING + POINTS_PER_UNIT * (value + by)) for by in (0, -margin, margin)))
        for index, value, margin in zip(met.tolist(), fit.tolist(), margins.tolist(), strict=True)
    }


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

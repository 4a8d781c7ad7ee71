"""Elo ratings from a Bradley-Terry fit to all results at once, so the order of games cannot matter."""

from math import exp, log
from operator import mul

from judge.ranking.pool import Matrix, MethodResult, Pool

PENALTY = 0.5  # times the sum of squared strengths: keeps an unbeaten candidate finite
AVERAGE_RATING = 1500
POINTS_PER_UNIT = 400 / log(10)
DAMPING = 0.8  # all strengths move at once, so a full Newton step for each would overshoot
TOLERANCE = 1e-7
MAX_ROUNDS = 1000


def strengths(wins: Matrix) -> list[float]:
    """Log-strengths that best explain `wins[i][j]`, the number of games that i won against j."""
    games = [[won + wins[j][i] for j, won in enumerate(row)] for i, row in enumerate(wins)]
    totals = [sum(row) for row in wins]
    fit = [0.0] * len(wins)
    for _ in range(MAX_ROUNDS):
        powers = [exp(value) for value in fit]
        steps = []
        for value, power, played, won in zip(fit, powers, games, totals, strict=True):
            chances = [power / (power + other) for other in powers]
            expected = list(map(mul, played, chances))
            slope = won - sum(expected) - 2 * PENALTY * value
            curvature = sum(expected) - sum(map(mul, expected, chances)) + 2 * PENALTY
            steps.append(max(-1, min(1, DAMPING * slope / curvature)))
        # The best fit has a mean of 0, and the steps alone would drift there slowly.
        drift = sum(steps) / len(steps)
        fit = [value + step - drift for value, step in zip(fit, steps, strict=True)]
        if max(map(abs, steps)) < TOLERANCE:
            break
    return fit


def rank(pool: Pool) -> MethodResult:
    # A draw is half a win. The model's preference is a game of its own; its ties are no games at all.
    wins = [
        [0 if i == j else (duel + 1) / 2 + (pool.opinions[i][j] > 0) for j, duel in enumerate(row)]
        for i, row in enumerate(pool.duels(with_opinions=False))
    ]
    ratings = [round(AVERAGE_RATING + POINTS_PER_UNIT * value, 1) for value in strengths(wins)]
    return MethodResult(pool.spread(ratings), "Elo fits a rating to the head-to-head results, with 1500 as the average")

"""TOPSIS: closeness to the best value of every criterion, and distance from the worst."""

from math import dist, hypot

from judge.ranking.pool import Matrix, MethodResult, Pool


def closeness(matrix: Matrix, weights: list[float]) -> list[float]:
    # Vector normalisation keeps a small difference small; min-max would stretch it over the whole scale.
    norms = [hypot(*column) or 1 for column in zip(*matrix, strict=True)]
    points = [
        [value / norm * weight for value, norm, weight in zip(row, norms, weights, strict=True)] for row in matrix
    ]
    best = [max(column) for column in zip(*points, strict=True)]
    worst = [min(column) for column in zip(*points, strict=True)]
    if best == worst:
        return [0.5] * len(points)
    return [dist(point, worst) / (dist(point, worst) + dist(point, best)) for point in points]


def rank(pool: Pool) -> MethodResult:
    scores = closeness(*pool.table(pool.weights))
    return MethodResult(pool.spread(scores), "TOPSIS measures closeness to an ideal candidate, from 0 to 1")

"""PROMETHEE II: how far a candidate is preferred to its rivals, less how far they are preferred to it."""

from judge.ranking.pool import Matrix, MethodResult, Pool

FULL_PREFERENCE = 1.0  # preference grows in step with the lead, and is complete at this many points of 5


def _net_preference(value: float, column: tuple[float, ...]) -> float:
    leads = ((value - other) / FULL_PREFERENCE for other in column)
    return sum(1 if lead > 1 else -1 if lead < -1 else lead for lead in leads)


def net_flows(matrix: Matrix, weights: list[float]) -> list[float]:
    columns = list(zip(*matrix, strict=True))
    rivals = max(1, len(matrix) - 1)
    return [
        sum(
            weight * _net_preference(value, column) for value, column, weight in zip(row, columns, weights, strict=True)
        )
        / rivals
        for row in matrix
    ]


def rank(pool: Pool) -> MethodResult:
    scores = net_flows(*pool.table(pool.weights))
    return MethodResult(pool.spread(scores), "PROMETHEE measures the net preference over rivals, from -1 to 1")

"""Borda: the lowest sum of ranks over the criteria."""

from bisect import bisect_left, bisect_right

from judge.ranking.pool import Matrix, MethodResult, Pool


def rank_sums(matrix: Matrix) -> list[float]:
    """The highest value has rank 1; equal values share the mean of the ranks that they take up."""
    columns = [sorted(column) for column in zip(*matrix, strict=True)]
    return [
        sum(
            len(column) - (bisect_left(column, value) + bisect_right(column, value) - 1) / 2
            for column, value in zip(columns, row, strict=True)
        )
        for row in matrix
    ]


def rank(pool: Pool) -> MethodResult:
    matrix, _ = pool.table(pool.weights)
    sentence = "Borda sums the ranks on each criterion, and the lowest sum wins"
    return MethodResult(pool.spread(rank_sums(matrix)), sentence, lower_wins=True)

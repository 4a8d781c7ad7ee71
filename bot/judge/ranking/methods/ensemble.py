"""A vote among the other methods, and the model where there is one."""

from collections.abc import Sequence

from judge.ranking.methods.borda import rank_sums
from judge.ranking.order import ranks
from judge.ranking.pool import MethodResult, Pool


def _model_ballot(pool: Pool) -> MethodResult | None:
    if not any(map(any, pool.opinions)):
        return None
    return MethodResult(pool.spread([sum(row) for row in pool.opinions]), "")


def rank(pool: Pool, methods: Sequence[MethodResult]) -> MethodResult:
    model = _model_ballot(pool)
    ballots = [ranks(pool.places(result)) for result in [*methods, model] if result]
    matrix = [[-min(ballot[card.label] for card in group) for ballot in ballots] for group in pool.copies]
    voters = f"{len(methods)} other methods{' and the model' if model else ''}"
    return MethodResult(
        pool.spread([total / len(ballots) for total in rank_sums(matrix)]),
        f"The ensemble takes the mean rank given by the {voters}, and the lowest wins",
        lower_wins=True,
    )

"""The rubric's composite."""

from judge.ranking.composite import scaled, scores_of
from judge.ranking.pool import MethodResult, Pool


def rank(pool: Pool) -> MethodResult:
    weights = pool.settings.weights
    return MethodResult(
        {card.label: scaled(scores_of(card), weights, card.cap) for card in pool.cards},
        "The composite is the weighted mean of the dimensions, out of 100",
        # Two candidates held at one cap are not thereby equal.
        tiebreak={card.label: scaled(scores_of(card), weights) for card in pool.cards},
    )

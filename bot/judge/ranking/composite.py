"""The rubric's composite, 0 to 100."""

from collections.abc import Mapping

from judge.types.verdict import DEFAULT_WEIGHTS, DIMENSIONS, Scorecard, Standing

TOP_SCORE = 5.0


def scores_of(card: Scorecard) -> dict[str, float]:
    """The dimensions that have evidence, in the rubric's order."""
    if card.standing is Standing.ERROR:
        return {}
    given = {name: card.dimensions[name].score for name in DIMENSIONS if name in card.dimensions}
    return {name: score for name, score in given.items() if score is not None}


def weighted_mean(scores: Mapping[str, float], weights: Mapping[str, float]) -> float:
    """Where no dimension with evidence has any weight, the default weights apply."""
    used = weights if any(weights[name] for name in scores) else DEFAULT_WEIGHTS
    total = sum(used[name] for name in scores)
    return sum(used[name] / total * score for name, score in scores.items())


def scaled(scores: Mapping[str, float], weights: Mapping[str, float], cap: float | None = None) -> float:
    # Rounding twice keeps floating-point noise from sending two equal means to different sides of a half.
    value = round(round(weighted_mean(scores, weights) * 100 / TOP_SCORE, 9), 1)
    return float(value if cap is None else min(value, cap))


def composite(card: Scorecard, weights: Mapping[str, float]) -> float | None:
    scores = scores_of(card)
    return scaled(scores, weights, card.cap) if scores else None

"""How firm the result is: the method's own figures, the other methods' winners, and the weights."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from math import ceil, floor, log10

from judge.prose import code, listing, name, names
from judge.ranking.composite import scaled, scores_of
from judge.ranking.order import Places
from judge.ranking.pool import MethodResult, Pool
from judge.types.verdict import DIMENSIONS, RankedScorecard, Scorecard, Standing

MAX_WEIGHT = 1e6  # the most that the settings take


def _figure(number: float) -> str:
    """A method's score, with no more digits than a reader needs."""
    return f"{round(number, 3 if abs(number) < 10 else 1) + 0:g}"


def explanation(result: MethodResult, rows: Sequence[RankedScorecard]) -> str:
    first, *rest = [row.label for row in rows if row.standing is Standing.ELIGIBLE][:2]
    figures = listing([f"{name(label)} has {_figure(result.scores[label])}" for label in (first, *rest)])
    overruled = rest and result.merit(rest[0]) > result.merit(first)
    caveat = ", but the results of the tests come first" if overruled else ""
    return f"{result.sentence}: {figures}{caveat}. {result.remark}".strip()


def agreement(recommended: str, orders: Mapping[str, Places], pool: Pool) -> str:
    if len(pool.cards) == 1:
        return "With one eligible candidate, no method or weights would choose another."
    firsts = {method: [card.label for card in places[0]] for method, places in orders.items()}
    return f"{_votes(recommended, firsts)} {_sensitivity(recommended, orders['weighted'][0], pool)}"


def _votes(recommended: str, firsts: Mapping[str, list[str]]) -> str:
    backing = [labels for labels in firsts.values() if recommended in labels]
    shared = sum(len(labels) > 1 for labels in backing)
    place = "joint first" if shared == len(backing) else "first or joint first" if shared else "first"
    if len(backing) == len(firsts):
        return f"All {len(firsts)} methods put {name(recommended)} {place}."
    dissent: dict[str, list[str]] = {}
    for method, labels in firsts.items():
        if recommended not in labels:
            dissent.setdefault(names(labels, 2), []).append(code(method))
    others = "; ".join(
        f"{listing(methods, len(methods))} {'prefers' if len(methods) == 1 else 'prefer'} {preferred}"
        for preferred, methods in dissent.items()
    )
    verb = "puts" if len(backing) == 1 else "put"
    return f"{len(backing)} of {len(firsts)} methods {verb} {name(recommended)} {place}; {others}."


def _sensitivity(recommended: str, leaders: Sequence[Scorecard], pool: Pool) -> str:
    """The smallest change of one weight that takes the best composite away from its holder."""
    contenders = [card for card in pool.cards if not pool.above[card.label]]
    if len(contenders) == 1:
        return "The tests decide, so no weights would change that."
    if len({tuple(scores_of(card).items()) for card in leaders}) > 1:
        return "The best composite is shared, so a small change of weights could settle it."
    holder = next((card for card in leaders if card.label == recommended), leaders[0])
    weights = pool.settings.weights
    changes = [
        (abs(found[0] - weights[dimension]), dimension, *found)
        for dimension in DIMENSIONS
        for direction in (1, -1)
        if (found := _turning_point(holder, contenders, weights, dimension, direction))
    ]
    if not changes:
        return "No change of one weight would give another candidate the best composite."
    _, dimension, weight, rivals = min(changes, key=lambda change: change[0])
    return (
        f"{'Raising' if weight > weights[dimension] else 'Lowering'} the weight of {dimension.replace('_', ' ')} "
        f"from {weights[dimension]:g} to {weight:g} would give {names(rivals, 2)} the best composite."
    )


def _turning_point(
    holder: Scorecard, contenders: Sequence[Scorecard], weights: Mapping[str, float], dimension: str, direction: int
) -> tuple[float, list[str]] | None:
    """The nearest weight, in steps of about a hundredth of the total, at which others overtake; and who."""
    total = sum(weights.values())
    step = 10.0 ** (floor(log10(total) + 0.5) - 2)
    scores = {card.label: scores_of(card) for card in contenders}

    def weight_at(steps: int) -> float:
        return max(0, float(f"{weights[dimension] + direction * steps * step:g}"))

    def overtakers(steps: int) -> list[str]:
        tried = {**weights, dimension: weight_at(steps)}
        if not any(tried[scored] for scored in scores[holder.label]):
            return []
        merit = {}
        for card in contenders:
            uncapped = scaled(scores[card.label], tried)
            merit[card.label] = (uncapped if card.cap is None else min(uncapped, card.cap), uncapped)
        best = max(merit.values())
        return [label for label in merit if merit[label] == best > merit[holder.label]]

    room = MAX_WEIGHT - weights[dimension] if direction > 0 else weights[dimension]
    furthest = ceil(min(room / step, 2**60))  # a range has a limit
    if not overtakers(furthest):
        return None
    steps = bisect_left(range(furthest), True, key=lambda steps: bool(overtakers(steps)))
    return weight_at(steps), overtakers(steps)

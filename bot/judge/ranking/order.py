"""The order that holds before any method is asked, and how a method fills in the rest."""

from collections.abc import Iterable, Mapping, Sequence

from judge.types.verdict import PlacedBy, Scorecard, Standing

Merit = tuple[float, ...]  # higher is better
Places = list[list[Scorecard]]  # best first; the cards of one place share a rank

_STANDINGS = {standing: position for position, standing in enumerate(Standing)}


def tier(card: Scorecard) -> tuple[int, int, int]:
    """Lower is better."""
    return _STANDINGS[card.standing], -card.acceptance_passed, card.demotion


def superiors(cards: Sequence[Scorecard]) -> dict[str, set[str]]:
    """For each label, those that rank strictly above it under every method."""
    facts = [(card.label, tier(card), frozenset(card.behaviour)) for card in cards]
    return {
        label: {
            rival
            for rival, rival_tier, rival_passes in facts
            if rival_tier < own_tier or (rival_tier == own_tier and passes < rival_passes)
        }
        for label, own_tier, passes in facts
    }


def arrange(cards: Iterable[Scorecard], above: Mapping[str, set[str]], merit: Mapping[str, Merit]) -> Places:
    """Each place goes to the best by `merit` of those that no unplaced rival must precede."""
    waiting = {card.label: card for card in cards}
    places: Places = []
    while waiting:
        free = [label for label in waiting if waiting.keys().isdisjoint(above[label])]
        best = max(merit[label] for label in free)
        places.append([waiting.pop(label) for label in free if merit[label] == best])
    return places


def ranks(places: Places) -> dict[str, int]:
    """1, 1, 3: a shared place uses up as many ranks as it has members."""
    result: dict[str, int] = {}
    for place in places:
        result |= dict.fromkeys((card.label for card in place), len(result) + 1)
    return result


def placed_by(above: Scorecard, card: Scorecard) -> PlacedBy:
    """The first step of the order that puts `card` below `above`."""
    outdone = set(card.behaviour) < set(above.behaviour)
    if card.standing is not above.standing:
        return "standing"
    if card.acceptance_passed < above.acceptance_passed:
        return "acceptance"
    if card.demotion > above.demotion and (not outdone or any(note.holds for note in card.notes)):
        return "demotion"
    return "behaviour" if outdone else "method"

"""Which differences to ask the maintainer about, the most decisive first."""

from collections.abc import Collection, Mapping, Sequence

from judge.scoring.answers import answers_in
from judge.scoring.results import Results
from judge.types.differences import Difference, Split, split_of
from judge.types.verdict import Scorecard, Standing

MAX_QUESTIONS = 3
# How likely an input is to be one that the maintainer has an opinion on.
_WORTH = {"base-test": 1.0, "example": 1.0, "test": 0.8, "model": 0.6, "varied": 0.4, "script": 0.1}
_WEIGHT_IF_BEHIND = 0.5


def _chances(cards: Sequence[Scorecard]) -> dict[str, float]:
    """The candidates that an answer could still put first, each with a weight."""
    running = [c for c in cards if c.fingerprint and (c.standing is Standing.ELIGIBLE or c.if_repaired is not None)]
    most = max((card.acceptance_passed for card in running), default=0)
    level = [card for card in running if card.acceptance_passed == most]
    return {card.label: _WEIGHT_IF_BEHIND if card.demotion or card.cap else 1.0 for card in level}


def _sides(difference: Difference, among: Collection[str]) -> Split:
    return split_of({label: each for label, each in difference.behaviours.items() if label in among})


def _is_settled(difference: Difference, results: Results, among: Collection[str]) -> bool:
    """The issue gives the result, or those who differ have plainly failed: they crash on the base's own test."""
    own = {label: each for label, each in difference.behaviours.items() if label in among}
    if difference.source == "example":
        return bool(difference.expected)
    if difference.source == "base-test":
        changers = [label for label, each in own.items() if each.kind != "passes"]
        return all(own[label].crashes and results.broken(label) for label in changers)
    return False


def _decisiveness(difference: Difference, chances: Mapping[str, float]) -> float:
    """The chance that two candidates picked at random differ on it, weighted by its source. Halved without tests."""
    total = sum(chances.values())
    weights = [sum(chances[label] for label in sorted(side)) / total for side in _sides(difference, chances)]
    testable = all(each.tests for label, each in difference.behaviours.items() if label in chances)
    return round((sum(weights) ** 2 - sum(each**2 for each in weights)) * _WORTH[difference.source] / (2 - testable), 9)


def questions(results: Results, cards: Sequence[Scorecard]) -> list[Difference]:
    """One for each split of the candidates. Where all behave alike, only a crash or a changed test is asked about."""
    chances = {label: weight for label, weight in _chances(cards).items() if label in results.trusted}
    answered = answers_in(results.evidence)
    # A second input that splits them alike would only ask the same thing again.
    asked = {_sides(each, chances) for each in results.differences if each.id in answered} - {
        frozenset([frozenset(chances)])
    }
    chosen = []
    for each in (
        sorted(results.differences, key=lambda d: (-_decisiveness(d, chances), -_WORTH[d.source], len(d.input), d.id))
        if chances
        else ()
    ):
        sides = _sides(each, chances)
        matters = len(sides) > 1 or each.source == "base-test" or not chances.keys().isdisjoint(each.new_crashes)
        if (
            sides
            and matters
            and sides not in asked
            and each.id not in answered
            and not _is_settled(each, results, chances)
        ):
            asked.add(sides)
            chosen.append(each)
    return chosen[:MAX_QUESTIONS]

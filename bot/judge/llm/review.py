"""One review of a contest: the model compares the contenders, two at a time."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from judge.llm import prompts
from judge.llm.budget import CallBudget
from judge.llm.pairwise import compare
from judge.prose import count, names
from judge.ranking.composite import composite
from judge.ranking.order import superiors, tier
from judge.types.verdict import DEFAULT_WEIGHTS, ModelReview, Scorecard, Scoresheet, Standing

Pair = tuple[str, str]


def consult(budget: CallBudget, *, issue: str, sheet: Scoresheet, diffs: Mapping[str, str]) -> ModelReview:
    cards = _contenders(sheet.cards, diffs)
    undecided, decided = _pairs(cards)
    pairs = undecided + decided

    sides = {card.label: (diffs[card.label], prompts.results(card, sheet.matrix)) for card in cards}
    comparisons = []
    asked = 0
    for first, second in pairs:
        if budget.left < 2 or budget.gave_up:
            break
        asked += 1
        if comparison := compare(budget, issue, first, second, sides):
            comparisons.append(comparison)

    review = budget.review()
    problems = list(review.problems)
    if asked < len(pairs) and not budget.gave_up:
        problems.append(f"`llm-max-calls` left {len(pairs) - asked:,} of {count(len(pairs), 'pair')} uncompared.")
    if long := {label for pair in pairs[:asked] for label in pair if len(diffs[label]) > prompts.MAX_DIFF}:
        problems.append(f"The model saw only the first {prompts.MAX_DIFF:,} characters of {names(long)}.")
    return replace(review, comparisons=tuple(comparisons), problems=tuple(problems))


def _contenders(cards: Sequence[Scorecard], diffs: Mapping[str, str]) -> list[Scorecard]:
    """One eligible candidate for each distinct change, the strongest first."""
    eligible = sorted(
        (card for card in cards if card.standing is Standing.ELIGIBLE and card.label in diffs),
        key=lambda card: (
            tier(card),
            -len(card.behaviour),
            -(composite(card, DEFAULT_WEIGHTS) or 0),
            -card.convergence,
            diffs[card.label],
            card.label,
        ),
    )
    distinct: dict[str, Scorecard] = {}
    for card in eligible:
        distinct.setdefault(card.fingerprint or diffs[card.label], card)
    return list(distinct.values())


def _pairs(cards: Sequence[Scorecard]) -> tuple[list[Pair], list[Pair]]:
    """The pairs that the tests leave open, and the rest. Pairs of strong candidates come first in each."""
    above = superiors(cards)
    undecided: list[Pair] = []
    decided: list[Pair] = []
    for position, weaker in enumerate(cards):
        for stronger in cards[:position]:
            (decided if stronger.label in above[weaker.label] else undecided).append((stronger.label, weaker.label))
    return undecided, decided

"""Who is named among equals, who leads each group, and whether the lead is still open."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from judge.policy.rules import CAP
from judge.ranking.composite import composite
from judge.ranking.gate import blocks, holds
from judge.types.verdict import Group, Question, RankedScorecard, Scorecard, Standing


def _age(card: Scorecard) -> tuple[str, int, str]:
    """The oldest first. Without a date, a lower number in the label stands for an earlier pull request."""
    return card.origin.opened_at, len(card.label), card.label


def within_tie(place: Sequence[Scorecard], weights: Mapping[str, float]) -> list[Scorecard]:
    """One that can be merged first. Of those that behave alike, the oldest with a test. Likeness decides the rest."""
    most_central: defaultdict[str, float] = defaultdict(float)
    for card in place:
        most_central[card.behaves_as] = max(most_central[card.behaves_as], card.convergence)

    def order(card: Scorecard) -> tuple[object, ...]:
        has_tests = bool(card.change and card.change.tests)
        by_behaviour = -most_central[card.behaves_as], not has_tests, card.origin.opened_at if card.behaves_as else ""
        by_code = -card.convergence, -(composite(card, weights) or 0), card.fingerprint
        return bool(blocks(card)), bool(holds(card, require_approval=True)), *by_behaviour, *by_code, _age(card)

    return sorted(place, key=order)


def _earlier_copy(lead: Scorecard, members: Sequence[Scorecard]) -> str:
    """Who should have the credit for the lead's change."""
    copies = [each for each in members if lead.fingerprint and each.fingerprint == lead.fingerprint]
    first = min(copies, key=_age, default=lead)
    has_an_age = bool(lead.origin.opened_at) or lead.label[-1:].isdecimal()
    return first.label if has_an_age and first is not lead else ""


def in_order(groups: Sequence[Group], rows: Sequence[RankedScorecard], best: str | None) -> tuple[Group, ...]:
    """The best group first, each led by its best candidate."""
    rows = sorted(rows, key=lambda row: row.label != best)
    position = {row.label: at for at, row in enumerate(rows)}
    ordered = []
    for group in groups:
        if members := [row for row in rows if row.label in group.candidates]:
            labels = tuple(row.label for row in members)
            ordered.append(
                replace(group, candidates=labels, lead=labels[0], copy_of=_earlier_copy(members[0], members))
            )
    return tuple(sorted(ordered, key=lambda group: position[group.lead]))


def is_undecided(rows: Sequence[RankedScorecard], questions: Sequence[Question], best: str | None) -> bool:
    """The first question parts the best candidate from a rival against which nothing firm speaks."""
    leader = next((row for row in rows if row.label == best), None)
    if leader is None or not questions or leader.confidence == "proven":
        return False
    sides = [option.candidates for option in questions[0].options]
    others = {label for side in sides if best not in side for label in side}
    rivals = (row for row in rows if row.label in others and row.standing is Standing.ELIGIBLE)
    is_level = any(row.cap != CAP and row.demotion <= leader.demotion for row in rivals)
    return is_level and any(best in side for side in sides)

"""Under `suite: affected`, nobody is recommended who has not run the whole suite."""

from collections.abc import Callable, Sequence

from judge.evidence.context import Scope
from judge.ranking.decision import rank
from judge.settings.ranking import RankSettings
from judge.types.verdict import ModelReview, Override, Scoresheet


def leader(
    sheet: Scoresheet, settings: RankSettings, overrides: Sequence[Override], review: ModelReview | None
) -> str | None:
    return rank(sheet, settings, overrides, review).verdict.recommended


def with_leader_in_full(
    sheet: Scoresheet,
    scope: Scope | None,
    leader_of: Callable[[Scoresheet], str | None],
    again: Callable[[], Scoresheet],
) -> Scoresheet:
    """If the leader fails the rest, the next one runs it, and so on."""
    while scope is not None:
        first = leader_of(sheet)
        facts = (fact for card in sheet.cards if card.label == first for fact in card.facts)
        if first is None or not any(fact.id == "ran-affected" for fact in facts):
            break
        scope.in_full.add(first)
        sheet = again()
    return sheet

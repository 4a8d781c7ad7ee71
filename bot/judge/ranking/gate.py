"""The gate. It reads the composite and the maintainer's overrides, never a model's opinion."""

from collections.abc import Sequence

from judge.policy import WAIVABLE_FLAGS
from judge.ranking.composite import TOP_SCORE, scaled, scores_of
from judge.settings.ranking import RankSettings
from judge.types.facts import Fact
from judge.types.verdict import GateState, Note, Override, Scorecard, Standing


def holds(card: Scorecard, require_approval: bool) -> list[Note]:
    """What a maintainer must approve before it is merged."""
    held = [note for note in card.notes if note.holds and (require_approval or note.flag not in WAIVABLE_FLAGS)]
    return [] if card.origin.approved_by else held


def blocks(card: Scorecard) -> list[Note]:
    """What keeps it from being merged as it is, whatever its code does."""
    return [note for note in card.notes if note.blocks]


def gate(
    card: Scorecard, minimum: float, settings: RankSettings, overrides: Sequence[Override], recommended: str | None
) -> tuple[GateState, Fact]:
    """The state and its cause. `recommended` must come from a ranking made without the model."""
    own = {override.dimension: override for override in overrides if override.label == card.label}
    scores = scores_of(card)
    if not scores and card.standing in (Standing.ERROR, Standing.ELIGIBLE):
        return "error", Fact("not-judged")
    if waiver := own.get(None):
        return "success", Fact("accepted", values={"by": waiver.by, "reason": waiver.reason})
    if card.standing is not Standing.ELIGIBLE:
        return "failure", Fact("not-eligible")
    if blocked := blocks(card):
        return "failure", Fact("blocked", values={"flag": blocked[0].flag, "note": blocked[0].text})

    score = scaled(scores, settings.weights, card.cap)
    spared = {key: max(value, card.dimensions[key].unopposed or 0) for key, value in scores.items() if key not in own}
    unopposed = scaled(scores | spared, settings.weights, card.cap)
    figures = {"score": score, "minimum": minimum}
    if unopposed < minimum:
        weakest = max(scores, key=lambda key: settings.weights[key] * (TOP_SCORE - scores[key]))
        capped = card.cap is not None and card.cap < minimum
        return "failure", Fact("capped" if capped else "below-minimum", values={**figures, "weakest": weakest})
    if settings.require_proof and card.proves_fix is False:
        return "failure", Fact("no-proof")
    if settings.require_recommended and recommended and card.label != recommended:
        return "failure", Fact("not-recommended", values={**figures, "recommended": recommended})
    if held := holds(card, settings.require_approval):
        return "pending", Fact("held", values={"flag": held[0].flag, "note": held[0].text})
    if score < minimum:
        return "success", Fact("passes-unopposed", values={**figures, "unopposed": unopposed})
    return "success", Fact("passes", values=figures)

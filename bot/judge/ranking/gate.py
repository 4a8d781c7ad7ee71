"""The gate. It reads the composite and the maintainer's word, never a model's."""

from collections.abc import Sequence

from judge.model.verdict import GateState, Override, Scorecard, Standing
from judge.prose import code, name
from judge.ranking.composite import scaled, scores_of
from judge.ranking.wording import sentence
from judge.settings.ranking import RankSettings

WAIVABLE_HOLD = "changed-expectation"


def gate(
    card: Scorecard, minimum: float, settings: RankSettings, overrides: Sequence[Override], recommended: str | None
) -> tuple[GateState, str]:
    """The state and its reason. `recommended` must come from a ranking made without the model."""
    own = {override.dimension: override for override in overrides if override.label == card.label}
    scores = scores_of(card)
    if not scores and card.standing in (Standing.ERROR, Standing.ELIGIBLE):
        return "error", sentence("Could not be judged", card.summary)
    if waiver := own.get(None):
        return "success", f"Accepted by {code(waiver.by, 40)}: {code(waiver.reason, 80)}."
    if card.standing is not Standing.ELIGIBLE:
        return "failure", sentence(card.standing.capitalize(), card.summary)

    score = scaled(scores, settings.weights, card.cap)
    spared = {key: max(value, card.dimensions[key].unopposed or 0) for key, value in scores.items() if key not in own}
    unopposed = scaled(scores | spared, settings.weights, card.cap)
    if unopposed < minimum:
        return "failure", _too_low(card, score, minimum, settings)
    if settings.require_recommended and recommended and card.label != recommended:
        return "failure", f"Only the recommended candidate passes, and that is {name(recommended)}. Scores {score:.1f}."
    if hold := _hold(card, settings):
        return "pending", f"Waiting for a maintainer to approve this commit. {hold}"
    if score < minimum:
        return "success", (
            f"Scores {unopposed:.1f} (minimum {minimum:g}) without what only rivals' unconfirmed tests "
            f"or likeness say; {score:.1f} with it."
        )
    return "success", f"Scores {score:.1f}; the minimum is {minimum:g}."


def _too_low(card: Scorecard, score: float, minimum: float, settings: RankSettings) -> str:
    stated = f"Scores {score:.1f}, below the minimum of {minimum:g}."
    if card.cap is not None and card.cap < minimum:
        return f"{stated} {sentence(f'Capped at {card.cap:g}', card.summary)}"
    scores = scores_of(card)
    weakest = max(scores, key=lambda key: settings.weights[key] * (5 - scores[key]))
    return f"{stated} It loses most on {weakest.replace('_', ' ')} ({scores[weakest]:.1f} of 5)."


def _hold(card: Scorecard, settings: RankSettings) -> str:
    if card.origin.approved_by:
        return ""
    holds = (note for note in card.notes if note.holds and (settings.require_approval or note.flag != WAIVABLE_HOLD))
    return next((note.text or code(note.flag) for note in holds), "")

"""The maintainer's overrides: reading one, and putting them on scorecards."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from judge.errors import InputError
from judge.prose import code, one_line
from judge.ranking.composite import TOP_SCORE
from judge.settings.values import key, known, number
from judge.types.verdict import DIMENSIONS, Override, Score, Scorecard, Standing

MAX_REASON = 300


def parse_ruling(verb: str, label: str, words: Sequence[str], following_lines: str = "", by: str = "") -> Override:
    """An `accept` from the words of its reason, or an `override` from a dimension, a score and a reason."""
    dimension, score = None, None
    if verb == "override":
        if key(" ".join(words[:2])) in DIMENSIONS:
            words = [" ".join(words[:2]), *words[2:]]
        if len(words) < 2:
            raise InputError("Give a dimension and a score from 0 to 5.")
        dimension = known(words[0].strip("`"), DIMENSIONS, "a dimension")
        score = number(0, TOP_SCORE)(words[1].rstrip(":,")) + 0
        words = words[2:]
    reason = one_line(" ".join(words) or following_lines, MAX_REASON)
    if not reason:
        raise InputError("Give a reason: the verdict shows it.")
    return Override(label=label, by=by, reason=reason, dimension=dimension, score=score)


def _preface(override: Override) -> str:
    measured = "n/a" if override.original is None else f"{override.original:.1f}"
    return f"Set by {code(override.by)}: {code(override.reason, MAX_REASON)}. It was {measured}: "


def _with_score(card: Scorecard, dimension: str, score: Score) -> Scorecard:
    return replace(card, dimensions=card.dimensions | {dimension: score})


def apply_overrides(
    cards: Iterable[Scorecard], overrides: Iterable[Override]
) -> tuple[list[Scorecard], tuple[Override, ...]]:
    """The cards with scores replaced, and the overrides in force. Of two on one score, the later stands."""
    by_label = {card.label: card for card in cards}
    in_force = []
    for override in {(entry.label, entry.dimension): entry for entry in overrides}.values():
        card = by_label.get(override.label)
        if card is None or card.standing is Standing.ERROR:
            continue
        if dimension := override.dimension:
            measured = card.dimensions.get(dimension, Score(None, "No evidence."))
            override = replace(override, original=measured.score)
            score = replace(measured, score=override.score, rationale=_preface(override) + measured.rationale)
            by_label[card.label] = _with_score(card, dimension, score)
        in_force.append(override)
    return list(by_label.values()), tuple(in_force)


def lift_overrides(card: Scorecard, overrides: Iterable[Override]) -> Scorecard:
    """The card as it was measured, from a saved one and the overrides that were in force."""
    for override in overrides:
        if override.label == card.label and override.dimension and override.dimension in card.dimensions:
            saved = card.dimensions[override.dimension]
            rationale = saved.rationale.removeprefix(_preface(override))
            card = _with_score(card, override.dimension, replace(saved, score=override.original, rationale=rationale))
    return card

"""The maintainer's overrides: reading `/judge` commands, and putting overrides on scorecards."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from judge.answers import parse_answer
from judge.errors import InputError
from judge.prose import code, one_line, suggestion
from judge.ranking.composite import TOP_SCORE
from judge.settings.values import key, known, number
from judge.types.verdict import DIMENSIONS, Override, Score, Scorecard, Standing

USAGE = (
    "Usage: `/judge`, `/judge answer ID OPTION`, `/judge with #14 #15`, "
    "`/judge override #12 security 5 REASON`, "
    "`/judge accept #12 REASON` or `/judge reset`."
)
MAX_REASON = 300

# Four spaces or a tab would make the line a code block.
_COMMAND = re.compile(r"(?:[^\S\n]*\n)*[^\S\n\t]{0,3}/judge(?!\S)(.*)", re.IGNORECASE)


@dataclass(frozen=True, kw_only=True)
class Command:
    kind: Literal["run", "override", "accept", "reset", "with", "answer"]
    label: str = ""
    dimension: str | None = None
    score: float | None = None
    reason: str = ""
    numbers: tuple[int, ...] = ()  # for `with`
    answer: tuple[str, str] = ("", "")  # a question's id and an option's

    def override(self, by: str) -> Override:
        """What an `override` or `accept` command asks for."""
        return Override(label=self.label, by=by, reason=self.reason, dimension=self.dimension, score=self.score)


def parse_command(body: str) -> Command | None:
    """The command that a comment starts with. Only there can it not be part of a quotation, code or hidden text."""
    text = body.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    match = _COMMAND.match(text)
    if not match:
        return None
    try:
        return _parse(match[1].split(), text[match.end() :])
    except InputError as error:
        raise InputError(f"{error} {USAGE}") from None


def _parse(words: list[str], following_lines: str) -> Command:
    verb = words[0].lower() if words else "run"
    if verb in ("run", "reset"):
        if words[1:]:
            raise InputError(f"`/judge {verb}` takes nothing after it.")
        return Command(kind="run" if verb == "run" else "reset")
    if verb == "answer":
        if len(words) < 3:
            raise InputError("Give the id of a question and of an option, as the verdict shows them.")
        return Command(kind="answer", answer=parse_answer(words[1], words[2]))
    if verb == "with":
        return Command(kind="with", numbers=_numbers(words[1:]))
    if verb not in ("override", "accept"):
        raise InputError(
            f"{code(verb)} is not a command. {suggestion(verb, ('override', 'accept', 'reset', 'with', 'answer'))}"
        )
    if len(words) < 2:
        raise InputError("Name the candidate.")
    label, rest = words[1].strip("`").rstrip(":,"), words[2:]
    if label == "#" and rest:
        label, rest = label + rest[0], rest[1:]
    label = f"#{label}" if re.fullmatch(r"[0-9]+", label) else label
    return parse_ruling(verb, label, rest, following_lines)


def _numbers(words: Sequence[str]) -> tuple[int, ...]:
    rest = [word for word in re.split(r"[\s,]+", " ".join(words).rstrip(".")) if word.lower() not in ("", "and")]
    # A later run finds the command through the mention that GitHub records for each `#14`.
    if not rest or not all(re.fullmatch(r"#[1-9][0-9]{0,8}", word) for word in rest):
        raise InputError("Write each pull request as `#14`, so that GitHub links it.")
    return tuple(int(word[1:]) for word in rest)


def parse_ruling(verb: str, label: str, words: Sequence[str], following_lines: str = "") -> Command:
    """An `accept` from the words of its reason, or an `override` from a dimension, a score and a reason."""
    command = Command(kind="accept", label=label)
    if verb == "override":
        if key(" ".join(words[:2])) in DIMENSIONS:
            words = [" ".join(words[:2]), *words[2:]]
        if len(words) < 2:
            raise InputError("Give a dimension and a score from 0 to 5.")
        dimension = known(words[0].strip("`"), DIMENSIONS, "a dimension")
        score = number(0, TOP_SCORE)(words[1].rstrip(":,")) + 0
        command, words = Command(kind="override", label=label, dimension=dimension, score=score), words[2:]
    reason = one_line(" ".join(words) or following_lines, MAX_REASON)
    if not reason:
        raise InputError("Give a reason: the verdict shows it.")
    return replace(command, reason=reason)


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

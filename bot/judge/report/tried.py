"""What each version of the code gave for the inputs that someone asked to try."""

from collections import defaultdict
from dataclasses import dataclass

from judge.prose import code, count, value
from judge.report import wording
from judge.types.verdict import TrialRow, Verdict

MOST_INPUTS, _MOST_OUTCOMES = 20, 8
_LONGEST_TEXT = 200


@dataclass(frozen=True)
class Tried:
    heading: str
    outcomes: tuple[str, ...] = ()


def tried(verdict: Verdict) -> list[Tried]:
    trials = [trial for trial in verdict.trials if trial.source == "try"]
    shown = [_tried(trial, verdict) for trial in trials[:MOST_INPUTS]]
    if more := trials[MOST_INPUTS:]:
        shown.append(Tried(f"The verdict's JSON has {count(len(more), 'more input')}."))
    return shown


def _tried(trial: TrialRow, verdict: Verdict) -> Tried:
    what, base = code(trial.input, _LONGEST_TEXT), wording.base(verdict)
    givers: dict[str | None, list[str]] = defaultdict(list)
    for row in verdict.ranking:
        givers[trial.outcomes.get(row.label)].append(row.label)
    if trial.base is not None and set(givers) == {trial.base}:
        return Tried(f"{what} is the same on {base} and on every candidate: {_outcome(trial.base)}")
    lines = [f"{wording.in_order(labels, 6)}: {_outcome(text)}" for text, labels in givers.items()]
    if more := lines[_MOST_OUTCOMES:]:
        lines[_MOST_OUTCOMES:] = [f"The verdict's JSON has {count(len(more), 'more outcome')}."]
    return Tried(what, (f"On {base}: {_outcome(trial.base)}", *lines))


def _outcome(text: str | None) -> str:
    return "no steady result" if text is None else value(text, _LONGEST_TEXT)

"""A patch with no rival: what the project's CI cannot tell about it."""

from dataclasses import dataclass

from judge.prose import count
from judge.report import wording
from judge.types.verdict import InputRow, RankedScorecard, Verdict

# In the order of the comment, each with the most that are shown.
_KINDS = {
    "Not fixed": 3,
    "Not as wanted": 3,
    "Fixed": 2,
    "Could not run": 2,
    "The issue states no result": 2,
    "Also changes": 3,
    "As wanted": 1,
}
_MOST_CONCERNS = 5


@dataclass(frozen=True)
class Point:
    kind: str
    text: str


def lone_row(verdict: Verdict) -> RankedScorecard | None:
    return verdict.ranking[0] if len(verdict.ranking) == 1 and verdict.subject.kind != "problem" else None


def points(verdict: Verdict, row: RankedScorecard) -> list[Point]:
    """Its values before and after, then whatever else costs it the gate or the top band. Each input is named once."""
    said = [verdict.justification, *wording.alerts(verdict)]
    notes = [note for note in wording.concerns(row) if wording.unsaid([note.text], said)]
    by_kind: dict[str, list[Point]] = {kind: [] for kind in _KINDS}
    for each in verdict.inputs:
        kind = _kind(each, row.label)
        about_it = [note for note in notes if each.input in note.text]
        if not kind or (kind == "Also changes" and about_it):  # its note has the values, and what they cost
            continue
        if kind in ("Not fixed", "Not as wanted"):
            notes = [note for note in notes if note.holds or note not in about_it]
        by_kind[kind].append(Point(kind, _values(each, row.label)))

    shown = []
    for kind, most in _KINDS.items():
        shown += by_kind[kind][:most]
        if (more := by_kind[kind][most:]) and kind not in ("Fixed", "As wanted"):
            shown.append(Point(kind, f"{count(len(more), 'more input')}, which the verdict's JSON has."))
    for note in notes[:_MOST_CONCERNS]:
        shown.append(Point("Needs approval" if note.holds and wording.waits(row, verdict) else "Look at", note.text))
    return shown


def _kind(row: InputRow, label: str) -> str:
    """Empty for an input that says nothing about the patch."""
    if row.problem:
        return "Could not run"
    if row.source == "try" or label not in row.outcomes:  # tried inputs have a list of their own
        return ""
    is_changed = row.outcomes[label] != row.on_base
    if label in row.as_wanted:
        return "Fixed" if row.shows == "fix" else "As wanted"
    if row.wanted:
        return "Not as wanted" if is_changed else "Not fixed"
    if row.source == "example":
        return "The issue states no result"
    return "Also changes" if is_changed else ""


def _values(row: InputRow, label: str) -> str:
    if row.problem:
        return wording.not_run(row)
    is_right = label in row.as_wanted
    return wording.sentences(
        f"{row.input}, {row.origin}",
        f"Wanted: {row.wanted}" if row.wanted and not is_right else "",
        f"Before: {row.on_base}" if row.on_base else "",
        f"After: {row.outcomes[label]}{', as wanted' if is_right else ''}",
    )


def result(verdict: Verdict, row: RankedScorecard) -> str:
    """The line that stands in for the ranking."""
    score = "" if row.composite is None else f"Score: {wording.figure(row.composite)}"
    gate = f"Gate: {wording.gate(row)} (minimum {verdict.min_score:g})" if verdict.min_score is not None else ""
    return wording.sentences(score, gate, f"Change: {wording.change(row)}" if row.change else "")

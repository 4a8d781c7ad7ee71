"""Which findings a change introduced, and the rules that are the same in every language."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from judge.model.analysis import Finding, Severity

MAX_FINDINGS = 200  # for one file, the gravest first
LINE_LENGTH = 120
NESTING = 4

_GRAVITY = {"high": 0, "medium": 1, "low": 2}


@dataclass(frozen=True)
class Note:
    """What an analyser says of one version of a file."""

    dimension: str
    rule: str
    line: int
    message: str
    severity: Severity = "low"


@dataclass(frozen=True)
class Reading:
    lines: Sequence[str]
    notes: Sequence[Note]
    scope: Callable[[int], str]  # the function that holds a line

    def content(self, note: Note) -> Hashable:
        return note.rule, note.message, "".join("".join(self.lines[note.line - 1 : note.line]).split())

    def place(self, note: Note) -> Hashable:
        return note.rule, note.message, note.severity, self.scope(note.line)


def _unmatched(notes: Sequence[Note], key: Callable[[Note], Hashable], known: Counter[Hashable]) -> list[Note]:
    left = []
    for note in notes:
        known[key(note)] -= 1
        left += [note] if known[key(note)] < 0 else []
    return left


def introduced(path: str, before: Reading, after: Reading) -> tuple[Finding, ...]:
    """An old fault stays old when its line is moved, or is edited within its function."""
    old, new = list(before.notes), list(after.notes)
    keys: list[Callable[[Reading, Note], Hashable]] = [
        lambda reading, note: (reading.content(note), reading.place(note)),
        Reading.content,
        Reading.place,
    ]
    for key in keys:
        old_key, new_key = partial(key, before), partial(key, after)
        old, new = (
            _unmatched(old, old_key, Counter(map(new_key, new))),
            _unmatched(new, new_key, Counter(map(old_key, old))),
        )
    new += _long_lines(before.lines, after.lines)
    new.sort(key=lambda note: (_GRAVITY[note.severity], note.line, note.rule))
    return tuple(Finding(path=path, **vars(note)) for note in list(dict.fromkeys(new))[:MAX_FINDINGS])


def _long_lines(before: Sequence[str], after: Sequence[str]) -> Iterator[Note]:
    limit = max([LINE_LENGTH, *map(len, before)])
    for number, line in enumerate(after, 1):
        if len(line) > limit and "://" not in line:
            yield Note("readability", "line-length", number, f"The line is longer than {limit:,} characters.")


def too_deep(line: int) -> Note:
    return Note("readability", "nesting", line, f"Blocks nest more than {NESTING} deep.")


def wants_documentation(is_new_file: bool, others_documented: Sequence[bool]) -> bool:
    """A new public function follows its file's habit."""
    return is_new_file or sum(others_documented) * 2 > len(others_documented)

"""Which findings a change introduced, and the rules that are the same in every language."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from judge.types.analysis import Finding, Severity

MAX_FINDINGS = 200  # for one file, the gravest first
LINE_LENGTH = 120
NESTING = 4

_GRAVITY = {"high": 0, "medium": 1, "low": 2}


@dataclass(frozen=True)
class Lint:
    """What an analyser says of one version of a file."""

    dimension: str
    rule: str
    line: int
    message: str
    severity: Severity = "low"


@dataclass(frozen=True)
class Reading:
    lines: Sequence[str]
    lints: Sequence[Lint]
    scope: Callable[[int], str]  # the function that holds a line

    def content(self, lint: Lint) -> Hashable:
        return lint.rule, lint.message, "".join("".join(self.lines[lint.line - 1 : lint.line]).split())

    def place(self, lint: Lint) -> Hashable:
        return lint.rule, lint.message, lint.severity, self.scope(lint.line)


def _unmatched(lints: Sequence[Lint], key: Callable[[Lint], Hashable], known: Counter[Hashable]) -> list[Lint]:
    left = []
    for lint in lints:
        known[key(lint)] -= 1
        left += [lint] if known[key(lint)] < 0 else []
    return left


def introduced(path: str, before: Reading, after: Reading) -> tuple[Finding, ...]:
    """An old fault stays old when its line is moved, or is edited within its function."""
    old, new = list(before.lints), list(after.lints)
    keys: list[Callable[[Reading, Lint], Hashable]] = [
        lambda reading, lint: (reading.content(lint), reading.place(lint)),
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
    new.sort(key=lambda lint: (_GRAVITY[lint.severity], lint.line, lint.rule))
    return tuple(Finding(path=path, **vars(lint)) for lint in list(dict.fromkeys(new))[:MAX_FINDINGS])


def _long_lines(before: Sequence[str], after: Sequence[str]) -> Iterator[Lint]:
    limit = max([LINE_LENGTH, *map(len, before)])
    for number, line in enumerate(after, 1):
        if len(line) > limit and "://" not in line:
            yield Lint("readability", "line-length", number, f"The line is longer than {limit:,} characters.")


def too_deep(line: int) -> Lint:
    return Lint("readability", "nesting", line, f"Blocks nest more than {NESTING} deep.")


def wants_documentation(is_new_file: bool, others_documented: Sequence[bool]) -> bool:
    """A new public function follows its file's habit."""
    return is_new_file or sum(others_documented) * 2 > len(others_documented)

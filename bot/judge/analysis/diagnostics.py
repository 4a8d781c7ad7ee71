"""What a linter, compiler or other step without a report complains of, and which complaints are new."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache

_LONGEST_LINE = 500
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_PATH = r"[\w./@+~-][^:()]*\.[A-Za-z]\w*"
_PLACED = re.compile(rf"({_PATH})(?::\d+(?::\d+)?(?::| )|\(\d+,\d+\):) *(\S.*)")  # `a.py:1:8: F401 …`
_PLACE_BELOW = re.compile(rf"(?:-->|╭─\[) ?({_PATH}):\d+.*")  # under the message, as Ruff and rustc have it
_ROW = re.compile(r"\d+:\d+ +(\S.*)")  # under the file's name, as ESLint has it
_FILE = re.compile(r"(?:would reformat:? |\[warn\] |--- (?:a/)?)?(\S+\.[A-Za-z]\w*)(?:\t.*)?", re.IGNORECASE)
_ERROR = re.compile(r"\W*(?:error|fail|failed|fatal|panic|not ok)\b|[\w.]*(?:Error|Exception): |.*\.{4}Failed$", re.I)
_SOURCE_SHOWN = re.compile(r"\d* *[|│]|\d* *[+-](?: |$)")
_ONLY_ADVICE = re.compile(r"\W*(?:\w*warning|note|info|hint|help)\b", re.IGNORECASE)
_TOTAL = re.compile(r"\b\d+ (?:error|problem|warning|file|issue|failed|test)|\((?:failures|errors)=", re.IGNORECASE)
_FLOOR = re.compile(r"coverage.*(?:not (?:reached|met|meet)|less than)|threshold.*not met", re.IGNORECASE)
_INCIDENTAL = re.compile(r"/tmp/\S+|0x[0-9a-f]+|\b[0-9a-f]{7,}\b|(?<!\w)\d+(?:\.\d+)*(?: ?m?s\b)?")


@dataclass(frozen=True)
class _Diagnostic:
    path: str
    gist: str  # without positions, counts and times; empty where only the file is named
    shown: str = field(compare=False)


def _lines(log: str) -> list[str]:
    return [line.strip()[:_LONGEST_LINE] for line in _COLOUR.sub("", log).splitlines() if line.strip()]


def _gist(message: str) -> str:
    return " ".join(_INCIDENTAL.sub("#", message).split())


def _read(lines: list[str]) -> Iterator[tuple[str, str, str]]:
    """Each complaint's file, message and wording."""
    heading = ""
    for above, line, below in zip(["", *lines], lines, [*lines[1:], ""], strict=False):
        if place := _PLACE_BELOW.fullmatch(line):
            yield place[1], above, f"{place[1]}: {above}"
        elif row := _ROW.fullmatch(line):
            yield heading, row[1], f"{heading.rpartition('/')[2]}:{' '.join(line.split())}"
        elif _SOURCE_SHOWN.match(line) or _PLACE_BELOW.fullmatch(below):
            continue
        elif placed := _PLACED.fullmatch(line):
            yield placed[1], placed[2], line
        elif _ROW.fullmatch(below):
            heading = line
        elif file := _FILE.fullmatch(line):
            yield file[1], "", line
        elif _ERROR.match(line) and not _TOTAL.search(line):
            yield "", line, line


@lru_cache(maxsize=16)
def _diagnostics(log: str) -> tuple[_Diagnostic, ...]:
    found = ((path, message, shown) for path, message, shown in _read(_lines(log)) if not _ONLY_ADVICE.match(message))
    return tuple(_Diagnostic(path, _gist(message), shown) for path, message, shown in found)


def _surplus(these: list[_Diagnostic], others: list[_Diagnostic]) -> list[_Diagnostic]:
    """Those of `these` that are left once each of `others` has taken away an equal one."""
    spare, left = Counter(others), []
    for each in these:
        spare[each] -= 1
        if spare[each] < 0:
            left.append(each)
    return left


def new_diagnostics(before: str, after: str, renamed: Mapping[str, str]) -> list[str]:
    """An old complaint is still old on another line, in a renamed file, or in the file that its code moved to."""
    for old_path, path in renamed.items():
        before = before.replace(old_path, path)
    old, new = list(_diagnostics(before)), list(_diagnostics(after))
    gone = Counter(each.gist for each in _surplus(old, new) if each.gist)
    found = []
    for each in _surplus(new, old):
        gone[each.gist] -= 1
        if gone[each.gist] < 0:
            found.append(each.shown)
    return found


def unfamiliar_additions(before: str, after: str) -> list[str]:
    """For output in no known form: its new lines, if it has grown."""
    old, new = _lines(before), _lines(after)
    if len(new) <= len(old) or _diagnostics(before):
        return []
    known = set(map(_gist, old))
    return [line for line in new if _gist(line) not in known]


def missed_floors(before: str, after: str) -> list[str]:
    """The coverage floors that are missed only `after`. A runner's exit code cannot tell them from a failed test."""
    known = {_gist(line) for line in _lines(before) if _FLOOR.search(line)}
    return [line for line in _lines(after) if _FLOOR.search(line) and _gist(line) not in known]

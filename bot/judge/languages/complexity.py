"""The cyclomatic complexity of the functions that a change touches, and lizard, which measures most languages."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache

from judge.languages.protocol import MAX_SOURCE_SIZE
from judge.types.analysis import Branching
from judge.types.contest import Blob, FileChange

# Comments that would make lizard skip a function or the rest of a file.
_STEERING = re.compile(r"#\s*lizard|GENERATED CODE")


@dataclass(frozen=True)
class MeasuredFunction:
    name: str
    line: int
    text: str
    complexity: int


_Functions = tuple[MeasuredFunction, ...]


def by_lizard(change: FileChange, read_as: str = "") -> tuple[Branching, ...] | None:
    """lizard picks its reader by a file's suffix, which `read_as` replaces."""
    before, after = (_lizard(read_as or change.path, blob) for blob in (change.before, change.after))
    return None if before is None or after is None else changed_functions(change.path, before, after)


def changed_functions(path: str, before: _Functions, after: _Functions) -> tuple[Branching, ...]:
    def changed(version: _Functions, other: _Functions) -> dict[tuple[str, int], MeasuredFunction]:
        same, seen = {(entry.name, entry.text) for entry in other}, Counter[str]()
        numbered = {}
        for entry in version:
            if (entry.name, entry.text) not in same:
                seen[entry.name] += 1  # overloads and anonymous functions pair up in order
                numbered[entry.name, seen[entry.name]] = entry
        return numbered

    old, new = changed(before, after), changed(after, before)
    return tuple(
        Branching(
            path=path,
            line=entry.line,
            function=entry.name,
            before=old[key].complexity if key in old else 0,
            after=entry.complexity if key in new else 0,
        )
        for key, entry in (old | new).items()
    )


@lru_cache(maxsize=32)
def _lizard(path: str, blob: Blob | None) -> _Functions | None:
    import lizard
    from lizard_languages import get_reader_for

    if not get_reader_for(path) or (blob and (not blob.is_text or blob.size > MAX_SOURCE_SIZE)):
        return None
    text = _STEERING.sub("", blob.text) if blob else ""
    try:
        found = lizard.FileAnalyzer(lizard.get_extensions([])).analyze_source_code(path, text).function_list
    except Exception:  # its tokenisers raise whatever odd text leads them to
        return None
    lines = text.split("\n")
    return tuple(
        MeasuredFunction(
            entry.name or "(anonymous)",
            entry.start_line,
            "".join("".join(lines[entry.start_line - 1 : entry.end_line]).split()),
            entry.cyclomatic_complexity,
        )
        for entry in found
    )

"""A change's shape: what is left of it without comments, formatting and tests."""

import re
from collections import Counter
from functools import lru_cache

from judge.languages import language_of, role_of_change
from judge.types.contest import Blob, FileChange, MergedCandidate, Role
from judge.types.evidence import Shape
from judge.types.runs import digest

_WORD = re.compile(r"\w+|[^\w\s(),:]")
_INERT = (Role.TEST, Role.TEST_SUPPORT, Role.EXPECTATION, Role.RUNNER, Role.DOCS)


def _statements(path: str, blob: Blob | None) -> tuple[str, ...]:
    if blob is None or not blob.is_text:
        return (blob.id,) if blob else ()
    if language := language_of(path):
        return language.statements(path, blob.text)
    return tuple(filter(None, (" ".join(line.split()) for line in blob.text.split("\n"))))


@lru_cache(maxsize=256)
def statement_changes(change: FileChange) -> tuple[Counter[str], Counter[str]]:
    """The normalised statements added and removed."""
    before, after = (
        Counter(_statements(change.base_path, change.before)),
        Counter(_statements(change.path, change.after)),
    )
    return after - before, before - after


def _words(change: FileChange) -> set[str]:
    added, removed = statement_changes(change)
    return {
        sign + word for sign, lines in (("+", added), ("-", removed)) for line in lines for word in _WORD.findall(line)
    }


def _added_lines(change: FileChange) -> set[str]:
    lines = change.after.text.split("\n") if change.after else []
    return {f"{change.path}:{lines[number - 1].strip()}" for number in change.added if number <= len(lines)}


def shape_of(merged: MergedCandidate) -> Shape:
    results = {
        change: after
        for change in merged.changes
        if role_of_change(change) not in _INERT
        and (
            (after := _statements(change.path, change.after)) != _statements(change.base_path, change.before)
            or change.old_path
        )
    }
    source = [change for change in results if role_of_change(change) is Role.SOURCE]
    # A new file beside edits to old ones that never name it is a scratch script, not a part of the fix.
    edits = "\n".join(change.after.text for change in source if change.before and change.after)
    stems = {change: change.path.rpartition("/")[2].partition(".")[0] for change in source}
    core = [change for change in source if change.before or not edits or stems[change] in edits] or list(results)
    largest = max(core, key=lambda change: len(change.added) + len(change.removed), default=None)
    return Shape(
        fingerprint=digest(sorted((change.path, results[change]) for change in core))[:16] if core else "",
        words=frozenset(word for change in core for word in _words(change)),
        paths=tuple(sorted(change.path for change in core)),
        added_lines=frozenset(line for change in merged.changes for line in _added_lines(change)),
        lines_changed=sum(len(change.added) + len(change.removed) for change in merged.changes),
        place=f"{largest.path}:{min(largest.added or largest.removed or (1,))}" if largest else "",
    )

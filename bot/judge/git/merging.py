"""Merging where git gives up: edits that only touch each other, and a tree with some files replaced."""

import io
import os
import re
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from judge.git.repository import Repository, TreeEntry
from judge.types.contest import Blob

_HUNK = re.compile(rb"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", re.MULTILINE)
MAX_EDITS = 2000  # of one side in one file


@dataclass(frozen=True)
class _Edit:
    """The old lines from `start` up to `end` become `lines`."""

    start: int
    end: int
    lines: tuple[bytes, ...]

    def overlaps(self, other: "_Edit") -> bool:
        return self.start < other.end and other.start < self.end


def both_edits(repository: Repository, old: Blob, base: Blob, candidate: Blob) -> bytes | None:
    """`old` with the edits of both sides, the base's first. None if they change the same line differently."""
    base_edits, own_edits = _edits(repository, old, base), _edits(repository, old, candidate)
    if max(len(base_edits), len(own_edits)) > MAX_EDITS:
        return None
    own_edits = [edit for edit in own_edits if edit not in base_edits]
    if any(own.overlaps(other) for own in own_edits for other in base_edits):
        return None
    old_lines, done = _lines(old), 0
    merged: list[bytes] = []
    for edit in sorted(base_edits + own_edits, key=lambda edit: (edit.start, edit.end)):
        merged += [*old_lines[done : edit.start], *edit.lines]
        done = edit.end
    merged += old_lines[done:]
    # One side's last line may lack its line break, and be last no more.
    return b"".join([*(line.removesuffix(b"\n") + b"\n" for line in merged[:-1]), *merged[-1:]])


def _lines(blob: Blob) -> list[bytes]:
    return io.BytesIO(blob.content).readlines()


def _edits(repository: Repository, old: Blob, new: Blob) -> list[_Edit]:
    new_lines, edits = _lines(new), []
    for hunk in _HUNK.finditer(repository.git("diff", "--text", "--histogram", "-U0", old.id, new.id)):
        old_line, removed, new_line, added = map(int, hunk.groups(b"1"))
        start = old_line - 1 if removed else old_line  # an insertion names the line before it
        edits.append(_Edit(start, start + removed, tuple(new_lines[new_line - 1 : new_line - 1 + added])))
    return edits


def with_files(repository: Repository, tree: str, files: Mapping[str, TreeEntry | None]) -> str:
    """The tree with these files in it. None removes one."""
    absent = TreeEntry("0", "0" * len(tree))
    rows = (f"{(entry or absent).mode} {(entry or absent).id}\t{path}\0" for path, entry in files.items())
    with tempfile.TemporaryDirectory(dir=repository.folder) as scratch:
        index = {"GIT_INDEX_FILE": str(Path(scratch, "index"))}
        repository.git("read-tree", tree, env=index)
        repository.git("update-index", "-z", "--index-info", stdin=os.fsencode("".join(rows)), env=index)
        return repository.git("write-tree", env=index).decode().strip()

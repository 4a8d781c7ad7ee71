"""The difference between two trees, as `FileChange`s."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass

from unidiff.patch import PatchSet

from judge.errors import InputError
from judge.git.repository import MAX_FILE_BYTES, Repository, TreeEntry
from judge.prose import code
from judge.types.contest import FileChange

MAX_CHANGED_FILES = 10_000
MAX_TEXT_BYTES = 16 * 1024 * 1024
MAX_CHANGED_BYTES = 200 * 1024 * 1024
_LINK = "120000"
_LONGEST_TARGET = 1023
_COMPARE = ("diff-tree", "-r", "-M", "-l1000", "--full-index", "--no-ext-diff", "--no-textconv")

LineNumbers = tuple[tuple[int, ...], tuple[int, ...]]


@dataclass(frozen=True)
class _Row:
    path: str
    old_path: str | None
    before: TreeEntry | None
    after: TreeEntry | None


def changes(repository: Repository, base: str, tree: str) -> tuple[FileChange, ...]:
    """Raises `InputError` for a change past a limit."""
    rows = list(_rows(repository.git(*_COMPARE, "-z", "--raw", base, tree)))
    _check(repository, rows)
    blobs = repository.blobs(entry for row in rows for entry in (row.before, row.after) if entry)
    lines = _line_numbers(repository.git(*_COMPARE, "-p", "-U0", base, tree))
    result = []
    for row in rows:
        before, after = (blobs[entry] if entry else None for entry in (row.before, row.after))
        added, removed = lines.get((before.id if before else "", after.id if after else ""), ((), ()))
        if before and after and before.mode[:3] != after.mode[:3]:
            # Git shows a file that became a link, or the reverse, as a removal and an addition.
            added, removed = lines.get(("", after.id), ((), ()))[0], lines.get((before.id, ""), ((), ()))[1]
        result.append(FileChange(row.path, before, after, added, removed, row.old_path))
    return tuple(result)


def _rows(raw: bytes) -> Iterator[_Row]:
    fields = iter(os.fsdecode(raw).split("\0")[:-1])
    for header in fields:
        old_mode, new_mode, old_id, new_id, status = header.removeprefix(":").split()
        old_path = next(fields) if status.startswith("R") else None
        before = TreeEntry(old_mode, old_id) if int(old_mode) else None
        yield _Row(next(fields), old_path, before, TreeEntry(new_mode, new_id) if int(new_mode) else None)


def _check(repository: Repository, rows: list[_Row]) -> None:
    if len(rows) > MAX_CHANGED_FILES:
        raise InputError(f"Changes {len(rows):,} files; the limit is {MAX_CHANGED_FILES:,}. Split it")
    for row in rows:
        parts = row.path.lower().split("/")
        refused = {"", ".", "..", ".git", *([".gitmodules"] if row.after and row.after.mode == _LINK else [])}
        if refused & set(parts) or any(len(os.fsencode(part)) > 255 for part in parts):
            raise InputError(f"Has the path {code(row.path)}, which git would not check out. Rename it")
        if len(os.fsencode(row.path)) > 2048 or row.path.encode(errors="replace").decode() != row.path:
            raise InputError(f"The path {code(row.path)} is not UTF-8 or is over 2,048 bytes long. Rename it")
    sizes = repository.sizes({row.after for row in rows if row.after})
    for row in rows:
        if row.after and row.after.mode == _LINK and not _is_target(repository.blobs([row.after])[row.after].content):
            raise InputError(f"The link {code(row.path)} has a target that git could not check out. Correct it")
        if row.after and not row.after.id.strip("0"):
            raise InputError(f"The submodule {code(row.path)} names no commit. Correct it")
    written = [sizes.get(row.after, 0) for row in rows if row.after]
    if sum(written) > MAX_CHANGED_BYTES:
        raise InputError(f"Its changed files are past the limit of {MAX_CHANGED_BYTES >> 20} MiB. Split it")
    if sum(size for size in written if size <= MAX_FILE_BYTES) > MAX_TEXT_BYTES:
        raise InputError(f"Its changed files to be read are past the limit of {MAX_TEXT_BYTES >> 20} MiB. Split it")


def _is_target(content: bytes) -> bool:
    return 0 < len(content) <= _LONGEST_TARGET and b"\0" not in content


def _line_numbers(patch: bytes) -> dict[tuple[str, str], LineNumbers]:
    """Added and removed lines by the pair of blob ids. unidiff misreads odd paths, so it is given none."""
    result = {}
    for section in patch.decode("latin-1").split("\ndiff --git "):
        header, marker, hunks = section.partition("\n@@ ")
        ids = re.search(r"^index (\w+)\.\.(\w+)", header, re.MULTILINE)
        if ids and marker:
            file = PatchSet(f"--- a/file\n+++ b/file{marker}{hunks.removesuffix(chr(10))}\n", metadata_only=True)[0]
            added = (n for hunk in file for n in range(hunk.target_start, hunk.target_start + hunk.target_length))
            removed = (n for hunk in file for n in range(hunk.source_start, hunk.source_start + hunk.source_length))
            before, after = (blob_id if blob_id.strip("0") else "" for blob_id in ids.groups())
            result[before, after] = (tuple(added), tuple(removed))
    return result


def unified_diff(repository: Repository, base: str, tree: str) -> str:
    return repository.git(*_COMPARE, "-p", base, tree).decode(errors="replace")

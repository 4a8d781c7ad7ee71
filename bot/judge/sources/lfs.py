"""Files that Git LFS keeps elsewhere. A run has only the pointer to each."""

import re
from collections.abc import Iterable, Iterator

from judge.git import Repository
from judge.types.contest import FileChange, Missing

_POINTER = re.compile(rb"version https://git-lfs\.github\.com/spec/v1\r?\n(?:.+\n)*?oid sha256:")
_LONGEST_POINTER = 1024
_REASON = "its content is in Git LFS, which the judge does not fetch"


def pointers(repository: Repository, commit: str, prefix: str) -> Iterator[Missing]:
    entries = repository.entries(commit)
    # Reading every small file takes a second in a large tree, and a checkout fetches only what attributes name.
    attributes = repository.blobs(entry for path, entry in entries.items() if f"/{path}".endswith("/.gitattributes"))
    if not any(b"filter=lfs" in blob.content for blob in attributes.values()):
        return
    sizes = repository.sizes(set(entries.values()))
    small = repository.contents([entry.id for entry, size in sizes.items() if size <= _LONGEST_POINTER])
    for path, entry in entries.items():
        if _POINTER.match(small.get(entry.id, b"")):
            yield Missing(prefix + path, "lfs", _REASON)


def changed_pointers(changes: Iterable[FileChange], prefix: str) -> Iterator[Missing]:
    """A removed one counts too: the tests that need it fail with its pointer as they do without."""
    for change in changes:
        blob = change.after or change.before
        if blob and blob.size <= _LONGEST_POINTER and _POINTER.match(blob.content):
            yield Missing(prefix + change.path, "lfs", _REASON)

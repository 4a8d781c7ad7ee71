"""File changes from two texts."""

import difflib
import hashlib
from textwrap import dedent

from judge.types.contest import Blob, FileChange


def blob(text):
    if text is None:
        return None
    content = text if isinstance(text, bytes) else dedent(text).lstrip("\n").encode()
    return Blob(hashlib.sha256(content).hexdigest(), content=content, size=len(content))


def change(path, before, after, old_path=None):
    before, after = blob(before), blob(after)
    old, new = (version.content.split(b"\n") if version else [] for version in (before, after))
    edits = [edit for edit in difflib.SequenceMatcher(None, old, new).get_opcodes() if edit[0] != "equal"]
    added = tuple(line + 1 for *_, start, end in edits for line in range(start, end))
    removed = tuple(line + 1 for _, start, end, *_ in edits for line in range(start, end))
    return FileChange(path, before, after, added, removed, old_path)

"""A version of the code, as trials run it. Candidates that differ only in comments and documents share their runs."""

import ast
import re
from dataclasses import replace
from functools import lru_cache

from judge.evidence.candidate_files import CandidateFiles
from judge.languages import role_of
from judge.languages.python.syntax import parse
from judge.types.contest import FileChange, Role
from judge.types.runs import Overlay, overlay_digest, written

Version = CandidateFiles | None  # None is the base
_DOCUMENTS = re.compile(r"[^/]+|(?:docs?|change\w*|news\w*)[./].*")
_HEADER_LINES = 2  # may name an interpreter or an encoding


@lru_cache(maxsize=512)
def _idle_lines(change: FileChange) -> tuple[int, ...]:
    """The comments and empty lines that it adds to a Python file."""
    blob = change.after
    if blob is None or not change.path.endswith(".py") or blob.text.encode() != blob.content or "\r" in blob.text:
        return ()
    lines = blob.text.split("\n")
    added = (number for number in change.added if _HEADER_LINES < number < len(lines))
    idle = [number for number in added if lines[number - 1].strip()[:1] in ("", "#")]
    module = parse(blob.text) if idle else None
    if module is None:
        return ()
    texts = (node for node in ast.walk(module.tree) if isinstance(node, ast.Constant | ast.JoinedStr))
    quoted = {number for node in texts for number in range(node.lineno + 1, (node.end_lineno or 0) + 1)}
    return tuple(sorted(set(idle) - quoted))


@lru_cache(maxsize=256)
def code_of(on: Version) -> Overlay:
    if on is None or not on.traced:
        return on.code if on else {}
    code = {p: blob for p, blob in on.code.items() if not (role_of(p) is Role.DOCS and _DOCUMENTS.fullmatch(p))}
    for change in on.source_changes:
        if change.after and change.path.endswith(".py") and change.after.text.encode() == change.after.content:
            idle = set(_idle_lines(change))
            kept = (line for number, line in enumerate(change.after.text.split("\n"), 1) if number not in idle)
            code[change.path] = replace(written("\n".join(kept)), mode=change.after.mode)
    return code


@lru_cache(maxsize=256)
def code_key(on: Version) -> str:
    return overlay_digest(code_of(on))


def own_line(change: FileChange, line: int) -> int:
    """Where the candidate has a line that a trial's run names."""
    for idle in _idle_lines(change):
        line += idle <= line
    return line

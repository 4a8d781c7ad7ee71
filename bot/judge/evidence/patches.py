"""Test files as the judge hands them over: cut down to some tests, merged with another's, and as a diff."""

import re
from collections.abc import Collection, Mapping, Sequence
from difflib import SequenceMatcher, unified_diff
from functools import lru_cache

from judge.evidence.base_files import definitions_in
from judge.languages import language_of
from judge.types.contest import Blob
from judge.types.runs import written


@lru_cache(maxsize=128)
def with_only(path: str, before: str, after: str, keep: Collection[str]) -> str:
    """`after`, with every test that is not in `keep` as `before` has it."""
    language = language_of(path)
    if language is None:
        return after
    old = definitions_in(path, written(before))
    after = language.without_tests(path, after, definitions_in(path, written(after)).keys() - {*old, *keep}, before)
    now, lines, old_lines = definitions_in(path, written(after)), after.split("\n"), before.split("\n")
    kept = {now[name].span for name in keep if name in now}
    changed = {
        test.span: old[name].span for name, test in now.items() if name in old and test.digest != old[name].digest
    }
    for (first, last), (old_first, old_last) in sorted(changed.items(), reverse=True):
        if not any(first <= start <= last for start, _ in kept):
            lines[first - 1 : last] = old_lines[old_first - 1 : old_last]
    return "\n".join(lines)


def _changes(before: Sequence[str], after: Sequence[str]) -> list[tuple[int, int, list[str]]]:
    """Each span of `before` that differs, with what `after` has there."""
    blocks = SequenceMatcher(None, before, after).get_opcodes()
    return [(start, end, list(after[first:last])) for kind, start, end, first, last in blocks if kind != "equal"]


def _depth(block: Sequence[str]) -> int:
    line = next((line for line in block if line.strip()), "")
    return len(line) - len(line.lstrip())


def _union(base: Sequence[str], ours: Sequence[str], theirs: Sequence[str], by_line: bool) -> list[str]:
    """Both sides' edits to `base`. The items are lines, or the words of one line that both sides changed."""
    edits, present = _changes(base, ours), set(ours)
    for start, end, new in _changes(base, theirs):
        if by_line and start == end and not any(line[:1].isspace() for line in new if line.strip()):
            new = [line for line in new if line not in present or not line.strip()]  # both added one import
        clash = next((edit for edit in edits if edit[0] < end and start < edit[1]), None)
        if not "".join(new).strip() or (start, end, new) in edits:
            continue
        if clash is None:
            edits.append((start, end, new))
        elif by_line and clash[:2] == (start, start + 1) == (start, end) and len(clash[2]) == len(new) == 1:
            old, one, other = (re.findall(r"\w+|\W", line) for line in (base[start], clash[2][0], new[0]))
            clash[2][:] = ["".join(_union(old, one, other, by_line=False))]
        else:
            clash[2].extend(line for line in new if line not in present)
    result, position = [], 0
    # Of two insertions at one place, the more indented goes first: it continues the block above.
    for start, end, new in sorted(edits, key=lambda edit: (edit[0], edit[1], -_depth(edit[2]))):
        result += [*base[position:start], *new]
        position = max(position, end)
    return [*result, *base[position:]]


def merged(base: str, ours: str, theirs: str) -> str:
    """`ours` with all that `theirs` adds to `base` or replaces in it. Lines that `theirs` only deletes are kept."""
    if not base and ours:
        return f"{ours}\n{theirs}"
    old, one, other = (_lines(text.removesuffix("\n") + "\n") if text else [] for text in (base, ours, theirs))
    return "".join(_union(old, one, other, by_line=True))


def _lines(text: str) -> list[str]:
    return re.findall(r".*\n|.+", text)


@lru_cache(maxsize=128)
def _file_diff(path: str, before: Blob | None, text: str) -> str:
    old = before.content.decode(errors="replace") if before else ""
    # The file keeps its own line ends and BOM, or the patch would not apply.
    new = "\ufeff" * old.startswith("\ufeff") + (text.replace("\n", "\r\n") if "\r\n" in old else text)
    lines = list(unified_diff(_lines(old), _lines(new), f"a/{path}" if before else "/dev/null", f"b/{path}"))
    header = f"diff --git a/{path} b/{path}\n" + ("" if before else "new file mode 100644\n")
    ended = (line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines)
    return header + "".join(ended) if lines else ""


def as_patch(files: Mapping[str, tuple[Blob | None, str]]) -> str:
    """For `git apply`. Each path has the file as it is, and its new text."""
    return "".join(_file_diff(path, before, text) for path, (before, text) in sorted(files.items()))

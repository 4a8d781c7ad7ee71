"""What an agent leaves behind that nobody wants merged: notes, backups, logs, scratch scripts and debug prints."""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from judge.languages import language_of, role_of_change
from judge.languages.layout import in_test_folder
from judge.prose import code
from judge.types.analysis import Finding
from judge.types.contest import FileChange, Role

RULE = "litter"
_BACKUP = re.compile(r".*(?:\.(?:orig|bak|backup|old|rej|swp|tmp|pyc)|~|[._-](?:backup|orig)\.\w+)|\.DS_Store", re.I)
_OUTPUT = re.compile(r".*\.(?:log|out)|(?:\w+_)?(?:output|results?)\.txt|\.coverage|[\w-]+\.(?:diff|patch)", re.I)
_NOTES = re.compile(
    r"(?:.*[_-])?(?:summary|notes?|plan|analysis|explanation|implementation|solution|report|fix(?:es)?|todo"
    r"|pr[_-]description|changes[_-]made)(?:[_-].*)?\.(?:md|txt)",
    re.I,
)
_SCRATCH = re.compile(r"(?:^|[_-])(?:debug|repro\w*|scratch|te?mp|verify|try|demo|manual|quick)(?:[_-]|\d*$)", re.I)
_RUNS_ITSELF = re.compile(r"^(?:print\(|console\.log\(|if __name__ ==)", re.MULTILINE)
_PRINT = re.compile(r"\s*(?:print\(|console\.(?:log|debug)\(|fmt\.Print)")
_DEBUGS = re.compile(r"\s*(?:breakpoint\(\)|debugger\b|(?:import i?pdb; *)?i?pdb\.set_trace)")


def is_scratch_script(change: FileChange, changes: Sequence[FileChange]) -> bool:
    """A new script, outside any package or with a telling name, that no other changed file names."""
    path, language = PurePosixPath(change.path), language_of(change.path)
    if change.before or not change.after or not language or role_of_change(change) not in (Role.SOURCE, Role.TEST):
        return False
    text, telling = change.after.text, bool(_SCRATCH.search(path.stem))
    if role_of_change(change) is Role.TEST and language.definitions(change.path, text) and "print(" not in text:
        return False
    others = (each.after.text for each in changes if each.after and each is not change and not _is_note(each))
    is_used = any(re.search(rf"\b{re.escape(path.stem)}\b", other) for other in others)
    is_loose = len(path.parts) == 1 and path.stem not in ("setup", "manage", "__main__", "main", "cli", "noxfile")
    is_alone = all(each is change or role_of_change(each) is not Role.SOURCE for each in changes)
    return not is_used and bool(_RUNS_ITSELF.search(text)) and (telling or (is_loose and not is_alone))


def _is_note(change: FileChange) -> bool:
    return not change.before and "/" not in change.path and bool(_NOTES.fullmatch(change.path))


def _kind(change: FileChange, changes: Sequence[FileChange]) -> str:
    name = PurePosixPath(change.path).name
    if change.before or not change.after or role_of_change(change) is Role.EXPECTATION:
        return ""
    if _BACKUP.fullmatch(name) and not in_test_folder(change.path):
        return "a backup or temporary file"
    if _OUTPUT.fullmatch(name) and (
        "/" not in change.path or (name.endswith(".log") and not in_test_folder(change.path))
    ):
        return "a log or other output"
    if _is_note(change) and any(role_of_change(each) is Role.SOURCE for each in changes):
        return "a note about the change"
    return "a scratch script" if is_scratch_script(change, changes) else ""


def _debug_lines(change: FileChange) -> Iterator[int]:
    """A print counts in a file that had none, or where it says that it is for debugging."""
    if change.before and change.after and role_of_change(change) is Role.SOURCE:
        lines, printed = change.after.text.split("\n"), any(map(_PRINT.match, change.before.text.split("\n")))
        for number in change.added:
            line = "".join(lines[number - 1 : number])
            is_print = _PRINT.match(line) and (
                "debug" in line.lower() or not (printed or re.search(r"file=|stderr", line))
            )
            if is_print or _DEBUGS.match(line):
                yield number


def litter(changes: Sequence[FileChange]) -> Iterator[Finding]:
    for change in changes:
        if kind := _kind(change, changes):
            message = f"{code(change.path)} looks like {kind}."
            yield Finding(dimension="readability", rule=RULE, path=change.path, line=0, message=message)
        for line in _debug_lines(change):
            yield Finding(dimension="readability", rule=RULE, path=change.path, line=line, message="A debug print.")

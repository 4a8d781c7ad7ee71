"""The one security check for languages that have no analyser: new calls that run text as code or as a command."""

import re
from collections.abc import Iterator

from judge.prose import code
from judge.types.analysis import Finding
from judge.types.contest import FileChange

_RUNS_TEXT = re.compile(
    r"(?<![\w.>:$-])(?<!def )(?<!fn )(?<!function )(eval|system|popen|shell_exec|passthru|loadstring)(?:\s*\(| +[\"'$])"
    r"|\b((?:instance|class)_eval|os\.execute|getRuntime\(\)\.exec)\b"
)
_COMMENT = re.compile(r"\s*(?:#|//|/?\*|--)")


def _calls(text: str) -> dict[int, str]:
    lines = ((number, line) for number, line in enumerate(text.split("\n"), 1) if not _COMMENT.match(line))
    return {number: found[1] or found[2] for number, line in lines if (found := _RUNS_TEXT.search(line))}


def risky_calls(change: FileChange) -> Iterator[Finding]:
    old, new = (_calls(blob.text if blob else "") for blob in (change.before, change.after))
    for line in sorted(new.keys() & change.added) if len(new) > len(old) else ():
        message = f"{code(new[line])} runs text as code or as a command."
        yield Finding(
            dimension="security", rule="runs-text", path=change.path, line=line, message=message, severity="high"
        )

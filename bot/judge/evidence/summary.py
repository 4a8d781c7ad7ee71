"""A patch in a line: its size, and what it changes besides code."""

import re
from collections.abc import Iterator

from judge.analysis import litter
from judge.evidence.patches import as_patch
from judge.languages import language_of, role_of_change
from judge.types.analysis import Analysis
from judge.types.contest import Contest, FileChange, MergedCandidate, Role
from judge.types.verdict import ChangeSummary

_CHANGELOG = re.compile(
    r"(?:docs?/)?(?:(?:change(?:s|log)|history|news|release[-_]?notes)(?:\.(?:md|rst|txt))?"
    r"|(?:changelog(?:\.d)?|changes|\.changeset|newsfragments|releases)/.*)",
    re.IGNORECASE,
)
_SHORT_FIX = 30  # changed lines
_MOST_NAMED = 20


def _names(changes: list[FileChange], gained: bool) -> Iterator[str]:
    for change in changes:
        if language := language_of(change.path):
            old, new = (language.public_names(change.path, b.text if b else "") for b in (change.before, change.after))
            yield from new - old if gained else old - new


def summary_of(contest: Contest, merged: MergedCandidate, analysis: Analysis, tests: int) -> ChangeSummary:
    stray = [each for each in analysis.findings if each.rule == litter.RULE]
    whole_files = {each.path for each in stray if not each.line}
    source = [each for each in merged.changes if role_of_change(each) is Role.SOURCE and each.path not in whole_files]
    added, removed = sum(len(each.added) for each in source), sum(len(each.removed) for each in source)
    gained, lost = set(_names(source, True)), set(_names(source, False))
    keeps_changelog = any(map(_CHANGELOG.fullmatch, contest.base_paths))
    short = {
        each.path: (each.before, each.after.text) for each in source if each.after and added + removed <= _SHORT_FIX
    }
    return ChangeSummary(
        added=added,
        removed=removed,
        tests=tests,
        changelog=any(_CHANGELOG.fullmatch(each.path) for each in merged.changes) if keeps_changelog else None,
        dependencies=tuple(each.path for each in merged.changes if role_of_change(each) is Role.DEPENDENCIES),
        new_names=tuple(sorted(gained - lost))[:_MOST_NAMED],
        removed_names=tuple(sorted(lost - gained))[:_MOST_NAMED],
        litter=tuple(f"{each.path}:{each.line}" if each.line else each.path for each in stray)[:_MOST_NAMED],
        paths=tuple(each.path for each in source)[:_MOST_NAMED],
        diff=re.sub(r"(?m)^(?:diff --git |new file mode |--- [a/]).*\n", "", as_patch(short))[:4000],
    )

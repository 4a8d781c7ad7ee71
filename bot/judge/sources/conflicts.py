"""Settling conflicts outside the source, so that a candidate's code can be judged before its author resolves them."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, replace
from itertools import count

from judge.errors import InfrastructureError
from judge.git import Repository
from judge.git.merging import both_edits, with_files
from judge.git.repository import Conflict, Merge
from judge.languages import language_of, role_of, role_of_change
from judge.languages.layout import beside_test
from judge.languages.protocol import Language
from judge.sources.roles import with_roles
from judge.types.contest import Blob, FileChange, Role
from judge.types.runs import written

MAX_CONFLICTS = 200
_SOURCE = (Role.SOURCE, Role.GENERATED)
_NEVER_SHIPPED = (Role.DOCS, Role.TEST, Role.TEST_SUPPORT, Role.RUNNER, Role.EXPECTATION)

Files = dict[str, Blob | None]


@dataclass(frozen=True)
class Settled:
    """The tree to judge, or else the files that only the author can merge."""

    tree: str = ""
    unsettled: tuple[str, ...] = ()


@dataclass(frozen=True)
class _Versions:
    """A file where the branch began, on the base, and on the branch. None where it does not exist."""

    path: str
    old: Blob | None
    base: Blob | None
    own: Blob | None


def settle(repository: Repository, base: str, head: str, merge: Merge) -> Settled:
    in_source = [each.path for each in merge.conflicts if role_of(each.path) in _SOURCE]
    if in_source or not 0 < len(merge.conflicts) <= MAX_CONFLICTS:
        return Settled(unsettled=tuple(in_source or (each.path for each in merge.conflicts)))
    conflicts = [_read(repository, each) for each in merge.conflicts]
    changes = with_roles(repository, base, merge.marked, [FileChange(c.path, c.base, c.own) for c in conflicts])
    taken = repository.entries(base).keys() | repository.entries(head).keys()
    files: Files = {}
    unsettled = []
    for versions, change in zip(conflicts, changes, strict=True):
        # Git makes up a name for a file that is a folder on the other side.
        is_moved_aside = versions.base is not None and versions.path not in taken
        settled = None if is_moved_aside else _settle(repository, versions, role_of_change(change), taken)
        if settled is None:
            unsettled.append(versions.path)
        else:
            files |= settled
    if unsettled:
        return Settled(unsettled=tuple(unsettled))
    entries = {path: repository.store(blob) if blob else None for path, blob in files.items()}
    try:
        return Settled(with_files(repository, merge.marked, entries))
    except InfrastructureError:  # a path that git refuses must not stop the rivals from being judged
        return Settled(unsettled=tuple(each.path for each in conflicts))


def _read(repository: Repository, conflict: Conflict) -> _Versions:
    entries = (conflict.old, conflict.base, conflict.own)
    blobs = repository.blobs(filter(None, entries))
    return _Versions(conflict.path, *(blobs[entry] if entry else None for entry in entries))


def _settle(repository: Repository, versions: _Versions, role: Role, taken: Collection[str]) -> Files | None:
    if role in _SOURCE:
        return None
    path, language = versions.path, language_of(versions.path)
    if versions.old is None and versions.base is None:  # new, in a folder that the base has renamed
        return {path: versions.own}
    merged = _with_both_edits(repository, versions)
    if merged and (language is None or _is_sound(language, versions, merged)):
        return {path: merged}
    if role not in _NEVER_SHIPPED:
        return None  # without one side's edit to a manifest or to data, the code would be another
    if role is Role.TEST and language:
        return _side_by_side(language, versions, taken)
    return {path: versions.base}


def _with_both_edits(repository: Repository, versions: _Versions) -> Blob | None:
    old, base, own = versions.old, versions.base, versions.own
    if not (old and base and own and old.is_text and base.is_text and own.is_text):
        return None
    content = both_edits(repository, old, base, own)
    return None if content is None else Blob("", base.mode, content, len(content))


def _tests(language: Language, path: str, blob: Blob | None) -> dict[str, str]:
    """Each test's digest, by its name."""
    return {test.name: test.digest for test in language.definitions(path, blob.text)} if blob else {}


def _is_sound(language: Language, versions: _Versions, merged: Blob) -> bool:
    """It parses, neither side's new names hide the other's, and a test that only one side changed is that side's."""
    blobs = (versions.old, versions.base, versions.own, merged)
    old_names, base_names, own_names, merged_names = (
        language.vocabulary(versions.path, blob.text if blob else "").names for blob in blobs
    )
    old, base, own, found = (_tests(language, versions.path, blob) for blob in blobs)
    if not (merged_names or found) or (base_names & own_names) - old_names:
        return False
    for name in base.keys() | own.keys():
        if own.get(name) in (old.get(name), base.get(name)):
            is_kept = found.get(name) == base.get(name)
        elif base.get(name) == old.get(name):
            is_kept = found.get(name) == own.get(name)
        else:
            is_kept = all(name in tests for tests in (old, base, own, found))
        if not is_kept:
            return False
    return True


def _side_by_side(language: Language, versions: _Versions, taken: Collection[str]) -> Files:
    """The base's file, and beside it one with the candidate's tests, each under its own imports and helpers.

    Where both changed one test, the base's version counts.
    """
    path = versions.path
    files: Files = {path: versions.base}
    if versions.own is None:
        return files
    old, base, own = (_tests(language, path, blob) for blob in (versions.old, versions.base, versions.own))
    added = {name for name in own if name not in old and own[name] != base.get(name)}
    changed = {name for name in old if base.get(name) == old[name] != own.get(name)}
    moved = added | (changed & own.keys())
    mark = next(f"_{number}" for number in count(2) if beside_test(path, f"_{number}") not in taken)
    if language.name == "Go":
        # A package's files share their names, and an import that is left unused does not compile.
        excerpt = language.excerpt(path, versions.own.text, moved, mark)
        if excerpt and excerpt.path not in taken:
            files[excerpt.path] = written(excerpt.text)
        return files
    if moved:
        files[beside_test(path, mark)] = _without(language, path, versions.own, own.keys() - moved)
    if changed and versions.base:
        files[path] = _without(language, path, versions.base, changed)
    return files


def _without(language: Language, path: str, blob: Blob, tests: Collection[str]) -> Blob:
    """The imports that only these tests used go too, or the project's linter would object."""
    never_used = [word for word, times in Counter(re.findall(r"\w+", blob.text)).items() if times == 1]
    to_keep = " ".join([*never_used, *language.public_names(path, blob.text)])
    return replace(written(language.without_tests(path, blob.text, tests, to_keep)), mode=blob.mode)

"""Roles that a path alone gets wrong, told by who refers to the file."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import PurePosixPath

from judge.git import Repository
from judge.languages import language_of, role_of
from judge.languages.layout import importing, in_test_folder
from judge.languages.python.doctests import keeps_examples
from judge.types.contest import FileChange, Role

Search = Callable[[str], frozenset[str]]  # the files with a line that matches a regular expression

_MOST_LOOKUPS = 200
_TEST_ROLES = frozenset({Role.TEST, Role.TEST_SUPPORT, Role.RUNNER})
_EXPECTED = re.compile(r"golden|snapshot|expected|fixture|approved|baseline|\.snap$", re.IGNORECASE)


def with_roles(repository: Repository, base: str, tree: str, changes: Sequence[FileChange]) -> tuple[FileChange, ...]:
    # For a file that the base has, only the base is asked: a candidate must not be able to reclassify it.
    searches = {True: partial(repository.search, base), False: partial(repository.search, tree)}
    ordered = sorted(changes, key=lambda change: change.before is None)
    doubtful = [change for change in ordered if _is_doubtful(change.path)][:_MOST_LOOKUPS]
    roles = {change.path: _role(change, searches[change.before is not None]) for change in doubtful}
    return tuple(replace(change, role=roles.get(change.path)) for change in changes)


def _is_doubtful(path: str) -> bool:
    role = role_of(path)
    if role is Role.TEST:
        return not in_test_folder(path) and not re.search(r"_test\.go$|(^|/)tests?\.\w+$", path)
    return role in (Role.OTHER, Role.DOCS) or (role is Role.SOURCE and bool(_EXPECTED.search(path)))


def _role(change: FileChange, search: Search) -> Role | None:
    if role_of(change.path) is Role.TEST:
        return Role.SOURCE if _is_shipped(change, search) else None
    return Role.EXPECTATION if _is_expectation(change, search) else None


def _is_shipped(change: FileChange, search: Search) -> bool:
    """A module that is only named like a test: the source imports it, or it is imported and holds no test."""
    language, blob = language_of(change.path), change.before or change.after
    if language is None or blob is None:
        return False
    importers = search(importing(PurePosixPath(change.path).stem)) - {change.path}
    by_source = any(role_of(path) is Role.SOURCE and "test" not in path.lower() for path in importers)
    return by_source or (bool(importers) and not language.definitions(change.path, blob.text))


def _is_expectation(change: FileChange, search: Search) -> bool:
    """Output that tests compare with, or a document whose examples they may run."""
    path = PurePosixPath(change.base_path)
    is_document = role_of(change.path) is Role.DOCS or path.suffix == ".txt"
    if (
        is_document
        and change.before
        and not keeps_examples(change.before.text, change.after.text if change.after else "")
    ):
        return True

    def readers(*names: str) -> set[Role]:
        quoted = "|".join(re.escape(name) for name in names if name)
        files = search(f"[\"'`/]({quoted})[\"'`/]") - {change.path}
        return {role_of(file) for file in files if language_of(file)}

    folders = [folder for folder in path.parts[:-1] if folder not in ("src", "lib", ".github")]
    named_so = bool(_EXPECTED.search(change.base_path))
    if role_of(change.path) is Role.DOCS and not named_so:
        return bool(change.before) and not _TEST_ROLES.isdisjoint(readers(path.name))
    if _TEST_ROLES.isdisjoint(readers(path.name, *folders)):
        return named_so and role_of(change.path) is not Role.SOURCE and Role.SOURCE not in readers(path.name, *folders)
    # Data that the source loads is part of the change, even if a test reads it too.
    is_code = role_of(change.path) is Role.SOURCE
    if is_code and any(role_of(file) is Role.SOURCE for file in search(importing(path.stem))):
        return False
    return Role.SOURCE not in (readers(path.name) if named_so else readers(path.name, path.stem, path.parent.name))

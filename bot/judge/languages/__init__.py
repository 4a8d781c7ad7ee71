"""The languages that the judge knows, and what each file of a repository is for."""

import re
from functools import lru_cache

from judge.languages.complexity import by_lizard
from judge.languages.go import Go
from judge.languages.javascript import JavaScript
from judge.languages.layout import generic_role, is_generated
from judge.languages.protocol import Language
from judge.languages.python import Python
from judge.languages.python.layout import shadows_runner as shadows_runner
from judge.types.analysis import Branching
from judge.types.contest import FileChange, Role

LANGUAGES: tuple[Language, ...] = (Python(), JavaScript(), Go())
# `test[row]` and `test (row)`, or `TestName/row`.
_CASE_SUFFIX = re.compile(r"^((?:Test|Example|Fuzz)\w*)/.*|(?:\[| \().*", re.DOTALL)


@lru_cache(maxsize=65536)
def language_of(path: str) -> Language | None:
    return next((language for language in LANGUAGES if path.endswith(language.suffixes)), None)


@lru_cache(maxsize=65536)
def role_of(path: str) -> Role:
    role = next(filter(None, (language.role(path) for language in LANGUAGES)), None) or generic_role(path)
    # A hook works from a vendored folder too.
    return Role.GENERATED if role is not Role.RUNNER and is_generated(path) else role


def role_of_change(change: FileChange) -> Role:
    return change.role or role_of(change.path)


def runner_settings(path: str, text: str) -> str:
    """The part of a manifest that configures a test runner, normalised; empty if it has none."""
    return "".join(language.runner_settings(path, text) for language in LANGUAGES)


def branching(change: FileChange) -> tuple[Branching, ...] | None:
    """The complexity of each function that the change touches; None where no analyser can read both versions."""
    language = language_of(change.path)
    return language.branching(change) if language else by_lizard(change)


@lru_cache(maxsize=65536)
def family_of(name: str) -> str:
    """The name that a test shares with its other parameters and subtests."""
    return _CASE_SUFFIX.sub(lambda match: match[1] or "", name, count=1)


def is_edge_test(name: str) -> bool:
    return "edge" in family_of(name).lower().replace(" ", "_").split("_")


def lacks_name(message: str) -> bool:
    """Whether a test failed for want of a name, as opposed to a failed assertion."""
    return any(re.search(language.missing_name, message) for language in LANGUAGES)

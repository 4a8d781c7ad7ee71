"""The languages that the judge knows, and what each file of a repository is for."""

from functools import lru_cache

from judge.languages.go import Go
from judge.languages.javascript import JavaScript
from judge.languages.layout import generic_role, is_generated
from judge.languages.protocol import Language
from judge.languages.python import Python
from judge.languages.python.layout import shadows_runner
from judge.model.contest import FileChange, Role

__all__ = ["LANGUAGES", "language_of", "role_of", "role_of_change", "runner_settings", "shadows_runner"]

LANGUAGES: tuple[Language, ...] = (Python(), JavaScript(), Go())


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

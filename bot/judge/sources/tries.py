"""The files given with `--try`, as code to run on every version."""

from collections.abc import Sequence
from pathlib import Path

from judge.errors import InputError
from judge.files import read_text
from judge.languages import language_of, role_of
from judge.prose import code
from judge.types.contest import Role, Snippet

MAX_TRY_BYTES = 64 * 1024
MAX_TRIES = 50
_LANGUAGES = ("python", "javascript")


def read_tries(paths: Sequence[Path]) -> tuple[Snippet, ...]:
    if len(paths) > MAX_TRIES:
        raise InputError(f"`--try` is given {len(paths):,} times; the limit is {MAX_TRIES}. Put several in one file.")
    return tuple(dict.fromkeys(map(_read, paths)))


def _read(path: Path) -> Snippet:
    text = read_text(path, MAX_TRY_BYTES)
    if "\0" in text:
        raise InputError(f"{code(str(path))} is not UTF-8 text. Save it as UTF-8.")
    if not text.strip():
        raise InputError(f"{code(str(path))} is empty. `--try` takes a file of expressions, a script or a test.")
    return Snippet(text, _language(path))


def _language(path: Path) -> str:
    """Empty where the name does not say, as for `inputs.txt` or `/dev/stdin`."""
    name = path.name.lower()
    language = language_of(name)
    if language and language.name.lower() in _LANGUAGES:
        return language.name.lower()
    if role_of(name) in (Role.SOURCE, Role.TEST):
        raise InputError(f"{code(str(path))} is in a language that `--try` cannot run. It takes Python or JavaScript.")
    return ""

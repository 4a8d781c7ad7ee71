"""An environment for a project that declares no dependencies, made without the network."""

import re
import shlex
from collections.abc import Iterable
from importlib.resources import files

BORROW = "judge_borrow_pytest"  # the shell function that a set-up calls for it
_IMPORT = re.compile(r"\s*(?:>>> )?(?:from ([A-Za-z_]\w*)\S* import |import ([\w., ]+))", re.ASCII)
_MOST_MODULES = 2000


def imported_modules(lines: Iterable[str]) -> list[str]:
    """The top-level names."""
    found = (match[1] or match[2] for match in map(_IMPORT.match, lines) if match)
    names = {re.split(r"[. ]", part.strip())[0] for listed in found for part in listed.split(",")}
    return sorted(names - {""})[:_MOST_MODULES]


def definition(modules: Iterable[str]) -> str:
    script = shlex.quote(files(__package__).joinpath("borrower.py").read_text(encoding="utf-8"))
    return f"{BORROW}() {{ python3 -c {script} {shlex.join(modules)}; }}"

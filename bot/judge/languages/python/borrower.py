"""Runs in the sandbox, on Python 3.8 or later: makes `$JUDGE_VENV` for a project that declares no dependencies.

It links to the packages of this interpreter that pytest and the base need, and to no others: the interpreter may be
the judge's own. The arguments are the modules that the base imports. It fails if there is no pytest here.
"""

# ruff: noqa: E402
from __future__ import annotations

import sys

sys.path[:] = filter(None, sys.path)  # no module of the project may stand in for one of those below

import os
import re
import venv
from importlib import metadata
from pathlib import Path


def _key(requirement: str) -> str:
    return re.sub(r"[-_.]+", "-", re.split(r"[^\w.-]", requirement)[0]).lower()


def _entries(package: metadata.Distribution) -> set[str]:
    """The names that it has put into its folder of packages."""
    record = package.read_text("RECORD") or ""
    names = {re.split(r"[/,]", line)[0] for line in record.splitlines()} - {"", "..", "__pycache__"}
    if names:
        return names
    # A system's package manager keeps no record.
    modules = (package.read_text("top_level.txt") or _key(package.metadata["Name"] or "").replace("-", "_")).split()
    return {*modules, *(f"{module}.py" for module in modules), Path(package._path).name}  # type: ignore[attr-defined]


def _modules(package: metadata.Distribution) -> set[str]:
    listed = (package.read_text("top_level.txt") or "").split()
    return {*listed, *(entry.partition(".")[0] for entry in _entries(package))}


def main(imported: set[str]) -> None:
    installed: dict[str, metadata.Distribution] = {}
    for package in metadata.distributions():
        installed.setdefault(_key(package.metadata["Name"] or ""), package)
    if "pytest" not in installed:
        sys.exit(1)
    pending = [name for name, package in installed.items() if name.startswith("pytest") or imported & _modules(package)]
    home = Path(os.environ["JUDGE_VENV"])
    venv.create(home, symlinks=True)
    folder = next(home.glob("lib/*/site-packages"))
    while pending:
        if needed := installed.pop(pending.pop(), None):
            pending += [_key(each) for each in needed.requires or () if not re.search(r"\bextra *==", each)]
            for entry in _entries(needed):
                source = Path(str(needed.locate_file(entry)))
                if source.exists() and not os.path.lexists(folder / entry):
                    (folder / entry).symlink_to(source)


main(set(sys.argv[1:]))

"""The rules for laying a job's files over a tree, which every sandbox follows."""

import os
from collections.abc import Mapping

from judge.errors import InputError
from judge.prose import code
from judge.sandbox.protocol import File

SYMLINK = "120000"
SUBMODULE = "160000"


def split(files: Mapping[str, File | None]) -> tuple[list[str], dict[str, File]]:
    """The paths to remove and the files to write, each with parents before children."""
    for path in files:
        if "\0" in path or {"", ".", ".."} & set(path.split("/")):
            raise InputError(f"{code(path)} is not a path inside the tree.")
    ordered = sorted(files.items())
    return [path for path, file in ordered if file is None], {path: file for path, file in ordered if file}


def parents(path: str) -> list[str]:
    """`a` and `a/b` for `a/b/c`."""
    return [path[:index] for index, char in enumerate(path) if char == "/"]


def permissions(file: File) -> int:
    return 0o755 if file.mode in ("100755", SUBMODULE) else 0o644


def bytecode_prefix(path: str) -> str | None:
    """How the paths of a source's compiled forms begin. Python trusts them on size and second alone."""
    folder, slash, name = path.rpartition("/")
    return f"{folder}{slash}__pycache__/{name.removesuffix('py')}" if name.endswith(".py") else None


def link_target(file: File) -> str:
    """Git stores any bytes as a target; a file system takes neither NUL nor nothing."""
    return os.fsdecode(file.content.partition(b"\0")[0]) or "."

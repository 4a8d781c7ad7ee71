"""Laying a job's files over a tree."""

import os
from collections.abc import Mapping
from pathlib import Path

from judge.errors import InputError
from judge.prose import code
from judge.sandbox import mirror
from judge.sandbox.compiled import BYTECODE_FOLDER, bytecode_prefix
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


def in_git_folder(path: str) -> bool:
    return ".git" in path.split("/")


def permissions(file: File) -> int:
    return 0o755 if file.mode in ("100755", SUBMODULE) else 0o644


def link_target(file: File) -> str:
    """Git stores any bytes as a target; a file system takes neither NUL nor nothing."""
    return os.fsdecode(file.content.partition(b"\0")[0]) or "."


def lay(tree: Path, files: Mapping[str, File | None]) -> None:
    """Lay files over a tree that nothing runs in, following no link."""
    removed, written = split(files)
    for path in (*removed, *written):
        if _is_reachable(tree, path):
            mirror.remove(str(tree / path))
        _remove_bytecode(tree, path)
    for path in removed:
        _remove_empty_parents(tree, path)
    for path, file in written.items():
        for parent in parents(path):
            if not is_folder(tree / parent):
                (tree / parent).unlink(missing_ok=True)
                (tree / parent).mkdir()
        _write(tree / path, file)


def _write(target: Path, file: File) -> None:
    mirror.remove(str(target))  # where letter case is ignored, an earlier file may have taken the name
    if file.mode == SYMLINK:
        target.symlink_to(link_target(file))
    elif file.mode == SUBMODULE:
        target.mkdir()
    else:
        target.write_bytes(file.content)
        target.chmod(permissions(file))
    if file.modified:
        os.utime(target, ns=(file.modified, file.modified), follow_symlinks=False)


def _remove_bytecode(tree: Path, path: str) -> None:
    prefix = bytecode_prefix(path)
    if prefix and _is_reachable(tree, prefix):
        cache, _, start = prefix.rpartition("/")
        for compiled in (tree / cache).iterdir():
            if compiled.name.startswith(start):
                mirror.remove(str(compiled))


def _remove_empty_parents(tree: Path, path: str) -> None:
    """As git does. An emptied folder would still import, as a namespace package."""
    if _is_reachable(tree, path):
        for parent in reversed(parents(path)):
            for folder in (tree / parent / BYTECODE_FOLDER, tree / parent):
                if is_folder(folder) and not any(folder.iterdir()):
                    folder.rmdir()


def _is_reachable(tree: Path, path: str) -> bool:
    return all(is_folder(tree / parent) for parent in parents(path))


def is_folder(path: Path) -> bool:
    return not path.is_symlink() and path.is_dir()

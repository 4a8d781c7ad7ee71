"""The folders that local jobs run in: a pristine state, and working copies that are restored from it."""

import marshal
import os
import stat
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar, cast

from judge.errors import InfrastructureError
from judge.prose import code
from judge.sandbox import overlay
from judge.sandbox.local import mirror
from judge.sandbox.protocol import File
from judge.sandbox.results import MAX_REPORT_BYTES, Outputs

T = TypeVar("T")

SCRATCH = ("out", "tmp", "var-tmp", "etc")


def apart(function: Callable[..., T], *folders: Path) -> T:
    """Call a function of `mirror` in a process of its own."""
    program = [sys.executable, "-I", "-S", mirror.__file__, function.__name__, *map(str, folders)]
    done = subprocess.run(program, stdin=subprocess.DEVNULL, capture_output=True, check=False, start_new_session=True)
    if done.returncode:
        reason = code(done.stderr.decode(errors="replace").strip().rpartition("\n")[2])
        raise InfrastructureError(f"Cannot keep a working copy in {code(str(folders[0]))}: {reason}. Check `TMPDIR`.")
    return cast(T, marshal.loads(done.stdout))


def make_storage() -> Path:
    """A private folder, on disk if possible: tmpfs does not note when a file is changed through `mmap`."""
    on_disk = (place for place in (tempfile.gettempdir(), "/var/tmp") if _is_writable_disk(Path(place)))
    return Path(tempfile.mkdtemp(prefix="judge-sandbox-", dir=next(on_disk, None))).resolve()


def _is_writable_disk(folder: Path) -> bool:
    mounts = Path("/proc/self/mountinfo")
    if not os.access(folder, os.W_OK) or not mounts.exists():
        return False
    device = folder.stat().st_dev
    number = f" {os.major(device)}:{os.minor(device)} ".encode()
    return not any(number in line and b" - tmpfs " in line for line in mounts.read_bytes().splitlines())


def lay(tree: Path, files: Mapping[str, File | None]) -> None:
    """Lay files over a tree that nothing runs in, following no link."""
    removed, written = overlay.split(files)
    for path in (*removed, *written):
        if _is_reachable(tree, path):
            mirror.remove(str(tree / path))
        _remove_bytecode(tree, path)
    for path in removed:
        _remove_empty_parents(tree, path)
    for path, file in written.items():
        for parent in overlay.parents(path):
            if not _is_folder(tree / parent):
                (tree / parent).unlink(missing_ok=True)
                (tree / parent).mkdir()
        _write(tree / path, file)


def _write(target: Path, file: File) -> None:
    mirror.remove(str(target))  # where letter case is ignored, an earlier file may have taken the name
    if file.mode == overlay.SYMLINK:
        target.symlink_to(overlay.link_target(file))
    elif file.mode == overlay.SUBMODULE:
        target.mkdir()
    else:
        target.write_bytes(file.content)
        target.chmod(overlay.permissions(file))


def _remove_bytecode(tree: Path, path: str) -> None:
    prefix = overlay.bytecode_prefix(path)
    if prefix and _is_reachable(tree, prefix):
        cache, _, start = prefix.rpartition("/")
        for compiled in (tree / cache).iterdir():
            if compiled.name.startswith(start):
                mirror.remove(str(compiled))


def _remove_empty_parents(tree: Path, path: str) -> None:
    """As git does. An emptied folder would still import, as a namespace package."""
    if _is_reachable(tree, path):
        for parent in reversed(overlay.parents(path)):
            for folder in (tree / parent / "__pycache__", tree / parent):
                if _is_folder(folder) and not any(folder.iterdir()):
                    folder.rmdir()


def _is_reachable(tree: Path, path: str) -> bool:
    return all(_is_folder(tree / parent) for parent in overlay.parents(path))


def _is_folder(path: Path) -> bool:
    return not path.is_symlink() and path.is_dir()


def collect(out: Path) -> Outputs:
    """The regular files in an output folder that nothing writes to any more."""
    outputs = Outputs()
    folders = [out] if _is_folder(out) else []
    while folders:
        folder = folders.pop()
        folder.chmod(0o700)
        for entry in os.scandir(folder):
            path = Path(entry.path)
            if len(os.fsencode(path)) > mirror.LONGEST_PATH:
                continue
            status = path.lstat()
            if not outputs.admit(status.st_size if stat.S_ISREG(status.st_mode) else 0):
                return outputs
            if stat.S_ISDIR(status.st_mode):
                folders.append(path)
            elif stat.S_ISREG(status.st_mode):
                path.chmod(0o600)
                with path.open("rb") as file:
                    outputs.files[path.relative_to(out).as_posix()] = file.read(min(status.st_size, MAX_REPORT_BYTES))
    return outputs

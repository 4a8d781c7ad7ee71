"""The folders that local jobs run in: a pristine state, and working copies that are restored from it."""

import marshal
import os
import stat
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar, cast

from judge.errors import InfrastructureError
from judge.prose import code
from judge.sandbox import mirror
from judge.sandbox.overlay import is_folder
from judge.sandbox.results import MAX_REPORT_BYTES, Outputs

T = TypeVar("T")

SCRATCH = ("out", "tmp", "var-tmp")
PATIENCE_SECONDS = 1
_START = "import sys; sys.path.append(sys.argv.pop(1)); import mirror; mirror.main()"
_MIRROR = (sys.executable, "-I", "-S", "-c", _START, str(Path(mirror.__file__).parent))


def apart(function: Callable[..., T], *folders: Path) -> T:
    """Call a function of `mirror` in a process of its own."""
    program = [*_MIRROR, function.__name__, *map(str, folders)]
    done = subprocess.run(program, stdin=subprocess.DEVNULL, capture_output=True, check=False, start_new_session=True)
    if done.returncode:
        reason = code(done.stderr.decode(errors="replace").strip().rpartition("\n")[2])
        raise InfrastructureError(f"Cannot keep a working copy in {code(str(folders[0]))}: {reason}. Check `TMPDIR`.")
    return cast(T, marshal.loads(done.stdout))


def discard(folder: Path) -> None:
    """Remove a folder. Some disks take a minute over a large one, so the removal may finish after the judge."""
    silent = subprocess.DEVNULL
    program = [*_MIRROR, mirror.remove.__name__, str(folder)]
    removal = subprocess.Popen(program, stdin=silent, stdout=silent, stderr=silent, start_new_session=True)
    waiting = threading.Thread(target=removal.wait, daemon=True)
    waiting.start()
    waiting.join(PATIENCE_SECONDS)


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


def collect(out: Path) -> Outputs:
    """The regular files in an output folder that nothing writes to any more."""
    outputs = Outputs()
    folders = [out] if is_folder(out) else []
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

"""A hard ceiling on processes for a judge that is root, whom the kernel's per-user limit spares."""

import os
from contextlib import suppress
from pathlib import Path


def confine(pid: int, most: int) -> Path | None:
    """Move a process to a new group below the judge's own. None where the machine offers no such group."""
    parent = _own_group() if os.getuid() == 0 else None
    if not parent:
        return None
    for stale in parent.glob("judge-sandbox-*-*"):  # of judges that were killed
        if not Path("/proc", stale.name.split("-")[2]).exists():
            release(stale)
    group = parent / f"judge-sandbox-{os.getpid()}-{pid}"
    try:
        group.mkdir()
        (group / "pids.max").write_text(str(most))
        (group / "cgroup.procs").write_text(str(pid))
    except OSError:
        release(group)
        return None
    return group


def release(group: Path) -> None:
    with suppress(OSError):
        group.rmdir()


def _own_group() -> Path | None:
    with suppress(OSError):
        for line in Path("/proc/self/cgroup").read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            if controllers in ("pids", ""):  # version 1, or 2
                return Path("/sys/fs/cgroup", controllers, path.lstrip("/"))
    return None

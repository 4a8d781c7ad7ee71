"""Measures a bubblewrap job from outside. Resource limits cannot: they bind one process, and some spare root."""

import os
import re
import stat
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from judge.sandbox import mirror
from judge.sandbox.local.copies import apart
from judge.sandbox.protocol import Limit
from judge.settings.sandbox import SandboxSettings

_FREED_BY_OTHERS = 1024**3  # what other programs delete meanwhile hides as much of what a job wrote
_THREADS = re.compile(rb"^Threads:\s+(\d+)", re.MULTILINE)
_RESIDENT = re.compile(rb"^(?:RssAnon|RssShmem|VmSwap):\s+(\d+)", re.MULTILINE)
_PROPORTIONAL = re.compile(rb"^(?:Pss|SwapPss):\s+(\d+)", re.MULTILINE)


class Watchdog:
    def __init__(self, settings: SandboxSettings, copy: Path, size: int) -> None:
        self._settings = settings
        self._copy = copy
        self._size = size
        self._free = self._free_space()
        self._written = 0  # at most: others write to the same disk

    def exceeded(self, init: int | None) -> Limit | None:
        """`init` is the first process of the job's namespace, while it lives."""
        root = Path(f"/proc/{init}/root")
        processes = _processes(root) if init else []
        if len(processes) > self._settings.max_processes:
            return "processes"
        statuses = [_read(process / "status") for process in processes]
        if sum(_total(_THREADS, status) for status in statuses) > self._settings.max_processes:
            return "processes"
        if processes and self._is_out_of_memory(root, processes, statuses):
            return "memory"
        return "disk" if self._is_out_of_disk(processes, 0 if init else _FREED_BY_OTHERS) else None

    def _is_out_of_memory(self, root: Path, processes: list[Path], statuses: list[bytes]) -> bool:
        allowed = (self._settings.max_memory - _used(root / "dev/shm")) // 1024
        resident = [_total(_RESIDENT, status) for status in statuses]
        if sum(resident) <= allowed:
            return False
        # Forked workers share pages. Counting those once is dear, so it is done only now.
        shares = (_total(_PROPORTIONAL, _read(process / "smaps_rollup")) for process in processes)
        return sum(share or whole for share, whole in zip(shares, resident, strict=True)) > allowed

    def _is_out_of_disk(self, processes: list[Path], margin: int) -> bool:
        """Walks the working copy only once the disk has lost enough for the job to be past its limit."""
        free = self._free_space()
        self._written += max(0, *(before - now for before, now in zip(self._free, free, strict=True)))
        self._free = free
        if self._written + margin > self._settings.max_disk:
            size, complete = apart(mirror.measure, self._copy)
            if complete:
                self._written = size - self._size + sum(dict(_deleted_files(processes)).values())
        return self._written > self._settings.max_disk

    def _free_space(self) -> tuple[int, int]:
        """By blocks, and by inodes, which empty files use up."""
        disk = os.statvfs(self._copy)
        return disk.f_bfree * disk.f_frsize, disk.f_ffree * mirror.BLOCK


def _processes(root: Path) -> list[Path]:
    with suppress(OSError):
        # Until bubblewrap has built the sandbox, this path still leads to the machine's own list.
        if (root / "proc").stat().st_dev != Path("/proc").stat().st_dev:
            return [path for path in (root / "proc").iterdir() if path.name.isdigit()]
    return []


def _deleted_files(processes: list[Path]) -> Iterator[tuple[int, int]]:
    """The inode and size of each file that has no name but is still open."""
    for process in processes:
        with suppress(OSError):
            for descriptor in (process / "fd").iterdir():
                status = descriptor.stat()
                if stat.S_ISREG(status.st_mode) and not status.st_nlink:
                    yield status.st_ino, status.st_blocks * 512


def _used(mount: Path) -> int:
    with suppress(OSError):
        usage = os.statvfs(mount)
        return (usage.f_blocks - usage.f_bfree) * usage.f_frsize
    return 0


def _read(path: Path) -> bytes:
    with suppress(OSError):
        return path.read_bytes()
    return b""


def _total(pattern: re.Pattern[bytes], text: bytes) -> int:
    return sum(map(int, pattern.findall(text)))

"""Telling a full disk, which is the machine's trouble, from a run that fails by itself."""

import os
from pathlib import Path

from judge.errors import InfrastructureError
from judge.sandbox.protocol import Completed
from judge.settings.sandbox import GIBIBYTE, MEBIBYTE

FULL_BYTES = MEBIBYTE // 4
# A test can fill this much and free it again between two looks, so the job's own error counts too.
NEARLY_FULL_BYTES = 64 * MEBIBYTE
LOW_BYTES = GIBIBYTE  # below it the disk is looked at more often
_BYTES_FOR_A_FILE = 16 * 1024
_WORDS = ("no space left", "enospc", "disk is full")


def room(free_bytes: int, files: int, free_files: int) -> int:
    """A disk is also full when it can hold no more files. Some count none."""
    return min(free_bytes, free_files * _BYTES_FOR_A_FILE) if files else free_bytes


def room_in(folder: Path) -> int:
    disk = os.statvfs(folder)
    blocks = disk.f_bavail if os.geteuid() else disk.f_bfree
    return room(blocks * disk.f_frsize, disk.f_files, disk.f_favail)


def complains(completed: Completed) -> bool:
    texts = (completed.log.encode(), *completed.outputs.values())
    return any(word.encode() in text for text in map(bytes.lower, texts) for word in _WORDS)


def check(completed: Completed, least_room: int, where: str, remedy: str) -> None:
    """Raises if the run may have met a full disk. `least_room` is measured from outside, so no job can claim it."""
    if (
        completed.limit != "disk"
        and least_room < NEARLY_FULL_BYTES
        and (least_room < FULL_BYTES or complains(completed))
    ):
        raise InfrastructureError(f"The disk {where} filled up during a run, so its result was not used. {remedy}")

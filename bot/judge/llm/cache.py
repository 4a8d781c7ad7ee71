"""Replies kept on disk, so that the same question is paid for once."""

import sqlite3
from contextlib import suppress
from pathlib import Path

import diskcache

SIZE_LIMIT = 64 * 1024 * 1024
# The cache only saves money, so a broken or read-only one must not cost a verdict.
_BROKEN = (OSError, sqlite3.Error, diskcache.Timeout)


class _NoPickle(diskcache.Disk):  # type: ignore[misc]
    """Reads only what is stored in the database as it is. Unpickling a restored cache would run its code."""

    def fetch(self, mode: int, filename: str | None, value: object, read: bool) -> object:
        return value if mode == diskcache.core.MODE_RAW else None


class ReplyCache:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def _open(self) -> diskcache.Cache:
        return diskcache.Cache(self._folder, disk=_NoPickle, disk_min_file_size=SIZE_LIMIT, size_limit=SIZE_LIMIT)

    def get(self, key: str) -> bytes | None:
        with suppress(*_BROKEN), self._open() as cache:
            value = cache.get(key)
            return value if isinstance(value, bytes) else None
        return None

    def put(self, key: str, value: bytes) -> None:
        with suppress(*_BROKEN), self._open() as cache:
            cache.set(key, value)

"""A folder of results, keyed by content.

It may be restored from anywhere, so an entry is plain bytes behind an HMAC: nothing in it is ever executed, and one
that is damaged, or was written without the secret, is a miss.
"""

import contextlib
import hmac
import os
import re
import tempfile
import zlib
from pathlib import Path

from judge.errors import InputError
from judge.prose import code

MAX_CACHE_BYTES = 256 * 1024 * 1024
_SIGNATURE_BYTES = 32
_OURS = re.compile(r"judge-[0-9a-f]{64}(\.\w+)?")


class Cache:
    def __init__(self, folder: Path, secret: str, max_bytes: int = MAX_CACHE_BYTES) -> None:
        self._folder, self._secret, self._max_bytes = folder, os.fsencode(secret), max_bytes
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"`cache-dir` {code(str(folder))} cannot be made: {error.strerror}.") from None

    def _signature(self, key: str, body: bytes) -> bytes:
        return hmac.digest(self._secret, key.encode() + body, "sha256")

    def get(self, key: str) -> bytes | None:
        """`key` is a SHA-256 digest in hex."""
        path = self._folder / f"judge-{key}"
        try:
            with os.fdopen(os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as file:
                signature, body = file.read(_SIGNATURE_BYTES), file.read(self._max_bytes)
            if not hmac.compare_digest(signature, self._signature(key, body)):
                return None
            with contextlib.suppress(OSError):
                os.utime(path)
            return zlib.decompress(body)
        except (OSError, TypeError, zlib.error):
            return None

    def put(self, key: str, value: bytes) -> None:
        """A full or read-only cache costs time, never the verdict."""
        body = zlib.compress(value, 1)
        with contextlib.suppress(OSError):
            with tempfile.NamedTemporaryFile(dir=self._folder, prefix=f"judge-{key}.", delete=False) as file:
                file.write(self._signature(key, body) + body)
            # The Action runs as root; the runner's user must be able to save the folder.
            Path(file.name).chmod(0o644)
            Path(file.name).replace(self._folder / f"judge-{key}")

    def prune(self) -> None:
        """Remove the entries used longest ago until the rest fit."""
        entries = []
        for path in self._folder.iterdir():
            if _OURS.fullmatch(path.name):
                with contextlib.suppress(OSError):
                    status = path.lstat()
                    entries.append((status.st_mtime_ns, status.st_size, path))
        total = 0
        for _, size, path in sorted(entries, reverse=True):
            total += size
            if total > self._max_bytes:
                with contextlib.suppress(OSError):
                    path.unlink()

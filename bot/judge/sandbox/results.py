"""What leaves a sandbox, and how much of it: the log and the output files."""

import errno
import os
from collections.abc import Iterable
from dataclasses import dataclass, field

from judge.sandbox.protocol import Completed
from judge.settings.sandbox import MEBIBYTE

MAX_OUTPUT_BYTES = 128 * MEBIBYTE
LOG_TAIL_BYTES = 2 * 1024 * 1024  # enough to compare all of a linter's findings with those on the base
MAX_REPORT_BYTES = 64 * MEBIBYTE
MAX_REPORT_FILES = 10_000
SHORTEST_SECRET = 4
CANNOT_EXECUTE = 126
KILLED = 137  # as a shell reports SIGKILL


def not_started(error: OSError) -> Completed:
    """The result of a job whose own files or command cannot be used. Any other error is the machine's."""
    if error.errno not in (errno.ENAMETOOLONG, errno.E2BIG, errno.EILSEQ):
        raise error
    return Completed(exit_code=CANNOT_EXECUTE, seconds=0, log=f"Cannot start the command: {error}")


class Log:
    """Counts all that a job prints and keeps the end."""

    def __init__(self, secrets: Iterable[str]) -> None:
        lines = {os.fsencode(line.strip()) for secret in secrets for line in secret.splitlines()}
        self._secrets = sorted((line for line in lines if len(line) >= SHORTEST_SECRET), key=len, reverse=True)
        self._tail = b""
        self._total = 0

    def add(self, chunk: bytes) -> None:
        self._total += len(chunk)
        self._tail += chunk
        if len(self._tail) > 4 * LOG_TAIL_BYTES:
            self._tail = self._masked()[-LOG_TAIL_BYTES:]

    @property
    def flooded(self) -> bool:
        return self._total > MAX_OUTPUT_BYTES

    @property
    def text(self) -> str:
        return self._masked()[-LOG_TAIL_BYTES:].decode(errors="replace")

    def _masked(self) -> bytes:
        """Masking comes before every cut, so that no cut leaves half a secret."""
        tail = self._tail
        for secret in self._secrets:
            tail = tail.replace(secret, b"***")
        return tail


@dataclass
class Outputs:
    """The files of an output folder. Past a limit there are none."""

    files: dict[str, bytes] = field(default_factory=dict)
    _entries: int = 0
    _bytes: int = 0

    def admit(self, size: int) -> bool:
        """Count one entry of any kind, before it is read."""
        self._entries += 1
        self._bytes += size
        if self.too_large:
            self.files.clear()
        return not self.too_large

    @property
    def too_large(self) -> bool:
        return self._entries > MAX_REPORT_FILES or self._bytes > MAX_REPORT_BYTES

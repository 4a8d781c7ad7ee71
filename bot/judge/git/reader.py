"""One `git cat-file` that stays open, since starting git for each of a hundred files costs more than reading them."""

import subprocess
import threading
import weakref
from collections.abc import Mapping
from contextlib import suppress


def _end(process: subprocess.Popen[bytes]) -> None:
    process.kill()
    with suppress(OSError, ValueError):
        process.communicate()


class Reader:
    def __init__(self, env: Mapping[str, str]) -> None:
        command, pipe = ["git", "cat-file", "--batch-command=%(objectsize)"], subprocess.PIPE
        self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=env)
        self._lock = threading.Lock()
        self.close = weakref.finalize(self, _end, self._process)

    def read(self, id: str, most_bytes: int) -> bytes | None:
        """None for a larger object, and whenever git has no answer."""
        with self._lock, suppress(OSError, ValueError):
            if self._size("info", id) <= most_bytes:
                size = self._size("contents", id)
                assert self._process.stdout
                content = self._process.stdout.read(size + 1)
                return content[:-1] if len(content) > size else None
        return None

    def _size(self, command: str, id: str) -> int:
        assert self._process.stdin and self._process.stdout
        self._process.stdin.write(f"{command} {id}\n".encode())
        self._process.stdin.flush()
        return int(self._process.stdout.readline())

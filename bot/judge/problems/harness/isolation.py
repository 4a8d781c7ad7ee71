"""Runs calls in forked children, so that each starts from fresh state and its death costs nothing else."""

from __future__ import annotations

import json
import os
import select
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence
    from typing import Any, NoReturn

SIGKILL = 9
POLL_SECONDS = 0.05


def _problem(kind: str, detail: object = "") -> bytes:
    return json.dumps({"problem": kind, "detail": str(detail)}).encode()


class _Child:
    """A process that calls a function on each argument in turn, and writes a line for each."""

    def __init__(self, function: Callable[[Any], object], arguments: Sequence[object], folder: str) -> None:
        self.pipe, writing = os.pipe()
        self.pid = os.fork()
        if self.pid == 0:
            self._serve(writing, function, arguments, folder)
        os.close(writing)
        self.unread = b""

    @staticmethod
    def _serve(pipe: int, function: Callable[[Any], object], arguments: Sequence[object], folder: str) -> NoReturn:
        try:
            os.setpgid(0, 0)
            os.chdir(folder)
            nowhere = os.open(os.devnull, os.O_RDWR)
            for stream in (0, 1, 2):
                os.dup2(nowhere, stream)
            me, dumps = os.getpid(), json.dumps
            for argument in arguments:
                line = memoryview(dumps(function(argument)).encode() + b"\n")
                while line and os.getpid() == me:
                    line = line[os.write(pipe, line) :]
            os._exit(0)
        finally:
            os._exit(1)

    def _read(self) -> bool:
        """Wait a moment for more. False once no more can come."""
        if select.select([self.pipe], [], [], POLL_SECONDS)[0]:
            self.unread = os.read(self.pipe, 1 << 16)
            return bool(self.unread)
        # A process that the child started may hold the pipe open after the child's death.
        ended = hasattr(os, "waitid") and os.waitid(os.P_PID, self.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT)
        return not ended or bool(select.select([self.pipe], [], [], 0)[0])

    def receive(self, seconds: float, limit: int) -> tuple[bytes, bool]:
        """The next line and True; or False, with the problem unless it is that the child has ended."""
        deadline = time.monotonic() + seconds
        received = bytearray()
        while True:
            part, complete, self.unread = self.unread.partition(b"\n")
            received += part
            if len(received) > limit:
                return _problem("size", limit), False
            if complete:
                return bytes(received), True
            if time.monotonic() >= deadline:
                return _problem("timeout", f"{seconds:g}"), False
            if not self._read():
                return b"", False

    def end(self) -> bytes:
        """End it with all that it started, and say how it ended."""
        for kill in (os.killpg, os.kill):
            try:  # noqa: SIM105
                kill(self.pid, SIGKILL)
            except OSError:
                pass
        status = os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])
        os.close(self.pipe)
        return _problem("signal", -status) if status < 0 else _problem("exit", status)


class Isolation:
    """A child for each call. Those of a `self_contained` solution share one for as long as it answers."""

    def __init__(self, result_bytes: int, self_contained: bool) -> None:
        self.result_bytes = result_bytes
        self.self_contained = self_contained
        self.scratch = os.environ["TMPDIR"] = os.environ["HOME"] = os.path.realpath("scratch")
        os.makedirs(self.scratch, exist_ok=True)  # noqa: PTH103

    def map(self, function: Callable[[Any], object], arguments: Sequence[object], seconds: float) -> Iterator[bytes]:
        """For each argument, what the function returns as one line of JSON, or what kept it from returning."""
        done = 0
        while done < len(arguments):
            batch = arguments[done : None if self.self_contained else done + 1]
            child, answered = _Child(function, batch, self.scratch), True
            try:
                for _ in batch:
                    line, answered = child.receive(seconds, self.result_bytes)
                    done += 1
                    if not answered:
                        break
                    yield line
            finally:
                ending = child.end()
                self._sweep()
            if not answered:
                yield line or ending

    def _sweep(self) -> None:
        """Remove the files that a call left, which the next one must not find."""
        if not os.access(self.scratch, os.F_OK) or os.listdir(self.scratch):  # noqa: PTH208
            import shutil

            shutil.rmtree(self.scratch, ignore_errors=True)
            os.makedirs(self.scratch, exist_ok=True)  # noqa: PTH103

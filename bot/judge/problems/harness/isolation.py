"""Runs each call in a forked child, so that it starts from fresh state and its death costs nothing else."""

from __future__ import annotations

import json
import os
import select
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import NoReturn

SIGKILL = 9
POLL_SECONDS = 0.05


def _problem(kind: str, detail: object = "") -> bytes:
    return json.dumps({"problem": kind, "detail": str(detail)}).encode()


class Isolation:
    def __init__(self, seconds: float, result_bytes: int) -> None:
        self.seconds = seconds
        self.result_bytes = result_bytes
        self.timed_out = False
        self.nowhere = os.open(os.devnull, os.O_RDWR)
        self.scratch = os.environ["TMPDIR"] = os.environ["HOME"] = os.path.realpath("scratch")
        os.makedirs(self.scratch, exist_ok=True)  # noqa: PTH103

    def run(self, function: Callable[..., object], *arguments: object) -> bytes:
        """What the function returns, as one line of JSON; or the problem that kept it from returning."""
        reading, writing = os.pipe()
        child = os.fork()
        if child == 0:
            self._serve(writing, function, arguments)
        os.close(writing)
        self.timed_out = False
        line = self._receive(reading, child)
        for kill in (os.killpg, os.kill):
            try:  # noqa: SIM105
                kill(child, SIGKILL)
            except OSError:
                pass
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        os.close(reading)
        self._sweep()
        return line or (_problem("signal", -status) if status < 0 else _problem("exit", status))

    def _serve(self, pipe: int, function: Callable[..., object], arguments: tuple[object, ...]) -> NoReturn:
        try:
            os.setpgid(0, 0)
            os.chdir(self.scratch)
            for stream in (0, 1, 2):
                os.dup2(self.nowhere, stream)
            me, dumps = os.getpid(), json.dumps
            line = memoryview(dumps(function(*arguments)).encode() + b"\n")
            while line and os.getpid() == me:
                line = line[os.write(pipe, line) :]
            os._exit(0)
        finally:
            os._exit(1)

    def _receive(self, pipe: int, child: int) -> bytes:
        """The child's line; empty if it ended without one."""
        deadline = time.monotonic() + self.seconds
        received = bytearray()
        while time.monotonic() < deadline:
            if not select.select([pipe], [], [], POLL_SECONDS)[0]:
                # A process that the child started may hold the pipe open after the child's death.
                ended = hasattr(os, "waitid") and os.waitid(os.P_PID, child, os.WEXITED | os.WNOHANG | os.WNOWAIT)
                if ended and not select.select([pipe], [], [], 0)[0]:
                    return b""
                continue
            chunk = os.read(pipe, 1 << 16)
            if not chunk:
                return b""
            line, complete, _ = chunk.partition(b"\n")
            received += line
            if len(received) > self.result_bytes:
                return _problem("size", self.result_bytes)
            if complete:
                return bytes(received)
        self.timed_out = True
        return _problem("timeout", f"{self.seconds:g}")

    def _sweep(self) -> None:
        """Remove the files that a call left, which the next one must not find."""
        if not os.access(self.scratch, os.F_OK) or os.listdir(self.scratch):  # noqa: PTH208
            import shutil

            shutil.rmtree(self.scratch, ignore_errors=True)
            os.makedirs(self.scratch, exist_ok=True)  # noqa: PTH103

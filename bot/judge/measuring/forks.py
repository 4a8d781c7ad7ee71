"""Work in a copy of this process, which leaves the original as it was."""

from __future__ import annotations

import signal
import sys
from contextlib import suppress
from json import dumps, loads
from os import _exit, close, fork, kill, pipe, read, times, waitpid, write
from select import select
from traceback import print_exc
from typing import Any, Callable

# Limits are on processor time, which a busy machine does not change. Code that waits gets this many times as long.
PATIENCE = 20


class Budget:
    """Processor time for the forks to share."""

    def __init__(self, seconds: float) -> None:
        self._end = self._spent() + seconds

    @staticmethod
    def _spent() -> float:
        return times().children_user + times().children_system

    @property
    def left(self) -> float:
        return self._end - self._spent()


def in_fork(work: Callable[[], object], seconds: float) -> Any:
    """What `work` returns, as JSON carries it. None if it raises, exits or takes more processor time than `seconds`."""
    if seconds <= 0:
        return None
    reader, writer = pipe()
    child = fork()
    if not child:
        _answer(work, writer, seconds)
    close(writer)
    answer = b""
    while not answer.endswith(b"\n") and select([reader], [], [], PATIENCE * seconds)[0]:
        more = read(reader, 1 << 16)
        if not more:
            break
        answer += more
    close(reader)
    with suppress(OSError):
        kill(child, signal.SIGKILL)
        waitpid(child, 0)
    return loads(answer) if answer.endswith(b"\n") else None


def _answer(work: Callable[[], object], writer: int, seconds: float) -> None:
    try:
        sys.setprofile(None)
        signal.signal(signal.SIGPROF, signal.SIG_DFL)
        signal.setitimer(signal.ITIMER_PROF, seconds)
        answer = dumps(work()).encode() + b"\n"
        while answer:
            answer = answer[write(writer, answer) :]
    except Exception:
        print_exc()
    finally:
        _exit(0)

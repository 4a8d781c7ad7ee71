"""Work in a copy of this process, which leaves the original as it was."""

from __future__ import annotations

import signal
import sys
from contextlib import suppress
from json import dumps, loads
from os import _exit, close, fork, kill, pipe, read, waitpid, write
from select import select
from traceback import print_exc
from typing import Any, Callable


def in_fork(work: Callable[[], object], seconds: float, cpu_seconds: float = 0) -> Any:
    """What `work` returns, as JSON carries it. None if it raises, exits or passes a limit.

    The limit on processor time is the same on a busy machine. The one on `seconds` is for code that waits.
    """
    reader, writer = pipe()
    child = fork()
    if not child:
        _answer(work, writer, cpu_seconds)
    close(writer)
    answer = b""
    while not answer.endswith(b"\n") and select([reader], [], [], max(seconds, 0))[0]:
        more = read(reader, 1 << 16)
        if not more:
            break
        answer += more
    close(reader)
    with suppress(OSError):
        kill(child, signal.SIGKILL)
        waitpid(child, 0)
    return loads(answer) if answer.endswith(b"\n") else None


def _answer(work: Callable[[], object], writer: int, cpu_seconds: float) -> None:
    try:
        sys.setprofile(None)
        signal.signal(signal.SIGPROF, signal.SIG_DFL)
        signal.setitimer(signal.ITIMER_PROF, cpu_seconds)
        answer = dumps(work()).encode() + b"\n"
        while answer:
            answer = answer[write(writer, answer) :]
    except Exception:
        print_exc()
    finally:
        _exit(0)

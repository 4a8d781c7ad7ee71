"""Travels inside watched tests and runs in the sandbox, on Python 3.8 or later. The judge never imports it."""

from __future__ import annotations

import ast
import contextlib
import functools
import inspect
import json
import linecache
import os
import re
import signal
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

CPU_SECONDS, SECONDS = 2, 15  # for a varied input, which may send the code into a loop
LONGEST_VALUE = 2000

_ROOT = os.path.realpath(os.environ.get("JUDGE_TREE", ".")) + "/"
_OUT = os.environ.get("JUDGE_OUT", ".")
_now: dict[str, Any] = {}


class TooSlow(BaseException):
    pass


def at(site: int) -> None:
    _now.clear()
    _now["site"] = site


def see(value: object, role: str = "value") -> object:
    """Only keeps it: `repr` can run a query, so it waits until the test is over."""
    _now[role] = value
    return value


def _shown(value: Any) -> str:
    if type(value) in (set, frozenset) and value:
        return "{" + ", ".join(sorted(map(repr, value))) + "}"
    text = repr(value)
    return f"<{type(value).__name__}>" if re.search(r"0x[0-9a-f]{6}", text) else text


def _is_literal(value: object) -> bool:
    try:
        return bool(ast.literal_eval(repr(value)) == value)
    except Exception:
        return False


def _raised(error: BaseException, own_file: str) -> dict[str, object]:
    if isinstance(error, AssertionError) or type(error).__name__ == "Failed":
        return {"failed": str(error)[:LONGEST_VALUE], "type": type(error).__name__}
    frames = [(os.path.realpath(f.f_code.co_filename), line) for f, line in traceback.walk_tb(error.__traceback__)]
    own = [
        (path, line)
        for path, line in frames
        if path.startswith(_ROOT) and "site-packages" not in path and path != own_file and os.path.isfile(path)  # noqa: PTH113
    ]
    record: dict[str, object] = {"raised": str(error)[:LONGEST_VALUE], "type": type(error).__name__}
    if own:
        record["place"] = f"{own[-1][0][len(_ROOT) :]}:{own[-1][1]}"
        record["deliberate"] = linecache.getline(*own[-1]).lstrip().startswith("raise ")
    return record


def _too_slow(*_: object) -> None:
    raise TooSlow


@contextlib.contextmanager
def _time_limit() -> Iterator[None]:
    timers = ((signal.SIGVTALRM, signal.ITIMER_VIRTUAL, CPU_SECONDS), (signal.SIGALRM, signal.ITIMER_REAL, SECONDS))
    with contextlib.ExitStack() as stack:
        for number, timer, seconds in timers:
            with contextlib.suppress(ValueError):  # not in the main thread
                stack.callback(signal.signal, number, signal.signal(number, _too_slow))
                stack.callback(signal.setitimer, timer, 0)
                signal.setitimer(timer, seconds)
        yield


@contextlib.contextmanager
def _recorded(id: str, tag: str, varied: bool, test: Any, arguments: dict[str, object]) -> Iterator[None]:
    at(-1)
    record: dict[str, object] = {}
    with contextlib.suppress(TooSlow, Exception), _time_limit() if varied else contextlib.nullcontext():
        try:
            yield
        except BaseException as error:
            if isinstance(error, TooSlow) or "Skip" in type(error).__name__:
                return
            record = _raised(error, os.path.realpath(test.__code__.co_filename))
        if "value" in _now and (varied or record):
            record.update({role: _shown(_now[role])[:LONGEST_VALUE] for role in ("value", "wanted") if role in _now})
            record["is_literal"] = _is_literal(_now["value"])
        row = re.search(r"\[.*\]", os.environ.get("PYTEST_CURRENT_TEST", "").partition(id)[2])
        record.update(id=id, row=row.group() if row else "", site=_now["site"])
        record["arguments"] = {name: repr(value) for name, value in arguments.items() if row and _is_literal(value)}
        with Path(_OUT, f"watch{tag}.jsonl").open("a") as file:
            print(json.dumps(record), file=file)


def watched(id: str, tag: str, varied: bool) -> Callable[[Any], Any]:
    """The test records how it ends, and then passes."""

    def decorate(test: Any) -> Any:
        @functools.wraps(test)
        def plain(*positional: object, **named: object) -> None:
            with _recorded(id, tag, varied, test, named):
                test(*positional, **named)

        @functools.wraps(test)
        async def awaited(*positional: object, **named: object) -> None:
            with _recorded(id, tag, varied, test, named):
                await test(*positional, **named)

        return awaited if inspect.iscoroutinefunction(test) else plain

    return decorate

"""Travels inside each excerpt and runs in the sandbox, on Python 3.8 or later. The judge never imports it."""

from __future__ import annotations

import os
import sys
import unittest
from contextlib import suppress
from inspect import getattr_static
from json import dumps
from os import close, write
from os import open as open_file
from os.path import realpath
from types import FrameType, FunctionType
from typing import Any

MAX_SAMPLES = 1000

_ROOT = os.environ.get("JUDGE_TREE", "")
_OUT = os.environ.get("JUDGE_OUT", "")
_WATCHED = {
    realpath(os.path.join(_ROOT, path)): path  # noqa: PTH118
    for path in os.environ.get("JUDGE_TRACE", "").split("\n")
    if path and _OUT
}
_paths: dict[str, str] = {}
_written: set[str] = set()


class Watch:
    """Records the lines that a test's body runs in the watched files, and what those files return."""

    def __init__(self, tag: str) -> None:
        self.output = f"{_OUT}/trace{tag}.jsonl"
        self.lines: dict[str, set[int]] = {}
        self.samples: dict[tuple[str, int, int], object] = {}

    def __enter__(self) -> None:
        self.previous = sys.gettrace()
        if _WATCHED:
            sys.settrace(self.on_call)

    def __exit__(self, *_: object) -> None:
        if not _WATCHED:
            return
        sys.settrace(self.previous)
        # Compared only now: comparing can wake a lazy object, which the test might notice.
        places = sorted({place[:2] for place, value in self.samples.items() if _equals_anything(value)})
        lines = {path: sorted(numbers) for path, numbers in self.lines.items()}
        record = dumps({"lines": lines, "equals_anything": places}) + "\n"
        if record not in _written:
            _written.add(record)
            with suppress(OSError):
                file = open_file(self.output, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o644)
                write(file, record.encode())
                close(file)

    def on_call(self, frame: FrameType, event: str, value: object) -> Any:
        name = frame.f_code.co_filename
        if name not in _paths:
            _paths[name] = _WATCHED.get(realpath(name), "")
        return self.on_event if _paths[name] else None

    def on_event(self, frame: FrameType, event: str, value: Any) -> Any:
        path = _paths[frame.f_code.co_filename]
        if event == "line":
            self.lines.setdefault(path, set()).add(frame.f_lineno)
        elif event == "return" and len(self.samples) < MAX_SAMPLES:
            kind = type(value)
            inner = value.values() if kind is dict else value if kind is list or kind is tuple else [value]
            for _, item in zip(range(20), inner):
                if type(type(item).__eq__) is FunctionType:  # type: ignore[comparison-overlap, unused-ignore]
                    self.samples.setdefault((path, frame.f_lineno, id(type(item))), item)
        return self.on_event


def _equals_anything(value: object) -> bool:
    try:
        return (value == object()) is True
    except Exception:
        return False


def broken_test(error: Exception) -> Any:
    """Takes the place of a test that could not be defined, so that it is reported with the cause."""

    def test(*_: object) -> None:
        raise error

    return test


def broken_class(module: str, name: str, tests: list[str], error: Exception) -> type:
    return type(name, (unittest.TestCase,), {"__module__": module, **{test: broken_test(error) for test in tests}})


def _tests_of(owner: type) -> list[str]:
    return [name for name in dir(owner) if name.startswith("test") and callable(getattr(owner, name, None))]


def hide_others(namespace: dict[str, Any], keep: list[str], called: list[str]) -> None:
    """Hide the tests that came in by import or inheritance. Those that other code calls have to stay."""
    module = namespace["__name__"]
    for owner, _, test in (name.partition(".") for name in keep):
        with suppress(Exception):  # so that hiding it in a parent leaves it here
            setattr(namespace[owner], test, getattr_static(namespace[owner], test))
    for name, value in list(namespace.items()):
        with suppress(Exception):
            if type(value) is FunctionType:
                if name.startswith("test") and value.__module__ != module and name not in keep + called:
                    del namespace[name]
            elif issubclass(type(value), type) and (name.startswith("Test") or issubclass(value, unittest.TestCase)):
                namespace[name] = _narrowed(
                    value, module, [test for test in keep if test.startswith(f"{name}.")], called
                )


def _narrowed(owner: Any, module: str, keep: list[str], called: list[str]) -> Any:
    wanted = [test.rpartition(".")[2] for test in keep]
    # A decorator may have made `test_x_1` from `test_x`.
    made = [test for test in vars(owner) if test.startswith(tuple(f"{name}_" for name in wanted))]
    hidden = dict.fromkeys(test for test in _tests_of(owner) if test not in wanted + made + called)
    if not hidden:
        return owner
    if not wanted:  # it may be another module's class, or the parent of one that is kept
        return type(owner)(owner.__name__, (owner,), {"__module__": module, **hidden})
    for test in hidden:
        setattr(owner, test, None)
    return owner

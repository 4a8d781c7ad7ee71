"""Travels inside watched tests and runs in the sandbox, on Python 3.7 or later. The judge never imports it."""

from __future__ import annotations

import ast
import contextlib
import functools
import inspect
import io
import json
import os
import random
import re
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

Record = Any  # a dictionary that JSON can hold
IF_VARIED, AS_WRITTEN = (2, 15), (15, 60)  # seconds on the processor and on the clock; either may never end
LONGEST_VALUE = 2000
SOFT_ASSERTIONS = {"subtests", "check"}  # fixtures that report a failure without raising it

_ROOT = os.path.realpath(os.environ.get("JUDGE_TREE", ".")) + "/"
_TRACED = tuple(f"/{path}" for path in os.environ.get("JUDGE_TRACE", "").splitlines())
_TEMPORARY = re.compile(r"/[\w./-]*/(?:pytest-of-[^/]+/pytest-\d+/[\w.-]+|tmp\w{8}\b)")
_ADDRESS_OR_TAG = re.compile(r" (?:at |id=')(?:0x[0-9a-f]{6,}|\d{9,}')|_[jw][0-9a-f]{7}(?![0-9a-z])")
_OPAQUE, _NOT_THE_PROJECTS = re.compile(r"<.* at 0x[0-9a-f]{6,}>"), re.compile(r"<|site-packages|/\.judge/")
_SKIPS = re.compile("Skip|XFailed")
_now: dict[str, Any] = {}


def at(site: int) -> bool:
    """A statement starts. True if the varied input is about this one."""
    if sys._getframe(1).f_code is not _now.get("code"):  # one test has called another
        return False
    _now["site"], _now["seen"] = site, {}
    if "site" in _now["input"]:
        sys.settrace(None)  # the lines that a made-up input runs are of no interest
    return bool(site == _now["input"].get("site"))


def pick(span: tuple[int, int], written: object) -> object:
    """What stands at this place in the test, for the varied input that is running."""
    frame, edit = sys._getframe(1), _now.get("input", {}).get("edit")
    return eval(edit[2], frame.f_globals, frame.f_locals) if edit and edit[:2] == span else written


def see(value: object, role: str = "value") -> object:
    """Only keeps it: `repr` can run a query, so it waits until the test is over."""
    _now.get("seen", {})[role] = value
    return value


def tidy(text: str) -> str:
    """Without what differs from run to run, or is the judge's own."""
    return _ADDRESS_OR_TAG.sub("", _TEMPORARY.sub("<tmp>", text[:LONGEST_VALUE].replace(_ROOT, "")))


def _is_literal(value: object) -> bool:
    try:
        return bool(ast.literal_eval(repr(value)) == value)
    except Exception:
        return False


def shown(value: Any) -> Record:
    is_set = type(value) in (set, frozenset) and value
    text = "{" + ", ".join(sorted(map(repr, value))) + "}" if is_set else repr(value)
    if _OPAQUE.fullmatch(text):
        text = f"<{type(value).__name__}>"
    return {"value": tidy(text), "is_exact": tidy(text) == text, "is_literal": _is_literal(value)}


def raised(error: BaseException, own_file: str) -> Record:
    record = {"type": type(error).__name__}
    if isinstance(error, AssertionError) or record["type"] == "Failed":
        return dict(record, failed=tidy(str(error)))
    for frame, line in traceback.walk_tb(error.__traceback__):
        path = os.path.realpath(frame.f_code.co_filename)
        if path.startswith(_ROOT) and path != own_file and not _NOT_THE_PROJECTS.search(path):
            record["place"] = f"{path[len(_ROOT) :]}:{line}"
    return dict(record, raised=tidy(str(error)))


def in_fork(work: Callable[[], Record], seconds: tuple[int, int]) -> Record:
    """Whatever `work` does to this process ends with it. None if it exits, or takes too long."""
    reader, writer = os.pipe()
    seed, child = random.getstate(), os.fork()
    if child == 0:
        try:
            random.setstate(seed)  # a fork draws a new one
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.setitimer(signal.ITIMER_PROF, seconds[0])
            signal.setitimer(signal.ITIMER_REAL, seconds[1])
            with os.fdopen(writer, "w") as pipe:
                print(json.dumps(work()), file=pipe)
        finally:
            os._exit(0)
    os.close(writer)
    with os.fdopen(reader) as answer:
        line = answer.readline()
    os.waitpid(child, 0)
    return json.loads(line) if line.endswith("\n") else None


def write(tag: str, record: Record) -> None:
    with Path(os.environ["JUDGE_OUT"], f"watch{tag}.jsonl").open("a") as file:
        print(json.dumps(record), file=file)


class _Call:
    """One call of a test, for one input."""

    def __init__(self, test: Any, tag: str, input: Record, positional: Any, named: Any) -> None:
        self.test, self.tag, self.input, self.positional, self.named = test, tag, input, positional, dict(named)
        self.reached: set[str] = set()
        row = re.search(r"\[.*\]", os.environ.get("PYTEST_CURRENT_TEST", "").rpartition(f"::{test.__name__}")[2])
        self.row = row.group() if row else ""
        self.record: Record = {"id": input["id"], "row": self.row if input["shows"] == "failure" else ""}

    def __enter__(self) -> None:
        self.named.update({name: eval(code, self.test.__globals__) for name, code in self.input.get("row", ())})
        literals = {name: repr(value) for name, value in self.named.items() if self.row and _is_literal(value)}
        self.record["arguments"] = literals
        if self.positional and hasattr(self.positional[0], "subTest"):  # a subtest keeps its failure to itself
            self.positional[0].subTest = lambda *_, **__: contextlib.nullcontext()
        _now.update(code=self.test.__code__, input=self.input, site=-1, seen={})

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        seen, self.record["site"] = _now["seen"], _now["site"]
        _now.clear()
        if error is not None:
            self.record.update(raised(error, os.path.realpath(self.test.__code__.co_filename)))
        with contextlib.suppress(Exception):
            if error and "value" in seen and self.input["shows"] != "value":
                self.record.update(shown(seen["value"]))
                self.record["wanted"] = shown(seen["wanted"])["value"] if "wanted" in seen else ""
        if not self.is_skipped and (error or self.input["shows"] != "failure"):
            write(self.tag, dict(self.record, reached=sorted(self.reached)))

    @property
    def is_skipped(self) -> bool:
        return bool(_SKIPS.search(self.record.get("type", "")))

    def _on_call(self, frame: Any, event: str, _: object) -> None:
        if event == "call" and frame.f_code.co_filename.endswith(_TRACED):
            self.reached.add(frame.f_code.co_name)

    def to_its_end(self) -> Record:
        """For a fork. None if the test skips itself."""
        shows, output = self.input["shows"], io.StringIO()
        printing = contextlib.redirect_stdout(output) if shows == "output" else contextlib.nullcontext()
        if shows == "reach":
            sys.setprofile(self._on_call)
        with contextlib.suppress(BaseException), self, printing:
            result = self.test(*self.positional, **self.named)
            if inspect.iscoroutine(result):
                result = __import__("asyncio").run(result)
            if shows == "value":  # a lazy value does its work, and may raise, only as it is shown
                self.record.update(shown(_now["seen"]["value"]) if "value" in _now["seen"] else {})
            if shows == "output":
                self.record.update({"value": tidy(output.getvalue().strip())} if result is None else shown(result))
        return None if self.is_skipped else self.record


def _as_written(call: _Call) -> None:
    """The runner sees the test end as it would have, though it ran in a fork."""
    record = in_fork(call.to_its_end, AS_WRITTEN)
    if record is None:
        raise __import__("unittest").SkipTest("It gave no result.")
    if "type" in record:
        parent = AssertionError if "failed" in record else Exception
        error = type(record["type"], (parent,), {"__module__": "builtins"})(record.get("failed", record.get("raised")))
        # From the test's file: with no frame there, pytest would read and print its own source for each failure.
        exec(compile("raise error", call.test.__code__.co_filename, "exec"), {"error": error})


def watched(tag: str, inputs: list[Record]) -> Callable[[Any], Any]:
    """A test runs as written, or else once for each input and then passes. Each run starts from the same set-up."""
    is_as_written = inputs[0]["shows"] == "failure"

    def decorate(test: Any) -> Any:
        @functools.wraps(test)
        def plain(*positional: object, **named: object) -> None:
            if _now:
                test(*positional, **named)
            elif not is_as_written:
                while inputs:  # so only for the first row of a parametrised test
                    limits = IF_VARIED if "site" in inputs[0] else AS_WRITTEN
                    in_fork(_Call(test, tag, inputs.pop(0), positional, named).to_its_end, limits)
            elif threading.active_count() == 1 and SOFT_ASSERTIONS.isdisjoint(named):
                _as_written(_Call(test, tag, inputs[0], positional, named))
            else:
                with _Call(test, tag, inputs[0], positional, named):
                    test(*positional, **named)

        @functools.wraps(test)
        async def awaited(*positional: object, **named: object) -> None:
            if is_as_written and not _now:
                with _Call(test, tag, inputs[0], positional, named):
                    await test(*positional, **named)
            elif _now:
                await test(*positional, **named)
            else:
                plain(*positional, **named)

        return awaited if inspect.iscoroutinefunction(test) else plain

    return decorate

"""Records which test files reach which functions. It runs in the sandbox, on Python 3.8 or later.

The judge never imports it. pytest does, and is told here: PYTEST_DONT_REWRITE.
"""

# ruff: noqa: PTH100, PTH118, PTH119, PTH120, PTH123

from __future__ import annotations

import ast
import atexit
import builtins
import json
import os
import sys
import zlib
from base64 import b64encode
from collections import Counter, defaultdict
from contextlib import suppress
from importlib.machinery import SourceFileLoader
from os import getpid, waitid
from os.path import abspath, basename, realpath
from typing import Any

from judge_probes import KEEPING, REACHED, SHARED, STORED, add_probes  # type: ignore[import-not-found]

PROCESS = "&"  # reached by whatever starts one
_HERE, _OUT, _PID = os.path.dirname(__file__), os.environ["JUDGE_OUT"], getpid()
_ROOT = os.path.join(realpath(os.environ["JUDGE_TREE"]), "")
_PLUGIN = "judge_recorder_plugin"
_STARTS = frozenset({"subprocess.Popen", "os.system", "os.exec", "os.fork", "os.forkpty", "os.posix_spawn"})
# Libraries ask these about the machine while they load.
_HARMLESS = frozenset({"git", "uname", "ldconfig", "gcc", "cc", "ld", "objdump", "file", "lscpu", "fc-list"})

_recent: dict[str, int] = {}
_reached: defaultdict[str, set[str]] = defaultdict(set)  # by test file, or SHARED
_kept: defaultdict[str, set[str]] = defaultdict(set)  # by function: what ran in those of its calls that stored a value
_calls: dict[str, Keeping] = {}
_tests: Counter[str] = Counter()
_loaded: set[str] = set()
_loading: list[str] = []
_current = SHARED


def in_tree(file: object) -> str:
    """The path from the tree's root; empty for a file elsewhere, or a dependency."""
    path = realpath(str(file))
    return path[len(_ROOT) :] if path.startswith(_ROOT) and "-packages/" not in path else ""


def _flush() -> None:
    if _recent:
        names = list(_recent)
        for name in names:
            _recent.pop(name, None)
        _reached[_current].update(names)
        for call in list(_calls.values()):
            call.names.update(names)


class Keeping:
    """The time in which a function works on something that it may keep. Calls that overlap count as one."""

    def __init__(self, owner: str) -> None:
        self.owner, self.depth = owner, 0
        self.names: set[str] = set()

    def __enter__(self) -> None:
        if not self.depth:
            _flush()
            _calls[self.owner] = self
        self.depth += 1

    def __exit__(self, *_: object) -> None:
        self.depth -= 1
        if not self.depth:
            self.end()

    def end(self) -> None:
        _flush()
        _calls.pop(self.owner, None)
        names, self.names = self.names, set()
        if self.owner == SHARED:
            _reached[SHARED] |= names
        elif STORED + self.owner in names:
            _kept[self.owner] |= names


class _Keepers(dict):  # type: ignore[type-arg]
    def __missing__(self, owner: str) -> Keeping:
        return self.setdefault(owner, Keeping(owner))  # type: ignore[no-any-return]


keeping = _Keepers().__getitem__


def switch(file: object = None) -> None:
    """A test of this file starts; with none, the last one has ended."""
    global _current
    _flush()
    _current = (in_tree(file) if file else "") or SHARED
    if _current == SHARED:
        return
    if not _tests:
        _leave_children_alone()
    _tests[_current] += 1
    with suppress(ChildProcessError):  # a process that an earlier test left running may serve this one
        waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
        _recent[PROCESS] = 0


def _leave_children_alone() -> None:
    for name, separator, ours in (("PYTHONPATH", os.pathsep, f"{_HERE}/site"), ("PYTEST_PLUGINS", ",", _PLUGIN)):
        rest = separator.join(each for each in os.environ.pop(name, "").split(separator) if each != ours)
        os.environ.update({name: rest} if rest else {})


def probed(source: Any, file: str) -> Any:
    """The code of a file in the tree, with probes; None if it cannot have them."""
    path = in_tree(file)
    with suppress(SyntaxError, ValueError, RecursionError):
        tree = source if isinstance(source, ast.Module) else ast.parse(source, file)
        code = compile(add_probes(tree, path), file, "exec", dont_inherit=True)
        _loaded.add(path)
        return code
    return None


def _get_code(loader: Any, name: str, _plain: Any = SourceFileLoader.get_code) -> Any:
    if not in_tree(loader.path):
        return _plain(loader, name)
    _loading.append(loader.path)
    try:
        plain = _plain(loader, name)  # which leaves the usual bytecode for later runs
        # Another tool's loader may change the source in its own way.
        is_usual = type(loader).source_to_code is SourceFileLoader.source_to_code
        return (is_usual and probed(loader.get_data(loader.path), loader.path)) or plain
    finally:
        _loading.pop()


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "open":
        if not _loading and isinstance(arguments[0], (str, os.PathLike)):
            with suppress(Exception):
                _opened(abspath(arguments[0]))
    elif event in _STARTS and (_current != SHARED or not arguments or _program(*arguments) not in _HARMLESS):
        _recent[PROCESS] = 0


def _program(executable: object, words: object = (), *_: object) -> str:
    """For a shell that is given one plain command, the program that it starts."""
    if isinstance(words, list) and len(words) == 3 and words[1] == "-c" and basename(str(executable)) == "sh":
        is_plain = set(str(words[2])).isdisjoint(";&|`$(\n")
        return basename(str(words[2]).partition(" ")[0]) if is_plain else ""
    return basename(str(executable))


def _opened(file: str) -> None:
    # Between tests, source is read for warnings, doctests and coverage reports.
    if file.startswith(_ROOT) and (_current != SHARED or not file.endswith(".py")):
        _recent[file[len(_ROOT) :]] = 0


def _watch_unittest() -> None:
    import unittest

    before = unittest.TestSuite._handleModuleFixture  # type: ignore[attr-defined]

    def before_each_test(suite: Any, test: Any, result: Any) -> Any:
        frame: Any = sys._getframe()
        while frame and frame.f_code.co_name not in ("_callTestMethod", "pytest_runtestloop"):
            frame = frame.f_back
        if not frame:  # or a test is running tests of its own
            doctest, module = getattr(test, "_dt_test", None), sys.modules.get(type(test).__module__)
            switch(doctest.filename if doctest else getattr(module, "__file__", None))
        return before(suite, test, result)

    unittest.TestSuite._handleModuleFixture = before_each_test  # type: ignore[attr-defined]


def _watch_multiprocessing() -> None:
    """It starts processes without an audit event. Where `subprocess` does the same, it has raised one."""
    import _posixsubprocess
    import subprocess  # noqa: F401 - so that it takes the plain function, on the versions where it takes one

    plain = _posixsubprocess.fork_exec

    def fork_exec(*arguments: Any) -> int:
        if sys._getframe(1).f_globals.get("__name__") != "subprocess":
            _recent[PROCESS] = 0
        return plain(*arguments)

    _posixsubprocess.fork_exec = fork_exec


def _users() -> dict[str, int]:
    """For each name, a bit for each test file that depends on it. The lowest stands for all of them."""
    users: defaultdict[str, int] = defaultdict(int)
    for position, file in enumerate([SHARED, *_tests]):
        for name in _reached[file]:
            users[name] |= 1 << position
    pending = set(_kept)
    while pending:
        keeper = pending.pop()
        for name in _kept[keeper]:
            if users[keeper] & ~users[name]:
                users[name] |= users[keeper]
                pending |= {name} & _kept.keys()
    return {name: bits for name, bits in users.items() if not name.startswith(STORED)}


def _write() -> None:
    switch()
    for call in list(_calls.values()):
        call.end()
    if not _tests:  # a launcher, whose children keep records of their own
        _reached[SHARED].discard(PROCESS)
    record = {"tests": _tests, "loaded": sorted(_loaded), "users": {name: hex(bits) for name, bits in _users().items()}}
    if getpid() == _PID:
        with suppress(OSError), open(f"{_OUT}/reach-{_PID}.jsonl", "ab") as file:
            file.write(b64encode(zlib.compress(json.dumps(record).encode())) + b"\n")


vars(builtins).update({REACHED: _recent, KEEPING: keeping})
SourceFileLoader.get_code = _get_code  # type: ignore[method-assign, assignment]
os.environ["PYTEST_PLUGINS"] = ",".join(filter(None, {os.environ.get("PYTEST_PLUGINS", ""), _PLUGIN}))
_watch_unittest()
_watch_multiprocessing()
sys.addaudithook(_audit)
atexit.register(_write)

"""Writes a JUnit report for any runner built on unittest, and narrows it to some files.

It is the runner's `sitecustomize` in the sandbox, on Python 3.8 or later. The judge never imports it.
"""

from __future__ import annotations

import os
import re
import sys
import traceback
import unittest
from importlib.machinery import PathFinder
from importlib.util import module_from_spec
from pathlib import Path
from typing import Any

_HERE = str(Path(__file__).parent)
_REPORT = os.environ["JUNIT_XML"]
_ROOT = Path(os.environ["JUDGE_REPORTER_ROOT"]).resolve()
_FILES = os.environ.get("JUDGE_REPORTER_FILES", "").split()
_EVENTS = {
    "addSuccess": "",
    "addSubTest": "failure",
    "addFailure": "failure",
    "addUnexpectedSuccess": "failure",
    "addError": "error",
    "addSkip": "skipped",
    "addExpectedFailure": "skipped",
}
_LOADS = ("discover", "loadTestsFromName", "loadTestsFromNames", "loadTestsFromModule")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")

_cases: list[tuple[str, str, str, str, str, str]] = []
_running: list[object] = []


def _dotted(path: Path, top: Path = _ROOT) -> str:
    return re.sub(r"\.py$", "", os.path.relpath(path, top)).replace(os.sep, ".")


def _description(subtest: Any) -> str:
    try:
        return str(subtest._subDescription())
    except Exception:  # it shows the test's own values
        return "(<subtest>)"


def _identity(test: Any) -> tuple[str, str]:
    """The class and name that pytest would report. A subtest adds its parameters to the name."""
    if isinstance(test, unittest.case._SubTest):  # type: ignore[attr-defined]
        owner, name = _identity(test.test_case)
        can_be_named = re.fullmatch(r"test\w*", name) and re.fullmatch(r"\w+(\.\w+)+", owner)
        return owner, f"{name} {_description(test)}" if can_be_named else name
    if hasattr(test, "_dt_test"):
        return _dotted(Path(test._dt_test.filename or "doctest").resolve()), test._dt_test.name
    if type(test).__module__ == "unittest.loader":  # a module that could not be loaded
        return "", test._testMethodName
    fixture = re.fullmatch(r"(\w+) \((.*)\)", test.id())  # setUpClass and its kin
    owner, name = (fixture[2], fixture[1]) if fixture else re.split(r"\.(?=[^.]*$)|^(?=[^.]*$)", test.id())
    method = getattr(test, "_testMethodName", "")
    if test.id().endswith(f".{method}"):  # a generated name may hold dots
        owner, name = test.id()[: -len(method) - 1], method
    if owner.startswith("__main__."):
        owner = _module_name(Path(sys.modules["__main__"].__file__ or "").resolve(), None) + owner[len("__main__") :]
    return owner, name


def _record(event: str, test: Any, detail: Any = None, *more: Any) -> None:
    outcome, kind, message, text = _EVENTS[event], "", "", ""
    if event == "addSubTest":
        test, detail = detail, more[0]
        if detail is None:
            return
    if isinstance(detail, tuple) and outcome != "skipped":
        kind, text = detail[0].__name__, "".join(traceback.format_exception_only(*detail[:2]))
        message = text.partition(": ")[2]
        frames = traceback.walk_tb(detail[2]) if len(detail) > 2 else ()
        text = "".join(f'File "{frame.f_code.co_filename}", line {line}\n' for frame, line in frames) + text
    elif outcome:
        message = detail if isinstance(detail, str) else event[len("add") :]
    _cases.append((*_identity(test), outcome, kind, message, text))


def _write() -> None:
    from xml.etree.ElementTree import Element, SubElement, tostring

    suite = Element("testsuite", name="unittest")
    for case in _cases:
        owner, name, outcome, kind, message, text = (_NOT_XML.sub("?", part)[-20_000:] for part in case)
        element = SubElement(suite, "testcase", classname=owner, name=name)
        if outcome:
            SubElement(element, outcome, type=kind, message=message).text = text
    Path(_REPORT).write_bytes(tostring(suite))


def _listen(result: Any, event: str, listener: Any) -> None:
    original = getattr(result, event)

    def heard(*arguments: Any, **named: Any) -> Any:
        listener(*arguments, *named.values())
        return original(*arguments, **named)

    setattr(result, event, heard)


def _start(result: Any, *arguments: Any, _init: Any = unittest.TextTestResult.__init__, **named: Any) -> None:
    _init(result, *arguments, **named)
    if _running:  # a test that runs tests of its own
        return
    _leave_children_alone()
    for event in _EVENTS:
        _listen(result, event, lambda *details, event=event: _record(event, *details))
    _listen(result, "startTest", _running.append)
    _listen(result, "stopTest", lambda _: _running.clear())
    _listen(result, "printErrors", _write)


def _leave_children_alone() -> None:
    folders = os.environ.pop("PYTHONPATH", "").split(os.pathsep)
    rest = os.pathsep.join(folder for folder in folders if folder != _HERE)
    os.environ.update({"PYTHONPATH": rest} if rest else {})


def _module_name(path: Path, top: Path | None) -> str:
    """As the whole run would name it."""
    if top and top in path.parents:
        sys.path.insert(0, str(top))
        return _dotted(path, top)
    roots = {Path(folder).resolve() for folder in sys.path}
    return _dotted(path, next((up for up in path.parents if up in roots and not (up / "__init__.py").exists()), _ROOT))


def _load_file(loader: Any, path: Path, top: Path | None) -> Any:
    name = _module_name(path, top)
    try:
        __import__(name)
    except unittest.SkipTest as reason:
        return unittest.loader._make_skipped_test(name, reason, loader.suiteClass)  # type: ignore[attr-defined]
    except (Exception, SystemExit):
        return unittest.loader._make_failed_import_test(name, loader.suiteClass)[0]  # type: ignore[attr-defined]
    return loader.loadTestsFromModule(sys.modules[name])


def _narrow() -> None:
    """Whatever the runner first asks for, it gets the chosen files; after that, nothing."""
    pending = list(_FILES)
    loading: list[str] = []

    def narrowed(method: str, original: Any) -> Any:
        def load(loader: Any, *arguments: Any, **named: Any) -> Any:
            if loading or _running:
                return original(loader, *arguments, **named)
            given = {**dict(zip(("start_dir", "pattern", "top_level_dir"), arguments)), **named}
            top = Path(given.get("top_level_dir") or given["start_dir"]).resolve() if method == "discover" else None
            loading.append(method)
            suite = loader.suiteClass([_load_file(loader, _ROOT / path, top) for path in pending])
            loading.clear()
            pending.clear()
            return suite

        return load

    for method in _LOADS:
        setattr(unittest.TestLoader, method, narrowed(method, getattr(unittest.TestLoader, method)))


unittest.TextTestResult.__init__ = _start  # type: ignore[assignment]
if _FILES:
    _narrow()
sys.path[:] = [folder for folder in sys.path if folder != _HERE]
_hidden = PathFinder.find_spec("sitecustomize")
if _hidden and _hidden.loader:
    _hidden.loader.exec_module(module_from_spec(_hidden))

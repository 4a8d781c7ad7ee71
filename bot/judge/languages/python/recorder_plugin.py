"""Tells the recorder what pytest is doing. It runs in the sandbox; the judge never imports it."""

from __future__ import annotations

from contextlib import nullcontext
from typing import Any, Iterator

import judge_recorder as recorder  # type: ignore[import-not-found]
import pytest
from _pytest.assertion import rewrite

_running: list[object] = []


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_protocol(item: Any) -> Iterator[None]:
    is_outermost = not _running  # a test may run pytest itself
    _running.append(item)
    if is_outermost:
        recorder.switch(getattr(item, "path", None) or item.fspath)
    yield
    _running.pop()
    if is_outermost:
        recorder.switch()


@pytest.hookimpl(hookwrapper=True)
def pytest_fixture_setup(fixturedef: Any) -> Iterator[None]:
    is_shared = fixturedef.scope in ("session", "package")
    with recorder.keeping(recorder.SHARED) if is_shared else nullcontext():
        yield


def _serves_many(file: str) -> bool:
    """pytest compiles these itself, so the recorder's loader never sees them: `conftest.py`, and plug-ins."""
    name = recorder.in_tree(file).rpartition("/")[2]
    return bool(name) and not name.startswith("test") and not name.endswith("_test.py")


def _compile(tree: Any, file: str, *arguments: Any, **named: Any) -> Any:
    return (_serves_many(file) and recorder.probed(tree, file)) or compile(tree, file, *arguments, **named)


def _write_pyc(state: Any, code: Any, *arguments: Any, _plain: Any = rewrite._write_pyc) -> Any:
    return _serves_many(code.co_filename) or _plain(state, code, *arguments)


vars(rewrite).update(compile=_compile, _write_pyc=_write_pyc)

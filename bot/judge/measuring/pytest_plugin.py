"""Takes over from pytest once it has collected the tests."""

from __future__ import annotations

import os
from typing import Any, Callable, Iterator, Sequence

import pytest

from .main import measure
from .suite import Test, in_tree

_failures: list[object] = []
_uncollected: list[str] = []


@pytest.hookimpl(hookwrapper=True)
def pytest_cmdline_main(config: Any) -> Iterator[None]:
    """Keeps the tests in this process, and this plug-in out of a pytest that a test starts."""
    plugins = os.environ.pop("PYTEST_PLUGINS", "").split(",")
    os.environ["PYTEST_PLUGINS"] = ",".join(name for name in plugins if name != __name__)
    if hasattr(config.option, "numprocesses"):
        config.option.numprocesses, config.option.dist = 0, "no"
    yield


def pytest_collectreport(report: Any) -> None:
    if report.failed:
        _uncollected.append(report.nodeid)


def pytest_runtest_logreport(report: Any) -> None:
    if report.failed:
        _failures.append(report)


def _run(tests: Sequence[Test], after: Callable[[Test, bool], bool]) -> None:
    for test, following in zip(tests, [*tests[1:], None]):
        _failures.clear()
        test.handle.config.hook.pytest_runtest_protocol(item=test.handle, nextitem=following and following.handle)
        if not after(test, not _failures):
            return


@pytest.hookimpl(tryfirst=True)
def pytest_runtestloop(session: Any) -> bool:
    tests = [
        Test(
            id=item.nodeid,
            name=item.name,
            path=in_tree(str(getattr(item, "path", None) or item.fspath)),
            group=item.parent.nodeid,
            handle=item,
            is_random=bool(item.get_closest_marker("hypothesis")),
        )
        for item in session.items
    ]
    measure(tests, _run, len(_uncollected))
    return True

"""Takes over from any runner built on unittest, such as Django's, once it has loaded the tests."""

from __future__ import annotations

import sys
import unittest
from typing import Any, Callable, Iterator, Sequence

from .suite import Test, in_tree

_plain_run = unittest.TextTestRunner.run


def _tests_in(suite: Any) -> Iterator[Test]:
    if isinstance(suite, unittest.TestSuite):
        for part in suite:
            yield from _tests_in(part)
        return
    group, _, name = suite.id().rpartition(".")
    file = getattr(sys.modules.get(type(suite).__module__), "__file__", None) or ""
    is_random = hasattr(getattr(suite, name, None), "is_hypothesis_test")
    yield Test(suite.id(), suite.id() if hasattr(suite, "_dt_test") else name, in_tree(file), group, suite, is_random)


def _run(tests: Sequence[Test], after: Callable[[Test, bool], bool]) -> None:
    by_handle = {id(test.handle): test for test in tests}

    class Result(unittest.TestResult):
        def startTest(self, test: Any) -> None:
            self.errors, self.failures, self.unexpectedSuccesses = [], [], []

        def stopTest(self, test: Any) -> None:
            if id(test) in by_handle and not after(by_handle[id(test)], self.wasSuccessful()):
                self.stop()

    unittest.TestSuite(test.handle for test in tests).run(Result())


def _take_over(runner: Any, suite: Any) -> Any:
    from .main import measure

    unittest.TextTestRunner.run = _plain_run  # type: ignore[method-assign]
    measure(list(_tests_in(suite)), _run)
    return _plain_run(runner, unittest.TestSuite())


def install() -> None:
    unittest.TextTestRunner.run = _take_over  # type: ignore[method-assign, assignment]

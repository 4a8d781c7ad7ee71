"""A pytest plug-in that leaves tests out, and says which.

`--quick` needs no list of tests: it stops a test at the moment that it starts a program other than git.
"""

import os
import sys
from collections import Counter
from pathlib import Path

import pytest

_REASON = "left out"


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="leave out the tests that start a program other than git")
    parser.addoption("--without", metavar="MARK", action="append", default=[], help="leave out the tests so marked")


def pytest_configure(config):
    if config.getoption("quick"):
        config.pluginmanager.register(_OnlyGit())


def pytest_collection_modifyitems(config, items):
    for item in items:
        if any(map(item.get_closest_marker, config.getoption("without"))):
            item.add_marker(pytest.mark.skip(_REASON))


def pytest_terminal_summary(terminalreporter):
    skipped = terminalreporter.stats.get("skipped", [])
    files = Counter(report.nodeid.partition("::")[0] for report in skipped if _REASON in report.longrepr[2])
    if files:
        counts = ", ".join(f"{file.removeprefix('tests/')} ({tests})" for file, tests in sorted(files.items()))
        terminalreporter.write_line(f"Left out: {counts}")


class _OnlyGit:
    def __init__(self):
        self.in_test = False
        self.stopped = False
        sys.addaudithook(self._stop_other_programs)

    def _stop_other_programs(self, event, arguments):
        if event == "subprocess.Popen" and self.in_test and Path(os.fsdecode(arguments[0])).name != "git":
            self.stopped = True
            pytest.skip(_REASON)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self):
        self.in_test, self.stopped = True, False
        try:
            return (yield)
        finally:
            self.in_test = False

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item):
        """If it was stopped in a thread, such as a server's, the test itself has failed for that."""
        report = yield
        if self.stopped and report.failed:
            report.outcome, report.longrepr = "skipped", (str(item.path), 0, _REASON)
        return report

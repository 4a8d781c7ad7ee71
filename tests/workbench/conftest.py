import re
import subprocess
import sys

import pytest

from judge.files import verdict_json
from judge.ranking.saved import settings_of
from judge.report.verdicts import rerank
from tests.report import samples


@pytest.fixture(scope="session")
def workbench():
    """The address of a real `judge serve`."""
    command = [sys.executable, "-c", "from judge.cli.main import run; run()", "serve", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            yield re.search(r"http://127\.0\.0\.1:\d+/", server.stderr.readline())[0]
        finally:
            server.terminate()
        assert server.stderr.read() == "Stopped.\n"


@pytest.fixture
def saved_verdict():
    """#102 wins; #101 is better on complexity and readability."""
    return verdict_json(rerank(samples.usual(), settings_of(samples.usual())))

import time

import pytest

from judge.github.api import GitHub
from judge.github.connection import find_site
from tests.support.github import StandIn


@pytest.fixture
def hub(tmp_path):
    with StandIn(tmp_path / "github") as stand_in:
        stand_in.repo.commit({"README.md": "Demo\n"})
        yield stand_in


@pytest.fixture
def github(hub):
    return GitHub(find_site(hub.name, hub.environment()))


@pytest.fixture
def pauses(monkeypatch):
    """The seconds that the judge would have slept."""
    slept = []
    monkeypatch.setattr("judge.github.connection.time", Clock(slept))
    return slept


class Clock:
    time, monotonic = staticmethod(time.time), staticmethod(time.monotonic)

    def __init__(self, slept):
        self.sleep = slept.append

import pytest

from judge.github.api import GitHub
from judge.github.connection import find_site
from tests.support.github import StandIn
from tests.support.github.clock import skip_pauses


@pytest.fixture
def hub(tmp_path):
    with StandIn(tmp_path / "github") as stand_in:
        stand_in.repo.commit({"README.md": "Demo\n"})
        stand_in.refused.clear()
        yield stand_in


@pytest.fixture
def github(hub):
    return GitHub(find_site(hub.name, hub.environment()))


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    return skip_pauses(monkeypatch)

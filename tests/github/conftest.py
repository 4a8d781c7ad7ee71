import pytest

from judge.github.api import GitHub
from judge.github.connection import find_site
from judge.github.discovery import ContestKey, Finder
from judge.github.maintainers import review
from judge.github.snapshot import Snapshot
from judge.settings import Settings, apply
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


@pytest.fixture
def reviewed(hub, github):
    hub.issue(1)
    hub.pull(2, "fix", {"a": "1"}, linked=(1,), author="colleague")

    def read(**given):
        settings, fresh = apply(Settings(), given, "the test"), GitHub(github.site)
        return review(
            fresh, Finder(Snapshot(fresh), lambda _: settings).contest(ContestKey(issue=1, base="main")), settings
        )

    return read

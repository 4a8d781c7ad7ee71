import pytest

from tests.support.github import StandIn
from tests.support.github.action import run_action
from tests.support.github.clock import skip_pauses


@pytest.fixture
def hub(tmp_path, monkeypatch):
    skip_pauses(monkeypatch)
    with StandIn(tmp_path / "github") as stand_in:
        yield stand_in


@pytest.fixture(scope="session")
def cache_dir(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture
def act(hub, cache_dir):
    """Run the Action. Every event claims the default branch's ref, so that all tests share their test runs."""

    def run(event, env=None, **inputs):
        env = {"GITHUB_REF": "refs/heads/main"} | (env or {})
        return run_action(hub, event, env=env, **{"cache_dir": cache_dir} | inputs)

    return run

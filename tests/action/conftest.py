import pytest

from judge.app import session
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


@pytest.fixture
def meanwhile(monkeypatch):
    """Let something happen after the next run has judged and before it publishes, once or more often."""
    judge_contest = session.judge_contest

    def arrange(happening, times=1):
        def judge_then(*arguments, **options):
            monkeypatch.setattr(session, "judge_contest", judge_contest)
            verdict = judge_contest(*arguments, **options)
            happening()
            if times > 1:
                arrange(happening, times - 1)
            return verdict

        monkeypatch.setattr(session, "judge_contest", judge_then)

    return arrange

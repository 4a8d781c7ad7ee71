"""The self-test's script, with this process as the scratch repository's runner."""

import runpy
from pathlib import Path

import pytest
import yaml

from judge.errors import InfrastructureError
from judge.github.connection import find_site
from tests.support.github import events

ACTION = "octo/judge@0123abc"
self_test = runpy.run_path(str(Path(__file__).parents[2] / ".ci/self_test.py"))["self_test"]


@pytest.fixture
def start(hub, act):
    main = hub.repo.commit({"README.md": "Scratch\n"})

    def run(**inputs):
        def runner(_):
            pull = hub.pulls()[-1]
            workflow = yaml.safe_load(hub.repo.git("show", f"{pull.head}:.github/workflows/judge.yml"))
            (step,) = (step for step in workflow["jobs"]["judge"]["steps"] if step.get("id") == "judge")
            assert step["uses"] == ACTION and "opened" in workflow[True]["pull_request"]["types"]
            given = {name.replace("-", "_"): value for name, value in step["with"].items()}
            act(events.pull_request(hub, pull.number, "opened"), **given | inputs)

        return self_test(find_site(hub.name, hub.environment()), ACTION, minutes=0, wait=runner)

    yield run
    assert hub.tips() == {"main": main}
    assert [item.state for item in hub.items.values()] == ["CLOSED"] * 3


def test_it_passes_and_cleans_up(hub, start):
    assert start() == []
    assert hub.states(2, 3) == ["success", "failure"]


def test_it_names_what_is_missing_and_cleans_up(start):
    found = start(min_score="", comment="issue")
    assert len(found) == 4 and "#2 should have `success`, and has no status." in found


def test_it_stops_at_an_error_and_cleans_up(start):
    with pytest.raises(InfrastructureError, match="#3 got `error`"):
        start(timeout="soon")

"""The jobs for forks: the one that runs candidates has no key, and an answer outlives the model's change of mind."""

import shutil
from pathlib import Path

import pytest
import yaml

from tests.support.github import StandIn, events
from tests.support.github.action import BASE, GOOD, run_action
from tests.support.github.clock import skip_pauses

ROOT = Path(__file__).parents[2]
OUTPUT = "workspace/agent-pr-judge-output"
KEY = {"JUDGE_LLM_KEY": "sk-not-a-real-key"}


@pytest.fixture
def hub(tmp_path, monkeypatch):
    skip_pauses(monkeypatch)
    with StandIn(tmp_path / "github") as stand_in:
        yield stand_in


@pytest.mark.parametrize("path", ["examples/workflows/forks.yml", ".github/workflows/matrix.yml"])
def test_only_the_jobs_that_run_no_candidate_get_the_key(path):
    jobs = yaml.safe_load((ROOT / path).read_text())["jobs"]
    assert [name for name, job in jobs.items() if "JUDGE_LLM_KEY" in str(job)] == ["discover", "publish"]


def test_inputs_travel_in_the_plan_and_then_in_the_verdict(hub, server, tmp_path):
    hub.repo.commit(BASE)
    hub.issue(1, "clamp ignores its lower bound", "`clamp` returns values below `low`.")
    hub.pull(2, "fix-clamp", GOOD, linked=(1,))

    def three_jobs(folder):
        event = events.workflow_run(hub, 2)
        shared = {"llm_url": server.url, "llm_model": "small"}
        plan = run_action(hub, event, env=KEY, mode="discover", **shared).outputs["plan"]
        asked = len(server.questions)
        evaluated = run_action(hub, event, mode="evaluate", plan=plan, **shared)
        assert len(server.questions) == asked and KEY["JUDGE_LLM_KEY"] not in plan
        shutil.copytree(evaluated.folder / OUTPUT, folder / OUTPUT)
        return run_action(hub, event, env=KEY, folder=folder, mode="publish", plan=plan, **shared).verdict

    server.script = lambda question: "```python\nfrom limits import clamp\nclamp(5, 9, 1)\n```"
    verdict = three_jobs(tmp_path / "first")
    (question,) = verdict["questions"]
    assert "clamp(5, 9, 1)" in question["text"] and verdict["review"]["calls"] == 1
    assert hub.states(2) == ["success"] and len(hub.comments(2)) == 1

    as_before = next(option["id"] for option in question["options"] if not option["candidates"])
    hub.comment(2, "maintainer", f"/judge answer {question['id']} {as_before}")
    server.script = lambda question: "```python\n1 + 1\n```"
    three_jobs(tmp_path / "second")
    assert hub.states(2) == ["failure"]

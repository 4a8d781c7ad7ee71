"""discover, evaluate and publish, as separate jobs run them."""

import json
import math
import shutil

import pytest

from tests.support.github import Fault, events
from tests.support.github.action import BREAKS, three_rivals

OUTPUT = "workspace/agent-pr-judge-output"


@pytest.fixture
def jobs(hub, act, tmp_path):
    three_rivals(hub)
    return Jobs(hub, act, tmp_path / "publish")


class Jobs:
    def __init__(self, hub, act, folder):
        self.hub, self.act, self.folder = hub, act, folder
        self.event = events.workflow_run(hub, 2)
        outputs = act(self.event, mode="discover").outputs
        self.plan, self.matrix = outputs["plan"], json.loads(outputs["matrix"])

    def evaluate(self, *shards):
        writes = len(self.hub.writes())
        for shard in shards:
            outcome = self.act(self.event, mode="evaluate", plan=self.plan, shard=shard)
            assert outcome.code == 0, outcome.log
            shutil.copytree(outcome.folder / OUTPUT, self.folder / OUTPUT / f"artifact-{shard}")
        assert len(self.hub.writes()) == writes

    def publish(self):
        outcome = self.act(self.event, folder=self.folder, mode="publish", plan=self.plan, cache_dir="")
        assert "Ran " not in outcome.log
        return outcome


def timeless(verdict):
    return verdict | {"subject": verdict["subject"] | {"judged_at": ""}}


@pytest.mark.parametrize("matrix", [True, False], ids=["matrix", "one read-only job"])
def test_the_verdict_equals_the_single_jobs(hub, act, jobs, matrix):
    assert len(jobs.matrix) == 3 and hub.states(2, 3, 4) == ["pending"] * 3 and not hub.all_comments
    jobs.evaluate(*(jobs.matrix if matrix else [""]))
    published = jobs.publish()
    assert hub.states(2, 3, 4) == ["success", "success", "failure"] and len(hub.all_comments) == 4
    assert timeless(published.verdict) == timeless(act(jobs.event).verdict)


def test_the_base_may_move_between_the_jobs(hub, jobs):
    jobs.evaluate("")
    hub.repo.commit({"NEWS": "Moved on\n"})
    jobs.publish()
    assert hub.states(2, 3, 4) == ["success", "success", "failure"]


@pytest.mark.parametrize("damage", ["missing", "stale", "malformed"])
def test_a_bad_shard_is_an_error_for_its_candidate(hub, jobs, damage):
    jobs.evaluate(*jobs.matrix)
    (shard,) = jobs.folder.rglob("pr-3-*.shard")
    if damage == "missing":
        shard.unlink()
    elif damage == "stale":
        hub.push(3, BREAKS, force=True)
    else:
        shard.write_bytes(shard.read_bytes()[:-40])
    assert jobs.publish().rows["#3"]["standing"] == "error"
    assert hub.states(3, 4) == ["error", "failure"]


def test_with_no_evidence_nobody_passes_or_hangs(hub, jobs):
    assert jobs.publish().code == 1
    assert hub.states(2, 3, 4) == ["error"] * 3


def test_no_head_is_left_as_being_judged_when_the_contest_changes_between_the_jobs(hub, jobs):
    jobs.evaluate("")
    hub.items[2].state, hub.items[3].body = "MERGED", "Something else"
    jobs.publish()
    assert hub.states(4) == ["failure"] and "comment /judge" in hub.status(3)["description"]


def test_a_publish_that_fails_at_once_turns_every_claim_into_an_error(hub, jobs):
    hub.faults.append(Fault("502", lambda request: request.path == "/graphql", times=math.inf))
    assert jobs.publish().code == 3
    assert hub.states(2, 3, 4) == ["error"] * 3


def test_nothing_to_judge_is_an_empty_matrix(hub, act):
    three_rivals(hub)
    event = events.comment(hub, hub.comment(1, "stranger", "/judge"))
    assert act(event, mode="discover").outputs["matrix"] == "[]"

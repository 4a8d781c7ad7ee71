"""What a busy repository spends: GraphQL points, and runs."""

import itertools
import json
import shutil

import pytest

from tests.support.github import events
from tests.support.github.action import ALSO_GOOD, BREAKS, GOOD, three_rivals

OUTPUT = "workspace/agent-pr-judge-output"


@pytest.fixture
def run(hub, act):
    """As `act`, but each call is another workflow run."""
    three_rivals(hub)
    identifiers = itertools.count(100)
    return lambda event, env={}, **inputs: act(event, {"GITHUB_RUN_ID": str(next(identifiers))} | env, **inputs)


@pytest.fixture
def busy(hub, run):
    for number in range(100, 597):
        hub.issue(number + 1000)
        hub.pull(number, f"b{number}", body=f"Fixes #{number + 1000}")
    hub.label(2, "judge:clamp")


def test_a_verdict_among_500_pull_requests_takes_17_points(hub, run, busy):
    assert run(events.pull_request(hub, 2)).code == 0
    assert hub.states(2, 3, 4) == ["success", "success", "failure"] and len(hub.all_comments) == 4
    assert hub.points <= 17 and sum("/repos/" in request.path for request in hub.requests) <= 30


def test_and_so_does_a_whole_matrix(hub, act, busy, tmp_path):
    event = events.workflow_run(hub, 2)
    outputs, spent = act(event, mode="discover").outputs, hub.points
    for shard in json.loads(outputs["matrix"]):
        outcome = act(event, mode="evaluate", plan=outputs["plan"], shard=shard)
        shutil.copytree(outcome.folder / OUTPUT, tmp_path / OUTPUT / shard)
    assert hub.points == spent
    act(event, folder=tmp_path, mode="publish", plan=outputs["plan"])
    assert hub.states(2, 3, 4) == ["success", "success", "failure"] and hub.points <= 17


def test_an_idle_edit_and_a_bots_review_judge_nothing(hub, run):
    for event in (
        events.edited(hub, 3, body="Fixes #1, in other words"),
        events.edited(hub, 3, title="A typo"),
        events.review(hub, 3, kind="Bot"),
    ):
        assert run(event).code == 0 and not hub.writes()
    assert "Judging" in run(events.edited(hub, 3, body="")).log


def test_a_burst_of_pushes_is_judged_once(hub, run):
    burst = []
    for number, files in ((2, BREAKS), (3, GOOD), (2, ALSO_GOOD)):
        hub.push(number, files, force=True)
        burst += [events.pull_request(hub, number), events.workflow_run(hub, number)]
    assert ["Judging 3" in run(event).log for event in burst] == [True] + [False] * 5
    assert hub.states(2, 3, 4) == ["success", "success", "failure"]
    assert "Judging 3" in run(burst[0], {"GITHUB_RUN_ATTEMPT": "2"}).log
    hub.review(3, "maintainer")
    assert "Judging 3" in run(events.workflow_run(hub, 3)).log


def test_a_run_under_way_is_trusted_to_finish_but_not_for_ever(hub, run):
    assert run(events.workflow_run(hub, 2), mode="discover").outputs["matrix"] != "[]"
    assert run(events.workflow_run(hub, 3), mode="discover").outputs["matrix"] == "[]"
    for status in hub.all_statuses:  # that run died long ago
        status["target_url"] = status["target_url"].replace("started=2", "started=1")
    run(events.workflow_run(hub, 3))
    assert hub.states(2, 3, 4) == ["success", "success", "failure"]


@pytest.mark.parametrize("starts_a_run", [True, False])
def test_a_push_during_a_run_leaves_no_rival_pending(hub, run, meanwhile, starts_a_run):
    def push():
        hub.push(4, BREAKS | {"NEWS": "Again\n"}, force=True)
        if starts_a_run:
            run(events.pull_request(hub, 4), require_recommended="true")

    meanwhile(push)
    log = run(events.pull_request(hub, 2), require_recommended="true").log
    assert hub.states(2, 3, 4) == ["success", "failure", "failure"]
    assert log.count("Judging 3") == (1 if starts_a_run else 2)


def test_a_contest_that_never_rests_is_left_with_advice(hub, run, meanwhile):
    meanwhile(lambda: hub.push(4, {"NEWS": hub.now()}), times=9)
    assert run(events.pull_request(hub, 2)).log.count("Judging 3") == 3
    assert hub.states(2, 3, 4) == ["success", "success", "pending"] and "/judge" in hub.status(4)["description"]


def test_a_status_does_not_outlast_a_move_to_a_base_with_no_gate(hub, run):
    hub.branch("stable", {"NEWS": "Old\n"})
    hub.repo.commit({".github/agent-pr-judge.yml": "min-score: 70\n"})
    run(events.pull_request(hub, 4), min_score="")
    hub.pull(5, "twin", head=hub.items[4].head, base="stable")
    run(events.pull_request(hub, 5), min_score="")
    assert hub.states(4) == ["failure"]  # the commit is still proposed to main
    hub.items[5].state, hub.items[4].base = "CLOSED", "stable"
    run(events.edited(hub, 4, base="main"), min_score="")
    assert hub.states(4) == ["success"] and "no gate on stable" in hub.status(4)["description"]
    hub.items[4].base = "main"
    run(events.workflow_run(hub, 4), min_score="")
    assert hub.states(4) == ["failure"]

"""Whatever goes wrong, the message names the cause and the remedy, and no status stays green or pending."""

import math
import os
import signal
import subprocess
import sys
import time

import pytest

from tests.support.github import Fault, events
from tests.support.github.action import ALSO_GOOD, BASE, BREAKS, BUG, GOOD, prepare, three_rivals


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ({"min_scor": 70}, "min-scor is not an input. Did you mean min-score?"),
        ({"min_score": "high"}, "high is not a number from 0 to 100"),
        ({"mode": "judg"}, "Did you mean judge?"),
        ({"plan": "{}"}, "Pass that output on unchanged"),
        ({"issue": "other/demo#1"}, "this workflow runs in octo/demo"),
        ({"issue": "99"}, "has no issue 99"),
        ({"candidates": "nowhere"}, "Check its spelling"),
        ({"sandbox": "process", "cache_dir": ""}, "never runs as a plain process"),
    ],
)
def test_a_bad_input(hub, act, inputs, message):
    three_rivals(hub)
    hub.set_status(hub.items[2].head, "success")
    outcome = act(events.pull_request(hub, 2), **inputs)
    assert outcome.code == 2 and message in outcome.log.splitlines()[-1], outcome.log
    assert hub.states(2) == ["error"] and "pending" not in hub.states(3, 4)
    assert "The judge failed" in outcome.summary and outcome.outputs["gate"] == "false"


def test_a_bad_settings_file(hub, act):
    hub.repo.commit(BASE | {".github/agent-pr-judge.yml": "min-scor: 70\n"})
    hub.pull(2, "fix", GOOD)
    assert act(events.workflow_run(hub, 2), min_score="").code == 2
    assert hub.states(2) == ["error"] and "Did you mean min-score?" in hub.status(2)["description"]


def test_the_token_cannot_be_passed_to_candidates_under_another_name(hub, act):
    hub.repo.commit(BASE | {".github/agent-pr-judge.yml": "env: REMOTE\n"})
    hub.pull(2, "fix", GOOD)
    outcome = act(events.pull_request(hub, 2), env={"REMOTE": f"https://{hub.token}@example.invalid"})
    assert outcome.code == 2 and "holds a secret" in outcome.log and hub.token not in outcome.log


def test_a_conflict_and_a_lost_commit_cost_the_rivals_nothing(hub, act):
    hub.repo.commit(BASE | {"limits.py": BUG.replace("min(value, high)", "value")})
    hub.issue(1)
    hub.pull(3, "stale", BREAKS, linked=(1,))
    hub.repo.commit(BASE)
    hub.pull(2, "fix", GOOD, linked=(1,))
    hub.pull(4, "lost", linked=(1,))
    act(events.pull_request(hub, 2))
    assert hub.states(2, 3, 4) == ["success", "error", "error"]
    assert "with main in limits.py. Merge or rebase" in hub.status(3)["description"]


def test_a_failed_set_up(hub, act):
    three_rivals(hub)
    outcome = act(events.pull_request(hub, 2), setup="echo no such package; exit 1")
    assert outcome.code == 3 and hub.states(2, 3, 4) == ["error"] * 3
    assert "no such package" in outcome.summary and "`setup`" in outcome.summary


def test_a_read_only_token_still_gives_the_summary(hub, act):
    three_rivals(hub)
    hub.writable.clear()
    outcome = act(events.pull_request(hub, 2))
    assert outcome.code == 3 and "Merge #2" in outcome.summary and outcome.outputs["recommended"] == "#2"
    assert "statuses: write" in outcome.log and "pull-requests: write" in outcome.log
    assert act(events.pull_request(hub, 2), min_score="").code == 0


def test_a_locked_issue_costs_only_its_own_comment(hub, act):
    three_rivals(hub)
    hub.items[1].locked = True
    outcome = act(events.pull_request(hub, 2))
    assert outcome.code == 0 and "::warning::Could not comment on #1: the conversation is locked" in outcome.log
    assert sorted(comment.number for comment in hub.all_comments) == [2, 3, 4]


def test_a_crash_turns_green_into_error_and_its_text_stays_text(hub, act, meanwhile):
    three_rivals(hub)
    act(events.pull_request(hub, 2))

    def crash():
        raise RuntimeError(f"\n::add-mask::x {hub.token}")

    meanwhile(crash)
    outcome = act(events.pull_request(hub, 2))
    assert (outcome.code, hub.states(2, 3, 4)) == (3, ["error"] * 3)
    assert hub.token not in outcome.log and "\n::add-mask" not in outcome.log


def test_a_cancelled_run_leaves_nothing_pending(hub, tmp_path):
    three_rivals(hub)
    inputs = {"sandbox": "bubblewrap", "setup": "sleep 150", "test": "true", "min_score": 70}
    environment = os.environ | prepare(hub, tmp_path, events.pull_request(hub, 2), inputs)
    command = [sys.executable, "-m", "judge.cli", "action"]
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as process:
        assert any("Setting up" in line for line in process.stderr)
        assert hub.states(2, 3, 4) == ["pending"] * 3
        process.send_signal(signal.SIGTERM)
        process.communicate(timeout=120)
    assert hub.states(2, 3, 4) == ["error"] * 3 and "cancelled" in hub.status(2)["description"]


def test_a_base_that_cannot_be_fetched(hub, act):
    three_rivals(hub)
    hub.faults.append(Fault("502", lambda request: ".git/" in request.path, times=math.inf))
    outcome = act(events.pull_request(hub, 2))
    assert (outcome.code, hub.states(2)) == (3, ["error"]) and "Could not fetch" in outcome.log


def test_a_force_push_during_the_run_never_greens_the_new_head(hub, act, meanwhile):
    three_rivals(hub)
    judged = hub.items[2].head
    meanwhile(lambda: hub.push(2, BREAKS, force=True))
    act(events.pull_request(hub, 2))
    assert hub.states(judged, 2, 3) == ["success", "failure", "success"]
    assert "success" not in [status["state"] for status in hub.all_statuses if status["sha"] == hub.items[2].head]
    assert hub.items[2].head[:7] in hub.comments(1)[0].body


def test_a_reset_during_the_run_keeps_the_gate_shut(hub, act, meanwhile):
    three_rivals(hub)
    meanwhile(lambda: hub.comment(1, "colleague", "/judge reset"))
    act(events.comment(hub, hub.comment(4, "maintainer", "/judge accept #4 fine")))
    assert "success" not in [status["state"] for status in hub.all_statuses if status["sha"] == hub.items[4].head]


def test_a_rival_that_closes_during_the_run_gets_no_comment(hub, act, meanwhile):
    three_rivals(hub)
    meanwhile(lambda: setattr(hub.items[3], "state", "CLOSED"))
    assert act(events.pull_request(hub, 2)).code == 0
    assert sorted(comment.number for comment in hub.all_comments) == [1, 2, 4]


def test_the_older_of_two_runs_never_overwrites_the_newer(hub, act, meanwhile):
    three_rivals(hub)
    hub.push(2, BREAKS, force=True)
    hub.push(4, ALSO_GOOD, force=True)
    newer = []

    def overtake():
        time.sleep(1.1)  # runs are ordered by the second in which they began
        hub.push(2, GOOD, force=True)
        act(events.pull_request(hub, 2), require_recommended="true")
        newer.extend([hub.states(2, 3, 4), [comment.body for comment in hub.all_comments]])

    meanwhile(overtake)
    assert act(events.pull_request(hub, 3), require_recommended="true").outputs["recommended"] != "#2"
    assert newer == [hub.states(2, 3, 4), [comment.body for comment in hub.all_comments]]
    assert hub.states(2, 3, 4) == ["success", "failure", "failure"]

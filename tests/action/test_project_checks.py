"""The project's own checks and the filters, from the event to the status."""

import pytest

from tests.support.github import events
from tests.support.github.action import three_rivals


def facts(outcome, label):
    return {fact["id"]: fact["values"] for fact in outcome.rows[label]["facts"] if fact["id"].startswith("check-")}


def test_a_red_check_fails_the_gate_until_it_is_rerun(hub, act):
    three_rivals(hub)
    for name, on_base in (("lint", "SUCCESS"), ("docs", "FAILURE"), ("judge", "SUCCESS")):
        hub.check("main", name, on_base)
        hub.check(2, name, "FAILURE")
    hub.check(3, "lint", None)
    this_job = {"GITHUB_WORKFLOW": "CI", "GITHUB_JOB": "judge"}
    outcome = act(events.pull_request(hub, 2), this_job)
    assert facts(outcome, "#2") == {"check-fails": {"checks": ["lint"], "urls": [f"{hub.url}/octo/demo/runs/2"]}}
    assert list(facts(outcome, "#3")) == ["check-unfinished"]
    assert hub.states(2, 3) == ["failure", "success"] and outcome.outputs["recommended"] != "#2"
    assert "lint" in hub.status(2)["description"]
    hub.check(2, "lint", "SUCCESS")
    outcome = act(events.pull_request(hub, 2), this_job | {"GITHUB_RUN_ID": "8"})
    assert not facts(outcome, "#2") and hub.states(2) == ["success"]


def test_a_check_that_fails_while_the_judge_runs_is_not_passed(hub, act, meanwhile):
    three_rivals(hub)
    hub.check("main", "lint", "SUCCESS")
    meanwhile(lambda: hub.check(2, "lint", "FAILURE"))
    act(events.pull_request(hub, 2))
    assert hub.states(2) == ["failure"]
    assert "success" not in [status["state"] for status in hub.all_statuses if status["sha"] == hub.items[2].head]


def test_a_token_that_may_not_read_checks_is_told_the_permission(hub, act):
    three_rivals(hub)
    hub.refused.add("statusCheckRollup")
    act(events.pull_request(hub, 2))
    assert hub.states(2) == ["success"] and hub.comments(1)[0].body.count("`checks: read`") == 1


@pytest.mark.parametrize("given", [{"authors": "Claude, Cluade"}, {"ignore_authors": "cluade"}, {"labels": "cluade"}])
def test_a_filter_with_a_name_that_matches_nothing_passes_nobody(hub, act, given):
    three_rivals(hub)
    outcome = act(events.pull_request(hub, 4), **given)
    assert (outcome.code, hub.states(4)) == (2, ["error"]) and "cluade" in hub.status(4)["description"]


def test_a_filter_may_name_an_account_or_a_label_that_is_on_no_pull_request(hub, act):
    three_rivals(hub)
    hub.accounts.add("renovate[bot]")
    hub.defined_labels.add("By agent")
    assert act(events.pull_request(hub, 4), authors="Renovate, Devin", labels="by agent").code == 0
    assert hub.status(4)["description"] == "Not in scope: its author agent[bot] is not in authors."

"""The scheduled run."""

import itertools

import pytest

from tests.support.github import events
from tests.support.github.action import BASE, three_rivals


@pytest.fixture
def run(act):
    identifiers = itertools.count(100)
    return lambda event=None, **inputs: act(
        event or events.schedule(), {"GITHUB_RUN_ID": str(next(identifiers))}, **inputs
    )


def test_a_sweep_judges_what_no_event_brought_and_then_rests(hub, run):
    three_rivals(hub)
    hub.pull(5, "bump", author="dependabot[bot]")
    hub.pull(6, "main", fork="stranger/demo", author="stranger")
    filters = {"ignore_authors": "dependabot"}
    assert run(**filters).code == 0
    assert hub.states(2, 3, 4, 5, 6) == ["success", "success", "failure", "success", "pending"]

    writes, requests = len(hub.writes()), len(hub.requests)
    assert "Judging" not in run(**filters).log
    assert len(hub.writes()) == writes and len(hub.requests) - requests <= 20

    hub.check("main", "lint", "SUCCESS")
    hub.check(2, "lint", "FAILURE")
    hub.check(3, "lint", "FAILURE")
    assert run(**filters).code == 0  # though nobody passes
    assert hub.states(2, 3) == ["failure", "failure"]


def test_a_sweep_fills_the_cache_once_while_a_question_is_open(hub, run):
    three_rivals(hub)
    assert run(events.pull_request(hub, 2), cache_dir="").verdict["questions"]
    assert ["Judging" in run().log for _ in range(2)] == [True, False]


def test_with_nothing_recent_a_sweep_is_one_request(hub, run):
    hub.repo.commit(BASE)
    hub.pull(2, "old").updated = "2020-01-01T00:00:00Z"
    assert run().code == 0 and len(hub.requests) == 1


def test_without_a_gate_a_sweep_could_not_tell_what_is_done_and_says_so(hub, run):
    three_rivals(hub)
    assert "no min-score" in run(min_score="").log and not hub.writes()

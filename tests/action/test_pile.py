"""Fifty pull requests from strangers' forks for one issue."""

from judge.report.record import read_record
from tests.support.github import events
from tests.support.github.action import ALSO_GOOD, BASE, BREAKS, GOOD

NUMBERS = range(2, 52)


def test_one_word_gives_one_verdict_and_a_push_costs_a_few_writes(hub, act):
    hub.repo.commit(BASE)
    hub.issue(1, "clamp ignores its lower bound")
    for number in NUMBERS:
        files = (BREAKS, ALSO_GOOD, GOOD)[number % 3]
        hub.pull(number, "main", files, body="Fixes #1", fork=f"s{number}/demo", author=f"s{number}")
    outcome = act(events.comment(hub, hub.comment(1, "maintainer", "/judge")))
    first = len(hub.writes())
    assert len(outcome.rows) == 50 and first < 150
    assert {hub.status(number)["state"] for number in NUMBERS} == {"success", "failure"}
    (whole,) = hub.comments(1)
    assert len(read_record(whole.body).entries) == 50
    for number in NUMBERS:
        (short,) = hub.comments(number)
        assert f"/issues/1#issuecomment-{whole.id}" in short.body and len(short.body) < 3000

    hub.push(30, ALSO_GOOD, force=True)
    hub.review(30, "maintainer")
    outcome = act(events.workflow_run(hub, 30), {"GITHUB_RUN_ID": "8"})
    assert len(outcome.rows) == 50 and hub.states(30) == ["success"]
    assert len(hub.writes()) - first < 10
    assert "Judging" not in act(events.workflow_run(hub, 30), {"GITHUB_RUN_ID": "9"}).log

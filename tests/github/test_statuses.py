from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judge.github.events import MergeGroup
from judge.github.facts import Status
from judge.github.merge_queue import group_status
from judge.github.stamps import stamp
from judge.github.statuses import JUDGING, Gate, description, worst_by_commit

NAME = "agent-pr-judge/gate"
A, B, C = (letter * 40 for letter in "abc")
PASS, FAIL = Status("success", "Fine"), Status("failure", "Broken")


@pytest.fixture
def gate(hub, github):
    return lambda minutes_ago=0: Gate(github, url=hub.url, started=stamp(timedelta(minutes=-minutes_ago)))


@given(st.text(max_size=400) | st.just("🎉" * 200))
def test_a_description_is_what_github_takes(sentence):
    text = description(sentence)
    assert len(text.encode("utf-16-le")) <= 280 and len(text) <= 140 and text.isprintable()


def test_a_shared_head_gets_the_worse_status_and_green_comes_last():
    assert list(worst_by_commit([(A, PASS), (B, PASS), (B, FAIL)]).items()) == [(B, FAIL), (A, PASS)]


def test_an_unchanged_status_is_not_repeated_however_deep_it_lies(hub, gate):
    gate(5).settle({A: PASS}, NAME)
    for index in range(120):
        hub.set_status(A, "pending", context=f"ci/{index}")
    gate().settle({A: PASS}, NAME)
    assert len(hub.writes()) == 1


def test_a_result_stands_during_a_run_unless_it_is_in_doubt(hub, gate):
    gate(5).settle({A: PASS, B: PASS}, NAME)
    gate().claim([A, B, C], NAME, doubted=[B])
    assert hub.states(A, B, C) == ["success", "pending", "pending"]


def test_a_failure_leaves_nothing_green_or_pending_but_what_was_settled(hub, gate):
    gate(5).settle({A: PASS}, NAME)
    run = gate()
    run.claim([A, B, C], NAME, doubted=[])
    run.settle({C: PASS}, NAME)
    run.fail("No engine.")
    assert hub.states(A, B, C) == ["error", "error", "success"]
    assert hub.status(A)["description"] == "The judge failed: No engine."


def test_an_older_run_leaves_a_newer_ones_results_even_those_that_it_did_not_rewrite(hub, gate):
    gate(9).settle({A: FAIL}, NAME)
    older = gate(5)
    older.claim([A, B, C], NAME, doubted=[])
    gate().settle({A: FAIL, B: FAIL}, NAME)
    older.settle({A: PASS, B: PASS, C: FAIL}, NAME)
    assert hub.states(A, B, C) == ["failure", "failure", "failure"]


def test_an_older_run_that_fails_leaves_a_newer_ones_result(hub, gate):
    older = gate(5)
    older.claim([A], NAME, doubted=[])
    gate().settle({A: PASS}, NAME)
    older.fail("Cancelled.")
    assert hub.states(A) == ["success"]


def test_a_time_in_the_future_does_not_freeze_a_status(hub, gate):
    gate(-600).settle({A: PASS}, NAME)
    gate().settle({A: FAIL}, NAME)
    assert hub.states(A) == ["failure"]


@pytest.mark.parametrize(
    ("ahead", "expected"),
    [([PASS], "success"), ([PASS, JUDGING], "success"), ([FAIL], "failure"), ([JUDGING], "failure"), ([], "failure")],
)
@pytest.mark.parametrize("refused", [set(), {"mergeQueue"}], ids=["queue shown", "queue refused"])
def test_a_merge_group_passes_when_its_pull_requests_did(hub, github, ahead, expected, refused):
    hub.refused = refused
    below = hub.branch(f"gh-readonly-queue/main/pr-2-{hub.tips()['main']}", {"a": "2"})
    heads = [hub.pull(number, f"b{number}").head for number in (2, 3, 4)]
    hub.queue += [2, 3, 4]
    for status in ahead:
        hub.set_status(heads[0], status.state, status.description)
    hub.set_status(heads[1], "success")
    hub.set_status(heads[2], "failure")
    group = MergeGroup(commit=A, base="main", ref=f"gh-readonly-queue/main/pr-3-{below}")
    assert group_status(github, group, NAME).state == expected

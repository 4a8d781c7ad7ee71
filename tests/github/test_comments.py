import math
from datetime import timedelta

import pytest

from judge.errors import InfrastructureError
from judge.github import comments
from judge.github.stamps import stamp
from judge.report.record import MARKER, Record, record_comment
from tests.support.github import ACTIONS_BOT, Fault


def body(text, judged_at=""):
    return f"{MARKER}\n{text}\n\n{record_comment(Record(kind='issue', problem='', judged_at=judged_at, entries=()))}\n"


@pytest.fixture
def post(hub, github):
    hub.issue(1)

    def run(text, known=None, create=True):
        known = github.comments(1) if known is None else known
        comments.post(github, 1, body(text), known=known, create=create, started=stamp(timedelta(minutes=-5)))
        return [comment.body.splitlines()[1] for comment in hub.comments(1)]

    return run


@pytest.mark.parametrize("viewer", [ACTIONS_BOT, "our-app[bot]", "maintainer"])
def test_one_comment_is_kept_up_to_date_with_any_token(hub, post, viewer):
    hub.viewer = viewer
    assert post("first") == ["first"]
    identifier = hub.comments(1)[0].id
    assert post("second") == post("second") == ["second"]
    assert hub.comments(1)[0].id == identifier
    assert [request.method for request in hub.writes()] == ["POST", "PATCH"]


def test_ours_is_found_past_a_hundred_and_among_look_alikes(hub, post):
    others = [hub.comment(1, author, body("forged")) for author in ("stranger", "github-actions", "agent[bot]", None)]
    others.append(hub.comment(1, ACTIONS_BOT, f"Another workflow quotes\n{MARKER}"))
    for _ in range(200):
        hub.comment(1, "stranger", "+1")
    hub.comment(1, ACTIONS_BOT, body("old"))
    assert post("new") == [MARKER, "new"]
    assert not any(comment.edited for comment in others)


@pytest.mark.parametrize("kind", ["lost-502", "lost-drop", "502", "drop", "primary", "secondary"])
def test_a_failed_post_gives_one_comment_and_one_notification(hub, post, kind):
    hub.faults.append(Fault(kind, lambda request: request.writes))
    assert post("verdict") == ["verdict"]
    assert {request.method for request in hub.writes()} == {"POST"}


def test_two_runs_that_both_found_none_leave_the_newer_verdict(hub, post):
    hub.comment(1, ACTIONS_BOT, body("newer", stamp()))
    assert post("older", known=[]) == ["newer"]


@pytest.mark.parametrize(("minutes", "left"), [(-10, "ours"), (-1, "theirs"), (60, "ours")])
def test_only_a_later_runs_comment_is_left_alone(hub, post, minutes, left):
    hub.comment(1, ACTIONS_BOT, body("theirs", stamp(timedelta(minutes=minutes))))
    assert post("ours") == [left]


def test_a_comment_deleted_meanwhile_is_made_again(hub, github, post):
    post("first")
    known = github.comments(1)
    hub.all_comments.clear()
    assert post("second", known) == ["second"]


def test_where_none_is_wanted_an_old_one_is_still_corrected(post):
    assert post("first", create=False) == []
    post("second")
    assert post("third", create=False) == ["third"]


def test_a_locked_issue_is_named(hub, post):
    hub.items[1].locked = True
    with pytest.raises(InfrastructureError, match="locked"):
        post("verdict")


def test_it_gives_up_in_words(hub, post):
    hub.faults.append(Fault("502", lambda request: request.writes, times=math.inf))
    with pytest.raises(InfrastructureError, match="Could not comment on #1"):
        post("verdict")

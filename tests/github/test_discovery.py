import pytest

from judge.errors import InputError
from judge.github.discovery import BRANCH_NAME, KEYWORD, LINKED, LINKED_BRANCH, LISTED, ContestKey, Finder
from judge.github.events import Trigger, read_event
from judge.settings import Settings, apply
from tests.support.github import events


@pytest.fixture
def discover(hub, github):
    hub.issue(1)

    def run(trigger, **given):
        settings, directory = apply(Settings(), given, "the test"), Finder(github)
        trigger = trigger if isinstance(trigger, Trigger) else read_event(*trigger)
        arenas = directory.arenas(trigger, directory.heads_of(trigger), lambda _: settings)
        return {arena: directory.field(arena, settings) for arena in arenas}

    return run


def routes(fields):
    (field,) = fields.values()
    return {rival.head.label: rival.found_by for rival in field.rivals}


def left_out(fields):
    (field,) = fields.values()
    return {entry.label: entry.reason for entry in field.left_out}


def test_every_route_from_every_event(hub, discover):
    hub.items[1].linked_branches = ["1-a-bug", "deleted"]
    hub.pull(2, "by-hand", linked=(1,))
    hub.pull(3, "by-keyword", body="fixed #1")
    hub.pull(4, "copilot/fix-1")
    hub.pull(5, "unrelated", body="Like #1")
    for name in ("1-a-bug", "claude/issue-1-now", "claude/issue-11-now", "bots/1", "release-1"):
        hub.branch(name, {"a": name})
    expected = {
        "#2": (LINKED,),
        "#3": (KEYWORD,),
        "#4": (BRANCH_NAME,),
        "1-a-bug": (LINKED_BRANCH,),
        "bots/1": (BRANCH_NAME,),
        "claude/issue-1-now": (BRANCH_NAME,),
    }
    for event in (
        events.pull_request(hub, 2),
        events.review(hub, 3),
        events.workflow_run(hub, 4),
        events.issues(hub, 1),
        events.comment(hub, hub.comment(3, "maintainer", "/judge")),
        events.push(hub, "1-a-bug"),
        events.push(hub, "bots/1"),
        events.push(hub, "by-hand"),
    ):
        assert routes(discover(event, branch_patterns="bots/{issue}")) == expected, event[0]


def test_events_that_name_no_contest(hub, discover):
    hub.pull(2, "fix", body="Fixes #1", state="MERGED")
    hub.pull(3, "rival", body="Fixes #1")
    for event in (
        events.push(hub, "main"),
        events.push(hub, "1-not-linked"),
        events.pull_request(hub, 2, "closed"),
        events.workflow_run(hub, 2),
        events.review(hub, 3, "commented"),
        events.issues(hub, 1, "deleted"),
    ):
        assert discover(event) == {}, event[0]


def test_past_a_hundred_pull_requests(hub, discover):
    for number in range(2, 212):
        hub.pull(number, f"b{number}", body="fixed #1" if number in (2, 150, 211) else "")
    assert list(routes(discover(Trigger(number=1)))) == ["#2", "#150", "#211"]


def test_a_number_that_is_no_issue_leaves_a_pull_request_alone(hub, discover):
    hub.pull(2, "other")
    hub.pull(3, "issue-999", body="Fixes #2")
    assert list(discover(events.pull_request(hub, 3))) == [ContestKey(issue=None, base="main", named=("#3",))]


def test_only_rivals_on_one_base_are_compared(hub, discover):
    hub.pull(2, "a", body="Fixes #1")
    hub.pull(3, "b", body="Fixes #1", base="stable")
    hub.pull(4, "c", body="Fixes #1", base="stable")
    fields = discover(events.pull_request(hub, 3))
    assert routes(fields) == {"#3": (KEYWORD,), "#4": (KEYWORD,)}
    assert left_out(fields) == {"#2": "its base is `main`"}
    both = discover(Trigger(number=1))
    assert [(arena.base, field.speaks_for_issue) for arena, field in both.items()] == [
        ("main", True),
        ("stable", False),
    ]


def test_a_pull_request_for_two_issues_reports_from_the_lower(hub, discover):
    hub.issue(2)
    hub.pull(3, "both", body="Fixes #2, fixes #1")
    hub.pull(4, "second", body="Fixes #2")
    fields = discover(events.pull_request(hub, 3))
    homes = {arena.issue: {r.head.label: r.at_home for r in field.rivals} for arena, field in fields.items()}
    assert homes == {1: {"#3": True}, 2: {"#3": False, "#4": True}}


def test_the_contest_that_an_edit_left_is_judged_again(hub, discover):
    hub.pull(2, "a", body="Something else")
    name, payload = events.pull_request(hub, 2, "edited")
    fields = discover((name, payload | {"changes": {"body": {"from": "Fixes #1"}}}))
    assert [arena.issue for arena in fields] == [None, 1]


def test_a_closed_rival_does_not_return_as_a_branch(hub, discover):
    hub.items[1].foreign_pulls = [("other/demo", 9)]
    hub.pull(2, "issue-1-old", {"a": "1"}, state="CLOSED")
    hub.pull(3, "issue-1-new", {"a": "2"})
    for event in (events.pull_request(hub, 2, "closed"), events.workflow_run(hub, 2)):
        fields = discover(event)
        assert list(routes(fields)) == ["#3"]
        assert left_out(fields) == {
            "issue-1-old": "its pull request was closed",
            "other/demo#9": "it is in another repository",
        }


def test_a_deleted_fork_and_author(hub, discover):
    hub.pull(2, "main", body="Fixes #1", fork="gone/demo", author=None).repository = None
    (field,) = discover(events.workflow_run(hub, 2)).values()
    assert [(r.head.author, r.head.repository, r.head.from_fork) for r in field.rivals] == [("", "", True)]


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        ({}, ["#2", "#3", "#4"]),
        ({"authors": "@Copilot, devin[bot]"}, ["#2", "#3"]),
        ({"ignore-authors": "Devin"}, ["#2", "#4"]),
        ({"labels": "needs review"}, ["#3"]),
        ({"ignore-labels": "NEEDS REVIEW"}, ["#2", "#4"]),
        ({"drafts": "no"}, ["#3", "#4"]),
    ],
)
def test_filters(hub, discover, given, kept):
    hub.pull(2, "a", linked=(1,), author="copilot-swe-agent[bot]", draft=True)
    hub.pull(3, "b", linked=(1,), author="devin[bot]", labels=("Needs Review",))
    hub.pull(4, "c", linked=(1,), author="colleague")
    fields = discover(Trigger(number=1), **given)
    assert list(routes(fields)) == kept
    assert sorted([*kept, *left_out(fields)]) == ["#2", "#3", "#4"]


def test_an_explicit_list(hub, discover):
    hub.pull(2, "a", linked=(1,))
    hub.pull(3, "b")
    hub.pull(4, "c")
    hub.branch("spike", {"a": "1"})
    hub.branch("#2", {"a": "2"})
    named = ("#3", "c", "spike", "heads/#2")
    listed = dict.fromkeys(["#3", "#4", "spike", "heads/#2"], (LISTED,))
    assert routes(discover(Trigger(candidates=named))) == listed
    assert routes(discover(Trigger(number=1, candidates=named))) == listed | {"#2": (LINKED,)}


@pytest.mark.parametrize(
    ("trigger", "message"),
    [
        (Trigger(number=1, candidates=("spoke",)), "`spoke`, which is no pull request and no branch"),
        (Trigger(candidates=("1",)), "no pull request"),
        (Trigger(number=77), "has no issue 77"),
    ],
)
def test_unknown_names(discover, trigger, message):
    with pytest.raises(InputError, match=message):
        discover(trigger)

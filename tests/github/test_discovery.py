import pytest

from judge.errors import InputError
from judge.github.discovery import (
    BRANCH_NAME,
    DESCRIPTION,
    KEYWORD,
    LINKED,
    LINKED_BRANCH,
    LISTED,
    TITLE,
    ContestKey,
    Finder,
)
from judge.github.events import Trigger, read_event
from judge.github.queries import OPTIONAL_FIELDS
from judge.github.snapshot import JOINED, SHARED_LABEL, Snapshot
from judge.settings import Settings, apply
from tests.support.github import events


@pytest.fixture
def discover(hub, github):
    hub.issue(1)

    def run(trigger, **given):
        settings = apply(Settings(), given, "the test")
        finder = Finder(Snapshot(github), lambda _: settings)
        trigger = trigger if isinstance(trigger, Trigger) else read_event(*trigger)
        return {key: finder.contest(key) for key in finder.keys(trigger, finder.triggering(trigger))}

    return run


def routes(contests):
    (contest,) = contests.values()
    return contest.found_by


def left_out(contests):
    (contest,) = contests.values()
    return {entry.label: entry.reason for entry in contest.left_out}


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
        events.review(hub, 3, kind="Bot"),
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
    contests = discover(events.pull_request(hub, 3))
    assert routes(contests) == {"#3": (KEYWORD,), "#4": (KEYWORD,)}
    assert left_out(contests) == {"#2": "its base is `main`"}
    both = discover(Trigger(number=1))
    assert [(key.base, contest.comments_on_issue) for key, contest in both.items()] == [
        ("main", True),
        ("stable", False),
    ]


def test_a_pull_request_for_two_issues_reports_from_the_lower(hub, discover):
    hub.issue(2)
    hub.pull(3, "both", body="Fixes #2, fixes #1")
    hub.pull(4, "second", body="Fixes #2")
    contests = discover(events.pull_request(hub, 3))
    homes = {
        key.issue: {c.label: c in contest.reported_here for c in contest.candidates}
        for key, contest in contests.items()
    }
    assert homes == {1: {"#3": True}, 2: {"#3": False, "#4": True}}


def test_the_contest_that_an_edit_left_is_judged_again(hub, discover):
    hub.pull(2, "a", body="Something else")
    name, payload = events.pull_request(hub, 2, "edited")
    contests = discover((name, payload | {"changes": {"body": {"from": "Fixes #1"}}}))
    assert [key.issue for key in contests] == [None, 1]


def test_a_closed_rival_does_not_return_as_a_branch(hub, discover):
    hub.items[1].foreign_pulls = [("other/demo", 9)]
    hub.pull(2, "issue-1-old", {"a": "1"}, state="CLOSED")
    hub.pull(3, "issue-1-new", {"a": "2"})
    for event in (events.pull_request(hub, 2, "closed"), events.workflow_run(hub, 2)):
        contests = discover(event)
        assert list(routes(contests)) == ["#3"]
        assert left_out(contests) == {
            "issue-1-old": "its pull request was closed",
            "other/demo#9": "it is in another repository",
        }


def test_a_deleted_fork_and_author(hub, discover):
    hub.pull(2, "main", body="Fixes #1", fork="gone/demo", author=None).repository = None
    (contest,) = discover(events.workflow_run(hub, 2)).values()
    assert [(r.author, r.repository, r.from_fork) for r in contest.candidates] == [("", "", True)]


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
    contests = discover(Trigger(number=1), **given)
    assert list(routes(contests)) == kept
    assert sorted([*kept, *left_out(contests)]) == ["#2", "#3", "#4"]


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


def test_loose_links_meet_but_never_at_a_closed_issue(hub, discover):
    hub.pull(2, "a", title="Fix issue 1")
    hub.pull(3, "b", body="Addresses #1")
    hub.pull(4, "fix/1-parser")
    hub.pull(5, "c", body="Blocked by #1")
    hub.pull(6, "d", body="Fixed #1")
    expected = {"#2": (TITLE,), "#3": (DESCRIPTION,), "#4": (BRANCH_NAME,), "#6": (KEYWORD,)}
    for number in (2, 3, 4):
        assert routes(discover(events.pull_request(hub, number))) == expected
    hub.items[1].state = "CLOSED"
    for number in (2, 3, 4, 6):
        assert list(routes(discover(events.pull_request(hub, number)))) == [f"#{number}"]


@pytest.mark.parametrize(
    "refused",
    [*({name} for name in sorted(OPTIONAL_FIELDS)), set(OPTIONAL_FIELDS)],
    ids=lambda fields: "+".join(sorted(fields)),
)
def test_rivals_meet_whatever_optional_field_is_refused(hub, discover, refused):
    hub.refused = refused
    hub.items[1].linked_branches = ["1-a-bug"]
    hub.pull(2, "by-hand", linked=(1,))
    hub.pull(3, "by-keyword", body="Fixes #1")
    hub.branch("1-a-bug", {"a": "1"})
    hub.edit(hub.comment(1, "maintainer", "Thanks"), "maintainer", "Thank you")
    for event in (events.pull_request(hub, 3), events.push(hub, "1-a-bug")):
        assert list(routes(discover(event))) == ["#2", "#3", "1-a-bug"]


@pytest.fixture
def unlinked(hub):
    for number in (13, 14, 15, 16):
        hub.pull(number, f"b{number}")


def test_a_command_makes_one_contest_from_any_side_and_outlasts_its_own_pull_request(hub, discover, unlinked):
    hub.comment(13, "maintainer", "/judge with #14, and #15.")
    found = [discover(events.workflow_run(hub, number)) for number in (13, 14, 15)]
    assert all(list(each) == list(found[0]) for each in found)
    assert routes(found[0]) == dict.fromkeys(["#13", "#14", "#15"], (JOINED,))
    hub.items[13].state = "CLOSED"
    for number in (13, 15):
        assert list(routes(discover(events.pull_request(hub, number)))) == ["#14", "#15"]


@pytest.mark.parametrize("author", ["stranger", "agent[bot]"])
def test_only_a_maintainer_joins_pull_requests(hub, discover, unlinked, author):
    hub.comment(13, author, "/judge with #14")
    assert list(routes(discover(events.pull_request(hub, 14)))) == ["#14"]


@pytest.mark.parametrize(("on", "named"), [(2, "#14"), (14, "#2"), (1, "#14"), (14, "#1")])
def test_a_command_brings_a_pull_request_into_an_issues_contest(hub, discover, unlinked, on, named):
    hub.pull(2, "a", body="Fixes #1")
    hub.pull(3, "b", body="Fixes #1")
    hub.comment(on, "maintainer", f"/judge with {named}")
    for number in (1, 3, 14):
        (contest,) = discover(Trigger(number=number)).values()
        assert (contest.key.issue, [each.label for each in contest.reported_here]) == (1, ["#2", "#3", "#14"])


def test_labels_and_commands_chain(hub, discover, unlinked):
    hub.label(13, "judge:parser", "bug")
    hub.label(14, "judge:parser")
    hub.label(16, "judge:other", "bug")
    hub.comment(15, "maintainer", "/judge with #14")
    for number in (13, 15):
        found = routes(discover(events.pull_request(hub, number)))
        assert list(found) == ["#13", "#14", "#15"] and found["#13"] == (SHARED_LABEL,)


def test_the_contest_that_lost_a_label_or_a_base_is_judged_again(hub, discover, unlinked):
    hub.label(14, "judge:parser")
    assert [key.named for key in discover(events.unlabeled(hub, 13, "judge:parser"))] == [("#13",), ("#14",)]
    hub.pull(2, "a", body="Fixes #1", base="stable")
    assert [key.base for key in discover(events.edited(hub, 2, base="main"))] == ["stable", "main"]
    assert [key.base for key in discover(events.edited(hub, 2, base="deleted"))] == ["stable"]


def test_agents_are_known_by_their_names_and_a_branch_never_excuses(hub, discover):
    hub.pull(2, "a", linked=(1,), author="anthropic-code-agent[bot]")
    hub.pull(3, "b", linked=(1,), author="openai-code-agent[bot]")
    hub.pull(4, "codex/fix", linked=(1,), author="colleague")
    hub.pull(5, "d", linked=(1,), author="colleague")
    assert list(routes(discover(Trigger(number=1), authors="Claude, Codex"))) == ["#2", "#3", "#4"]
    assert list(routes(discover(Trigger(number=1), ignore_authors="Codex"))) == ["#2", "#4", "#5"]

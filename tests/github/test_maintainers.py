import pytest

from judge.github.api import GitHub
from judge.github.discovery import ContestKey, Finder
from judge.github.maintainers import line_up
from judge.model.verdict import Override
from judge.settings import Settings, apply
from tests.support.github import ACTIONS_BOT

ACCEPT = "/judge accept #2 the test was wrong"


@pytest.fixture
def lineup(hub, github):
    hub.issue(1)
    hub.pull(2, "fix", {"a": "1"}, linked=(1,), author="colleague")

    def read(**given):
        settings, fresh = apply(Settings(), given, "the test"), GitHub(github.site)
        return line_up(fresh, Finder(fresh).field(ContestKey(issue=1, base="main"), settings), settings)

    return read


def test_commands_count_from_the_issue_and_from_any_rival(hub, lineup):
    hub.pull(3, "rival", linked=(1,))
    for _ in range(105):
        hub.comment(3, "stranger", "+1")
    hub.comment(3, "colleague", "/judge override #2 security 5 a false alarm")
    hub.comment(1, "maintainer", ACCEPT)
    assert lineup().overrides == (
        Override(label="#2", by="colleague", reason="a false alarm", dimension="security", score=5),
        Override(label="#2", by="maintainer", reason="the test was wrong"),
    )


@pytest.mark.parametrize("author", ["stranger", "triager", "agent[bot]", ACTIONS_BOT, None])
def test_only_people_with_write_access_command(hub, lineup, author):
    hub.access["agent[bot]"] = "write"
    hub.comment(2, author, ACCEPT)
    assert lineup().overrides == ()
    hub.comment(2, "maintainer", ACCEPT)
    hub.comment(2, author, "/judge reset")
    assert [override.by for override in lineup().overrides] == ["maintainer"]


def test_a_command_lapses_with_its_head_and_does_not_come_back_with_it(hub, lineup):
    first = hub.items[2].head
    hub.push(2, {"a": "2"})
    comment = hub.comment(2, "maintainer", ACCEPT)
    assert lineup().overrides
    hub.move(2, first)  # an old commit, which has long had statuses and a date
    assert not lineup().overrides
    hub.edit(comment, "maintainer", f"{ACCEPT} indeed")
    assert lineup().warnings == ("The `/judge accept` of #2 by `maintainer` has lapsed: its head has changed since.",)
    hub.comment(2, "maintainer", ACCEPT)
    assert lineup().overrides and not lineup().warnings


def test_a_push_that_github_does_not_list_yet_voids_a_command(hub, lineup):
    hub.comment(2, "maintainer", ACCEPT)
    hub.push(2, {"a": "2"})
    hub.pushes.pop()
    assert not lineup().overrides


@pytest.mark.parametrize(("editor", "counts"), [("maintainer", True), ("agent[bot]", False), (None, False)])
def test_a_comment_edited_by_someone_else_is_not_its_authors_word(hub, lineup, editor, counts):
    hub.edit(hub.comment(2, "maintainer", "Looks odd"), editor, ACCEPT)
    assert bool(lineup().overrides) is counts


def test_reset_clears_what_came_before_even_from_a_rival_that_closed(hub, lineup):
    hub.pull(3, "rival", linked=(1,), state="CLOSED")
    hub.comment(2, "maintainer", ACCEPT)
    hub.comment(3, "maintainer", "/judge reset")
    hub.comment(2, "maintainer", "/judge override #2 complexity 1 too clever")
    assert [override.dimension for override in lineup().overrides] == ["complexity"]


@pytest.mark.parametrize(
    ("reviewer", "state", "approver"),
    [
        ("maintainer", "APPROVED", "maintainer"),
        ("maintainer", "CHANGES_REQUESTED", ""),
        ("maintainer", "DISMISSED", ""),
        ("colleague", "APPROVED", ""),
        ("triager", "APPROVED", ""),
        ("agent[bot]", "APPROVED", ""),
    ],
)
def test_an_approval_is_of_one_head_by_another_writer(hub, lineup, reviewer, state, approver):
    hub.access["agent[bot]"] = "write"
    hub.review(2, reviewer, state)
    assert lineup().entrants[0].origin.approved_by == approver
    hub.push(2, {"a": "2"})
    assert lineup().entrants[0].origin.approved_by == ""


def waiting(lineup):
    return [head.label for head in lineup.waiting]


def test_whose_forks_run(hub, lineup):
    hub.pull(3, "main", linked=(1,), fork="stranger/demo", author="Stranger")
    hub.pull(4, "main", linked=(1,), fork="colleague/demo", author="colleague")
    hub.pull(5, "main", linked=(1,), fork="app/demo", author="stranger[bot]")
    assert waiting(lineup()) == ["#3", "#5"]
    assert waiting(lineup(trusted_authors="stranger")) == ["#5"]
    assert waiting(lineup(forks="all")) == []


def test_a_maintainer_lets_one_head_of_a_fork_run(hub, lineup):
    hub.pull(3, "main", {"a": "3"}, linked=(1,), fork="stranger/demo", author="stranger")
    hub.comment(3, "stranger", "/judge")
    hub.comment(1, "maintainer", "/judge")
    assert waiting(lineup()) == ["#3"]
    hub.comment(3, "maintainer", "/judge")
    assert waiting(lineup()) == []
    hub.push(3, {"a": "4"})
    assert waiting(lineup()) == ["#3"]
    hub.review(3, "maintainer")
    assert waiting(lineup()) == []


def test_a_head_that_cannot_be_dated_takes_no_command(hub, lineup):
    hub.pull(3, "main", linked=(1,), fork="colleague/demo", author="colleague")
    hub.private_forks.add("colleague/demo")
    hub.comment(3, "maintainer", "/judge accept #3 fine")
    assert not lineup().overrides
    assert "does not show when" in lineup().warnings[0]

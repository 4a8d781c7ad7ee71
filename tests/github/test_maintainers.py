import pytest

from judge.report.record import MARKER, Entry, Record, record_comment
from judge.types.verdict import Override, Standing
from tests.support.github import ACTIONS_BOT

ACCEPT = "/judge accept #2 the test was wrong"


def test_commands_count_from_the_issue_and_from_any_rival(hub, reviewed):
    hub.pull(3, "rival", linked=(1,))
    for _ in range(105):
        hub.comment(3, "stranger", "+1")
    hub.comment(3, "colleague", "/judge override #2 security 5 a false alarm")
    hub.comment(1, "maintainer", ACCEPT)
    assert reviewed().overrides == (
        Override(label="#2", by="colleague", reason="a false alarm", dimension="security", score=5),
        Override(label="#2", by="maintainer", reason="the test was wrong"),
    )


@pytest.mark.parametrize("author", ["stranger", "triager", "agent[bot]", ACTIONS_BOT, None])
def test_only_people_with_write_access_command(hub, reviewed, author):
    hub.access["agent[bot]"] = "write"
    hub.comment(2, author, ACCEPT)
    assert reviewed().overrides == ()
    hub.comment(2, "maintainer", ACCEPT)
    hub.comment(2, author, "/judge reset")
    assert [override.by for override in reviewed().overrides] == ["maintainer"]


def test_a_command_lapses_with_its_head_and_does_not_come_back_with_it(hub, reviewed):
    first = hub.items[2].head
    hub.push(2, {"a": "2"})
    comment = hub.comment(2, "maintainer", ACCEPT)
    assert reviewed().overrides
    hub.move(2, first)  # an old commit, which has long had statuses and a date
    assert not reviewed().overrides
    hub.edit(comment, "maintainer", f"{ACCEPT} indeed")
    assert reviewed().warnings == ("The `/judge accept` of #2 by `maintainer` has lapsed: its head has changed since.",)
    hub.comment(2, "maintainer", ACCEPT)
    assert reviewed().overrides and not reviewed().warnings


def test_a_push_that_github_does_not_list_yet_voids_a_command(hub, reviewed):
    hub.comment(2, "maintainer", ACCEPT)
    hub.push(2, {"a": "2"})
    hub.pushes.pop()
    assert not reviewed().overrides


@pytest.mark.parametrize(("editor", "counts"), [("maintainer", True), ("agent[bot]", False), (None, False)])
def test_a_comment_edited_by_someone_else_is_not_its_authors_word(hub, reviewed, editor, counts):
    hub.edit(hub.comment(2, "maintainer", "Looks odd"), editor, ACCEPT)
    assert bool(reviewed().overrides) is counts


def test_reset_clears_what_came_before_even_from_a_rival_that_closed(hub, reviewed):
    hub.pull(3, "rival", linked=(1,), state="CLOSED")
    hub.comment(2, "maintainer", ACCEPT)
    hub.comment(3, "maintainer", "/judge reset")
    hub.comment(2, "maintainer", "/judge override #2 complexity 1 too clever")
    assert [override.dimension for override in reviewed().overrides] == ["complexity"]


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
def test_an_approval_is_of_one_head_by_another_writer(hub, reviewed, reviewer, state, approver):
    hub.access["agent[bot]"] = "write"
    hub.review(2, reviewer, state)
    assert reviewed().candidates[0].origin.approved_by == approver
    hub.push(2, {"a": "2"})
    assert reviewed().candidates[0].origin.approved_by == ""


def waiting(reviewed):
    return list(reviewed.waiting)


def test_whose_forks_run(hub, reviewed):
    hub.pull(3, "main", linked=(1,), fork="stranger/demo", author="Stranger")
    hub.pull(4, "main", linked=(1,), fork="colleague/demo", author="colleague")
    hub.pull(5, "main", linked=(1,), fork="app/demo", author="stranger[bot]")
    assert waiting(reviewed()) == ["#3", "#5"]
    assert waiting(reviewed(trusted_authors="stranger")) == ["#5"]
    assert waiting(reviewed(forks="all")) == []


def test_a_maintainer_lets_one_head_of_a_fork_run(hub, reviewed):
    hub.pull(3, "main", {"a": "3"}, linked=(1,), fork="stranger/demo", author="stranger")
    hub.comment(3, "stranger", "/judge")
    hub.comment(2, "maintainer", "/judge")
    assert waiting(reviewed()) == ["#3"]
    hub.comment(3, "maintainer", "/judge")
    assert waiting(reviewed()) == []
    hub.push(3, {"a": "4"})
    assert waiting(reviewed()) == ["#3"]
    hub.review(3, "maintainer")
    assert waiting(reviewed()) == []


def test_a_head_that_cannot_be_dated_takes_no_command(hub, reviewed):
    hub.pull(3, "main", linked=(1,), fork="colleague/demo", author="colleague")
    hub.private_forks.add("colleague/demo")
    hub.comment(3, "maintainer", "/judge accept #3 fine")
    assert not reviewed().overrides
    assert "does not show when" in reviewed().warnings[0]


def test_a_token_that_is_not_told_who_edited_takes_no_edited_command(hub, reviewed):
    hub.refused = {"editor"}
    hub.edit(hub.comment(2, "maintainer", "Looks odd"), "agent[bot]", ACCEPT)
    assert not reviewed().overrides
    hub.comment(2, "maintainer", ACCEPT)
    assert reviewed().overrides


def test_a_reset_on_a_closed_rival_counts_without_the_issues_list_of_them(hub, reviewed):
    hub.refused = {"closedByPullRequestsReferences"}
    hub.pull(3, "rival", body="Addresses #1", state="CLOSED")
    hub.comment(2, "maintainer", ACCEPT)
    hub.comment(3, "maintainer", "/judge reset")
    assert not reviewed().overrides


def test_a_fork_whose_pushes_are_hidden_is_told_to_get_an_approval(hub, reviewed):
    hub.refused = {"fork activity"}
    hub.pull(3, "main", linked=(1,), fork="stranger/demo", author="stranger")
    hub.comment(3, "maintainer", "/judge")
    assert "Approve it instead" in reviewed().waiting["#3"]
    hub.review(3, "maintainer")
    assert not reviewed().waiting


def test_one_word_on_the_issue_lets_the_forks_run_as_they_are(hub, reviewed):
    hub.refused = {"fork activity"}
    for number in (3, 4):
        hub.pull(number, "main", {"a": str(number)}, linked=(1,), fork=f"s{number}/demo", author=f"s{number}")
    elsewhere = hub.pull(5, "main", fork="s5/demo", author="s5")
    hub.comment(1, "s3", "/judge")
    assert waiting(reviewed()) == ["#3", "#4"]
    word = hub.comment(1, "maintainer", "/judge")
    assert waiting(reviewed()) == []

    ran = (Entry(label=f"#{n}", rank=1, standing=Standing.ELIGIBLE, number=n, commit=hub.items[n].head) for n in (3, 4))
    hub.comment(3, ACTIONS_BOT, f"{MARKER}\n{record_comment(Record(kind='issue', problem='', entries=tuple(ran)))}")
    hub.push(4, {"a": "unseen"})
    elsewhere.body, elsewhere.updated = "Fixes #1", hub.now()
    assert waiting(reviewed()) == ["#4", "#5"]
    hub.all_comments.remove(word)
    assert waiting(reviewed()) == ["#3", "#4", "#5"]


def test_past_the_limit_the_oldest_run_and_the_rest_are_named(hub, reviewed):
    hub.pull(3, "main", linked=(1,), fork="stranger/demo", author="stranger")
    for number in (4, 5):
        hub.pull(number, f"b{number}", linked=(1,))
    contest = reviewed(max_candidates="2")
    assert [each.label for each in contest.candidates] == ["#2", "#4"]
    assert [each.origin.opened_at for each in contest.candidates] == [hub.items[2].opened, hub.items[4].opened]
    assert [("max-candidates" in each.reason, each.label) for each in contest.left_out] == [(False, "#3"), (True, "#5")]

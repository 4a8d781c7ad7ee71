"""Pull requests that name no issue."""

import pytest

from judge.action.possible_rivals import MARKER
from tests.support.github import events
from tests.support.github.action import ALSO_GOOD, BASE, BREAKS, BUG, GOOD


@pytest.fixture(autouse=True)
def unlinked(hub):
    hub.repo.commit(BASE)
    for number, files in {13: GOOD, 14: ALSO_GOOD, 15: BREAKS}.items():
        hub.pull(number, f"cursor/clamp-{number}ab", files)
    hub.pull(16, "elsewhere", {"limits.py": f"{BUG}\n\n    def wrap(value, size):\n        return value % size\n"})


def test_they_are_told_once_and_the_command_lasts_until_it_is_deleted(hub, act):
    for number in (13, 14, 13):
        assert list(act(events.pull_request(hub, number)).rows) == [f"#{number}"]
    (hint,) = hub.all_comments
    assert hint.number == 13 and hint.body.startswith(MARKER) and "`clamp`" in hint.body

    command = hub.comment(13, "maintainer", hint.body.split("`")[-2])
    assert command.body == "/judge with #14 #15"
    assert list(act(events.comment(hub, command)).rows) == ["#13", "#14", "#15"]
    hub.refused.add("timelineItems")  # the verdict on #15 leads to the command as well
    hub.push(15, ALSO_GOOD, force=True)
    assert sorted(act(events.workflow_run(hub, 15)).rows) == ["#13", "#14", "#15"]

    hub.all_comments.remove(command)
    assert act(events.comment(hub, command, "deleted")).log.count("Judging 1 candidate") == 3
    assert sum(comment.body.startswith(MARKER) for comment in hub.all_comments) == 1


def test_without_comments_the_hint_is_in_the_summary(hub, act):
    assert "/judge with #14 #15" in act(events.pull_request(hub, 13), comment="none").summary
    assert not hub.all_comments


@pytest.mark.parametrize(("body", "reply"), [("/judge with 14", "as `#14`"), ("/judge with #99", "has no #99")])
def test_a_wrong_name_gets_a_reply(hub, act, body, reply):
    assert act(events.comment(hub, hub.comment(13, "maintainer", body))).code == 0
    assert reply in hub.comments(13)[0].body

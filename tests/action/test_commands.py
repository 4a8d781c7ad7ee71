"""`/judge` comments, from the event to the status."""

import re

import pytest

from judge.report.ballot import read_letters
from tests.support.github import events
from tests.support.github.action import BREAKS, three_rivals


@pytest.fixture
def say(hub, act):
    three_rivals(hub)
    return lambda body, author="maintainer", on=4: act(events.comment(hub, hub.comment(on, author, body)))


def test_accept_then_reset(hub, say):
    say("/judge accept #4 the upper bound is going away")
    assert hub.states(4) == ["success"] and "maintainer" in hub.status(4)["description"]
    assert "the upper bound is going away" in hub.comments(1)[0].body
    say("/judge reset", on=1)
    assert hub.states(4) == ["failure"]


def test_an_override_shows_who_why_and_the_original(hub, say):
    outcome = say("/Judge override #2 correctness 0 it hides the real bug\r\n", on=1)
    (override,) = outcome.verdict["overrides"]
    assert (override["by"], override["score"], override["original"]) == ("maintainer", 0, 5)
    assert hub.states(2) == ["failure"] and "it hides the real bug" in hub.comments(2)[0].body


def test_a_push_ends_an_acceptance(hub, act, say):
    say("/judge accept #4 fine")
    hub.push(4, BREAKS)
    act(events.pull_request(hub, 4))
    assert hub.states(4) == ["failure"] and "has lapsed" in hub.comments(4)[0].body


def test_deleting_a_command_withdraws_it(hub, act, say):
    say("/judge accept #4 fine")
    (command,) = hub.comments(4, "maintainer")
    hub.all_comments.remove(command)
    act(events.comment(hub, command, "deleted"))
    assert hub.states(4) == ["failure"]


@pytest.mark.parametrize("body", ["/judge", "/judge accept #4 trust me", "/judge acept"])
@pytest.mark.parametrize("author", ["triager", "agent[bot]"])
def test_without_write_access_nothing_changes(hub, say, body, author):
    outcome = say(body, author)
    assert (outcome.code, hub.writes()) == (0, []) and "write access" in outcome.log


def test_an_ordinary_comment_costs_no_request(hub, say):
    assert say("Should we /judge this?").code == 0
    assert not hub.requests


def test_a_mistyped_command_gets_one_usage_reply(hub, act, say):
    say("/judge overide #4 @everyone")
    act(events.comment(hub, hub.comments(4, "maintainer")[0]))
    (reply,) = hub.comments(4)
    assert "Did you mean `override`?" in reply.body and "Usage:" in reply.body
    assert not hub.all_statuses


def test_a_command_for_a_stranger_to_the_contest_gets_a_reply(hub, say):
    say("/judge accept #44 fine")
    assert "#44 is not a candidate here" in hub.comments(4)[0].body
    assert hub.states(4) == ["failure"]


def test_an_answer_moves_the_gate_and_outlives_a_push(hub, act, say):
    (question,) = say("/judge").verdict["questions"]
    change = next(option for option in question["options"] if option["candidates"] == ["#4"])
    command = f"/judge answer {question['id']} {change['id']}"
    assert change["id"] in read_letters(hub.comments(1)[0].body).values()
    say(command, "triager")
    assert hub.states(2) == ["success"]
    assert say(command, on=1).outputs["best"] == "#4"
    hub.push(2, {"README.md": "More.\n"})
    act(events.pull_request(hub, 2))
    assert hub.states(2) == ["failure"] and "answer" in hub.status(2)["description"]


def test_a_tick_by_a_writer_is_an_answer_that_outlives_the_box(hub, act, say):
    (question,) = say("/judge").verdict["questions"]
    change = next(option["id"] for option in question["options"] if option["candidates"] == ["#4"])
    (verdict,) = hub.comments(1)
    blank = verdict.body
    ticked = re.sub(rf"\[ \](?= <!-- agent-pr-judge:option \w+ {change} )", "[x]", blank)
    writes = len(hub.writes())
    assert "write access" in act(events.edit_comment(hub, verdict, "agent[bot]", ticked)).log
    assert "No box" in act(events.edit_comment(hub, verdict, "colleague", blank)).log
    look_alike = hub.comment(1, "stranger", blank)
    assert "No box" in act(events.edit_comment(hub, look_alike, "colleague", ticked)).log
    assert len(hub.writes()) == writes

    tick = events.edit_comment(hub, verdict, "colleague", ticked)
    assert act(tick).outputs["best"] == "#4"
    act(tick)  # someone presses "Re-run"
    verdict, receipt = hub.comments(1)
    assert "`colleague` answered" in receipt.body and "[x]" not in verdict.body
    assert say("/judge").outputs["best"] == "#4" and hub.states(2) == ["failure"]


def test_code_from_a_writer_is_tried_on_everyone_and_again_after_a_push(hub, act, say):
    command = "/judge try\n```python\nfrom limits import clamp\nclamp(77, 0, 31)\n```"
    assert not say(command, "triager").outputs["verdict"]
    say(command, on=1)
    _, reply = hub.comments(1)
    assert all(text in reply.body for text in ("clamp(77, 0, 31)", "`31`", "`77`", "#4"))
    hub.push(2, {"README.md": "More.\n"})
    trials = act(events.pull_request(hub, 2)).verdict["trials"]
    assert [trial["outcomes"]["#4"] for trial in trials if trial["source"] == "try"] == ["77"]

"""Answers by letter and by tick, and code to try, as later runs read them."""

import pytest

from judge.answers import option_id, question_id
from judge.github import comments
from judge.github.answers import Receipt
from judge.report.ballot import box
from judge.report.record import MARKER
from judge.types.contest import Answer
from tests.support.github import ACTIONS_BOT

QUESTION = question_id("a call")
FIRST, SECOND = (option_id(QUESTION, outcome) for outcome in ("1", "2"))
TICK = Receipt.of_tick(Answer(QUESTION, SECOND, "colleague"), "2026-01-01T00:00:00Z", 1)


def ballot(*options):
    return "\n".join([MARKER, *(box(QUESTION, option, letter) for option, letter in zip(options, "abc", strict=False))])


def options(contest):
    return [answer.option for answer in contest.answers.given]


def test_a_letter_keeps_its_meaning_when_the_options_move(hub, github, reviewed):
    verdict = hub.comment(1, ACTIONS_BOT, ballot(FIRST, SECOND))
    hub.comment(1, "stranger", ballot(SECOND, FIRST))
    command = hub.comment(2, "maintainer", f"/judge answer {QUESTION} B")
    before = reviewed()
    (receipt,) = before.answers.unposted
    comments.post_receipt(github, receipt)
    hub.edit(verdict, ACTIONS_BOT, ballot(SECOND, FIRST))
    after = reviewed()
    assert options(before) == options(after) == [SECOND]
    assert before.digest == after.digest and not after.answers.unposted
    hub.all_comments.remove(command)
    assert not options(reviewed())


def test_stored_ids_need_no_box_and_a_letter_does(hub, reviewed):
    commands = [hub.comment(1, "maintainer", f"/judge answer {QUESTION} {word}") for word in ("a", FIRST, "none", "b")]
    contest = reviewed()
    assert options(contest) == ["a", FIRST, "none"] and contest.answers.unknown == (commands[-1].id,)


def test_a_tick_counts_until_a_reset(hub, github, reviewed):
    comments.post_receipt(github, TICK)
    assert reviewed().answers.given == (TICK.answer,)
    hub.comment(2, "maintainer", "/judge reset")
    assert not options(reviewed())


@pytest.mark.parametrize("flaw", ["another author", "edited", "access lost"])
def test_only_our_untouched_receipt_for_a_writer_counts(hub, reviewed, flaw):
    receipt = hub.comment(1, "agent[bot]" if flaw == "another author" else ACTIONS_BOT, TICK.marker)
    if flaw == "edited":
        hub.edit(receipt, "agent[bot]", TICK.marker)
    if flaw == "access lost":
        del hub.access["colleague"]
    assert not options(reviewed())


def test_the_last_five_tries_by_writers_stand_until_a_reset(hub, reviewed):
    untried = reviewed().digest
    for index in range(6):
        hub.comment(1, "maintainer", f"/judge try `f({index})`")
    hub.comment(1, "stranger", "/judge try `steal()`")
    contest = reviewed()
    assert [snippet.code for snippet in contest.tries] == [f"f({index})" for index in range(1, 6)]
    assert "last 5 of the 6" in contest.warnings[0] and contest.digest != untried
    hub.comment(1, "maintainer", "/judge reset")
    assert reviewed().digest == untried

"""The fault run: GitHub fails at each request of a full run in turn."""

import random

from judge.github.connection import RETRY_PAUSES
from tests.support.github import ACTIONS_BOT, Fault, events
from tests.support.github.action import BASE, BREAKS, GOOD

KINDS = ("502", "drop", "cut", "primary", "secondary", "lost-502", "lost-drop")


def test_a_fault_at_every_request(hub, act):
    hub.repo.commit(BASE)
    hub.issue(1)
    hub.pull(2, "fix-clamp", GOOD, linked=(1,))
    hub.pull(3, "breaks", GOOD, linked=(1,))
    # Two ways in which a failed read, taken for an answer, would turn #3 green.
    hub.comment(3, "maintainer", "/judge accept #3 fine")
    hub.push(3, BREAKS, force=True)
    hub.comment(3, "stranger", "/judge accept #3 fine")
    event, theirs, seeded = events.workflow_run(hub, 2), list(hub.all_comments), random.Random(1)

    def run(*faults):
        hub.requests.clear()
        hub.faults[:] = faults
        outcome = act(event)
        assert "The judge failed:" not in outcome.log, outcome.log  # only a crash is logged in those words
        assert all(status["sha"] == hub.items[2].head for status in hub.all_statuses if status["state"] == "success")
        assert all(len(hub.comments(number)) <= 1 for number in (1, 2, 3))
        return outcome.code

    def is_right():
        ours = sorted(comment.number for comment in hub.all_comments if comment.author == ACTIONS_BOT)
        return ours == [1, 2, 3] and hub.states(2, 3) == ["success", "failure"]

    def start_afresh():
        hub.all_comments[:], hub.all_statuses[:] = theirs, []

    assert run() == 0 and is_right()
    clean, failed = list(hub.requests), 0
    for request in clean:
        if request.writes:  # one lost reply is mended within the run
            start_afresh()
            blip = Fault(seeded.choice(KINDS[-2:]), lambda r, i=request.index: r.index == i)
            assert run(blip) == 0 and is_right() and not blip.times, (request, blip)

        # An outage long enough to outlast the retries.
        start_afresh()
        outage = Fault(seeded.choice(KINDS), lambda r, i=request.index: r.index >= i, times=len(RETRY_PAUSES) + 1)
        if run(outage):
            failed += 1
            assert "pending" not in hub.states(2, 3), (request, outage)
            assert run() == 0, (request, outage)
        assert is_right(), (request, outage)
    assert failed > len(clean) / 2

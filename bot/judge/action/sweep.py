"""A scheduled run, which judges what no event brought.

That is a pull request whose own run waits for approval, a check that has finished, or a review. It runs from the
default branch, so it may also save the cache. Its only memory is the gate's statuses.
"""

from datetime import UTC, datetime, timedelta

from judge.action.bases import Bases
from judge.action.selection import Selector
from judge.github.events import Trigger
from judge.github.facts import Status
from judge.github.filters import scope_problem
from judge.github.maintainers import ReviewedContest
from judge.github.statuses import Gate, has_crashed

RECENT = timedelta(days=3)  # a pull request that has been quiet for longer is left alone
MOST_CONTESTS = 5  # in one sweep; the next takes the rest


def sweep(selector: Selector, bases: Bases, gate: Gate) -> list[ReviewedContest]:
    snapshot, finder, since = selector.finder.snapshot, selector.finder, datetime.now(UTC) - RECENT
    recent = snapshot.detailed(pull.number for pull in snapshot.open_pulls if pull.updated and pull.updated > since)
    pulls = [pull for pull in recent if bases.has_gate(pull.base)]
    if len(pulls) < len(recent):
        selector.notices.append("A sweep leaves out the pull requests for a branch with no `min-score`.")
    if not pulls:
        return []
    status_name = bases.settings(pulls[0].base).status_name
    outside = [pull for pull in pulls if scope_problem(pull, bases.settings(pull.base))]
    inside = [pull for pull in pulls if pull not in outside]

    # Asked for in bulk here, each of these takes a request or two in all.
    snapshot.read(number for pull in inside for number in finder.claimed_numbers(pull, pull.base))
    snapshot.checks(pull.commit for pull in inside)
    contests = [selector.contest(key) for key in finder.keys(Trigger(), inside)]
    candidates = (*outside, *(candidate for contest in contests for candidate in contest.found.reported_here))
    statuses = gate.read((candidate.commit for candidate in candidates), status_name)

    for pull in outside:
        if statuses[pull.commit] is None:
            selector.excuse(pull)
    due = []
    for contest in contests:
        for each in contest.found.reported_here:
            if each.label in contest.waiting and statuses[each.commit] is None:
                gate.settle({each.commit: Status("pending", contest.waiting[each.label])}, status_name)
        theirs = [statuses[candidate.commit] for candidate in contest.reported]
        if theirs and not gate.is_swept(theirs, contest.digest):
            due.append((any(map(has_crashed, theirs)), contest))
    due.sort(key=lambda entry: entry[0])  # one that stops the judge must not keep the others from their turn
    chosen = [contest for _, contest in due[:MOST_CONTESTS]]
    for contest in chosen:
        selector.expect(contest)
    return chosen

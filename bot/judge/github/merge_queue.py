"""The status of a merge group, which holds its own pull request and those ahead of it in the queue."""

import re

from judge.errors import InfrastructureError
from judge.github.api import GitHub
from judge.github.events import MergeGroup
from judge.github.facts import Status
from judge.github.snapshot import Snapshot
from judge.github.statuses import JUDGING
from judge.prose import code

_QUEUE_BRANCH = re.compile(r".*/pr-(?P<number>[1-9][0-9]{0,8})-(?P<parent>[0-9a-f]+)")


def group_status(github: GitHub, group: MergeGroup, name: str) -> Status:
    for number, commit in _members(github, group).items():
        # No event reaches the group when a run that is under way ends, so the last result counts.
        found = github.status(commit, name, other_than=JUDGING.description)
        if found is None or found.state != "success":
            return Status("failure", f"#{number} has not passed. Comment `/judge` there, then queue it again.")
    return Status("success", "Every pull request in this group passed.")


def _members(github: GitHub, group: MergeGroup) -> dict[int, str]:
    """The pull requests' commits, by number."""
    queue, branch = github.merge_queue(group.base), _QUEUE_BRANCH.fullmatch(group.ref)
    if branch and int(branch["number"]) in queue:
        return dict(list(queue.items())[: list(queue).index(int(branch["number"])) + 1])
    # The token may not read the queue. Each of its branches is named after a pull request and the commit below it.
    names = {found.commit: found.branch for found in github.branches_with(f"gh-readonly-queue/{group.base}/")}
    numbers = []
    while branch:
        numbers.append(int(branch["number"]))
        branch = _QUEUE_BRANCH.fullmatch(names.pop(branch["parent"], ""))
    members = {pull.number or 0: pull.commit for pull in Snapshot(github).detailed(numbers)}
    if not numbers or numbers[0] not in members:
        raise InfrastructureError(f"The pull request of the merge group {code(group.ref)} cannot be found.")
    return members

"""The gate as commit statuses. Each head that a run takes on is owed one, and gets `error` if the run fails."""

from collections.abc import Iterable, Mapping
from contextlib import suppress

from judge.errors import InfrastructureError, JudgeError
from judge.github.api import GitHub
from judge.github.connection import RefusedError
from judge.github.events import MergeGroup
from judge.github.facts import RemoteCandidate, Status
from judge.github.stamps import is_later
from judge.report.escaping import plain

MAX_DESCRIPTION = 140
JUDGING = Status("pending", "Judging…")
_STARTED = "?started="
_WORST_FIRST = ("error", "failure", "pending", "success")


def description(sentence: str) -> str:
    """GitHub refuses more than 140 characters, and any outside the Basic Multilingual Plane."""
    text = "".join(char if char <= "\uffff" else "?" for char in plain(sentence))
    return text if len(text) <= MAX_DESCRIPTION else f"{text[: MAX_DESCRIPTION - 1]}…"


def worst_by_commit(statuses: Iterable[tuple[str, Status]]) -> dict[str, Status]:
    """Two pull requests can share a head, which has room for one status."""
    result: dict[str, Status] = {}
    for commit, status in sorted(statuses, key=lambda entry: _WORST_FIRST.index(entry[1].state)):
        result.setdefault(commit, status)
    return result


class Gate:
    def __init__(self, github: GitHub, *, url: str, started: str, owed: Mapping[str, str] = {}) -> None:
        self._github, self._url, self._started = github, f"{url}{_STARTED}{started}", started
        self.owed = dict(owed)  # the status's name, by commit
        self.refusal: RefusedError | None = None  # the verdict is still worth reaching with a read-only token

    def owe(self, commits: Iterable[str], name: str) -> None:
        self.owed |= dict.fromkeys(filter(None, commits), name)

    def release(self, commits: Iterable[str]) -> None:
        for commit in commits:
            self.owed.pop(commit, None)

    def current(self, commit: str, name: str) -> Status | None:
        try:
            return None if self.refusal else self._github.status(commit, name)
        except RefusedError as error:
            self.refusal = error
            return None

    def claim(self, commits: Iterable[str], name: str, *, doubted: Iterable[str]) -> None:
        """Mark heads as being judged. An earlier result stands meanwhile, unless the event puts it in doubt."""
        commits, doubted = list(dict.fromkeys(commits)), set(doubted)
        self.owe(commits, name)
        for commit in commits:
            current = self.current(commit, name)
            if (current is None or current.state == "error" or commit in doubted) and not self._is_newer(current):
                self._set(commit, name, JUDGING, current)

    def settle(self, statuses: Mapping[str, Status], name: str, *, unjudged: Mapping[str, Status] = {}) -> None:
        """Set the statuses in order. Those of `unjudged` heads only fill a gap."""
        self.owe(statuses, name)
        current = {commit: self.current(commit, name) for commit in (*statuses, *unjudged)}
        overtaken = any(map(self._is_newer, current.values()))
        for commit, status in (*statuses.items(), *unjudged.items()):
            standing = current[commit]
            unsettled = standing is None or (standing.description == JUDGING.description and commit in statuses)
            # A later run judges every head, and does not rewrite a status that it finds right.
            if not self._is_newer(standing) and (unsettled or (commit in statuses and not overtaken)):
                self._set(commit, name, status, standing)
            self.release([commit])

    def close(self, status: Status) -> None:
        """Tell the heads that were claimed, and have left the contest since, what to do."""
        for commit, name in self.owed.items():
            current = self.current(commit, name)
            if current and current.description == JUDGING.description and not self._is_newer(current):
                self._set(commit, name, status, current)
        self.owed.clear()

    def fail(self, sentence: str) -> None:
        """Say on every head that is still owed a status that the judge failed."""
        for commit, name in self.owed.items():
            current = None
            with suppress(JudgeError):
                current = self.current(commit, name)
            with suppress(JudgeError):
                if not self._is_newer(current):
                    self._set(commit, name, Status("error", f"The judge failed: {sentence}"), current)
        self.owed.clear()

    def settle_merge_group(self, group: MergeGroup, name: str) -> Status:
        """A group holds its own pull request and those ahead of it in the queue. It passes if all their heads did."""
        self.owe([group.commit], name)
        queue = self._github.merge_queue(group.base)
        position = next((entry.position for entry in queue if entry.number == group.number), None)
        if position is not None:
            heads = {entry.number: entry.commit for entry in queue if entry.position <= position}
        elif isinstance(pull := self._github.numbered(group.number), RemoteCandidate):
            heads = {group.number: pull.commit}
        else:
            raise InfrastructureError(f"The merge group's pull request #{group.number} cannot be found.")
        status = Status("success", "Every pull request in this group passed.")
        for number, commit in heads.items():
            # No event would reach the group when a run that is under way ends, so its last result counts.
            found = self._github.status(commit, name, other_than=JUDGING.description)
            if found is None or found.state != "success":
                status = Status("failure", f"#{number} has not passed. Comment `/judge` there, then queue it again.")
                break
        self.settle({group.commit: status}, name)
        return status

    def _is_newer(self, status: Status | None) -> bool:
        return status is not None and is_later(status.url.rpartition(_STARTED)[2], self._started)

    def _set(self, commit: str, name: str, status: Status, current: Status | None) -> None:
        wanted = Status(status.state, description(status.description), self._url)
        # A commit takes 1,000 statuses of one name, so an unchanged one is not repeated.
        if self.refusal or (current and (current.state, current.description) == (wanted.state, wanted.description)):
            return
        try:
            self._github.set_status(commit, name, wanted)
        except RefusedError as error:
            self.refusal = error

"""The gate as commit statuses. Each commit that a run takes on is owed one, and gets `error` if the run fails.

A status's link carries when its run began, and a digest of the contest that it judged.
"""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import timedelta
from urllib.parse import parse_qs

from judge.errors import JudgeError
from judge.github.api import GitHub
from judge.github.connection import RefusedError
from judge.github.facts import Status
from judge.github.stamps import is_later, stamp
from judge.report.escaping import plain

MAX_DESCRIPTION = 140
JUDGING = Status("pending", "Judging…")
_CLAIM_LASTS = timedelta(minutes=15)  # after that, the run that said "Judging…" may have died
_WORST_FIRST = ("error", "failure", "pending", "success")


def description(sentence: str) -> str:
    """GitHub refuses more than 140 characters, and any outside the Basic Multilingual Plane."""
    text = "".join(char if char <= "\uffff" else "?" for char in plain(sentence))
    return text if len(text) <= MAX_DESCRIPTION else f"{text[: MAX_DESCRIPTION - 1]}…"


def worst_by_commit(statuses: Iterable[tuple[str, Status]]) -> dict[str, Status]:
    """Two pull requests can share a commit, which has room for one status."""
    result: dict[str, Status] = {}
    for commit, status in sorted(statuses, key=lambda entry: _WORST_FIRST.index(entry[1].state)):
        result.setdefault(commit, status)
    return result


def _mark(status: Status | None, name: str) -> str:
    return parse_qs(status.url.partition("?")[2]).get(name, [""])[0] if status else ""


def _is_claim(status: Status | None) -> bool:
    return status is not None and status.description == JUDGING.description


class Gate:
    def __init__(self, github: GitHub, *, url: str, started: str, owed: Mapping[str, str] = {}) -> None:
        self._github, self._url, self.started = github, url, started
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

    def is_taken(self, commits: Iterable[str], name: str, digest: str) -> bool:
        """Whether another run has judged this very contest, or is judging it now."""
        statuses = []
        for commit in commits:
            if not (status := self.current(commit, name)):
                return False
            statuses.append(status)
        others = (s for s in statuses if s.url.partition("?")[0] != self._url or self._is_newer(s))
        theirs = [status for status in others if _mark(status, "contest") == digest]
        if claims := [_mark(status, "started") for status in theirs if _is_claim(status)]:
            return max(claims) >= max(stamp(-_CLAIM_LASTS), *(_mark(status, "started") for status in statuses))
        return theirs == statuses and any(status.state != "error" for status in statuses)

    def claim(self, commits: Iterable[str], name: str, *, doubted: Iterable[str], digest: str = "") -> None:
        """Mark commits as being judged. An earlier result stands meanwhile, unless the event puts it in doubt."""
        commits, doubted = list(dict.fromkeys(commits)), set(doubted)
        self.owe(commits, name)
        for commit in commits:
            current = self.current(commit, name)
            if (current is None or current.state == "error" or commit in doubted) and not self._is_newer(current):
                self._set(commit, name, JUDGING, current, digest)

    def settle(
        self, statuses: Mapping[str, Status], name: str, *, unjudged: Mapping[str, Status] = {}, digest: str = ""
    ) -> None:
        """Set the statuses in order. An `unjudged` commit gets its own only if it has none."""
        self.owe(statuses, name)
        current = {commit: self.current(commit, name) for commit in (*statuses, *unjudged)}
        overtaken = any(map(self._is_newer, current.values()))
        for commit, status in (*statuses.items(), *unjudged.items()):
            standing = current[commit]
            unsettled = standing is None or (_is_claim(standing) and commit in statuses)
            # Once a later run has begun, only fill the gaps: it judges every commit again.
            if not self._is_newer(standing) and (unsettled or (commit in statuses and not overtaken)):
                self._set(commit, name, status, standing, digest)
            self.release([commit])

    def retire(self, commit: str, name: str, status: Status) -> None:
        """Replace a status that no longer applies: none can be deleted. Without a gate, the token may be refused."""
        with suppress(RefusedError):
            if (current := self._github.status(commit, name)) and not self._is_newer(current):
                self._write(commit, name, status, current, "")

    def close(self, status: Status) -> None:
        """Set a status on the commits that were claimed, and have left the contest since."""
        for commit, name in self.owed.items():
            current = self.current(commit, name)
            if _is_claim(current) and not self._is_newer(current):
                self._set(commit, name, status, current)
        self.owed.clear()

    def fail(self, sentence: str) -> None:
        """Say on every commit that is still owed a status that the judge failed."""
        for commit, name in self.owed.items():
            current = None
            with suppress(JudgeError):
                current = self.current(commit, name)
            with suppress(JudgeError):
                if not self._is_newer(current):
                    self._set(commit, name, Status("error", f"The judge failed: {sentence}"), current)
        self.owed.clear()

    def _is_newer(self, status: Status | None) -> bool:
        return is_later(_mark(status, "started"), self.started)

    def _set(self, commit: str, name: str, status: Status, current: Status | None, digest: str = "") -> None:
        try:
            if not self.refusal:
                self._write(commit, name, status, current, digest)
        except RefusedError as error:
            self.refusal = error

    def _write(self, commit: str, name: str, status: Status, current: Status | None, digest: str) -> None:
        url = f"{self._url}?started={self.started}{digest and '&contest='}{digest}"
        wanted = Status(status.state, description(status.description), url)
        # A commit takes 1,000 statuses of one name, so an unchanged one is not repeated.
        before = current and (current.state, current.description, _mark(current, "contest"))
        if before != (wanted.state, wanted.description, digest):
            self._github.set_status(commit, name, wanted)

"""The gate as commit statuses. Each commit that a run takes on is owed one, and gets `error` if the run fails.

A status's link carries when its run began. Those of a contest's first candidates also carry a seal: the digest of
the contest that was judged. The others do not, so that one push does not rewrite fifty.
"""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import timedelta
from urllib.parse import parse_qs

from judge.errors import JudgeError
from judge.github.api import GitHub
from judge.github.connection import RefusedError
from judge.github.facts import HANDFUL, Status
from judge.github.stamps import is_later, stamp
from judge.report.escaping import plain

MAX_DESCRIPTION = 140
JUDGING = Status("pending", "Judging…")
SEALED = 2  # so that one seal is left when the other's commit goes
UNSWEPT = ".unswept"  # ends a seal whose verdict a sweep should reach again, to have its runs in the cache
_CRASHED = "The judge failed: "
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


def has_crashed(status: Status | None) -> bool:
    return status is not None and status.description.startswith(_CRASHED)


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
        return self.read([commit], name)[commit]

    def read(self, commits: Iterable[str], name: str) -> dict[str, Status | None]:
        """A few are read through REST, which spares the GraphQL points that other workflows share."""
        commits = list(dict.fromkeys(commits))
        try:
            if not self.refusal and len(commits) > HANDFUL:
                return self._github.statuses(commits, name)
            if not self.refusal:
                return {commit: self._github.status(commit, name) for commit in commits}
        except RefusedError as error:
            self.refusal = error
        return dict.fromkeys(commits)

    def is_taken(self, commits: Iterable[str], name: str, digest: str) -> bool:
        """Whether another run has judged this very contest, or is judging it now."""
        statuses = list(self.read(commits, name).values())
        has_result = any(status and status.state != "error" for status in statuses)
        return has_result and self._is_covered(statuses, (digest, digest + UNSWEPT))

    def is_swept(self, statuses: Sequence[Status | None], digest: str) -> bool:
        """Whether a sweep has nothing to add. Unlike a push, it does not try again where nobody could be judged."""
        return self._is_covered(statuses, (digest,))

    def _is_covered(self, statuses: Sequence[Status | None], seals: Sequence[str]) -> bool:
        present = [status for status in statuses if status]
        others = (s for s in present if s.url.partition("?")[0] != self._url or self._is_newer(s))
        theirs = [status for status in others if _mark(status, "contest") in seals]
        if claims := [_mark(status, "started") for status in theirs if _is_claim(status)]:
            return max(claims) >= max(stamp(-_CLAIM_LASTS), *(_mark(status, "started") for status in present))
        unsettled = any(status is None or _is_claim(status) or has_crashed(status) for status in statuses)
        return not unsettled and all(status in theirs for status in statuses[:SEALED])

    def claim(self, commits: Iterable[str], name: str, *, doubted: Iterable[str], digest: str = "") -> None:
        """Mark commits as being judged. An earlier result stands meanwhile, unless the event puts it in doubt.

        Every pass that is in doubt is withdrawn. Of the commits that cannot merge anyway, a handful are marked.
        """
        commits, doubted = list(commits), set(doubted)
        self.owe(commits, name)
        current = self.read(commits, name)
        passes: list[str] = []
        others: list[str] = []
        for commit, status in current.items():
            if (status is None or status.state == "error" or commit in doubted) and not self._is_newer(status):
                (passes if status and status.state == "success" else others).append(commit)
        others.sort(key=lambda commit: commit not in doubted)
        for commit in (*passes, *others[:HANDFUL]):
            self._set(commit, name, JUDGING, current[commit], digest)

    def settle(
        self,
        statuses: Mapping[str, Status],
        name: str,
        *,
        unjudged: Mapping[str, Status] = {},
        seals: Mapping[str, str] = {},
    ) -> None:
        """Set the statuses in order. An `unjudged` commit gets its own only if it has none."""
        self.owe(statuses, name)
        current = self.read((*statuses, *unjudged), name)
        overtaken = any(map(self._is_newer, current.values()))
        for commit, status in (*statuses.items(), *unjudged.items()):
            standing = current[commit]
            unsettled = standing is None or (_is_claim(standing) and commit in statuses)
            # Once a later run has begun, only fill the gaps: it judges every commit again.
            if not self._is_newer(standing) and (unsettled or (commit in statuses and not overtaken)):
                self._set(commit, name, status, standing, seals.get(commit, ""))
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
                    self._set(commit, name, Status("error", _CRASHED + sentence), current)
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

"""What GitHub says. Logins are spelt as in its REST API, where an App's ends in `[bot]`; a deleted user's is empty."""

from dataclasses import dataclass
from datetime import datetime


def is_bot(login: str) -> bool:
    return login.endswith("[bot]")


@dataclass(frozen=True, kw_only=True)
class RemoteCandidate:
    """A pull request, or with no `number` a branch that has none."""

    commit: str
    branch: str
    base: str = ""
    number: int | None = None
    title: str = ""
    body: str = ""
    author: str = ""
    url: str = ""
    repository: str = ""  # where the branch lives; empty once a fork is deleted
    from_fork: bool = False
    state: str = "OPEN"  # for a branch, that of the pull request which proposed this very commit
    draft: bool = False
    labels: tuple[str, ...] = ()
    closes: tuple[int, ...] = ()  # the issues of this repository that GitHub links it to

    @property
    def label(self) -> str:
        if self.number:
            return f"#{self.number}"
        # A branch named like a pull request must not pass for one.
        return f"heads/{self.branch}" if self.branch.startswith("#") else self.branch

    @property
    def ref(self) -> str:
        return f"refs/pull/{self.number}/head" if self.number else f"refs/heads/{self.branch}"


@dataclass(frozen=True, kw_only=True)
class Issue:
    number: int
    title: str
    body: str
    is_open: bool
    linked_branches: tuple[RemoteCandidate, ...] = ()
    closed_pulls: tuple[int, ...] = ()
    foreign_pulls: tuple[str, ...] = ()  # OWNER/REPO#N of open ones in other repositories


@dataclass(frozen=True, kw_only=True)
class Comment:
    id: int
    author: str
    body: str
    created: datetime
    edited_by_another: bool = False


@dataclass(frozen=True, kw_only=True)
class Review:
    """One person's latest approval or request for changes."""

    author: str
    commit: str
    approves: bool


@dataclass(frozen=True)
class Status:
    state: str
    description: str
    url: str = ""


@dataclass(frozen=True, kw_only=True)
class Queued:
    """A pull request in a merge queue."""

    position: int
    number: int
    commit: str

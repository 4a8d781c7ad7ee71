"""What GitHub says. Logins are spelt as in its REST API, where an App's ends in `[bot]`; a deleted user's is empty."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import Enum, auto

ACTIONS_BOT = "github-actions[bot]"
HANDFUL = 5  # rivals; past it, the judge does not spend a request on each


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
    labels: tuple[str, ...] = ()  # known only once its thread has been read
    closes: tuple[int, ...] = ()  # the issues of this repository that GitHub links it to
    opened_at: str = ""  # ISO 8601, UTC
    updated: datetime | None = field(default=None, compare=False)  # a push changes it, and so does a comment

    @property
    def label(self) -> str:
        if self.number:
            return f"#{self.number}"
        # A branch named like a pull request must not pass for one.
        return f"heads/{self.branch}" if self.branch.startswith("#") else self.branch

    @property
    def ref(self) -> str:
        return f"refs/pull/{self.number}/head" if self.number else f"refs/heads/{self.branch}"

    @property
    def is_open(self) -> bool:
        return self.state == "OPEN"


@dataclass(frozen=True, kw_only=True)
class Issue:
    number: int
    title: str
    body: str
    is_open: bool = True
    linked_branches: tuple[tuple[str, str], ...] = ()  # repository and name
    foreign_pulls: tuple[str, ...] = ()  # OWNER/REPO#N of open ones in other repositories


@dataclass(frozen=True, kw_only=True)
class Comment:
    id: int
    author: str
    body: str
    created: datetime
    edited_by_another: bool = False  # or by someone whom GitHub does not name

    @property
    def order(self) -> tuple[datetime, int]:
        return self.created, self.id


@dataclass(frozen=True, kw_only=True)
class Thread:
    """An issue or a pull request, with its conversation."""

    subject: Issue | RemoteCandidate
    comments: tuple[Comment, ...]
    approvals: tuple[tuple[str, str], ...]  # author and commit, where that is the author's latest review
    mentioned_by: tuple[int, ...]  # this repository's issues and pull requests that mention it or are linked to it


class CheckState(Enum):
    PASSED = auto()
    FAILED = auto()
    UNFINISHED = auto()  # running, cancelled, or waiting for approval
    SKIPPED = auto()


@dataclass(frozen=True, kw_only=True)
class Check:
    """A check run, a commit status, or a workflow run that has not started."""

    name: str
    state: CheckState
    url: str = ""
    workflow: str = ""  # empty outside Actions, and for a token without `actions: read`
    event: str = ""
    order: int = 0  # higher for a later run


@dataclass(frozen=True)
class Status:
    state: str
    description: str
    url: str = ""

"""What the stand-in knows, and what people do to it."""

import itertools
import re
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from tests.support.repos import Repo

ACTIONS_BOT = "github-actions[bot]"
# GitHub does not document that a workflow's token may read these, so by default it may not.
UNDOCUMENTED = ("mergeQueue", "linkedBranches", "closedByPullRequestsReferences", "editor", "fork activity")


@dataclass
class Comment:
    id: int
    number: int
    author: str | None
    body: str
    created: str
    edited: str | None = None
    editor: str | None = None


@dataclass
class CheckRun:
    id: int
    commit: str
    name: str | None  # None for a workflow run that has not started
    conclusion: str | None
    workflow: str | None
    event: str


@dataclass
class Issue:
    number: int
    title: str
    body: str = ""
    state: str = "OPEN"
    locked: bool = False
    updated: str = ""
    linked_branches: list = field(default_factory=list)
    foreign_pulls: list = field(default_factory=list)  # (repository, number)


@dataclass
class Pull(Issue):
    opened: str = ""
    branch: str = ""
    head: str = ""
    base: str = "main"
    author: str | None = "agent[bot]"
    repository: str | None = ""  # of the head; None is a deleted fork
    draft: bool = False
    labels: tuple = ()
    linked: tuple = ()  # issues linked by hand
    reviews: dict = field(default_factory=dict)  # by author: (state, commit)


class World:
    name = "octo/demo"

    def __init__(self, folder):
        self.repo = Repo(folder / "repository")
        self.repo.git("config", "uploadpack.allowAnySHA1InWant", "true")
        self.items, self.all_comments, self.all_statuses, self.pushes, self.queue = {}, [], [], [], []
        self.check_runs, self.accounts, self.defined_labels = [], set(), set()
        self.access = {"maintainer": "admin", "colleague": "write", "triager": "read"}
        self.private_forks, self.forbidden_forks, self.former_names = set(), set(), set()
        self.viewer = ACTIONS_BOT
        self.refused = set(UNDOCUMENTED)
        self.points = 0  # of GraphQL's hourly budget
        self.slowest_page = 100  # a query for a larger page times out
        self.writable = {"statuses", "issues", "pull-requests"}
        self._start = datetime.now(UTC) - timedelta(hours=1)
        self._ticks = itertools.count()
        self._ids = itertools.count(3_000_000_000)  # past 32 bits, as real ones are

    def now(self):
        """A clock that moves a second whenever it is read."""
        return (self._start + timedelta(seconds=next(self._ticks))).strftime("%Y-%m-%dT%H:%M:%SZ")

    def issue(self, number, title="A bug", body="", **more):
        self.items[number] = Issue(number, title, body, **more)
        return self.items[number]

    def branch(self, name, files, start="main"):
        commit = self.repo.branch(name, files, start)
        self.pushes.append((self.name, name, commit, self.now()))
        return commit

    def pull(self, number, branch, files=None, *, title="A fix", fork=None, **more):
        """Open a pull request. With no `files` and no `head`, it has a made-up commit, for tests that fetch nothing."""
        pull = Pull(number, title, branch=branch, repository=fork or self.name, updated=self.now(), **more)
        self.items[number], pull.opened = pull, pull.updated
        if files is not None:
            self.push(number, files, force=True)
        elif pull.head:
            self.move(number, pull.head)
        else:
            pull.head = f"{number:040x}"
            self.pushes.append((pull.repository, branch, pull.head, self.now()))
        return pull

    def push(self, number, files, force=False):
        """Add a commit to a pull request or, with `force`, replace its commits."""
        pull = self.items[number]
        self.repo.git("switch", "-q", "--detach", pull.base if force else pull.head)
        commit = self.repo.commit(files, f"Change for {number}")
        self.repo.git("switch", "-q", "main")
        return self.move(number, commit)

    def move(self, number, commit):
        pull = self.items[number]
        pull.head, pull.updated = commit, self.now()
        self.repo.git("update-ref", f"refs/pull/{number}/head", commit)
        if pull.repository == self.name:
            self.repo.git("update-ref", f"refs/heads/{pull.branch}", commit)
        self.pushes.append((pull.repository, pull.branch, commit, self.now()))
        return commit

    def comment(self, number, author, body):
        self.all_comments.append(Comment(next(self._ids), number, author, body, self.now()))
        if number in self.items:
            self.items[number].updated = self.all_comments[-1].created
        return self.all_comments[-1]

    def edit(self, comment, editor, body):
        comment.body, comment.editor, comment.edited = body, editor, self.now()

    def review(self, number, author, state="APPROVED"):
        self.items[number].reviews[author] = (state, self.items[number].head)

    def comments(self, number, author=None):
        """The comments on an issue or pull request by one author; by default the token's owner."""
        return [entry for entry in self.all_comments if (entry.number, entry.author) == (number, author or self.viewer)]

    def status(self, target, context="agent-pr-judge/gate"):
        """The latest status of a commit, or of a pull request's head."""
        commit = self.items[target].head if isinstance(target, int) else target
        return next((s for s in reversed(self.all_statuses) if (s["sha"], s["context"]) == (commit, context)), None)

    def states(self, *targets):
        return [(self.status(target) or {}).get("state") for target in targets]

    def set_status(self, sha, state, description=None, target_url=None, context="agent-pr-judge/gate"):
        fields = {"state": state, "description": description, "target_url": target_url, "context": context}
        self.all_statuses.append(fields | {"sha": sha, "id": next(self._ids), "created_at": self.now()})
        return self.all_statuses[-1]

    def check(self, target, name, conclusion, workflow="CI", event=None):
        """A run of a check on a pull request's head or on a branch's tip. With no conclusion it is still running."""
        on_pull = isinstance(target, int)
        commit = self.items[target].head if on_pull else self.tips()[target]
        event = event or ("pull_request" if on_pull else "push")
        self.check_runs.append(CheckRun(len(self.check_runs) + 1, commit, name, conclusion, workflow, event))

    def label(self, number, *labels):
        self.items[number].labels = labels
        self.items[number].updated = self.now()

    def mentions(self, number):
        """The other issues and pull requests whose description or comments mention this one, outside code."""
        texts = [(item.number, item.body) for item in self.items.values()]
        texts += [(comment.number, comment.body) for comment in self.all_comments]
        mention = re.compile(rf"(?:(?<![\w/])|{self.name})#{number}\b")
        return sorted({n for n, text in texts if n != number and mention.search(re.sub("`[^`]*`", "", text))})

    def pulls(self):
        return [item for _, item in sorted(self.items.items()) if isinstance(item, Pull)]

    def tips(self):
        lines = self.repo.git("for-each-ref", "--format=%(refname:lstrip=2) %(objectname)", "refs/heads").splitlines()
        return dict(line.split(" ") for line in lines)

    def closed_by(self, pull):
        """Keywords link an issue only from a pull request to the default branch."""
        keyword = rf"(?i)\b(?:fixes|closes|resolves) (?:{self.name})?#(\d+)"
        named = re.findall(keyword, pull.body) if pull.base == "main" else []
        return sorted(number for number in {*pull.linked, *map(int, named)} if type(self.items.get(number)) is Issue)

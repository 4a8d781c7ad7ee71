"""One repository on GitHub, as the few reads and writes that the judge needs."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from functools import partial
from itertools import islice
from urllib.parse import quote

from github.IssueComment import IssueComment

from judge.errors import InfrastructureError, InputError
from judge.github import nodes, queries
from judge.github.connection import Connection, MissingError, RefusedError, Site
from judge.github.facts import ACTIONS_BOT, Check, Comment, Issue, RemoteCandidate, Status, Thread, is_bot
from judge.github.nodes import Node
from judge.prose import code

MAX_ITEMS = 10_000  # in one list
MAX_STATUSES = 1000
MAX_CHECKS = 1000  # on one commit
RECENT_PULLS = 100
READ = "`contents: read`, `issues: read` and `pull-requests: read`"
COMMENT = "`issues: write` and `pull-requests: write`"
STATUS = "`statuses: write`"


class GitHub:
    def __init__(self, site: Site, default_branch: str = "") -> None:
        self.site = site
        self._connection = Connection(site)
        self._repository = self._connection.rest.get_repo(site.repository)
        self._writers: dict[str, bool] = {}
        self.access_refused = False  # the token may not ask who has write access
        self._existing: dict[str, bool] = {}
        self._viewer, self._default_branch = "", default_branch
        self.refused_fields = self._connection.refused_fields

    @property
    def viewer(self) -> str:
        """Whose token this is. REST's `/user` refuses the tokens of Actions and Apps."""
        if not self._viewer:
            self._read(queries.REPOSITORY, f"read {code(self.site.repository)}")
        return self._viewer

    @property
    def default_branch(self) -> str:
        if not self._default_branch:
            self._read(queries.REPOSITORY, f"read {code(self.site.repository)}")
        return self._default_branch

    def open_pulls(self) -> list[RemoteCandidate]:
        return [nodes.pull(self.site, node) for node in self._all(queries.OPEN_PULLS, "list the open pull requests")]

    def recent_pulls(self) -> list[RemoteCandidate]:
        """The open pull requests that were updated last."""
        found = self._pages(queries.RECENT_PULLS, "list the open pull requests")
        return [nodes.pull(self.site, node) for node in islice(found, RECENT_PULLS)]

    def labelled_pulls(self, label: str) -> list[int]:
        return [node["number"] for node in self._all(queries.LABELLED_PULLS, "list pull requests", label=label)]

    def closed_pulls(self, branch: str, commit: str) -> list[int]:
        found = self._read(queries.CLOSED_PULLS, "list closed pull requests", branch=branch)
        return [node["number"] for node in nodes.items(found["pullRequests"]) if node["headRefOid"] == commit]

    def merged_numbers(self) -> frozenset[int]:
        found = self._pages(queries.MERGED_PULLS, "list the merged pull requests")
        return frozenset(node["number"] for node in islice(found, MAX_ITEMS))

    def threads(self, numbers: Sequence[int]) -> dict[int, Thread | None]:
        """None for a number that is no issue and no pull request."""
        threads: dict[int, Thread | None] = {}
        for start in range(0, len(numbers), queries.THREADS_PER_QUERY):
            batch = numbers[start : start + queries.THREADS_PER_QUERY]
            found = self._read(queries.threads(batch), f"read #{batch[0]}")
            threads |= {number: self._thread(found, number) for number in batch}
        return threads

    def issue(self, number: int) -> Issue:
        """Only its text, and at no cost in GraphQL points."""

        def ask() -> Issue:
            issue = self._repository.get_issue(number)
            return Issue(number=number, title=issue.title, body=issue.body or "")

        return self._connection.call(ask, f"read #{number}", READ)

    def branch(self, name: str) -> RemoteCandidate | None:
        node = self._read(queries.BRANCH, f"read the branch {code(name)}", ref=f"refs/heads/{name}")["ref"]
        return nodes.branch(self.site, node) if node else None

    def branches_with(self, part: str) -> list[RemoteCandidate]:
        return [nodes.branch(self.site, node) for node in self._all(queries.BRANCHES, "list the branches", part=part)]

    def comments(self, number: int) -> list[Comment]:
        """For posting. Commands are read from `threads`, since REST does not say who edited a comment."""
        listing = self._repository.get_issue(number).get_comments()
        return self._rest_comments(listing, f"read the comments on #{number}")

    def recent_comments(self) -> list[Comment]:
        """The repository's comments, the last updated first."""
        listing = self._repository.get_issues_comments(sort="updated", direction="desc")
        return self._rest_comments(listing, "list the comments")

    def _rest_comments(self, listing: Iterable[IssueComment], purpose: str) -> list[Comment]:
        return [
            Comment(
                id=comment.id,
                author=comment.user.login if comment.user else "",
                body=comment.body or "",
                created=comment.created_at,
                edited_by_another=comment.updated_at != comment.created_at,
            )
            for comment in self._connection.call(lambda: list(islice(listing, MAX_ITEMS)), purpose, READ)
        ]

    def merge_queue(self, branch: str) -> dict[int, str]:
        """The queued pull requests' commits by number, the first in the queue first. Empty if the token is refused."""
        entries = self._all(queries.MERGE_QUEUE, "read the merge queue", branch=branch)
        pulls = (entry["pullRequest"] for entry in sorted(entries, key=lambda entry: entry["position"]))
        return {pull["number"]: pull["headRefOid"] for pull in pulls if pull}

    def is_the_judge(self, login: str) -> bool:
        """Whether a comment's author is this token's owner or, for a person's token, the repository's workflows."""
        return login == self.viewer or (login == ACTIONS_BOT and not is_bot(self.viewer))

    def can_write(self, login: str) -> bool:
        """Whether a person has write access. Where GitHub will not say, they have none."""
        if login not in self._writers:
            permission = "none"
            if login and not is_bot(login) and not self.access_refused:
                ask = partial(self._repository.get_collaborator_permission, login)
                try:
                    permission = self._connection.call(ask, f"read the access of {code(login)}", READ)
                except RefusedError as error:
                    self.access_refused = not isinstance(error, MissingError)
            self._writers[login] = permission in ("write", "admin")
        return self._writers[login]

    def has_account(self, login: str) -> bool:
        return self._exists(f"/users/{quote(login, safe='')}", f"look up {code(login)}")

    def has_label(self, label: str) -> bool:
        return self._exists(f"/repos/{self.site.repository}/labels/{quote(label, safe='')}", f"look up {code(label)}")

    def _exists(self, path: str, purpose: str) -> bool:
        if path not in self._existing:
            ask = partial(self._connection.rest.requester.requestJsonAndCheck, "GET", path)
            try:
                self._connection.call(ask, purpose, READ)
                self._existing[path] = True
            except RefusedError as error:  # only "not found" says that it does not
                self._existing[path] = not isinstance(error, MissingError)
        return self._existing[path]

    def checks(self, commits: Sequence[str]) -> dict[str, list[Check]]:
        """Every check and status that the token may see, by commit."""
        found = {}
        for commit, node in self._on_commits(queries.checks, commits, "read the checks", READ):
            page = (node.get("statusCheckRollup") or {}).get("page")
            contexts = nodes.items(page)
            if page and page["pageInfo"]["hasNextPage"]:
                more = self._pages(
                    queries.MORE_CHECKS, "read the checks", commit=commit, after=page["pageInfo"]["endCursor"]
                )
                contexts += islice(more, MAX_CHECKS - len(contexts))
            found[commit] = [*map(nodes.check, contexts), *nodes.unapproved_runs(node.get("checkSuites"))]
        return found

    @property
    def checks_refused(self) -> bool:
        return not self.refused_fields.isdisjoint({"statusCheckRollup", "checkSuites"})

    def pushed_at(self, candidate: RemoteCandidate) -> datetime | None:
        """When, by GitHub's clock, the branch last moved; None unless that move was to this commit."""
        if not candidate.repository:
            return None
        ask = partial(
            self._connection.rest.requester.requestJsonAndCheck,
            "GET",
            f"/repos/{quote(candidate.repository)}/activity",
            {"ref": f"refs/heads/{candidate.branch}", "direction": "desc", "per_page": 1},
        )
        try:
            moves = self._connection.call(ask, f"read the pushes to {code(candidate.branch)}", READ)[1]
        except RefusedError:
            return None
        return (
            datetime.fromisoformat(moves[0]["timestamp"]) if moves and moves[0]["after"] == candidate.commit else None
        )

    def status(self, commit: str, context: str, *, other_than: str | None = None) -> Status | None:
        """The latest status of that name, skipping any whose description is `other_than`."""

        def ask() -> Status | None:
            for status in islice(self._repository.get_commit(commit).get_statuses(), MAX_STATUSES):
                if status.context.lower() == context.lower() and (status.description or "") != other_than:
                    return Status(status.state, status.description or "", status.target_url or "")
            return None

        return self._connection.call(ask, f"read the status of {code(commit[:7])}", STATUS)

    def statuses(self, commits: Sequence[str], context: str) -> dict[str, Status | None]:
        """As `status`, for many commits in one request."""
        found: dict[str, Status | None] = dict.fromkeys(commits)
        for commit, node in self._on_commits(queries.statuses, commits, "read the statuses", STATUS):
            for each in (node.get("status") or {}).get("contexts", ()):
                if each["context"].lower() == context.lower():
                    found[commit] = Status(each["state"].lower(), each["description"] or "", each["targetUrl"] or "")
        return found

    def set_status(self, commit: str, context: str, status: Status) -> None:
        create = self._repository.get_commit(commit).create_status
        send = partial(create, status.state, status.url, status.description, context)
        self._connection.write(send, f"set the status of {code(commit[:7])}", STATUS)

    def create_comment(self, number: int, body: str) -> None:
        """Sent once: after a lost reply, a retry would post the comment twice."""
        send = partial(self._connection.once.get_repo(self.site.repository).get_issue(number).create_comment, body)
        self._connection.write(send, f"comment on #{number}", COMMENT, repeatable=False)

    def edit_comment(self, number: int, comment: int, body: str) -> None:
        send = partial(self._repository.get_issue(number).get_comment(comment).edit, body)
        self._connection.write(send, f"update the comment on #{number}", COMMENT)

    def delete_comment(self, number: int, comment: int) -> None:
        send = self._repository.get_issue(number).get_comment(comment).delete
        with suppress(MissingError):
            self._connection.write(send, f"delete a repeated comment on #{number}", COMMENT)

    def _on_commits(
        self, query: Callable[[int], str], commits: Sequence[str], purpose: str, permission: str
    ) -> Iterator[tuple[str, Node]]:
        for start in range(0, len(commits), queries.COMMITS_PER_QUERY):
            batch = commits[start : start + queries.COMMITS_PER_QUERY]
            named = {f"c{index}": commit for index, commit in enumerate(batch)}
            found = self._read(query(len(batch)), purpose, permission, **named)
            yield from ((commit, found[name] or {}) for name, commit in named.items())

    def _read(self, query: str, purpose: str, permission: str = READ, /, **variables: object) -> Node:
        owner, name = self.site.repository.split("/")
        reply = self._connection.query(query, {"owner": owner, "name": name, **variables}, purpose, permission)
        found = dict(reply["repository"])
        # Reads follow a rename, but a write gets a 307, which PyGithub takes for success.
        if not nodes.is_here(self.site, reply):
            raise InputError(f"{code(self.site.repository)} is now {code(found['nameWithOwner'])}. Use that name.")
        if not found["defaultBranchRef"]:
            raise InfrastructureError(f"{code(self.site.repository)} is empty. Push a first commit.")
        self._viewer, self._default_branch = reply["viewer"]["login"], found["defaultBranchRef"]["name"]
        return found

    def _pages(self, query: str, purpose: str, **variables: object) -> Iterator[Node]:
        """PyGithub's paging cannot shrink a page, and drops one that has a single hidden item."""
        while True:
            found = self._read(query, purpose, **variables)
            for wrapper in ("parent", "mergeQueue", "statusCheckRollup"):
                found = found.get(wrapper) or found
            page = found.get("page")
            yield from nodes.items(page)
            if not page or not page["pageInfo"]["hasNextPage"]:
                return
            variables["after"] = page["pageInfo"]["endCursor"]

    def _all(self, query: str, purpose: str, **variables: object) -> list[Node]:
        found = list(islice(self._pages(query, purpose, **variables), MAX_ITEMS + 1))
        if len(found) > MAX_ITEMS:
            raise InfrastructureError(f"Could not {purpose}: there are more than the limit of {MAX_ITEMS:,}.")
        return found

    def _thread(self, found: Node, number: int) -> Thread | None:
        node, mentions, branches = (found[f"{part}{number}"] or {} for part in ("thread", "mentions", "branches"))
        if not node:
            return None
        comments, more = nodes.items(node["page"]), node["page"]["pageInfo"]
        if more["hasNextPage"]:
            comments += self._all(queries.COMMENTS, f"read #{number}", number=number, after=more["endCursor"])
        return nodes.thread(self.site, node | mentions | branches, comments)

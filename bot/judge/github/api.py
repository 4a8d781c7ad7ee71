"""One repository on GitHub, as the few reads and writes that the judge needs."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from functools import cached_property, partial
from itertools import islice
from typing import Any
from urllib.parse import quote

from judge.errors import InfrastructureError, InputError
from judge.github import queries
from judge.github.connection import Connection, MissingError, RefusedError, Site
from judge.github.facts import Comment, Issue, Queued, RemoteCandidate, Review, Status, is_bot
from judge.prose import code

Node = dict[str, Any]

MAX_PAGES = 100  # of 100 items each
MAX_STATUSES = 1000
MAX_NUMBER = 2**31 - 1  # GraphQL's Int
READ = "`contents: read`, `issues: read` and `pull-requests: read`"
COMMENT = "`issues: write` and `pull-requests: write`"
STATUS = "`statuses: write`"


class GitHub:
    def __init__(self, site: Site) -> None:
        self.site = site
        self._connection = Connection(site)
        self._repository = self._connection.github.get_repo(site.repository)
        self._writers: dict[str, bool] = {}

    @cached_property
    def viewer(self) -> str:
        """Whose token this is. REST's `/user` refuses the tokens of Actions and Apps."""
        return str(self._connection.query(queries.VIEWER, {}, "learn whose token this is", READ)["viewer"]["login"])

    @cached_property
    def default_branch(self) -> str:
        found = self._read(queries.DEFAULT_BRANCH, f"read {code(self.site.repository)}")
        # Reads follow a rename, but a write gets a 307, which PyGithub takes for success.
        if not self._is_here({"repository": found}):
            raise InputError(f"{code(self.site.repository)} is now {code(found['nameWithOwner'])}. Use that name.")
        if not (ref := found["defaultBranchRef"]):
            raise InfrastructureError(f"{code(self.site.repository)} is empty. Push a first commit.")
        return str(ref["name"])

    def open_pulls(self) -> list[RemoteCandidate]:
        # A page can repeat an item when the list changes between two requests.
        pulls = {node["number"]: node for node in self._pages(queries.OPEN_PULLS, "list the open pull requests")}
        return [self._pull(pulls[number]) for number in sorted(pulls)]

    def closed_pulls(self, branch: str) -> list[RemoteCandidate]:
        found = self._read(queries.CLOSED_PULLS, "list closed pull requests", branch=branch)
        return [self._pull(node) for node in _nodes(found["pullRequests"])]

    def merged_numbers(self) -> frozenset[int]:
        nodes = self._pages(queries.MERGED_PULLS, "list the merged pull requests")
        return frozenset(node["number"] for node in islice(nodes, MAX_PAGES * 100))

    def numbered(self, number: int) -> Issue | RemoteCandidate | None:
        """The issue or the pull request with this number."""
        if number > MAX_NUMBER:
            return None
        try:
            node = self._read(queries.NUMBERED, f"read #{number}", number=number)["issueOrPullRequest"]
        except MissingError:
            return None
        return self._issue(node) if node["__typename"] == "Issue" else self._pull(node)

    def branch(self, name: str) -> RemoteCandidate | None:
        node = self._read(queries.BRANCH, f"read the branch {code(name)}", ref=f"refs/heads/{name}")["ref"]
        return self._branch(node) if node else None

    def branches_with(self, part: str) -> list[RemoteCandidate]:
        return [self._branch(node) for node in self._pages(queries.BRANCHES, "list the branches", part=part)]

    def comments(self, number: int) -> list[Comment]:
        return [
            Comment(
                id=int(node["fullDatabaseId"]),
                author=_login(node["author"]),
                body=node["body"],
                created=datetime.fromisoformat(node["createdAt"]),
                edited_by_another=bool(node["lastEditedAt"]) and _login(node["editor"]) != _login(node["author"]),
            )
            for node in self._pages(queries.COMMENTS, f"read the comments on #{number}", number=number)
        ]

    def recent_comments(self) -> Iterator[tuple[str, str]]:
        """The author and body of the repository's comments, the last updated first."""
        listing = self._repository.get_issues_comments(sort="updated", direction="desc")
        for index in range(MAX_PAGES):
            page = self._connection.call(partial(listing.get_page, index), "list the comments", READ)
            yield from ((comment.user.login if comment.user else "", comment.body or "") for comment in page)
            if len(page) < 100:
                return

    def reviews(self, number: int) -> list[Review]:
        return [
            Review(author=_login(node["author"]), commit=node["commit"]["oid"], approves=node["state"] == "APPROVED")
            for node in self._pages(queries.REVIEWS, f"read the reviews of #{number}", number=number)
            if node["commit"]
        ]

    def merge_queue(self, branch: str) -> list[Queued]:
        return [
            Queued(position=node["position"], number=pull["number"], commit=pull["headRefOid"])
            for node in self._pages(queries.MERGE_QUEUE, "read the merge queue", branch=branch)
            if (pull := node["pullRequest"])
        ]

    def can_write(self, login: str) -> bool:
        """Whether a person has write access. Where GitHub will not say, they have none."""
        if login not in self._writers:
            permission = "none"
            if login and not is_bot(login):
                ask = partial(self._repository.get_collaborator_permission, login)
                with suppress(RefusedError):
                    permission = self._connection.call(ask, f"read the access of {code(login)}", READ)
            self._writers[login] = permission in ("write", "admin")
        return self._writers[login]

    def pushed_at(self, head: RemoteCandidate) -> datetime | None:
        """When, by GitHub's clock, the branch last moved; None unless that move was to this commit."""
        if not head.repository:
            return None
        ask = partial(
            self._connection.github.requester.requestJsonAndCheck,
            "GET",
            f"/repos/{quote(head.repository)}/activity",
            {"ref": f"refs/heads/{head.branch}", "direction": "desc", "per_page": 1},
        )
        try:
            moves = self._connection.call(ask, f"read the pushes to {code(head.branch)}", READ)[1]
        except RefusedError:
            return None
        return datetime.fromisoformat(moves[0]["timestamp"]) if moves and moves[0]["after"] == head.commit else None

    def status(self, commit: str, context: str, *, other_than: str | None = None) -> Status | None:
        """The latest status of that name, skipping any whose description is `other_than`."""

        def ask() -> Status | None:
            for status in islice(self._repository.get_commit(commit).get_statuses(), MAX_STATUSES):
                if status.context.lower() == context.lower() and (status.description or "") != other_than:
                    return Status(status.state, status.description or "", status.target_url or "")
            return None

        return self._connection.call(ask, f"read the status of {code(commit[:7])}", STATUS)

    def set_status(self, commit: str, context: str, status: Status) -> None:
        create = self._repository.get_commit(commit).create_status
        send = partial(create, status.state, status.url, status.description, context)
        self._connection.write(send, f"set the status of {code(commit[:7])}", STATUS)

    def create_comment(self, number: int, body: str) -> None:
        send = partial(self._repository.get_issue(number).create_comment, body)
        self._connection.write(send, f"comment on #{number}", COMMENT, repeatable=False)

    def edit_comment(self, number: int, comment: int, body: str) -> None:
        send = partial(self._repository.get_issue(number).get_comment(comment).edit, body)
        self._connection.write(send, f"update the comment on #{number}", COMMENT)

    def delete_comment(self, number: int, comment: int) -> None:
        send = self._repository.get_issue(number).get_comment(comment).delete
        with suppress(MissingError):
            self._connection.write(send, f"delete a repeated comment on #{number}", COMMENT)

    def _read(self, query: str, purpose: str, **variables: object) -> Node:
        owner, name = self.site.repository.split("/")
        reply = self._connection.query(query, {"owner": owner, "name": name, **variables}, purpose, READ)
        return dict(reply["repository"])

    def _pages(self, query: str, purpose: str, **variables: object) -> Iterator[Node]:
        after = None
        for _ in range(MAX_PAGES):
            found = self._read(query, purpose, after=after, **variables)
            while found and "page" not in found:
                (found,) = found.values()
            if not found or not found["page"]:
                return
            yield from _nodes(found["page"])
            if not found["page"]["pageInfo"]["hasNextPage"]:
                return
            after = found["page"]["pageInfo"]["endCursor"]
        raise InfrastructureError(f"Could not {purpose}: there are more than the limit of {MAX_PAGES * 100:,}.")

    def _is_here(self, node: Node) -> bool:
        return bool(node["repository"]["nameWithOwner"].lower() == self.site.repository.lower())

    def _pull(self, node: Node) -> RemoteCandidate:
        return RemoteCandidate(
            commit=node["headRefOid"],
            branch=node["headRefName"],
            base=node["baseRefName"],
            number=node["number"],
            title=node["title"],
            body=node["body"],
            author=_login(node["author"]),
            url=node["url"],
            repository=(node["headRepository"] or {}).get("nameWithOwner", ""),
            from_fork=node["isCrossRepository"],
            state=node["state"],
            draft=node["isDraft"],
            labels=tuple(label["name"] for label in _nodes(node["labels"])),
            closes=tuple(issue["number"] for issue in _nodes(node["closingIssuesReferences"]) if self._is_here(issue)),
        )

    def _branch(self, node: Node) -> RemoteCandidate:
        commit = node["target"]["oid"]
        ended = [pull["state"] for pull in _nodes(node["associatedPullRequests"]) if pull["headRefOid"] == commit]
        return RemoteCandidate(
            commit=commit,
            branch=node["name"],
            author=_login((node["target"].get("author") or {}).get("user")),
            url=f"{self.site.url}/tree/{quote(node['name'])}",
            repository=node["repository"]["nameWithOwner"],
            from_fork=not self._is_here(node),
            state=ended[-1] if ended else "OPEN",
        )

    def _issue(self, node: Node) -> Issue:
        pulls = _nodes(node["closedByPullRequestsReferences"])
        return Issue(
            number=node["number"],
            title=node["title"],
            body=node["body"],
            is_open=not node["closed"],
            linked_branches=tuple(self._branch(link["ref"]) for link in _nodes(node["linkedBranches"]) if link["ref"]),
            closed_pulls=tuple(pull["number"] for pull in pulls if pull["closed"] and self._is_here(pull)),
            foreign_pulls=tuple(
                f"{pull['repository']['nameWithOwner']}#{pull['number']}"
                for pull in pulls
                if not pull["closed"] and not self._is_here(pull)
            ),
        )


def _nodes(connection: Node | None) -> list[Node]:
    return [node for node in (connection or {}).get("nodes") or () if node]


def _login(actor: Node | None) -> str:
    if not actor:
        return ""
    login = str(actor["login"])
    return f"{login}[bot]" if actor.get("__typename") == "Bot" and not is_bot(login) else login

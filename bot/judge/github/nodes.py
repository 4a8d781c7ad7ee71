"""The nodes of GitHub's GraphQL replies, as facts."""

from datetime import datetime
from typing import Any
from urllib.parse import quote

from judge.github.connection import Site
from judge.github.facts import Check, CheckState, Comment, Issue, RemoteCandidate, Thread, is_bot

Node = dict[str, Any]

_CHECK_STATES = {
    "SUCCESS": CheckState.PASSED,
    **dict.fromkeys(("FAILURE", "ERROR", "TIMED_OUT", "STARTUP_FAILURE"), CheckState.FAILED),
    **dict.fromkeys(("NEUTRAL", "SKIPPED"), CheckState.SKIPPED),
}


def thread(site: Site, node: Node, comments: list[Node]) -> Thread:
    linked = items(node.get("closedByPullRequestsReferences"))
    sources = [event["source"] for event in items(node.get("timelineItems")) if not event["isCrossRepository"]]
    reviews = [review for review in items(node.get("latestOpinionatedReviews")) if review["commit"]]
    return Thread(
        subject=issue(site, node, linked) if node["__typename"] == "Issue" else pull(site, node),
        comments=tuple(map(comment, comments)),
        approvals=tuple((login_of(r["author"]), r["commit"]["oid"]) for r in reviews if r["state"] == "APPROVED"),
        mentioned_by=tuple(other["number"] for other in (*(each for each in linked if is_here(site, each)), *sources)),
    )


def is_here(site: Site, node: Node) -> bool:
    return bool(node["repository"]["nameWithOwner"].lower() == site.repository.lower())


def pull(site: Site, node: Node) -> RemoteCandidate:
    return RemoteCandidate(
        commit=node["headRefOid"],
        branch=node["headRefName"],
        base=node["baseRefName"],
        number=node["number"],
        title=node["title"],
        body=node["body"],
        author=login_of(node["author"]),
        url=node["url"],
        repository=(node["headRepository"] or {}).get("nameWithOwner", ""),
        from_fork=node["isCrossRepository"],
        state=node["state"],
        draft=node["isDraft"],
        labels=tuple(label["name"] for label in items(node.get("labels"))),
        closes=tuple(issue["number"] for issue in items(node["closingIssuesReferences"]) if is_here(site, issue)),
        opened_at=node["createdAt"],
        updated=datetime.fromisoformat(node["updatedAt"]),
    )


def branch(site: Site, node: Node) -> RemoteCandidate:
    commit = node["target"]["oid"]
    ended = [pull["state"] for pull in items(node["associatedPullRequests"]) if pull["headRefOid"] == commit]
    return RemoteCandidate(
        commit=commit,
        branch=node["name"],
        author=login_of((node["target"].get("author") or {}).get("user")),
        url=f"{site.url}/tree/{quote(node['name'])}",
        repository=node["repository"]["nameWithOwner"],
        from_fork=not is_here(site, node),
        state=ended[-1] if ended else "OPEN",
    )


def issue(site: Site, node: Node, linked: list[Node]) -> Issue:
    refs = [link["ref"] for link in items(node.get("linkedBranches")) if link["ref"]]
    return Issue(
        number=node["number"],
        title=node["title"],
        body=node["body"],
        is_open=not node["closed"],
        linked_branches=tuple((ref["repository"]["nameWithOwner"], ref["name"]) for ref in refs),
        foreign_pulls=tuple(
            f"{pull['repository']['nameWithOwner']}#{pull['number']}"
            for pull in linked
            if not pull["closed"] and not is_here(site, pull)
        ),
    )


def comment(node: Node) -> Comment:
    return Comment(
        id=int(node["fullDatabaseId"]),
        author=login_of(node["author"]),
        body=node["body"],
        created=datetime.fromisoformat(node["createdAt"]),
        edited_by_another=bool(node["lastEditedAt"]) and login_of(node["editor"]) != login_of(node["author"]),
    )


def check(node: Node) -> Check:
    if node["__typename"] == "StatusContext":
        url = node["targetUrl"] or ""
        return Check(
            name=node["context"],
            state=_CHECK_STATES.get(node["state"], CheckState.UNFINISHED),
            url=url if url.startswith(("https://", "http://")) else "",
        )
    run = node["checkSuite"]["workflowRun"]
    return Check(
        name=node["name"],
        state=_CHECK_STATES.get(node["conclusion"], CheckState.UNFINISHED),
        url=node["permalink"],
        workflow=run["workflow"]["name"] if run else "",
        event=run["event"] if run else "",
        order=node["databaseId"] or 0,
    )


def unapproved_runs(suites: Node | None) -> list[Check]:
    waiting = (suite for suite in items(suites) if suite["conclusion"] == "ACTION_REQUIRED" and suite["workflowRun"])
    named = {suite["workflowRun"]["workflow"]["name"]: suite["url"] for suite in waiting}
    return [Check(name=name, state=CheckState.UNFINISHED, url=url, workflow=name) for name, url in named.items()]


def items(connection: Node | None) -> list[Node]:
    return [node for node in (connection or {}).get("nodes") or () if node]


def login_of(actor: Node | None) -> str:
    if not actor:
        return ""
    login = str(actor["login"])
    return f"{login}[bot]" if actor.get("__typename") == "Bot" and not is_bot(login) else login

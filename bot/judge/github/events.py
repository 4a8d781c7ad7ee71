"""A workflow's event, reduced to what it asks the judge to look at. Everything else is read afresh from GitHub."""

import re
from dataclasses import dataclass
from typing import Any

from judge.errors import InputError
from judge.prose import code

PULL_EVENTS = ("pull_request", "pull_request_target", "pull_request_review", "pull_request_review_comment")
_TARGET = re.compile(
    r"(?:(?:https?://[^/\s]+/)?(?P<repository>[\w.-]+/[\w.-]+)(?:\s*#|/issues/|/pull/)|#)?\s*"
    r"(?P<number>[1-9][0-9]{0,8})(?:[/?#]\S*)?",
    re.ASCII,
)


@dataclass(frozen=True, kw_only=True)
class CommentEvent:
    """A comment that was written, edited or deleted."""

    id: int
    number: int
    author: str
    body: str  # empty once deleted
    earlier_body: str = ""


@dataclass(frozen=True, kw_only=True)
class MergeGroup:
    commit: str
    base: str
    number: int


@dataclass(frozen=True, kw_only=True)
class Trigger:
    number: int | None = None  # an issue or a pull request
    branch: str = ""
    branch_repository: str = ""
    commit: str = ""  # a head that now waits for a status
    earlier_body: str = ""  # of an edited pull request, which may have left a contest
    issue: int | None = None  # named by the workflow, in place of the pull request's own
    candidates: tuple[str, ...] = ()
    remark: CommentEvent | None = None
    merge_group: MergeGroup | None = None


def parse_target(text: str) -> tuple[str, int]:
    """The repository, if given, and the number in `12`, `#12`, `OWNER/REPO#12` or an address."""
    match = _TARGET.fullmatch(text.strip())
    if not match:
        raise InputError(f"{code(text)} is not an issue. Write its number, `OWNER/REPO#12`, or its address.")
    return match["repository"] or "", int(match["number"])


def read_event(name: str, payload: dict[str, Any]) -> Trigger:
    try:
        return _read(name, payload)
    except (KeyError, TypeError, AttributeError, ValueError) as error:
        raise InputError(f"The {code(name)} event's payload is not as GitHub writes it: {code(str(error))}.") from None


def _read(name: str, payload: dict[str, Any]) -> Trigger:
    action = payload.get("action")
    earlier_body = ((payload.get("changes") or {}).get("body") or {}).get("from") or ""
    if name == "pull_request_review" and payload["review"]["state"].lower() == "commented":
        return Trigger()
    if name in PULL_EVENTS:
        pull = payload["pull_request"]
        commit = pull["head"]["sha"] if pull.get("state", "open") == "open" else ""
        return Trigger(number=int(pull["number"]), commit=commit, earlier_body=earlier_body)
    if name == "issues":
        return Trigger(number=None if action in ("closed", "deleted", "transferred") else payload["issue"]["number"])
    if name == "issue_comment":
        comment, number = payload["comment"], int(payload["issue"]["number"])
        body, earlier = ("", comment["body"]) if action == "deleted" else (comment["body"], earlier_body)
        author = (comment["user"] or {}).get("login", "")
        remark = CommentEvent(
            id=comment["id"], number=number, author=author, body=body or "", earlier_body=earlier or ""
        )
        return Trigger(number=number, remark=remark)
    if name == "workflow_run":
        # Only the branch and the commit are taken from the run that woke us: a fork controls all that it uploads.
        run = payload["workflow_run"]
        return Trigger(
            branch=run["head_branch"] or "",
            branch_repository=(run["head_repository"] or {}).get("full_name", ""),
            commit=run["head_sha"] if run["event"] in PULL_EVENTS else "",
        )
    if name == "merge_group":
        group = payload["merge_group"]
        number = int(group["head_ref"].rpartition("/pr-")[2].partition("-")[0])
        base = group["base_ref"].removeprefix("refs/heads/")
        return Trigger(merge_group=MergeGroup(commit=group["head_sha"], base=base, number=number))
    if name in ("push", "workflow_dispatch") and payload.get("ref", "").startswith("refs/heads/"):
        branch = payload["ref"].removeprefix("refs/heads/")
        return Trigger(branch=branch, branch_repository=payload["repository"]["full_name"])
    return Trigger()

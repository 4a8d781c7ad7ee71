"""A workflow's event, reduced to what it asks the judge to look at. Everything else is read afresh from GitHub."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from judge.errors import InputError
from judge.github.facts import RemoteCandidate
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
    sender: str = ""  # who wrote, edited or deleted it
    edited_at: str = ""


@dataclass(frozen=True, kw_only=True)
class MergeGroup:
    commit: str
    base: str
    ref: str


@dataclass(frozen=True, kw_only=True)
class Trigger:
    number: int | None = None  # an issue or a pull request
    branch: str = ""
    branch_repository: str = ""
    commit: str = ""  # one that now waits for a status
    edit: Mapping[str, str] = field(default_factory=dict)  # the title, body or base that an edit replaced
    unlabeled: str = ""  # a label that was taken off
    unjoined: tuple[int, ...] = ()  # the numbers in a `/judge with` that was edited or deleted
    routine: bool = False  # nobody asked for a verdict, so another run's verdict on the same commits will do
    issue: int | None = None  # named by the workflow, in place of the pull request's own
    candidates: tuple[str, ...] = ()
    comment: CommentEvent | None = None
    merge_group: MergeGroup | None = None
    sweep: bool = False  # a schedule, which names nothing

    def before_edit(self, pull: RemoteCandidate) -> RemoteCandidate:
        title, body, base = (self.edit.get(part, getattr(pull, part)) for part in ("title", "body", "base"))
        return replace(pull, title=title, body=body, base=base)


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
    changes = payload.get("changes") or {}
    edit = {part: changes[part].get("from") or "" for part in ("title", "body") if part in changes}
    if name in PULL_EVENTS:
        review = payload.get("review") or {}
        if review.get("state", "").lower() == "commented" or (review.get("user") or {}).get("type") == "Bot":
            return Trigger()  # neither can approve
        pull = payload["pull_request"]
        return Trigger(
            number=int(pull["number"]),
            commit=pull["head"]["sha"] if pull.get("state", "open") == "open" else "",
            edit=edit | ({"base": changes["base"]["ref"]["from"]} if "base" in changes else {}),
            unlabeled=(payload.get("label") or {}).get("name", "") if action == "unlabeled" else "",
            routine=action != "reopened",
        )
    if name == "issues":
        return Trigger(number=None if action in ("closed", "deleted", "transferred") else payload["issue"]["number"])
    if name == "issue_comment":
        comment, number = payload["comment"], int(payload["issue"]["number"])
        body, earlier = ("", comment["body"]) if action == "deleted" else (comment["body"], edit.get("body"))
        author = (comment["user"] or {}).get("login", "")
        event = CommentEvent(
            id=comment["id"],
            number=number,
            author=author,
            body=body or "",
            earlier_body=earlier or "",
            sender=payload["sender"]["login"],
            edited_at=comment["updated_at"],
        )
        return Trigger(number=number, comment=event)
    if name == "workflow_run":
        # Only the branch and the commit are taken from the run that woke us: a fork controls all that it uploads.
        run = payload["workflow_run"]
        return Trigger(
            branch=run["head_branch"] or "",
            branch_repository=(run["head_repository"] or {}).get("full_name", ""),
            commit=run["head_sha"] if run["event"] in PULL_EVENTS else "",
            routine=True,
        )
    if name == "merge_group":
        group = payload["merge_group"]
        base, ref = (group[part].removeprefix("refs/heads/") for part in ("base_ref", "head_ref"))
        return Trigger(merge_group=MergeGroup(commit=group["head_sha"], base=base, ref=ref))
    if name in ("push", "workflow_dispatch") and payload.get("ref", "").startswith("refs/heads/"):
        branch = payload["ref"].removeprefix("refs/heads/")
        return Trigger(branch=branch, branch_repository=payload["repository"]["full_name"], routine=name == "push")
    return Trigger(sweep=name == "schedule")

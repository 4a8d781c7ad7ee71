"""The judge's one comment on each issue and pull request."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from judge.errors import InfrastructureError
from judge.github.answers import Receipt
from judge.github.api import GitHub
from judge.github.connection import RETRY_PAUSES, MissingError, UnansweredError
from judge.github.events import CommentEvent
from judge.github.facts import Comment
from judge.github.maintainers import ReviewedContest
from judge.github.stamps import is_later
from judge.report.escaping import markdown
from judge.report.record import MARKER, read_record
from judge.settings.github import GitHubSettings
from judge.types.verdict import Standing, Verdict

MAX_COMMENT = 65_536
NOBODY_LEFT = f"{MARKER}\nNo pull request or branch is left to judge for this issue.\n"


def targets(
    contest: ReviewedContest, verdict: Verdict | None, settings: GitHubSettings, asked: bool
) -> dict[int, bool]:
    """Where the verdict goes, each with whether a new comment may be made there. An old one is always updated."""
    issue = [contest.found.issue.number] if contest.found.issue and contest.found.comments_on_issue else []
    if verdict is None:
        return dict.fromkeys(issue, False)
    judged = {row.label for row in verdict.ranking}
    pulls = [pull.number for pull in contest.reported if pull.number and pull.label in judged]
    wanted = {"all": pulls + issue, "issue": issue or pulls, "pull-requests": pulls, "none": []}[settings.comment]
    if len(verdict.ranking) == 1 and settings.comment_alone != "always" and not asked:
        row = verdict.ranking[0]
        fails = row.gate is False or row.standing is not Standing.ELIGIBLE
        model_found_something = bool(verdict.review and verdict.review.inputs)
        wanted = wanted[:1] if (fails or model_found_something) and settings.comment_alone == "failing" else []
    return {number: number in wanted for number in issue + pulls} if settings.comment != "none" else {}


def post(
    github: GitHub, number: int, body: str, *, known: Sequence[Comment], create: bool, started: str
) -> Comment | None:
    """Leave exactly one comment of ours on `number`, unless a later run has already written there."""
    if not create and not ours(github, known, MARKER):
        return None
    return _settle(github, number, MARKER, body, known, partial(is_newer, started=started))


def is_newer(comment: Comment, started: str) -> bool:
    record = read_record(comment.body)
    return record is not None and is_later(record.judged_at, started)


def reply(github: GitHub, event: CommentEvent, text: str) -> None:
    """Answer a command once, however often its event is run."""
    marker = f"<!-- agent-pr-judge:reply {event.id} -->"
    body = f"{marker}\n{text.strip()}\n"
    if len(body) > MAX_COMMENT:
        body = f"{marker}\nThe results are too long for a comment. They are under `trials` in the verdict's JSON.\n"
    _settle(github, event.number, marker, body, github.comments(event.number), lambda _: False)


def post_receipt(github: GitHub, receipt: Receipt) -> None:
    text = markdown(receipt.sentence, in_table=False)
    post_once(github, receipt.number, receipt.marker, text, known=github.comments(receipt.number))


def post_once(github: GitHub, number: int, marker: str, text: str, known: Sequence[Comment] = ()) -> None:
    """A comment that is never updated."""
    _settle(github, number, marker, f"{marker}\n{text}\n", known, lambda _: True)


def ours(github: GitHub, comments: Sequence[Comment], marker: str) -> list[Comment]:
    return [entry for entry in comments if entry.body.startswith(marker) and entry.author == github.viewer]


def _settle(
    github: GitHub, number: int, marker: str, body: str, known: Sequence[Comment], stays: Callable[[Comment], bool]
) -> Comment | None:
    created = False
    for pause in (*RETRY_PAUSES, 0):
        mine = ours(github, known, marker)
        if not mine and created:
            return None
        # After a lost reply, or a comment deleted meanwhile, look before writing again.
        if mine:
            with suppress(MissingError):
                wanted = next((comment.body for comment in mine if stays(comment)), body)
                if mine[0].body.strip() != wanted.strip():
                    github.edit_comment(number, mine[0].id, wanted)
                for repeated in mine[1:]:  # two runs that both found none
                    github.delete_comment(number, repeated.id)
                return replace(mine[0], body=wanted)
        else:
            with suppress(UnansweredError):
                github.create_comment(number, body)
                created = True
        time.sleep(0 if created else pause)
        known = github.comments(number)
    raise InfrastructureError(f"Could not comment on #{number}: GitHub did not take it. Run again later.")

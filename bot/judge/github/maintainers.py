"""The maintainers' word on a contest: who may run, what is approved, and what is overridden.

All of it is read afresh from their own comments and reviews, and each word binds one head only.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from judge.errors import InputError
from judge.github.api import GitHub
from judge.github.discovery import FoundContest
from judge.github.facts import Comment, RemoteCandidate
from judge.model.contest import Entrant, LeftOut, Origin
from judge.model.verdict import Override
from judge.prose import code, name
from judge.ranking.overrides import Command, parse_command
from judge.settings.github import GitHubSettings

WAITING = "A fork waits for a maintainer: comment `/judge` on its pull request, or approve it."


@dataclass(frozen=True, kw_only=True)
class ReviewedContest:
    """Everything that GitHub contributes to one verdict."""

    field: FoundContest
    entrants: tuple[Entrant, ...]
    waiting: tuple[RemoteCandidate, ...]
    overrides: tuple[Override, ...]
    warnings: tuple[str, ...]
    threads: Mapping[int, list[Comment]]

    @property
    def left_out(self) -> tuple[LeftOut, ...]:
        reason = "it is from a fork, and waits for a maintainer's `/judge` or approval"
        return (*self.field.left_out, *(LeftOut(head.label, reason) for head in self.waiting))

    @property
    def heads(self) -> list[RemoteCandidate]:
        """The judged heads whose status and comment come from this contest."""
        return [rival.head for rival in self.field.rivals if rival.at_home and rival.head not in self.waiting]

    def word_on(self, label: str) -> tuple[str, tuple[Override, ...]] | None:
        """The approval and the overrides of one entrant; None if it is none."""
        overrides = tuple(override for override in self.overrides if override.label == label)
        return next(((entry.origin.approved_by, overrides) for entry in self.entrants if entry.label == label), None)

    def same_as(self, other: "ReviewedContest") -> bool:
        mine, theirs = (
            {entry.label: (entry.origin.commit, lineup.word_on(entry.label)) for entry in lineup.entrants}
            for lineup in (self, other)
        )
        return mine == theirs


@dataclass(frozen=True)
class _PostedCommand:
    command: Command
    comment: Comment
    thread: int


def line_up(github: GitHub, field: FoundContest, settings: GitHubSettings) -> ReviewedContest:
    numbers = [rival.head.number for rival in field.rivals if rival.head.number]
    if field.issue:
        # A reset must go on counting after the pull request that it was written on has closed.
        numbers += [field.issue.number, *(field.issue.closed_pulls if field.rivals else ())]
    threads = {number: github.comments(number) for number in dict.fromkeys(numbers)}
    orders = sorted(_orders(github, threads), key=lambda order: (order.comment.created, order.comment.id))
    last_reset = max((index for index, order in enumerate(orders) if order.command.kind == "reset"), default=-1)
    entrants, waiting, overrides, warnings = [], [], [], []
    for rival in field.rivals:
        head, approver = rival.head, _approver(github, rival.head)
        rulings = [order for order in orders[last_reset + 1 :] if order.command.label == head.label]
        trusted = bool(approver) or _is_trusted(github, head, settings)
        consents = [] if trusted else [order for order in orders if _consents(order, head)]
        pushed = github.pushed_at(head) if rulings or consents else None
        if not trusted and not any(_follows(order, pushed) for order in consents):
            waiting.append(head)
            continue
        entrants.append(Entrant(label=head.label, origin=_origin(head, rival.found_by, approver)))
        overrides += [order.command.override(order.comment.author) for order in rulings if _follows(order, pushed)]
        if rulings and not _follows(rulings[-1], pushed):
            warnings.append(_lapsed(rulings[-1], head, pushed))
    return ReviewedContest(
        field=field,
        entrants=tuple(entrants),
        waiting=tuple(waiting),
        overrides=tuple(overrides),
        warnings=tuple(warnings),
        threads=threads,
    )


def _orders(github: GitHub, threads: Mapping[int, list[Comment]]) -> Iterator[_PostedCommand]:
    for number, comments in threads.items():
        for comment in comments:
            with suppress(InputError):
                command = parse_command(comment.body)
                # Whoever can write, an agent's App too, can edit a maintainer's comment.
                if command and not comment.edited_by_another and github.can_write(comment.author):
                    yield _PostedCommand(command, comment, number)


def _consents(order: _PostedCommand, head: RemoteCandidate) -> bool:
    return order.command.label == head.label or (order.command.kind == "run" and order.thread == head.number)


def _follows(order: _PostedCommand, pushed: datetime | None) -> bool:
    """An edit does not renew a command, and a commit's own date is whatever its pusher likes."""
    return pushed is not None and pushed < order.comment.created


def _lapsed(order: _PostedCommand, head: RemoteCandidate, pushed: datetime | None) -> str:
    what = f"The `/judge {order.command.kind}` of {name(head.label)} by {code(order.comment.author)}"
    if pushed is None:
        return f"{what} does not count: GitHub does not show when its head was pushed."
    return f"{what} has lapsed: its head has changed since."


def _is_trusted(github: GitHub, head: RemoteCandidate, settings: GitHubSettings) -> bool:
    if not head.from_fork or settings.forks == "all":
        return True
    return head.author.lower() in settings.trusted_authors or github.can_write(head.author)


def _approver(github: GitHub, head: RemoteCandidate) -> str:
    reviews = github.reviews(head.number) if head.number else []
    approvers = (review.author for review in reviews if review.approves and review.commit == head.commit)
    return next((login for login in sorted(approvers) if login != head.author and github.can_write(login)), "")


def _origin(head: RemoteCandidate, found_by: tuple[str, ...], approver: str) -> Origin:
    return Origin(
        commit=head.commit,
        branch=head.branch,
        number=head.number,
        title=head.title,
        author=head.author,
        url=head.url,
        found_by=found_by,
        approved_by=approver,
    )

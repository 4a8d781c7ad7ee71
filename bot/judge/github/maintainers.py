"""What maintainers have decided about a contest: who may run, what is approved, and what is overridden.

Every run reads it again from their comments and reviews. A decision holds for one commit only; an answer lasts.
"""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from judge.github.api import GitHub
from judge.github.checks import UNFINISHED
from judge.github.commands import PostedCommand, posted_commands
from judge.github.discovery import FoundContest
from judge.github.facts import RemoteCandidate
from judge.prose import code, name
from judge.settings.github import GitHubSettings
from judge.types.contest import Answer, Candidate, LeftOut, Origin
from judge.types.facts import Fact
from judge.types.verdict import Override

WAITING = "A fork waits for a maintainer: comment `/judge` on its pull request, or approve it."
NEEDS_APPROVAL = "GitHub does not show when this fork was pushed, so `/judge` cannot start it. Approve it instead."


@dataclass(frozen=True, kw_only=True)
class ReviewedContest:
    """Everything that GitHub contributes to one verdict."""

    found: FoundContest
    candidates: tuple[Candidate, ...]
    waiting: Mapping[str, str] = field(default_factory=dict)  # what each fork waits for, by label
    overrides: tuple[Override, ...] = ()
    answers: tuple[Answer, ...] = ()
    warnings: tuple[str, ...] = ()
    checks: tuple[Fact, ...] = ()  # what the project's own checks say

    @property
    def left_out(self) -> tuple[LeftOut, ...]:
        reason = "it is from a fork, and waits for a maintainer's `/judge` or approval"
        return (*self.found.left_out, *(LeftOut(label, reason) for label in self.waiting))

    @property
    def running(self) -> list[RemoteCandidate]:
        return [candidate for candidate in self.found.candidates if candidate.label not in self.waiting]

    @property
    def reported(self) -> list[RemoteCandidate]:
        """The running candidates whose status and comment come from this contest."""
        return [candidate for candidate in self.found.reported_here if candidate.label not in self.waiting]

    @property
    def digest(self) -> str:
        """Changes when a candidate comes, goes or is pushed to, a check fails, or a maintainer decides something."""
        state = [(entry.label, entry.origin.commit, self.decisions_on(entry.label)) for entry in self.candidates]
        return hashlib.sha256(ascii((self.found.key.issue, self.found.key.base, state)).encode()).hexdigest()[:16]

    def decisions_on(self, label: str) -> tuple[str, tuple[object, ...]] | None:
        """A candidate's approver, its overrides and failed checks, and the answers; None if it does not run."""
        overrides = [override for override in self.overrides if override.label == label]
        failed = [(f.id, f.values["checks"]) for f in self.checks if f.candidate == label and f.id != UNFINISHED]
        decided = (*overrides, *self.answers, *failed)
        return next(((entry.origin.approved_by, decided) for entry in self.candidates if entry.label == label), None)


def review(github: GitHub, found: FoundContest, settings: GitHubSettings) -> ReviewedContest:
    commands = posted_commands(github, found.threads, "run", "override", "accept", "reset", "answer")
    last_reset = max((index for index, posted in enumerate(commands) if posted.command.kind == "reset"), default=-1)
    approvals = {thread.subject.number: thread.approvals for thread in found.threads}
    candidates, waiting, overrides, warnings = [], {}, [], []
    for candidate in found.candidates:
        approver = _approver(github, candidate, approvals.get(candidate.number, ()))
        rulings = [posted for posted in commands[last_reset + 1 :] if posted.command.label == candidate.label]
        trusted = bool(approver) or _is_trusted(github, candidate, settings)
        consents = [] if trusted else [posted for posted in commands if _lets_run(posted, candidate)]
        pushed = github.pushed_at(candidate) if rulings or consents else None
        if not trusted and not any(_follows(posted, pushed) for posted in consents):
            waiting[candidate.label] = NEEDS_APPROVAL if consents and pushed is None else WAITING
            continue
        candidates.append(as_candidate(candidate, found.found_by[candidate.label], approver))
        overrides += [posted.command.override(posted.comment.author) for posted in rulings if _follows(posted, pushed)]
        if rulings and not _follows(rulings[-1], pushed):
            warnings.append(_lapsed(rulings[-1], candidate, pushed))
    answered = (posted for posted in commands[last_reset + 1 :] if posted.command.kind == "answer")
    return ReviewedContest(
        found=found,
        candidates=tuple(candidates),
        waiting=waiting,
        overrides=tuple(overrides),
        answers=tuple(Answer(*posted.command.answer, by=posted.comment.author) for posted in answered),
        warnings=tuple(warnings),
    )


def as_candidate(candidate: RemoteCandidate, found_by: tuple[str, ...] = (), approver: str = "") -> Candidate:
    origin = Origin(
        commit=candidate.commit,
        branch=candidate.branch,
        number=candidate.number,
        title=candidate.title,
        author=candidate.author,
        url=candidate.url,
        found_by=found_by,
        approved_by=approver,
        opened_at=candidate.opened_at,
    )
    return Candidate(label=candidate.label, origin=origin)


def _lets_run(posted: PostedCommand, candidate: RemoteCandidate) -> bool:
    on_its_thread = posted.command.kind == "run" and posted.number == candidate.number
    return on_its_thread or posted.command.label == candidate.label


def _follows(posted: PostedCommand, pushed: datetime | None) -> bool:
    """Compares with the push, since an author can give a commit any date. Editing a command does not renew it."""
    return pushed is not None and pushed < posted.comment.created


def _lapsed(posted: PostedCommand, candidate: RemoteCandidate, pushed: datetime | None) -> str:
    what = f"The `/judge {posted.command.kind}` of {name(candidate.label)} by {code(posted.comment.author)}"
    if pushed is None:
        return f"{what} does not count: GitHub does not show when its head was pushed."
    return f"{what} has lapsed: its head has changed since."


def _is_trusted(github: GitHub, candidate: RemoteCandidate, settings: GitHubSettings) -> bool:
    if not candidate.from_fork or settings.forks == "all":
        return True
    return candidate.author.lower() in settings.trusted_authors or github.can_write(candidate.author)


def _approver(github: GitHub, candidate: RemoteCandidate, approvals: Sequence[tuple[str, str]]) -> str:
    logins = sorted(login for login, commit in approvals if commit == candidate.commit and login != candidate.author)
    return next(filter(github.can_write, logins), "")

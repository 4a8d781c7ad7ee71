"""What maintainers have decided about a contest: who may run, what is approved, overridden, answered and tried.

Every run reads it again from their comments and reviews. A decision holds for one commit only; an answer lasts.
"""

import hashlib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from judge.github.answers import Answers, read_answers
from judge.github.api import GitHub
from judge.github.checks import UNFINISHED
from judge.github.commands import PostedCommand, posted_commands
from judge.github.discovery import FoundContest
from judge.github.facts import RemoteCandidate
from judge.github.forks import Consent, Head
from judge.prose import code, name
from judge.report.record import read_record
from judge.settings import Settings
from judge.types.contest import Candidate, LeftOut, Origin, Snippet
from judge.types.facts import Fact
from judge.types.verdict import Override

MAX_TRIES = 5  # comments; the latest count
PAST_THE_LIMIT = "Not judged: the older rivals fill `max-candidates`. Raise it, or close some."
ACCESS_UNKNOWN = "GitHub does not tell this token who has write access, so no `/judge` command or approval counts."


@dataclass(frozen=True, kw_only=True)
class ReviewedContest:
    """Everything that GitHub contributes to one verdict."""

    found: FoundContest
    candidates: tuple[Candidate, ...]
    waiting: Mapping[str, str] = field(default_factory=dict)  # what each that does not run waits for, by label
    overrides: tuple[Override, ...] = ()
    answers: Answers = field(default_factory=Answers)
    tries: tuple[Snippet, ...] = ()
    answered_inputs: tuple[Snippet, ...] = ()  # a model's, from the posted verdict, once there is an answer
    warnings: tuple[str, ...] = ()
    checks: tuple[Fact, ...] = ()  # what the project's own checks say

    @property
    def left_out(self) -> tuple[LeftOut, ...]:
        fork = "it is from a fork, and waits for a maintainer's `/judge` or approval"
        late = f"it came after the {len(self.candidates)} that `max-candidates` allows"
        waiting = (LeftOut(label, late if wait == PAST_THE_LIMIT else fork) for label, wait in self.waiting.items())
        return (*self.found.left_out, *waiting)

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
        """A candidate's approver, and all else beside its code that its gate rests on; None if it does not run."""
        overrides = [override for override in self.overrides if override.label == label]
        failed = [(f.id, f.values["checks"]) for f in self.checks if f.candidate == label and f.id != UNFINISHED]
        decided = (*overrides, *self.answers.given, *self.tries, *failed)
        return next(((entry.origin.approved_by, decided) for entry in self.candidates if entry.label == label), None)


def review(github: GitHub, found: FoundContest, settings: Settings, admitted: Collection[Head] = ()) -> ReviewedContest:
    """`admitted` are the heads that this run has already taken on."""
    commands = posted_commands(github, found.threads, "run", "override", "accept", "reset", "answer", "try")
    reset = next((posted.comment for posted in reversed(commands) if posted.command.kind == "reset"), None)
    standing = [posted for posted in commands if reset is None or posted.comment.order > reset.order]
    approvals = {thread.subject.number: thread.approvals for thread in found.threads}
    consent = Consent(github, found, settings, commands, admitted)
    candidates: list[Candidate] = []
    waiting, overrides, warnings = {}, [], []
    for candidate in found.candidates:
        if len(candidates) == settings.max_candidates:
            waiting[candidate.label] = PAST_THE_LIMIT
            continue
        approver = _approver(github, candidate, approvals.get(candidate.number, ()))
        if not approver and (wait := consent.wait_of(candidate)):
            waiting[candidate.label] = wait
            continue
        candidates.append(as_candidate(candidate, found.found_by[candidate.label], approver))
        rulings = [posted for posted in standing if posted.command.label == candidate.label]
        in_force, lapsed = _overrides(github, candidate, rulings)
        overrides += in_force
        warnings += [lapsed] if lapsed else []
    answers = read_answers(github, found.threads, [each for each in standing if each.command.kind == "answer"], reset)
    tried = [posted.command.snippets for posted in standing if posted.command.kind == "try"]
    if len(tried) > MAX_TRIES:
        warnings.append(f"Only the last {MAX_TRIES} of the {len(tried)} `/judge try` comments were run.")
    if github.access_refused and any("/judge" in c.body[:20] for thread in found.threads for c in thread.comments):
        warnings.append(ACCESS_UNKNOWN)
    return ReviewedContest(
        found=found,
        candidates=tuple(candidates),
        waiting=waiting,
        overrides=tuple(overrides),
        answers=answers,
        tries=tuple(dict.fromkeys(snippet for snippets in tried[-MAX_TRIES:] for snippet in snippets)),
        answered_inputs=_posted_inputs(github, found) if answers.given else (),
        warnings=tuple(warnings),
    )


def _posted_inputs(github: GitHub, found: FoundContest) -> tuple[Snippet, ...]:
    """A tick edits that comment, so it cannot be trusted. These are only run, in the sandbox, like any input."""
    comments = (comment for thread in found.threads for comment in thread.comments)
    records = [record for each in comments if (record := read_record(each.body)) and github.is_the_judge(each.author)]
    return max(records, key=lambda record: record.judged_at).inputs if records else ()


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


def _overrides(
    github: GitHub, candidate: RemoteCandidate, rulings: Sequence[PostedCommand]
) -> tuple[list[Override], str]:
    """Those in force, and a warning if the latest is not.

    Each is compared with the push, since an author can give a commit any date. Editing a command does not renew it.
    """
    if not rulings:
        return [], ""
    last = rulings[-1]
    what = f"The `/judge {last.command.kind}` of {name(candidate.label)} by {code(last.comment.author)}"
    pushed = github.pushed_at(candidate)
    if pushed is None:
        return [], f"{what} does not count: GitHub does not show when its head was pushed."
    fresh = [posted for posted in rulings if pushed < posted.comment.created]
    in_force = [replace(posted.command.ruling, by=posted.comment.author) for posted in fresh if posted.command.ruling]
    return in_force, "" if fresh else f"{what} has lapsed: its head has changed since."


def _approver(github: GitHub, candidate: RemoteCandidate, approvals: Sequence[tuple[str, str]]) -> str:
    logins = sorted(login for login, commit in approvals if commit == candidate.commit and login != candidate.author)
    return next(filter(github.can_write, logins), "")

"""Judging one contest and publishing its verdict, for the Action and `judge issue` alike."""

import shlex
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

import msgspec

from judge.action import possible_rivals
from judge.action.bases import Bases
from judge.action.selection import Selector
from judge.app import session
from judge.errors import InfrastructureError, JudgeError
from judge.github import comments, fetching, publishing
from judge.github.maintainers import PAST_THE_LIMIT, ReviewedContest
from judge.github.publishing import JudgedContest
from judge.github.runner import Log
from judge.github.stamps import stamp
from judge.github.statuses import UNSWEPT, Gate
from judge.prose import code, count, name, names
from judge.report.escaping import markdown
from judge.settings.flags import answer_flags, reproduce_flags
from judge.sources.contest import build_contest
from judge.types.contest import Answer, Contest, Subject
from judge.types.verdict import ModelReview


@contextmanager
def guarded(gate: Gate | None, log: Log) -> Iterator[None]:
    """Whatever ends the block early, every commit that is owed a status gets `error`."""
    try:
        yield
    except BaseException as error:
        if gate:
            cause = "It was cancelled. Comment `/judge`." if isinstance(error, KeyboardInterrupt) else "See its log."
            gate.fail(log.redact(str(error)) if isinstance(error, JudgeError) else cause)
        raise


@dataclass(kw_only=True)
class GitHubJudge:
    bases: Bases
    selector: Selector
    log: Log
    gate: Gate | None  # None where the run writes nothing
    started: str
    prefer_container: bool
    answers: Sequence[Answer] = ()  # given as flags
    sweeping: bool = False
    problems: list[InfrastructureError] = field(default_factory=list)  # comments that could not be posted

    def claim(self, contest: ReviewedContest, *, commanded: bool) -> None:
        settings = self.bases.settings(contest.found.key.base)
        if self.gate and settings.min_score is not None:
            doubted = contest.reported if commanded or settings.require_recommended else self.selector.triggering
            commits = (candidate.commit for candidate in contest.reported)
            self.gate.claim(commits, settings.status_name, doubted=(c.commit for c in doubted), digest=contest.digest)

    def restart(self, contest: ReviewedContest) -> None:
        """Take on a contest that changed while it was judged, as a new run would."""
        self.log.info("The contest changed, and no other run has taken it up.")
        self.started = stamp()
        if self.gate:
            self.gate.started = self.started
        self.selector.expect(contest)
        self.claim(contest, commanded=False)

    def build(self, contest: ReviewedContest) -> Contest:
        """Fetch the candidates, and merge each with the base."""
        key, issue = contest.found.key, contest.found.issue
        site, repository, settings = self.bases.github.site, self.bases.repository, self.bases.settings(key.base)
        labels = [candidate.label for candidate in contest.running]
        self.log.info(f"Judging {count(len(labels), 'candidate')} on {code(key.base)}: {names(labels, 10)}.")
        fetching.fetch_candidates(repository, site, contest.running)
        fetching.fetch_acceptance(repository, site, self.bases.commit(key.base), settings.acceptance)
        subject = Subject(
            kind="issue",
            repository=site.repository,
            issue=key.issue,
            base=key.base,
            base_commit=self.bases.commit(key.base),
            left_out=contest.left_out,
            reproduce=self._reproduce(contest),
            judged_at=self.started,
        )
        # Only the issue sets the task. A pull request's title and description are written by its author.
        return build_contest(
            repository,
            title=issue.title if issue else f"Changes to {key.base}",
            issue_text=issue.body if issue else "",
            subject=subject,
            candidates=contest.candidates,
            settings=settings,
            answers=(*contest.answers.given, *self.answers),
            tries=contest.tries,
        )

    def ask_ahead(self, contest: ReviewedContest, room: int) -> ModelReview | None:
        """A model's inputs for other jobs to run, as many as fit in `room` bytes. No candidate's code runs here."""
        settings = self.bases.settings(contest.found.key.base)
        has_work = settings.llm_model and contest.running
        model = session.open_model(self.build(contest), self.bases.repository, settings) if has_work else None
        if model is None:
            return None
        review = model.inputs_ahead()
        inputs = list(dict.fromkeys([*contest.answered_inputs, *review.inputs]))
        while inputs and len(msgspec.json.encode(inputs)) > room:
            inputs.pop()
        return replace(review, inputs=tuple(inputs))

    def judge(
        self, contest: ReviewedContest, shards: Sequence[Path] | None = None, ahead: ModelReview | None = None
    ) -> JudgedContest:
        """`ahead` has the model's inputs that were run for the `shards`."""
        if shards is None:
            ahead = ModelReview(model="", inputs=contest.answered_inputs)
        base, verdict = contest.found.key.base, None
        settings = self.bases.settings(base)
        if contest.candidates:
            verdict = session.judge_contest(
                self.build(contest),
                self.bases.repository,
                settings,
                prefer_container=self.prefer_container,
                progress=self.log.info,
                overrides=contest.overrides,
                shards=shards,
                known=contest.checks,
                ahead=ahead,
            )
            verdict = replace(verdict, warnings=(*verdict.warnings, *contest.warnings))
        else:
            self.selector.notices += [f"{name(left.label)} was left out: {left.reason}." for left in contest.left_out]
        templates = session.base_templates(self.bases.repository, self.bases.commit(base))
        return JudgedContest(verdict=verdict, contest=contest, settings=settings, templates=templates)

    def latest(self, contest: ReviewedContest) -> ReviewedContest:
        self.selector.look_again()
        return self.selector.contest(contest.found.key)

    def publish(
        self, judged: JudgedContest, latest: ReviewedContest, *, asked: bool, full_url: str, complete: bool = True
    ) -> bool:
        """Set the statuses and post the comments. True if the contest has changed, and no run has taken that up.

        `complete` says that the evidence was gathered for the contest as it was judged.
        """
        changed = judged.contest.digest != latest.digest
        if (changed or not complete) and self.gate and self.selector.is_taken(latest):
            self.gate.release(candidate.commit for candidate in latest.found.reported_here)
            return False
        if judged.verdict and changed:
            warnings = (*judged.verdict.warnings, publishing.CHANGED)
            judged = replace(judged, verdict=replace(judged.verdict, warnings=warnings))
        if self.gate and judged.settings.min_score is not None:
            publishing.set_statuses(self.gate, judged, latest, self._seal(judged) if complete and not changed else "")
            for pull in latest.found.out_of_scope:
                self.selector.excuse(pull)
        self.problems += publishing.post_comments(
            self.bases.github, judged, latest, asked=asked, started=self.started, full_url=full_url
        )
        return changed

    def _seal(self, judged: JudgedContest) -> str:
        """An answer starts a run that cannot save the cache, so a sweep fills it while the question is open."""
        awaits_answer = judged.verdict and judged.verdict.questions and not self.sweeping
        return judged.contest.digest + (UNSWEPT if awaits_answer else "")

    def suggest_rivals(self, contest: ReviewedContest) -> None:
        """Only advice, so a failure here does not fail the run."""
        settings = self.bases.settings(contest.found.key.base)
        rivals = {each.label for each in contest.found.candidates} | {each.label for each in contest.left_out}
        triggering = {candidate.label for candidate in self.selector.triggering}
        for pull in contest.reported:
            try:
                wanted = pull.label in triggering and pull.number
                if wanted and (text := possible_rivals.suggestion(self.bases, self.selector.finder, pull, rivals)):
                    self.selector.notices.append(text)
                    if settings.comment != "none" and settings.comment_alone != "never":
                        body = markdown(text, in_table=False)
                        comments.post_once(self.bases.github, wanted, possible_rivals.MARKER, body)
            except InfrastructureError as error:
                self.log.warning(str(error))

    def _reproduce(self, contest: ReviewedContest) -> str:
        key, github = contest.found.key, self.bases.github
        number, named = key.issue, list(key.named)
        first = next((pull for pull in contest.found.reported_here if pull.number), None)
        if first and (not number or key.base != github.default_branch) and named in ([], [first.label]):
            number, named = first.number, []  # a pull request stands for its base too
        target = f"{github.site.repository}#{number}" if number else github.site.repository
        flags = ["--candidates", ",".join(named)] if named else []
        flags += answer_flags(self.answers)
        if any(wait != PAST_THE_LIMIT for wait in contest.waiting.values()):
            flags += ["--forks", "trusted"]  # a terminal runs them all unless told
        in_file = session.base_settings(self.bases.repository, self.bases.commit(key.base))
        return shlex.join(["judge", "issue", target, *flags, *reproduce_flags(self.bases.settings(key.base), in_file)])

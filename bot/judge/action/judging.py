"""One run against GitHub, shared by the Action and `judge issue`: discover, judge, publish."""

import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from judge.app import session
from judge.errors import InfrastructureError, InputError, JudgeError
from judge.git import Repository
from judge.github import fetching, publishing
from judge.github.api import GitHub
from judge.github.discovery import ContestKey, Finder, FoundContest, scope_problem
from judge.github.events import MergeGroup, Trigger
from judge.github.facts import RemoteCandidate, Status
from judge.github.maintainers import WAITING, ReviewedContest, line_up
from judge.github.publishing import JudgedContest
from judge.github.runner import Log
from judge.github.statuses import Gate
from judge.model.contest import Contest, Subject
from judge.prose import code, count, name, names
from judge.settings import Settings, needing
from judge.settings.flags import reproduce_flags
from judge.settings.values import Trust
from judge.sources.contest import build_contest

OUT_OF_SCOPE = "Not in scope"


@dataclass(frozen=True)
class Base:
    commit: str
    settings: Settings


@dataclass(frozen=True)
class PreparedContest:
    arena: ContestKey
    base: Base
    lineup: ReviewedContest


@contextmanager
def guarded(gate: Gate | None, log: Log) -> Iterator[None]:
    """Whatever ends the block early, every head that is owed a status gets `error`."""
    try:
        yield
    except BaseException as error:
        if gate:
            cause = "It was cancelled. Comment `/judge`." if isinstance(error, KeyboardInterrupt) else "See its log."
            gate.fail(log.redact(str(error)) if isinstance(error, JudgeError) else cause)
        raise


@dataclass(kw_only=True)
class GitHubJudge:
    github: GitHub
    repository: Repository
    log: Log
    gate: Gate | None  # None where the run writes nothing
    given: Mapping[str, object]
    source: str
    restrict: Callable[[Settings], Settings]  # takes out what this entry point does not honour
    started: str
    prefer_container: bool
    pinned: Mapping[str, str] = field(default_factory=dict)  # base commits, by branch
    bases: dict[str, Base] = field(default_factory=dict)
    heads: list[RemoteCandidate] = field(default_factory=list)  # those that the event is about
    notices: list[str] = field(default_factory=list)  # why something was not judged

    def base(self, branch: str) -> Base:
        if branch not in self.bases:
            commit = fetching.fetch_base(self.repository, self.github.site, branch, self.pinned.get(branch, ""))
            settings = session.base_settings(self.repository, commit, self.given, self.source)
            if branch != self.github.default_branch:
                # Whoever can push a branch can make it a base, and so write its settings.
                default = self.base(self.github.default_branch).commit
                trusted = session.base_settings(self.repository, default, self.given, self.source)
                settings = replace(settings, **{key: getattr(trusted, key) for key in needing(Trust.DEFAULT_BRANCH)})
            self.bases[branch] = Base(commit, self.restrict(settings))
        return self.bases[branch]

    def discover(self, trigger: Trigger, status_name: str) -> list[PreparedContest]:
        """The contests to judge. Heads that need no run get their status here."""
        if trigger.merge_group:
            self._merge_group(trigger.merge_group, status_name)
            return []
        self._owe([trigger.commit], status_name)
        directory = Finder(self.github)
        self.heads = directory.heads_of(trigger)
        pulls = [head for head in self.heads if head.number and head.state == "OPEN"]
        if self.gate:
            self.gate.release([trigger.commit])
        self._owe([head.commit for head in pulls], status_name)
        for head in pulls:
            self._expect([head.commit], self._settings(head.base))
        idle = [head for head in pulls if self._set_aside(head, directory)]
        heads = [head for head in self.heads if head not in idle]
        if idle and not heads:
            return []
        matches = [self._match(arena, directory) for arena in directory.arenas(trigger, heads, self._settings)]
        return [match for match in matches if not self._only_waits(match, trigger)]

    def resume(self, trigger: Trigger, arenas: Sequence[ContestKey]) -> list[PreparedContest]:
        """The contests that an earlier job discovered, as they now stand."""
        directory = Finder(self.github)
        self.heads = directory.heads_of(trigger)
        return [self._match(arena, directory) for arena in arenas]

    def claim(self, match: PreparedContest, *, commanded: bool) -> None:
        settings, heads = match.base.settings, match.lineup.heads
        if self.gate and settings.min_score is not None:
            doubted = heads if commanded or settings.require_recommended else self.heads
            self.gate.claim((h.commit for h in heads), settings.status_name, doubted=(h.commit for h in doubted))

    def contest(self, match: PreparedContest) -> Contest:
        site, lineup, issue = self.github.site, match.lineup, match.lineup.field.issue
        labels = [entrant.label for entrant in lineup.entrants]
        self.log.info(f"Judging {count(len(labels), 'candidate')} on {code(match.arena.base)}: {names(labels, 10)}.")
        heads = [rival.head for rival in lineup.field.rivals if rival.head.label in labels]
        fetching.fetch_heads(self.repository, site, heads)
        fetching.fetch_acceptance(self.repository, site, match.base.commit, match.base.settings.acceptance)
        subject = Subject(
            kind="issue",
            repository=site.repository,
            issue=match.arena.issue,
            base=match.arena.base,
            base_commit=match.base.commit,
            left_out=lineup.left_out,
            reproduce=self._reproduce(match),
            judged_at=self.started,
        )
        # A pull request's own title and description are its author's plea, and never the task.
        return build_contest(
            self.repository,
            title=issue.title if issue else f"Changes to {match.arena.base}",
            issue_text=issue.body if issue else "",
            subject=subject,
            entrants=lineup.entrants,
            settings=match.base.settings,
        )

    def judge(self, match: PreparedContest, shards: Sequence[Path] | None = None) -> JudgedContest:
        settings, lineup, verdict = match.base.settings, match.lineup, None
        if lineup.entrants:
            verdict = session.judge_contest(
                self.contest(match),
                self.repository,
                settings,
                prefer_container=self.prefer_container,
                progress=self.log.info,
                overrides=lineup.overrides,
                shards=shards,
            )
            verdict = replace(verdict, warnings=(*verdict.warnings, *lineup.warnings))
        else:
            self.notices += [f"{name(left.label)} was left out: {left.reason}." for left in lineup.left_out]
        templates = session.base_templates(self.repository, match.base.commit)
        return JudgedContest(verdict=verdict, judged=lineup, latest=lineup, settings=settings, templates=templates)

    def publish(
        self, match: PreparedContest, result: JudgedContest, *, asked: bool, full_url: str
    ) -> list[InfrastructureError]:
        """Set the statuses and post the comments. Returns the comments' failures, which leave the statuses true."""
        directory = Finder(self.github)
        latest = line_up(self.github, self._field(match.arena, directory), result.settings)
        result = replace(result, latest=latest)
        if result.verdict and not result.judged.same_as(latest):
            warnings = (*result.verdict.warnings, publishing.CHANGED)
            result = replace(result, verdict=replace(result.verdict, warnings=warnings))
        if self.gate and result.settings.min_score is not None:
            publishing.set_statuses(self.gate, result)
            for head in latest.field.out_of_scope:
                self._excuse(head, directory)
        return publishing.post_comments(self.github, result, asked=asked, started=self.started, full_url=full_url)

    def _settings(self, branch: str) -> Settings:
        return self.base(branch).settings

    def _owe(self, commits: Sequence[str], status_name: str) -> None:
        if self.gate:
            self.gate.owe(commits, status_name)

    def _expect(self, commits: Sequence[str], settings: Settings) -> None:
        """Now that the settings are known, so is whether these heads get a status, and under which name."""
        if self.gate and settings.min_score is None:
            self.gate.release(commits)
        else:
            self._owe(commits, settings.status_name)

    def _field(self, arena: ContestKey, directory: Finder) -> FoundContest:
        """A commit has one status, so a pass on a laxer base must not open the default branch's gate."""
        found, default = directory.field(arena, self._settings(arena.base)), self.github.default_branch
        if arena.base == default or self._settings(default).min_score is None:
            return found
        pulls = (pull for pull in directory.pulls.values() if pull.base == default)
        taken = {pull.commit for pull in pulls if not scope_problem(pull, self._settings(default))}
        rivals = (replace(rival, at_home=False) if rival.head.commit in taken else rival for rival in found.rivals)
        return replace(found, rivals=tuple(rivals))

    def _match(self, arena: ContestKey, directory: Finder) -> PreparedContest:
        base = self.base(arena.base)
        found = self._field(arena, directory)
        self._expect([rival.head.commit for rival in found.rivals if rival.at_home], base.settings)
        if len(found.rivals) > 4 * base.settings.max_candidates:  # forks that wait do not count, within reason
            raise InputError(
                f"There are {len(found.rivals)} candidates; the limit is {base.settings.max_candidates}. "
                "Filter them with `authors` or `labels`, or raise `max-candidates`."
            )
        return PreparedContest(arena, base, line_up(self.github, found, base.settings))

    def _set_aside(self, head: RemoteCandidate, directory: Finder) -> bool:
        """Whether a pull request is outside the filters, and its rivals' verdict is therefore still true."""
        settings = self._settings(head.base)
        reason = scope_problem(head, settings)
        if not reason:
            return False
        self.notices.append(f"{name(head.label)} is not in scope: {reason}.")
        if settings.min_score is None:
            return True
        # One that has just left the filters has also left a contest.
        before = self.gate.current(head.commit, settings.status_name) if self.gate else None
        self._excuse(head, directory)
        return before is None or before.description.startswith(OUT_OF_SCOPE)

    def _excuse(self, head: RemoteCandidate, directory: Finder) -> None:
        settings = self._settings(head.base)
        if self.gate and not directory.shares_commit(head, self._settings):
            status = Status("success", f"{OUT_OF_SCOPE}: {scope_problem(head, settings)}.")
            self.gate.settle({head.commit: status}, settings.status_name)

    def _only_waits(self, match: PreparedContest, trigger: Trigger) -> bool:
        """A stranger's push changes nothing for the rivals, so it does not spend a run on them."""
        waiting = [head for head in match.lineup.waiting if head.label in {head.label for head in self.heads}]
        if trigger.remark or not waiting or len(waiting) < len(self.heads):
            return False
        settings = match.base.settings
        self.notices += [f"{name(head.label)} was not run. {WAITING}" for head in waiting]
        if self.gate and settings.min_score is not None:
            self.gate.settle({head.commit: Status("pending", WAITING) for head in waiting}, settings.status_name)
            self.gate.release(rival.head.commit for rival in match.lineup.field.rivals)
        return True

    def _merge_group(self, group: MergeGroup, status_name: str) -> None:
        self._owe([group.commit], status_name)
        settings = self._settings(group.base)
        self._expect([group.commit], settings)
        if self.gate and settings.min_score is not None:
            self.notices.append(self.gate.settle_merge_group(group, settings.status_name).description)

    def _reproduce(self, match: PreparedContest) -> str:
        arena, rivals = match.arena, match.lineup.field.rivals
        number, named = arena.issue, list(arena.named)
        first = next((rival.head for rival in rivals if rival.head.number and rival.at_home), None)
        if first and (not number or arena.base != self.github.default_branch) and named in ([], [first.label]):
            number, named = first.number, []  # a pull request stands for its base too
        target = f"{self.github.site.repository}#{number}" if number else self.github.site.repository
        flags = ["--candidates", ",".join(named)] if named else []
        flags += reproduce_flags(match.base.settings, session.base_settings(self.repository, match.base.commit))
        return shlex.join(["judge", "issue", target, *flags])

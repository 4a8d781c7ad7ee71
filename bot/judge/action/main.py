"""The Action: one step of a workflow, from its inputs and event to its exit code."""

import json
import sys
import tempfile
import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import msgspec

from judge.action import inputs
from judge.action.bases import Bases
from judge.action.conversation import Conversation
from judge.action.files import OutputFolder, shard_name
from judge.action.inputs import MAX_PLANNED_INPUTS, SOURCE, JobPlan, PlannedContest
from judge.action.judging import GitHubJudge, guarded
from judge.action.report import StepReport
from judge.action.selection import Selector
from judge.action.sweep import sweep
from judge.app import session
from judge.errors import InfrastructureError, InputError, JudgeError
from judge.git import Repository
from judge.github.api import GitHub
from judge.github.connection import RefusedError, find_site
from judge.github.events import Trigger, read_event
from judge.github.facts import Status
from judge.github.maintainers import ReviewedContest
from judge.github.publishing import CHANGED
from judge.github.runner import Log
from judge.github.stamps import stamp
from judge.github.statuses import Gate
from judge.prose import code, listing
from judge.settings import Settings, apply

MAX_ROUNDS = 3  # of judging a contest that keeps changing
FORK_ADVICE = "A fork's own run never gets a token that can write: use the `workflow_run` form of the workflow."


def run_action(environment: Mapping[str, str]) -> int:
    log = Log(sys.stderr, inputs.secrets(environment))
    try:
        return Action(environment, log).run()
    except JudgeError as error:
        log.error(str(error))
        return error.exit_code
    except Exception as error:
        # Python would print the traceback raw, with whatever text of a candidate's it holds.
        for line in "".join(traceback.format_tb(error.__traceback__)).splitlines():
            log.info(line)
        log.error(f"The judge failed: {code(f'{type(error).__name__}: {error}', 500)}.")
        return InfrastructureError.exit_code


class Action:
    def __init__(self, environment: Mapping[str, str], log: Log) -> None:
        self.environment, self.log = environment, log
        self.inputs, self.given = inputs.split_inputs(environment)
        self.workspace = Path(environment.get("GITHUB_WORKSPACE") or ".")
        self.folder = OutputFolder(self.workspace, self.inputs.output_dir)
        self.report = StepReport(environment, log, self.folder)
        self.mode = ""

    def run(self) -> int:
        with self.report:
            if self.inputs.problem:
                return self._problem()
            payload = inputs.read_payload(self.environment)
            site = find_site(self.environment.get("GITHUB_REPOSITORY", ""), self.environment, self.inputs.github_token)
            event = self.environment.get("GITHUB_EVENT_NAME", "")
            github, trigger = GitHub(site), read_event(event, payload)
            # A run that cannot start sets `error` too.
            owed = {trigger.commit: self._status_name()} if trigger.commit else {}
            with guarded(self._gate(github, stamp(), owed), self.log):
                self.mode, plan = inputs.read_mode(self.inputs), inputs.read_plan(self.inputs)
                inputs.check_inputs(self.given)
                trigger = inputs.complete_trigger(trigger, self.inputs, event, payload, site)
            if self.environment.get("GITHUB_RUN_ATTEMPT", "1") != "1":
                trigger = replace(trigger, routine=False)  # someone pressed "Re-run"
            with self._open(GitHub(site, plan.default_branch), plan) as judge:
                exit_code = self._perform(judge, trigger, plan)
            if refused := [code(field) for field in sorted(judge.bases.github.refused_fields)]:
                self.log.info(f"GitHub refuses this token {listing(refused, 10)}. The judge did without.")
            if judge.gate and judge.gate.refusal:
                from_fork = any(candidate.from_fork for candidate in judge.selector.triggering)
                self.log.error(f"{judge.gate.refusal} {FORK_ADVICE if from_fork else ''}")
                return InfrastructureError.exit_code
            return exit_code

    def _perform(self, judge: GitHubJudge, trigger: Trigger, plan: JobPlan) -> int:
        github, publishes = judge.bases.github, self.mode in ("judge", "publish")
        judge.sweeping = trigger.sweep
        if self.mode == "evaluate" and plan.contests is not None:
            self._evaluate(judge, [planned.to_run(github) for planned in plan.contests], plan)
            return 0
        conversation, command = None, None
        if event := trigger.comment:
            conversation = Conversation(
                github=github, event=event, report=self.report, log=self.log, may_post=publishes
            )
            command = conversation.command()
        contests = [] if conversation and not command and not plan.contests else self._contests(judge, trigger, plan)
        if self.mode in ("judge", "discover"):
            for contest in contests:
                judge.claim(contest, commanded=command is not None)
        if not publishes:
            if self.mode == "evaluate":
                self._evaluate(judge, contests, plan)
            else:
                self._plan(judge, contests)
            self.report.notices(judge.selector.notices)
            return 0
        is_sound = conversation and command and conversation.check(command, contests, judge.selector.finder.snapshot)
        for contest in contests:
            self._conclude(judge, contest, plan, asked=command is not None, share=len(contests))
        if is_sound and conversation and command and command.kind == "try" and self.report.verdicts:
            conversation.show_trials(self.report.verdicts[0])
        return self._finish(judge, trigger)

    def _contests(self, judge: GitHubJudge, trigger: Trigger, plan: JobPlan) -> list[ReviewedContest]:
        selector = judge.selector
        if plan.contests is None and trigger.sweep and judge.gate:
            return sweep(selector, judge.bases, judge.gate)
        if plan.contests is None:
            return selector.select(trigger, self._status_name())
        if plan.contests:
            selector.triggering = selector.finder.triggering(trigger)
        selector.admitted.update((each.number, each.commit) for planned in plan.contests for each in planned.candidates)
        contests = [selector.contest(planned.key) for planned in plan.contests]
        for contest in contests:
            selector.expect(contest)
        return contests

    def _plan(self, judge: GitHubJudge, contests: list[ReviewedContest]) -> None:
        reviews = [judge.ask_ahead(contest, MAX_PLANNED_INPUTS // len(contests)) for contest in contests]
        plan = JobPlan(
            started=judge.started,
            bases=judge.bases.commits,
            default_branch=judge.bases.github.default_branch if contests else "",
            contests=tuple(map(PlannedContest.of, contests, reviews)),
            known=judge.selector.finder.snapshot.known if contests else (),
            owed=judge.gate.owed if judge.gate else {},
        )
        shards = [shard_name(contest.found.key, each.label) for contest in contests for each in contest.running]
        self.report.outputs |= {"matrix": json.dumps(shards), "plan": msgspec.json.encode(plan).decode()}

    def _finish(self, judge: GitHubJudge, trigger: Trigger) -> int:
        if judge.gate:
            judge.gate.close(Status("pending", CHANGED))
        self.report.notices(judge.selector.notices)
        if not self.report.said_something:
            self.report.notices([_nothing_found(trigger)])
        for problem in judge.problems:
            (self.log.warning if isinstance(problem, RefusedError) else self.log.error)(str(problem))
        if not all(isinstance(problem, RefusedError) for problem in judge.problems):
            return InfrastructureError.exit_code
        return 0 if trigger.sweep else self.report.exit_code  # GitHub mails someone about each failed scheduled run

    def _conclude(
        self, judge: GitHubJudge, contest: ReviewedContest, plan: JobPlan, *, asked: bool, share: int
    ) -> None:
        """Judge and publish. No run starts for some pushes, so a change that nobody has taken up is judged here."""
        shards = self.folder.shards(contest.found.key) if self.mode == "publish" else None
        complete = shards is None or any(planned.covers(contest) for planned in plan.contests or ())
        judged, url = judge.judge(contest, shards, plan.review_of(contest)), self._run_url(judge.bases.github)
        try:
            for rounds_left in reversed(range(MAX_ROUNDS if shards is None else 1)):
                # Ranking shards takes seconds, unless a model is asked.
                contest = judge.latest(contest) if shards is None or judged.settings.llm_model else contest
                if not judge.publish(judged, contest, asked=asked, full_url=url, complete=complete) or not rounds_left:
                    break
                judge.restart(contest)
                judged = judge.judge(contest)
        finally:
            self.report.verdict(judged, [candidate.label for candidate in judge.selector.triggering], share)
        judge.suggest_rivals(contest)

    def _evaluate(self, judge: GitHubJudge, contests: list[ReviewedContest], plan: JobPlan) -> None:
        wanted: list[tuple[ReviewedContest, str | None]] = []
        for contest in contests:
            labels = [candidate.label for candidate in contest.running]
            if shard := self.inputs.shard:
                wanted += [(contest, label) for label in labels if shard_name(contest.found.key, label) == shard]
            elif labels:
                wanted.append((contest, None))
        for contest, only in wanted:
            review = plan.review_of(contest)
            evidence = session.gather_shard(
                judge.build(contest),
                judge.bases.repository,
                judge.bases.settings(contest.found.key.base),
                only=only,
                prefer_container=True,
                progress=self.log.info,
                snippets=review.inputs if review else (),
            )
            self.folder.write_shard(shard_name(contest.found.key, only), evidence)
        if self.inputs.shard and not wanted:
            self.report.notices([f"No candidate belongs to the shard {code(self.inputs.shard)} any more."])

    def _problem(self) -> int:
        from judge.app.problem import judge_folder

        if inputs.read_mode(self.inputs) != "judge":
            raise InputError("A `problem` is judged in one job. Take out `mode`.")
        settings = inputs.check_inputs(self.given)
        inputs.refuse_secrets(settings)
        folder = self.workspace / self.inputs.problem
        if not folder.is_dir():
            raise InputError(f"`problem` {code(self.inputs.problem)} is no folder. Check the repository out first.")
        self.report.problem(
            judge_folder(folder, settings, trusted=False, prefer_container=True, progress=self.log.info)
        )
        return self.report.exit_code

    @contextmanager
    def _open(self, github: GitHub, plan: JobPlan) -> Iterator[GitHubJudge]:
        gate = self._gate(github, plan.started, plan.owed)
        with (
            guarded(gate, self.log),
            tempfile.TemporaryDirectory(prefix="judge-") as scratch,
            Repository.create(Path(scratch, "repository")) as repository,
        ):
            bases = Bases(
                github=github,
                repository=repository,
                given=self.given,
                source=SOURCE,
                restrict=lambda settings: self._restrict(github, settings),
                pinned=plan.bases,
            )
            selector = Selector(bases, gate, plan.known)
            yield GitHubJudge(
                bases=bases, selector=selector, log=self.log, gate=gate, started=plan.started, prefer_container=True
            )

    def _restrict(self, github: GitHub, settings: Settings) -> Settings:
        inputs.refuse_secrets(settings)
        if not settings.cache_dir:
            return settings
        if inputs.runs_on_default_branch(self.environment, github.default_branch):
            self.folder.adopt(settings.cache_dir)
            return replace(settings, cache_dir=str(self.workspace / settings.cache_dir))
        self.log.info("`cache-dir` is ignored: on this event, a candidate's own workflow could have saved the cache.")
        return replace(settings, cache_dir="")

    def _gate(self, github: GitHub, started: str, owed: Mapping[str, str]) -> Gate | None:
        if self.inputs.mode.lower() == "evaluate":
            return None
        return Gate(github, url=self._run_url(github), started=started, owed=owed)

    def _run_url(self, github: GitHub) -> str:
        identifier = self.environment.get("GITHUB_RUN_ID")
        return f"{github.site.url}/actions/runs/{identifier}" if identifier else f"{github.site.url}/actions"

    def _status_name(self) -> str:
        """The name to fail under before the settings file has been read."""
        with suppress(InputError):
            return apply(Settings(), {"status-name": self.given.get("status-name")}, SOURCE).status_name
        return Settings().status_name


def _nothing_found(trigger: Trigger) -> str:
    if trigger.number or trigger.commit or trigger.merge_group or trigger.sweep:
        return "There is nothing to judge."
    return "This event names no contest. To judge one, give the `issue` or `candidates` input."

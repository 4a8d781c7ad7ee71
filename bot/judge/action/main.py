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
from judge.action.files import OutputFolder, shard_name
from judge.action.inputs import SOURCE, Plan
from judge.action.judging import GitHubJudge, PreparedContest, guarded
from judge.action.report import StepReport
from judge.app import session
from judge.errors import InfrastructureError, InputError, JudgeError
from judge.git import Repository
from judge.github import comments
from judge.github.api import GitHub
from judge.github.connection import RefusedError, find_site
from judge.github.events import CommentEvent, Trigger, read_event
from judge.github.facts import Status
from judge.github.publishing import CHANGED
from judge.github.runner import Log
from judge.github.stamps import stamp
from judge.github.statuses import Gate
from judge.prose import code, name, names
from judge.ranking.overrides import Command, parse_command
from judge.settings import Settings, apply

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
            # A run that cannot start owes its head an `error` too.
            owed = {trigger.commit: self._status_name()} if trigger.commit else {}
            with guarded(self._gate(github, stamp(), owed), self.log):
                self.mode, plan = inputs.read_mode(self.inputs), inputs.read_plan(self.inputs)
                inputs.check_inputs(self.given)
                trigger = inputs.complete_trigger(trigger, self.inputs, event, payload, site)
            with self._open(github, plan) as run:
                exit_code = self._perform(run, trigger, plan)
            if run.gate and run.gate.refusal:
                self.log.error(f"{run.gate.refusal} {FORK_ADVICE if any(h.from_fork for h in run.heads) else ''}")
                return InfrastructureError.exit_code
            return exit_code

    def _perform(self, run: GitHubJudge, trigger: Trigger, plan: Plan) -> int:
        command = self._command(run.github, trigger.remark) if trigger.remark else None
        if plan.contests:
            matches = run.resume(trigger, plan.contests)
        elif plan.contests is None and (command or not trigger.remark):
            matches = run.discover(trigger, self._status_name())
        else:
            matches = []
        if self.mode in ("judge", "discover"):
            for match in matches:
                run.claim(match, commanded=command is not None)
        if self.mode in ("judge", "publish"):
            return self._publish(run, trigger, command, matches)
        if self.mode == "evaluate":
            self._evaluate(run, matches)
        else:
            self._plan(run, matches)
        self.report.notices(run.notices)
        return 0

    def _plan(self, run: GitHubJudge, matches: list[PreparedContest]) -> None:
        plan = Plan(
            started=run.started,
            bases={branch: base.commit for branch, base in run.bases.items()},
            contests=tuple(match.arena for match in matches),
            owed=run.gate.owed if run.gate else {},
        )
        shards = [shard_name(match.arena, entrant.label) for match in matches for entrant in match.lineup.entrants]
        self.report.outputs |= {"matrix": json.dumps(shards), "plan": msgspec.json.encode(plan).decode()}

    def _publish(
        self, run: GitHubJudge, trigger: Trigger, command: Command | None, matches: list[PreparedContest]
    ) -> int:
        if trigger.remark and command and command.label:
            self._check_label(run.github, trigger.remark, command.label, matches)
        problems = []
        for match in matches:
            result = run.judge(match, self.folder.shards(match.arena) if self.mode == "publish" else None)
            self.report.verdict(result, [head.label for head in run.heads], share=len(matches))
            problems += run.publish(match, result, asked=command is not None, full_url=self._run_url(run.github))
        if run.gate:
            run.gate.close(Status("pending", CHANGED))
        self.report.notices(run.notices)
        if not self.report.said_something:
            self.report.notices([_nothing_found(trigger)])
        for problem in problems:
            (self.log.warning if isinstance(problem, RefusedError) else self.log.error)(str(problem))
        if not all(isinstance(problem, RefusedError) for problem in problems):
            return InfrastructureError.exit_code
        return self.report.exit_code

    def _evaluate(self, run: GitHubJudge, matches: list[PreparedContest]) -> None:
        wanted: list[tuple[PreparedContest, str | None]] = []
        for match in matches:
            labels = [entrant.label for entrant in match.lineup.entrants]
            if self.inputs.shard:
                wanted += [(match, label) for label in labels if shard_name(match.arena, label) == self.inputs.shard]
            elif labels:
                wanted.append((match, None))
        for match, only in wanted:
            evidence = session.gather_shard(
                run.contest(match),
                run.repository,
                match.base.settings,
                only=only,
                prefer_container=True,
                progress=self.log.info,
            )
            self.folder.write_shard(shard_name(match.arena, only), evidence)
        if self.inputs.shard and not wanted:
            run.notices.append(f"No candidate belongs to the shard {code(self.inputs.shard)} any more.")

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

    def _command(self, github: GitHub, remark: CommentEvent) -> Command | None:
        """What a comment asks for, if its author may ask. Withdrawing a command asks for a new verdict."""
        command, mistake = None, ""
        with suppress(InputError):
            command = parse_command(remark.earlier_body) and Command(kind="run")
        try:
            command = parse_command(remark.body) or command
        except InputError as error:
            mistake = str(error)
        if not command and not mistake:
            self.report.notices(["The comment is no `/judge` command."])
        elif not github.can_write(remark.author):
            self.report.notices([f"Only people with write access can use `/judge`; {code(remark.author)} has none."])
            return None
        elif mistake:
            self._reply(github, remark, mistake)
        return command

    def _check_label(self, github: GitHub, remark: CommentEvent, label: str, matches: list[PreparedContest]) -> None:
        labels = {rival.head.label for match in matches for rival in match.lineup.field.rivals}
        if label not in labels:
            others = f" The candidates are {names(labels, 10)}." if labels else ""
            self._reply(github, remark, f"{name(label)} is not a candidate here.{others}")

    def _reply(self, github: GitHub, remark: CommentEvent, sentence: str) -> None:
        self.report.notices([sentence])
        if self.mode in ("judge", "publish"):
            try:
                comments.reply(github, remark, sentence)
            except RefusedError as error:
                self.log.warning(str(error))

    @contextmanager
    def _open(self, github: GitHub, plan: Plan) -> Iterator[GitHubJudge]:
        gate = self._gate(github, plan.started, plan.owed)
        with (
            guarded(gate, self.log),
            tempfile.TemporaryDirectory(prefix="judge-") as scratch,
            Repository.create(Path(scratch, "repository")) as repository,
        ):
            yield GitHubJudge(
                github=github,
                repository=repository,
                log=self.log,
                gate=gate,
                given=self.given,
                source=SOURCE,
                restrict=lambda settings: self._restrict(github, settings),
                started=plan.started,
                prefer_container=True,
                pinned=plan.bases,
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
    if trigger.number or trigger.commit or trigger.merge_group:
        return "There is nothing to judge."
    return "This event names no contest. To judge one, give the `issue` or `candidates` input."

"""What the runner hands the Action: its inputs, the event, and where the run is."""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, Self

import msgspec

from judge.errors import InputError
from judge.files import MEGABYTE, read_text
from judge.github.api import GitHub
from judge.github.connection import Site
from judge.github.discovery import ContestKey, FoundContest
from judge.github.events import PULL_EVENTS, Trigger, parse_target
from judge.github.facts import RemoteCandidate
from judge.github.fetching import COMMIT
from judge.github.maintainers import ReviewedContest, as_candidate
from judge.github.stamps import STAMP, stamp
from judge.github.syntax import parse_command
from judge.prose import code
from judge.settings import OPTIONS, Settings, apply
from judge.settings.values import choice, known, words
from judge.types.contest import Snippet
from judge.types.verdict import ModelReview

SOURCE = "the workflow's inputs"
MODES = ("judge", "discover", "evaluate", "publish")
PLAN_VERSION = 3
MAX_PLANNED_INPUTS = 48_000  # bytes; a plan travels in one variable, which holds 128 KiB
MAX_EVENT_BYTES = 25 * MEGABYTE  # GitHub's own limit
SECRET_VARIABLES = (
    "INPUT_GITHUB-TOKEN",
    "GITHUB_TOKEN",
    "GH_TOKEN",
    "ACTIONS_RUNTIME_TOKEN",
    "ACTIONS_ID_TOKEN_REQUEST_TOKEN",
    "JUDGE_LLM_KEY",
    "JUDGE_CACHE_KEY",
    "JUDGE_REGISTRY_PASSWORD",
)


@dataclass(frozen=True, kw_only=True)
class Inputs:
    """The inputs that belong to one run, and so are no settings."""

    github_token: str = ""
    issue: str = ""
    candidates: str = ""
    problem: str = ""
    mode: str = ""
    plan: str = ""
    shard: str = ""
    output_dir: str = ""


RUN_INPUTS = tuple(entry.name.replace("_", "-") for entry in fields(Inputs))


@dataclass(frozen=True, kw_only=True)
class PlannedContest:
    key: ContestKey
    candidates: tuple[RemoteCandidate, ...]  # those that may run, so that `evaluate` need not find them again
    tries: tuple[Snippet, ...] = ()
    review: ModelReview | None = field(default=None, compare=False)  # so that `evaluate` needs no key for a model

    @classmethod
    def of(cls, contest: ReviewedContest, review: ModelReview | None = None) -> Self:
        brief = (
            RemoteCandidate(commit=c.commit, branch=c.branch, number=c.number, opened_at=c.opened_at)
            for c in contest.running
        )
        return cls(key=contest.found.key, candidates=tuple(brief), tries=contest.tries, review=review)

    def covers(self, contest: ReviewedContest) -> bool:
        """Whether the evidence that was planned is all that the contest needs as it stands."""
        return self == self.of(contest)

    def to_run(self, github: GitHub) -> ReviewedContest:
        """Enough for gathering evidence. The issue is read here, since its text can be too long for a job's output."""
        issue = github.issue(self.key.issue) if self.key.issue else None
        found = FoundContest(key=self.key, issue=issue, candidates=self.candidates)
        return ReviewedContest(found=found, candidates=tuple(map(as_candidate, self.candidates)), tries=self.tries)


@dataclass(frozen=True, kw_only=True)
class JobPlan:
    """What the jobs of one run must agree on, though GitHub moves on between them."""

    version: int = PLAN_VERSION
    started: str
    bases: dict[str, str] = field(default_factory=dict)  # commits, by branch
    default_branch: str = ""
    contests: tuple[PlannedContest, ...] | None = None  # None until they are discovered
    known: tuple[int, ...] | None = None  # for `Snapshot`
    owed: dict[str, str] = field(default_factory=dict)  # the names of statuses still to be set, by commit

    def review_of(self, contest: ReviewedContest) -> ModelReview | None:
        return next((each.review for each in self.contests or () if each.key == contest.found.key), None)


def secrets(environment: Mapping[str, str]) -> list[str]:
    return [value for name in SECRET_VARIABLES if (value := environment.get(name, "").strip())]


def split_inputs(environment: Mapping[str, str]) -> tuple[Inputs, dict[str, object]]:
    """The run's own inputs, and the rest, which are settings."""
    given = {name[6:].lower(): value.strip() for name, value in environment.items() if name.startswith("INPUT_")}
    own = {name: value for name, value in given.items() if name.replace("_", "-") in RUN_INPUTS and value}
    rest = {name: value for name, value in given.items() if name not in own and value}
    return Inputs(**{name.replace("-", "_"): value for name, value in own.items()}), dict(rest)


def check_inputs(given: Mapping[str, object]) -> Settings:
    """The runner only warns of an unknown input, and a mistyped `min-score` would leave the gate off."""
    for word in given:
        try:
            known(word, (*OPTIONS, *RUN_INPUTS), "an input")
        except InputError as error:
            raise InputError(f"In {SOURCE}: {error}") from None
    return apply(Settings(), given, SOURCE)


def read_mode(inputs: Inputs) -> str:
    try:
        return choice(*MODES)(inputs.mode or MODES[0])
    except InputError as error:
        raise InputError(f"In {SOURCE}, `mode`: {error}") from None


def read_plan(inputs: Inputs) -> JobPlan:
    if not inputs.plan:
        return JobPlan(started=stamp())
    with suppress(ValueError, msgspec.DecodeError, RecursionError):
        plan = msgspec.json.decode(inputs.plan, type=JobPlan)
        candidates = (candidate for contest in plan.contests or () for candidate in contest.candidates)
        commits = (*plan.bases.values(), *plan.owed, *(candidate.commit for candidate in candidates))
        if plan.version == PLAN_VERSION and STAMP.fullmatch(plan.started) and all(map(COMMIT.fullmatch, commits)):
            return plan
    raise InputError("`plan` is not the output of this version's `discover` mode. Pass that output on unchanged.")


def read_payload(environment: Mapping[str, str]) -> dict[str, Any]:
    if not environment.get("GITHUB_EVENT_PATH"):
        raise InputError("`judge action` runs in a GitHub workflow. In a terminal, use `judge issue OWNER/REPO#12`.")
    path = environment["GITHUB_EVENT_PATH"]
    try:
        payload = json.loads(read_text(Path(path), MAX_EVENT_BYTES))
    except (json.JSONDecodeError, RecursionError):
        payload = None
    if not isinstance(payload, dict):
        raise InputError(f"The event file {code(path)} is not a JSON object.")
    return payload


def complete_trigger(trigger: Trigger, inputs: Inputs, event: str, payload: dict[str, Any], site: Site) -> Trigger:
    """The event's trigger with what the workflow names itself."""
    dispatched = (payload.get("inputs") or {}) if event == "workflow_dispatch" else {}
    target = inputs.issue or str(dispatched.get("issue") or "").strip()
    trigger = replace(trigger, candidates=words(inputs.candidates), sweep=trigger.sweep and not inputs.candidates)
    with suppress(InputError):
        if trigger.comment and (withdrawn := parse_command(trigger.comment.earlier_body)):
            trigger = replace(trigger, unjoined=withdrawn.numbers)
    if not target or trigger.merge_group:
        return trigger
    repository, number = parse_target(target)
    if repository and repository.lower() != site.repository.lower():
        raise InputError(f"`issue` is in {code(repository)}, but this workflow runs in {code(site.repository)}.")
    if event in (*PULL_EVENTS, "workflow_run") and number != trigger.number:
        return replace(trigger, issue=number)
    return replace(trigger, number=number, branch="", sweep=False)


def runs_on_default_branch(environment: Mapping[str, str], default_branch: str) -> bool:
    """Whether the workflow file, and any Actions cache that it restored, can only be the default branch's."""
    return environment.get("GITHUB_REF") == f"refs/heads/{default_branch}"


def refuse_secrets(settings: Settings) -> None:
    """`env` cannot name the judge's secrets, but a workflow could copy one under another name."""
    hidden = secrets(os.environ)
    for variable in settings.env:
        if any(secret in os.environ.get(variable, "") for secret in hidden):
            raise InputError(f"{code(variable)} in `env` holds a secret of the judge's own. Take it out of `env`.")

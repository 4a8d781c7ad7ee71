"""What a project's own GitHub workflows run."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import yaml

from judge.languages.protocol import ProjectFiles

_WORKFLOW = re.compile(r"\.github/workflows/[^/]+\.ya?ml")
_MOST_WORKFLOW_CHARACTERS = 200_000


@dataclass(frozen=True)
class CiJob:
    path: str
    commands: tuple[str, ...]  # the lines of its `run` steps, in order; they may hold `${{ … }}`
    name: str = ""
    conditional: frozenset[str] = frozenset()  # the commands that only steps with an `if` hold
    variables: Mapping[str, str] = field(default_factory=dict, hash=False)  # of the workflow, the job and its steps


def _mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _lines(steps: list[dict[str, Any]]) -> Iterator[str]:
    for step in steps:
        if isinstance(script := step.get("run"), str) and step.get("working-directory", ".") in (".", "./"):
            lines = map(str.strip, script.replace("\\\n", " ").split("\n"))
            yield from (line for line in lines if line and not line.startswith("#"))


def _job(path: str, name: str, workflow: dict[str, Any], job: dict[str, Any]) -> CiJob:
    shared = {
        key: value
        for each in (workflow, job)
        for key, value in _mapping(_mapping(each.get("defaults")).get("run")).items()
    }
    listed = job.get("steps")
    steps = [shared | _mapping(step) for step in listed] if isinstance(listed, list) else []
    always = [step for step in steps if "if" not in step]
    commands = tuple(_lines(steps))
    variables = {key: value for each in (workflow, job, *always) for key, value in _mapping(each.get("env")).items()}
    plain = {key: value for key, value in variables.items() if isinstance(value, str)}
    return CiJob(path, commands, name, frozenset(commands) - frozenset(_lines(always)), plain)


def ci_jobs(project: ProjectFiles) -> list[CiJob]:
    """The jobs of the workflows that run on a push or a pull request."""
    jobs = []
    for path in sorted(filter(_WORKFLOW.fullmatch, project.paths)):
        try:
            workflow = _mapping(yaml.load(project.read(path)[:_MOST_WORKFLOW_CHARACTERS], yaml.BaseLoader))
        except (yaml.YAMLError, RecursionError):
            continue
        events = workflow.get("on", ())
        if any(event in events for event in ("push", "pull_request", "workflow_call")):
            jobs += [_job(path, name, workflow, _mapping(job)) for name, job in _mapping(workflow.get("jobs")).items()]
    return jobs

"""What a project's own GitHub workflows run."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import yaml

from judge.languages.protocol import ProjectFiles

_WORKFLOW = re.compile(r"\.github/workflows/[^/]+\.ya?ml")
_MOST_WORKFLOW_CHARACTERS = 200_000


@dataclass(frozen=True)
class CiJob:
    path: str
    commands: tuple[str, ...]  # the lines of its `run` steps, in order; they may hold `${{ … }}`


def _mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _lines(steps: object) -> Iterator[str]:
    for step in map(_mapping, steps if isinstance(steps, list) else ()):
        if isinstance(script := step.get("run"), str) and "working-directory" not in step:
            lines = map(str.strip, script.replace("\\\n", " ").split("\n"))
            yield from (line for line in lines if line and not line.startswith("#"))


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
            jobs += [
                CiJob(path, tuple(_lines(_mapping(j).get("steps")))) for j in _mapping(workflow.get("jobs")).values()
            ]
    return jobs

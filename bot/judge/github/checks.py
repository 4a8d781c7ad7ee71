"""What the project's own checks say of a candidate, beside what they say of the base."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import yaml

from judge.github.facts import Check, CheckState
from judge.types.facts import Fact

BASE_COMMITS = 5  # how far back to look for a result, since the base's tip may still be running
UNREAD = "The project's own checks were not read. Give the token `checks: read` and `statuses: read`."
UNFINISHED = "check-unfinished"
_WAKING_WORKFLOW = "Wake the judge"


@dataclass(frozen=True)
class OwnJob:
    """A job of a workflow that runs the judge. Its result says nothing about a candidate."""

    workflow: str
    name: str

    def made(self, check: Check) -> bool:
        if check.workflow not in ("", self.workflow):
            return False
        not_started = check.name == check.workflow and check.state is CheckState.UNFINISHED
        if check.name == self.name or not_started:
            return True
        fixed, expression, _ = self.name.partition("${{")
        if expression and fixed:
            return check.name.startswith(fixed)
        return check.name.startswith((f"{self.name} (", f"{self.name} / "))  # in a matrix, or a reusable workflow


def own_jobs(workflows: Mapping[str, str], action_names: Sequence[str]) -> Iterator[OwnJob]:
    """From the workflows' texts, by path. `action_names` are the repositories, or their ends, that hold the judge."""
    for path, text in workflows.items():
        try:
            workflow = yaml.safe_load(text)
            title = str(workflow.get("name", path))
            for key, job in workflow["jobs"].items():
                if title == _WAKING_WORKFLOW or _uses(job, action_names):
                    yield OwnJob(title, str(job.get("name", key)))
        except (yaml.YAMLError, AttributeError, KeyError, TypeError, ValueError, RecursionError):
            continue  # GitHub does not run such a file either


def _uses(job: dict[str, Any], action_names: Sequence[str]) -> bool:
    used = (str(part.get("uses", "")).lower() for part in (job, *job.get("steps", ())))
    return any(name.lower() in each for each in used for name in action_names)


def current(checks: Iterable[Check]) -> list[Check]:
    """A commit keeps every run of a check. Only the latest for each event counts."""
    latest = {(check.workflow, check.name, check.event): check for check in sorted(checks, key=lambda c: c.order)}
    return sorted(latest.values(), key=lambda check: (check.workflow, check.name))


def facts_of(label: str, head: Sequence[Check], base: Sequence[Sequence[Check]]) -> list[Fact]:
    """`base` has the checks of the base's last commits, the newest first."""
    by_fact: dict[str, list[Check]] = {}
    for check in head:
        if fact_id := _fact_id(check, base):
            by_fact.setdefault(fact_id, []).append(check)
    return [
        Fact(fact_id, candidate=label, values={"checks": [c.name for c in checks], "urls": [c.url for c in checks]})
        for fact_id, checks in by_fact.items()
    ]


def _fact_id(check: Check, base: Sequence[Sequence[Check]]) -> str | None:
    if check.state is CheckState.UNFINISHED:
        return UNFINISHED
    if check.state is not CheckState.FAILED:
        return None
    for checks in base:
        states = {other.state for other in checks if (other.workflow, other.name) == (check.workflow, check.name)}
        if CheckState.FAILED in states:
            return None
        if CheckState.PASSED in states:
            return "check-fails"
    return "check-fails-unmatched"

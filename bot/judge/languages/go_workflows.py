"""What a Go project's workflows do besides `go test ./...`."""

import re
from collections.abc import Sequence

from judge.languages.ci import CiJob
from judge.languages.following import Followed, follow, named_for_tests
from judge.languages.protocol import ProjectFiles
from judge.languages.python.scripts import made
from judge.languages.shell import only_checks

_RUNS_TESTS = re.compile(r"\bgo test\b(?!.* -(?:fuzz|bench))|\bgotestsum\b|\bmake test\b")
_INSTALLS_TOOL = re.compile(r"go install [\w./-]+@[\w.-]+")
_FETCHES = re.compile(r"go (?:get|mod download)\b.*")


def flags(jobs: Sequence[CiJob]) -> tuple[list[str], str]:
    """Those that choose tests if every `go test` in CI has them, `-race` if any has it, and the workflow."""
    calls = [(job.path, line) for job in jobs for line in job.commands if line.startswith("go test ")]
    found = [re.findall(r" (-short|-tags[= ][\w,]+)(?!\S)", line) for _, line in calls] or [[]]
    shared = [flag for flag in found[0] if all(flag in others for others in found)]
    shared += ["-race"] if any("-race" in line.split() for _, line in calls) else []
    return shared, calls[0][0] if shared else ""


def followed(jobs: Sequence[CiJob], project: ProjectFiles) -> Followed:
    def translate(command: str) -> list[str]:
        steps = made(command, project) or [command]
        return [step for step in steps if not any(p.match(step) for p in (_INSTALLS_TOOL, _FETCHES, _RUNS_TESTS))]

    testing = [job for job in jobs if job.decides and any(_RUNS_TESTS.search(step.command) for step in job.steps)]
    job = named_for_tests(testing) or next(iter(testing), None)
    tests = [step for step in job.steps if _RUNS_TESTS.search(step.command)] if job else []
    found = follow(job, tests, jobs, translate)
    found.after += [each for step in tests for each in translate(step.command) if only_checks(each)]  # of `make test`
    return found


def tools(found: Followed) -> str:
    """The start of a set-up that installs the linters for the steps that are followed."""
    installs = filter(_INSTALLS_TOOL.fullmatch, dict.fromkeys([*found.needs, *found.other_needs]))
    return "".join(f'{{ GOBIN="$HOME/.local/bin" {install} || true; }} && ' for install in installs)

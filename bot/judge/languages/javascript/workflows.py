"""The job in which a JavaScript project's workflows run its tests, and the steps around them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from judge.languages.ci import CiJob
from judge.languages.ci_scripts import CiStep, When
from judge.languages.following import MAIN_JOB, Followed, follow, named_for_tests, obstacle_in
from judge.languages.javascript.manifest import manifest_of, scripts_in
from judge.languages.javascript.runners import recognise
from judge.languages.javascript.scripts import expand
from judge.languages.protocol import ProjectFiles
from judge.languages.shell import chain, only_checks, variables_read

IS_BUILD = re.compile(r"(?:build|compile)(?:[:-].*)?")
_CALLS_SCRIPT = re.compile(r"(?:npm|pnpm|yarn|bun)(?: run| run-script)?(?: -s| --silent)? ([\w:-]+)(?: .*)?")
_IS_TEST = re.compile(r"(?:.*[:-])?(?:tests?|unit|coverage|cov|spec)(?:[:-].*)?")
_NOT_UNIT = re.compile(r"e2e|browser|watch|lint|types?\b|format|dts|size|update")
_INSTALLS = re.compile(
    r"(?:npm|pnpm|yarn|bun) (?:ci|install|i)(?: -\S+)*|yarn(?: --\S+)*|npm i(?:nstall)? .*corepack.*"
)


@dataclass(frozen=True)
class TestJob:
    """A CI job that runs the tests."""

    job: CiJob
    before: tuple[str, ...]  # its commands before that
    step: CiStep

    @property
    def command(self) -> str:
        return self.step.command

    @property
    def path(self) -> str:
        return self.job.path

    @property
    def script(self) -> str:
        return script_of(self.command)


def script_of(command: str) -> str:
    return called[1] if (called := _CALLS_SCRIPT.fullmatch(command)) else ""


def _leaves(command: str, project: ProjectFiles) -> list[str]:
    """What it runs once the package's scripts are spelled out."""
    return [leaf for link in chain(command)[1] for leaf in expand(link, project) or [link]]


def _runs_tests(command: str, project: ProjectFiles) -> bool:
    script = script_of(command)
    if script in scripts_in(manifest_of(project)):
        return bool(_IS_TEST.fullmatch(script)) and not _NOT_UNIT.search(script)
    return not variables_read(command) and recognise(command, project) is not None


def test_jobs(jobs: Sequence[CiJob], project: ProjectFiles) -> list[TestJob]:
    """Those that run the `test` script itself come first, and then those that are named for tests."""
    found = []
    for job in jobs:
        steps = [step for step in job.steps if step.command and not step.directory]
        for index, step in enumerate(steps):
            if _runs_tests(step.command, project):
                found.append(TestJob(job, tuple(each.command for each in steps[:index]), step))
                break
    return sorted(found, key=lambda t: (not t.job.decides, t.script != "test", not MAIN_JOB.fullmatch(t.job.name)))


def instead_of(test: str, ci: TestJob, project: ProjectFiles) -> str:
    """CI's own call of the runner, such as one with a coverage floor, after the other steps of `test`.

    Empty if `test` makes that call too, or if it cannot be made here with results by test.
    """
    usual, theirs = _leaves(test, project), _leaves(ci.command, project)
    runners = [commands for leaf in theirs if (commands := recognise(leaf, project))]
    is_plain = ci.step.when is When.ALWAYS and ci.job.decides and not variables_read(ci.command)
    if set(theirs) <= set(usual) or not is_plain or len(runners) != 1 or not runners[0].test_some:
        return ""
    if any(obstacle_in(leaf) for leaf in theirs if leaf not in usual):
        return ""
    others = [leaf for leaf in usual if leaf not in theirs and not recognise(leaf, project)]
    calls = [index for index, leaf in enumerate(usual) if recognise(leaf, project)]
    first = [leaf for leaf in others if calls and usual.index(leaf) < calls[0]]
    return " && ".join([*first, ci.command, *(leaf for leaf in others if leaf not in first)]) if calls[1:] == [] else ""


def follow_workflows(test: str, ci: TestJob | None, jobs: Sequence[CiJob], project: ProjectFiles) -> Followed:
    covered = {*_leaves(test, project), *(_leaves(ci.command, project) if ci else ())}

    def translate(command: str) -> list[str]:
        return [] if _INSTALLS.fullmatch(command) or covered.issuperset(_leaves(command, project)) else [command]

    job = ci.job if ci else named_for_tests(jobs)
    followed = follow(job, [ci.step] if ci else [], jobs, translate, lambda command: _leaves(command, project))
    if ci and not set(_leaves(ci.command, project)) <= set(_leaves(test, project)):
        followed.left_out.append((ci.command, "Is replaced by the test command"))
    # A build that the tests do without would slow down each run of a few test files.
    builds = [step for step in followed.before if IS_BUILD.fullmatch(script_of(step))]
    if builds:
        at = followed.before.index(builds[0])
        late = [
            step for step in followed.before[at:] if step in builds or all(map(only_checks, _leaves(step, project)))
        ]
        followed.before = [step for step in followed.before if step not in late]
        followed.after[:0] = late
    return followed

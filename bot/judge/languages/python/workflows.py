"""What a Python project's workflows run besides its tests."""

import re

from judge.languages.ci import CiJob
from judge.languages.ci_scripts import CiStep, When
from judge.languages.following import (
    Followed,
    follow,
    is_offline_check,
    named_for_tests,
)
from judge.languages.protocol import ProjectFiles
from judge.languages.python.recipes import CHECKS_VENV, Recipe
from judge.languages.python.scripts import with_variables
from judge.languages.python.stated import SIDE_RUN, ordinary_jobs, runs_tests
from judge.languages.python.tox import Environment, Tox, names_in, python_of
from judge.languages.shell import commands_in, only_checks

_MOST_TOX_CHECKS = 10
_LOCKED = re.compile(r"\buv (?:sync|run)\b.* --locked\b|\buv lock .*--(?:check|locked)\b")


def _calls_tox(step: CiStep) -> bool:
    """For its ordinary environments."""
    calls = (words for words in commands_in(step.command) if "tox" in words and "install" not in words)
    return any(not SIDE_RUN.search(" ".join(words[words.index("tox") :]).replace("tox run", "")) for words in calls)


def _apart(check: str) -> str:
    return with_variables(check, {}, f'PATH={CHECKS_VENV}/bin:"$PATH"')


def _reading(commands: list[str], project: ProjectFiles) -> Recipe:
    """What the commands install, with the checks among them as its steps."""
    recipe = Recipe()
    recipe.steps = [step for command in commands for step in recipe.read(command, project) if only_checks(step)]
    recipe.complete = True
    return recipe


class _ToxChecks:
    """The tox environments that do nothing but check, such as `lint` or `typing`."""

    def __init__(self, project: ProjectFiles) -> None:
        self._project, self._tox = project, Tox(project)
        self.path = self._tox.path

    def _called(self, command: str) -> list[Environment | None]:
        """None for each that does more."""
        call = re.search(r"(?:^| )tox(?: run| r| -[qv]+)*(?: -e ?([\w.,-]+))?$", command)
        if not call or not self.path or "install" in command:
            return []
        names = names_in(call[1]) if call[1] else [name for name in self._tox.names if python_of(name)[0] is None]
        found = [self._tox.environment(name, self._project) for name in names[:_MOST_TOX_CHECKS]]
        return [each if each and all(map(is_offline_check, each.commands)) else None for each in found]

    def does_nothing_else(self, command: str) -> bool:
        called = self._called(command)
        return bool(called) and all(called) and " -e" in command

    def called_by(self, jobs: list[CiJob]) -> list[Environment]:
        steps = (step for job in jobs if job.decides for step in job.steps)
        commands = (
            step.command for step in steps if step.when is When.ALWAYS and not (step.may_fail or step.directory)
        )
        return [each for command in dict.fromkeys(commands) for each in self._called(command) if each]


def follow_workflows(recipe: Recipe, jobs: list[CiJob], project: ProjectFiles) -> Followed:
    """The steps around the recipe's own. It gains what they need installed."""
    job, tests = recipe.job, recipe.job_steps
    if job is None:
        by_tox = [each for each in ordinary_jobs(jobs) if any(map(_calls_tox, each.steps))]
        job = named_for_tests(by_tox) or next(iter(by_tox), None) or named_for_tests(jobs)
        steps = job.steps if job else ()
        tests = [s for s in steps if _calls_tox(s) or runs_tests(Recipe().read(s.command, project), project)]
    tox = _ToxChecks(project)

    def translate(command: str) -> list[str]:
        return [] if tox.does_nothing_else(command) else Recipe().read(command, project)

    followed = follow(job, tests, jobs, translate, apart=_apart)
    beside, apart = _reading(followed.needs, project), _reading(followed.other_needs, project)
    recipe.add_checks(beside)
    for environment in tox.called_by(jobs):
        apart.install(environment.deps, project)
        apart.extras += environment.extras
        apart.groups += environment.groups
        apart.installs_project |= environment.installs_project
        apart.steps += environment.commands
        followed.before += [_apart(with_variables(each, environment.variables)) for each in environment.commands]
        followed.sources.append(tox.path)
    recipe.apart = apart if apart.steps else None
    # CI fails on a lock file that is out of date. The set-up cannot ask that of one made for another package index.
    commands = [command for each in jobs if each.decides for command in each.commands]
    if "uv.lock" in project.paths and any(map(_LOCKED.search, commands)):
        followed.before.insert(0, "uv lock --check --offline")
    return followed

"""How a project says that it is tested: in its workflows, its tox settings or its Makefile."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from copy import deepcopy

from judge.languages.ci import CiJob
from judge.languages.ci_scripts import CiStep, When
from judge.languages.following import (
    MAIN_JOB,
    shared_variables,
    usable_variables,
)
from judge.languages.protocol import ProjectFiles
from judge.languages.python.layout import role
from judge.languages.python.recipes import COVERAGE, Recipe, is_pip, leaves_to_tool, words_of
from judge.languages.python.runners import recognise
from judge.languages.python.scripts import one_python, with_variables
from judge.languages.python.tox import Tox, python_of
from judge.languages.shell import variables_read
from judge.types.contest import Role

# Words in the name of a job or an environment that is not the ordinary run of the tests.
SIDE_RUN = re.compile(
    r"bench|codspeed|fuzz|integration|e2e|downstream|nightly|release|publish|deploy|docs?\b|example|mypy|typing|lint"
    r"|slow|stress|windows|macos|pypy|postgres|mysql|latest|lowest|oldest|\bmin|(?<![/\w])dev|master|\wmain\b|-main\b"
)


def runs_tests(steps: Iterable[str], project: ProjectFiles) -> bool:
    return any(recognise(step, project) for step in steps)


def _from_tox(project: ProjectFiles, minor: int) -> Iterator[Recipe]:
    tox = Tox(project)
    # The variant that most Pythons share also suits a machine that has only one of them.
    shared = Counter(others for python, others in map(python_of, tox.names) if python is not None)
    names = sorted(one_python(tox.names, minor), key=lambda n: (bool(SIDE_RUN.search(n)), -shared[python_of(n)[1]]))
    usual = [name for name in names if not SIDE_RUN.search(name)]
    for name in [*usual[:20], "py", "test", "tests"] if tox.path else ():
        if environment := tox.environment(name, project):
            recipe = Recipe(tox.path, extras=[*environment.extras], groups=[*environment.groups])
            recipe.install(environment.deps, project)
            recipe.installs_project |= environment.installs_project
            by_tool = any(map(leaves_to_tool, environment.commands))
            recipe.complete = bool(recipe.installs or recipe.extras or recipe.groups) and not by_tool
            recipe.run([s for line in environment.commands for s in recipe.read(line, project)], environment.variables)
            yield recipe


def _without_unknowns(command: str) -> str:
    """An option can do without a value that only GitHub knows, and the tests without a copy of their log."""
    command = re.sub(r"""(?: 2>&1)? *\| *tee [^|;&]*$| --[\w-]+=(?:"[^"]*\$[A-Z{][^"]*"|\S*\$[A-Z{]\S*)""", "", command)
    return re.sub(r" \$\w+$", "", command.replace("${JUDGE_TREE}", "."))


def _test_commands(step: CiStep, recipe: Recipe, project: ProjectFiles) -> list[str]:
    commands = [re.sub(r" +\$\{\w+\}", "", each) for each in recipe.read(_without_unknowns(step.command), project)]
    unclear = any(variables_read(each) - {"PWD"} or "|" in each.replace("|| true", "") for each in commands)
    return [] if unclear else commands


def _from_job(job: CiJob, project: ProjectFiles) -> Recipe:
    recipe = needed = Recipe(job.path)
    always: dict[CiStep, list[str]] = {}
    sometimes: dict[CiStep, list[str]] = {}
    for step in job.steps:
        conditional = step.when is not When.ALWAYS or step.may_fail
        if not step.command or step.directory or (conditional and is_pip(step.command)):
            continue
        commands = _test_commands(step, recipe, project)
        if runs_tests(commands, project):
            (sometimes if conditional else always)[step] = commands
            needed = deepcopy(recipe)  # what is installed after the tests is for something else
        elif always and "coverage run" in str(always.values()) and commands and all(map(COVERAGE.fullmatch, commands)):
            always[step] = commands
    chosen = always or dict(list(sometimes.items())[:1])
    needed.job, needed.job_steps = job, [*chosen, *(step for step in sometimes if step not in chosen)]
    runners = [step for step in chosen if runs_tests(chosen[step], project)]
    shared = shared_variables(needed.job_steps, job)
    commands = []
    for step, own in chosen.items():
        words = [f"{name}={word}" for name, word in usable_variables(step.variables, job).items() if name not in shared]
        commands += [with_variables(command, {}, *words) if step in runners else command for command in own]
    needed.run(commands, {})
    return needed


def _runs_most_tests(recipe: Recipe, project: ProjectFiles) -> bool:
    tests = [f"{path}/" for path in project.paths if role(path) is Role.TEST]
    words = (word.removeprefix("./").rstrip("/") for step in recipe.steps for word in words_of(step))
    named = tuple(f"{word}/" for word in words)
    reached = sum(path.startswith(named) for path in tests)
    return not reached or 2 * reached >= len(tests)


def _from_jobs(jobs: list[CiJob], project: ProjectFiles) -> Iterator[Recipe]:
    """A job for one corner of the suite does not speak for the project, even where the main job cannot be read."""
    main = [job for job in jobs if MAIN_JOB.fullmatch(job.name) and "test" in " ".join(job.commands)]
    for job in main or jobs:
        recipe = _from_job(job, project)
        if main or _runs_most_tests(recipe, project):
            yield recipe


def _from_make(project: ProjectFiles) -> Recipe:
    recipe = Recipe("Makefile")
    steps = [re.sub(r" +\$\{\w+\}", "", step) for step in recipe.read("make test", project)]
    recipe.run([] if re.search(r"docker|\$", str(steps)) else steps, {})
    return recipe


def ordinary_jobs(jobs: list[CiJob]) -> list[CiJob]:
    """Those that may be the ordinary run of the tests, the likeliest first."""
    names = {job: f"{job.path.rpartition('/')[2].replace('main.y', '')} {job.name}".lower() for job in jobs}
    ordinary = (job for job in jobs if not SIDE_RUN.search(names[job]))
    return sorted(ordinary, key=lambda job: (not job.decides, -names[job].count("test")))


def stated_recipe(project: ProjectFiles, all_jobs: list[CiJob], minor: int) -> Recipe | None:
    """The workflows have the last word, since they decide whether a pull request is green."""
    jobs = ordinary_jobs(all_jobs)
    uses_tox = any(re.search(r"\btox\b", line) for job in jobs for line in job.commands)
    in_ci, in_tox = _from_jobs(jobs, project), _from_tox(project, minor)
    for recipes in (*((in_tox, in_ci) if uses_tox else (in_ci, in_tox)), [_from_make(project)]):
        if found := next((recipe for recipe in recipes if runs_tests(recipe.steps, project)), None):
            return found
    return None

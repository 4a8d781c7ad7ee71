"""How a project says that it is tested: in its workflows, its tox settings or its Makefile."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from copy import deepcopy

from judge.languages.ci import CiJob
from judge.languages.ci_scripts import CiStep, When
from judge.languages.following import MAIN_JOB, Followed, follow, named_for_tests, shared_variables, usable_variables
from judge.languages.protocol import ProjectFiles
from judge.languages.python.layout import role
from judge.languages.python.recipes import COVERAGE, Recipe, is_pip, leaves_to_tool, words_of
from judge.languages.python.runners import recognise
from judge.languages.python.scripts import one_python, with_variables
from judge.languages.python.tox import Tox, python_of
from judge.languages.shell import commands_in, only_checks, variables_read
from judge.types.contest import Role

# Words in the name of a job or an environment that is not the ordinary run of the tests.
_SIDE_RUN = re.compile(
    r"bench|codspeed|fuzz|integration|e2e|downstream|nightly|release|publish|deploy|docs?\b|example|mypy|typing|lint"
    r"|slow|stress|windows|macos|pypy|postgres|mysql|latest|lowest|oldest|\bmin|(?<![/\w])dev|master|\wmain\b|-main\b"
)
_LOCKED = re.compile(r"\buv (?:sync|run)\b.* --locked\b|\buv lock .*--(?:check|locked)\b")


def _runs_tests(steps: Iterable[str], project: ProjectFiles) -> bool:
    return any(recognise(step, project) for step in steps)


def _from_tox(project: ProjectFiles, minor: int) -> Iterator[Recipe]:
    tox = Tox(project)
    # The variant that most Pythons share also suits a machine that has only one of them.
    shared = Counter(others for python, others in map(python_of, tox.names) if python is not None)
    names = sorted(one_python(tox.names, minor), key=lambda n: (bool(_SIDE_RUN.search(n)), -shared[python_of(n)[1]]))
    usual = [name for name in names if not _SIDE_RUN.search(name)]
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
        if _runs_tests(commands, project):
            (sometimes if conditional else always)[step] = commands
            needed = deepcopy(recipe)  # what is installed after the tests is for something else
        elif always and "coverage run" in str(always.values()) and commands and all(map(COVERAGE.fullmatch, commands)):
            always[step] = commands
    chosen = always or dict(list(sometimes.items())[:1])
    needed.job, needed.job_steps = job, [*chosen, *(step for step in sometimes if step not in chosen)]
    runners = [step for step in chosen if _runs_tests(chosen[step], project)]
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


def _ordinary_jobs(jobs: list[CiJob]) -> list[CiJob]:
    """Those that may be the ordinary run of the tests, the likeliest first."""
    names = {job: f"{job.path.rpartition('/')[2].replace('main.y', '')} {job.name}".lower() for job in jobs}
    ordinary = (job for job in jobs if not _SIDE_RUN.search(names[job]))
    return sorted(ordinary, key=lambda job: (not job.decides, -names[job].count("test")))


def stated_recipe(project: ProjectFiles, all_jobs: list[CiJob], minor: int) -> Recipe | None:
    """The workflows have the last word, since they decide whether a pull request is green."""
    jobs = _ordinary_jobs(all_jobs)
    uses_tox = any(re.search(r"\btox\b", line) for job in jobs for line in job.commands)
    in_ci, in_tox = _from_jobs(jobs, project), _from_tox(project, minor)
    for recipes in (*((in_tox, in_ci) if uses_tox else (in_ci, in_tox)), [_from_make(project)]):
        if found := next((recipe for recipe in recipes if _runs_tests(recipe.steps, project)), None):
            return found
    return None


def _calls_tox(step: CiStep) -> bool:
    """For its ordinary environments."""
    calls = (words for words in commands_in(step.command) if "tox" in words and "install" not in words)
    return any(not _SIDE_RUN.search(" ".join(words[words.index("tox") :]).replace("tox run", "")) for words in calls)


def follow_workflows(recipe: Recipe, jobs: list[CiJob], project: ProjectFiles) -> Followed:
    """The steps around the recipe's own. It gains what they need installed."""
    job, tests = recipe.job, recipe.job_steps
    if job is None:
        by_tox = [each for each in _ordinary_jobs(jobs) if any(map(_calls_tox, each.steps))]
        job = named_for_tests(by_tox) or next(iter(by_tox), None) or named_for_tests(jobs)
        steps = job.steps if job else ()
        tests = [s for s in steps if _calls_tox(s) or _runs_tests(Recipe().read(s.command, project), project)]
    followed = follow(job, tests, jobs, lambda command: Recipe().read(command, project))
    for_checks = Recipe()
    checks = [step for command in followed.needs for step in for_checks.read(command, project)]
    recipe.add_checks(for_checks, [step for step in checks if only_checks(step)])
    # CI fails on a lock file that is out of date. The set-up cannot ask that of one made for another package index.
    commands = [command for each in jobs if each.decides for command in each.commands]
    if "uv.lock" in project.paths and any(map(_LOCKED.search, commands)):
        followed.before.insert(0, "uv lock --check --offline")
    return followed

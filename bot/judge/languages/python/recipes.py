"""How a project says that it is tested: in its workflows, its tox settings or its Makefile."""

import re
import shlex
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from copy import deepcopy
from dataclasses import dataclass, field

from judge.languages.ci import CiJob, ci_jobs
from judge.languages.protocol import ProjectFiles
from judge.languages.python.layout import role
from judge.languages.python.runners import recognise
from judge.languages.python.scripts import made, one_python, with_variables
from judge.languages.python.tox import Tox, python_of
from judge.languages.shell import chain, parse
from judge.types.contest import Role

# Words in the name of a job or an environment that is not the ordinary run of the tests.
_SIDE_RUN = re.compile(
    r"bench|codspeed|fuzz|integration|e2e|downstream|nightly|release|publish|deploy|docs?\b|example|mypy|typing|lint"
    r"|slow|stress|windows|macos|pypy|postgres|mysql|latest|lowest|oldest|\bmin|(?<![/\w])dev|master|\wmain\b|-main\b"
)
_MAIN_JOB = re.compile(r"(?:unit|py|run)?[-_]?tests?", re.IGNORECASE)
_PIP = re.compile(r"(?:\S*python[\d.]* (?:-\w )*-\w*m |uv )?pip3? install (.*)")
_SYNC = re.compile(r"(uv|poetry|pdm|pipenv) (?:sync|install)\b(.*)")
_RUN = re.compile(
    r"\b(uv|poetry|pdm|pipenv) run"
    r"((?: +(?:(?:--(?:python|extra|group|only-group|with|resolution)|-p) +\S+|-(?!m )\S*))*) +"
)
# What leads to an environment other than the set-up's.
_ELSEWHERE = re.compile(
    r"(?:source|\.) \S*/activate *(?:;|&&) *|[^\s=]*env/bin/|(?<=\bpython3)\.\d+(?= -)"
    r"|\b(?:(?:hatch|rye|pixi|conda|micromamba) run|xvfb-run)\b[^;&]*? (?=python|pytest|coverage)"
)
_CHOICE = re.compile(r"(?<!\S)(--extras?|-E|--group|--only-group|-G|--with|--only)[ =]+(\"[^\"]*\"|'[^']*'|\S+)")
_PIP_VALUED = frozenset({"-r", "--requirement", "-c", "--constraint", "-i", "--index-url", "--extra-index-url", "-f"})
_PIP_SWITCH = re.compile(
    r"-[Uqve]+|.*=.*|--(?:upgrade|editable|quiet|verbose|user|pre|system|force-reinstall|require-hashes|prefer-binary"
    r"|no-(?!binary)[\w-]+|disable-[\w-]+|break-system-packages)"
)
_REQUIREMENT = re.compile(r"[A-Za-z][\w.-]*(?:\[[\w, -]*\])? *(?:[<>=!~;@].*)?|(?:git\+)?https://.*")
_CI_ONLY = re.compile(r"(?:pip|wheel|tox[\w-]*|nox|uv|poetry|pdm|hatch|pipenv|codecov|coveralls|twine)(?![\w-]).*")
_UPLOAD = re.compile(r"(?:python3? -m )?(?:codecov|coveralls|echo|pip (?:list|freeze))\b.*")
_COVERAGE = re.compile(r"((?:python3? -\w*m )?coverage) (combine|report|xml|html|json|lcov)\b.*")
_EXPRESSION = re.compile(r"\$\{\{.*?\}\}")
ALL = "*"


@dataclass
class Recipe:
    source: str = ""
    steps: list[str] = field(default_factory=list)
    installs: list[list[str]] = field(default_factory=list)  # pip's arguments, other than the project itself
    extras: list[str] = field(default_factory=list)  # may hold ALL
    groups: list[str] = field(default_factory=list)  # the same
    installs_project: bool = False
    complete: bool = False  # it names all that the tests need

    def install(self, words: Iterable[str], project: ProjectFiles) -> None:
        """Takes from the arguments of `pip install` those that will work here."""
        kept, rest = [], (part for word in words for part in re.split(r"(?<=^-[rc])(?=.)|(?<=^--group)=", word))
        for word in rest:
            if own := re.fullmatch(r"(?:-e ?)?\./?(?:\[(.*)\])?", word):
                self.extras += re.findall(r"[\w.-]+", own[1] or "")
                self.installs_project, self.complete = True, self.complete or bool(own[1])
            elif _is_local_package(word, project):
                kept += ["-e", word]
            elif word == "--group":
                self.groups.append(next(rest, ""))
            elif word in _PIP_VALUED:
                value = next(rest, "").removeprefix("./")
                if value in project.paths or (value.startswith("https://") and "$" not in value):
                    kept += [word, value]
                    self.complete |= word in ("-r", "--requirement")
            elif word.startswith("-") and not _PIP_SWITCH.fullmatch(word):
                next(rest, "")  # its value is no package
            elif _REQUIREMENT.fullmatch(word) and not _CI_ONLY.fullmatch(word) and not word.endswith(".txt"):
                kept.append(re.sub(r"[<>=!~;@ ].*", "", word) if "$" in word else word)
        self.installs += [kept] if kept else []

    def choose(self, tool: str, options: str) -> None:
        """Takes the extras and groups from the options of `uv sync` and its kin."""
        for option, value in _CHOICE.findall(options):
            names = re.findall(r"[\w.-]+", value)
            if (tool, option) == ("uv", "--with"):
                self.installs += [[name] for name in value.strip("\"'").split(",") if _REQUIREMENT.fullmatch(name)]
            else:
                (self.extras if option.startswith(("--extra", "-E")) else self.groups).extend(names)
        self.extras += [ALL] if "--all-extras" in options else []
        self.groups += [ALL] if "--all-groups" in options else []
        self.groups += ["dev"] if tool == "uv" and not re.search(r"--(?:no-de|only-group)", options) else []
        self.installs_project = True

    def read(self, line: str, project: ProjectFiles, depth: int = 0) -> list[str]:
        """Takes in what a line installs, and returns its other steps as they run in the finished environment."""
        line = _ELSEWHERE.sub("", line)
        if parse(line) is None:
            return []
        steps, (before, links) = [], chain(line)
        for step in [line] if before or any(link.startswith("cd ") for link in links) else links:
            if run := _RUN.search(step):
                self.choose(run[1], run[2])
                step = step[: run.start()] + re.sub(r"^-m ", "python -m ", step[run.end() :])
            if pip := _PIP.fullmatch(step):
                self.install(_words(pip[1]), project)
            elif sync := _SYNC.fullmatch(step):
                self.choose(sync[1], sync[2])
            elif inner := depth < 4 and made(step, project):
                steps += [each for command in inner for each in self.read(command, project, depth + 1)]
            elif not _UPLOAD.fullmatch(step):
                steps.append(f"({step})" if step.startswith("cd ") or before else step)
        return steps

    def run(self, steps: Iterable[str], variables: Mapping[str, str]) -> None:
        steps = list(dict.fromkeys(steps))
        reports = any(re.search(r"coverage report\b", step) for step in steps)
        for step in steps:
            # An export of the coverage only matters for its floor, which a report holds too.
            if (coverage := _COVERAGE.fullmatch(step)) and coverage[2] not in ("combine", "report"):
                if reports:
                    continue
                step, reports = " ".join([coverage[1], "report", *re.findall(r"--fail-under[= ]\S+", step)]), True
            self.steps.append(with_variables(step, variables))


def _is_local_package(word: str, project: ProjectFiles) -> bool:
    folder = word.removeprefix("./").partition("[")[0].rstrip("/")
    return "/" in word and not project.paths.isdisjoint({f"{folder}/pyproject.toml", f"{folder}/setup.py"})


def _words(text: str) -> list[str]:
    try:
        return shlex.split(re.split(r" (?:\|\|?|;|>) ", text)[0], comments=True)
    except ValueError:
        return []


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
            leaves_to_tool = any(_SYNC.search(line) or _RUN.search(line) for line in environment.commands)
            recipe.complete = bool(recipe.installs or recipe.extras or recipe.groups) and not leaves_to_tool
            recipe.run([s for line in environment.commands for s in recipe.read(line, project)], environment.variables)
            yield recipe


def _from_job(job: CiJob, project: ProjectFiles) -> Recipe:
    recipe = needed = Recipe(job.path)
    always: list[list[str]] = []
    sometimes: list[list[str]] = []
    for line in job.commands:
        conditional = line in job.conditional
        if conditional and _PIP.fullmatch(line):
            continue
        # The value of an expression or a variable is not known here, and an option can do without it.
        plain = re.sub(r""" --[\w-]+=(?:"[^"]*\$[^"]*"|\S*\$\S*)| \$\w+$""", "", _EXPRESSION.sub("$X", line))
        steps = [re.sub(r" +\$\{\w+\}", "", step) for step in recipe.read(plain, project)]
        if any("$" in step or "|" in step.replace("|| true", "") for step in steps):
            continue
        if _runs_tests(steps, project):
            (sometimes if conditional else always).append(steps)
            needed = deepcopy(recipe)  # what is installed after the tests is for something else
        elif always and "coverage run" in str(always):
            always.append([step for step in steps if _COVERAGE.fullmatch(step)])
    variables = {k: v for k, v in job.variables.items() if re.fullmatch(r"(?:PYTHON|DJANGO|PYTEST)\w*", k)}
    wanted = {name: value for name, value in variables.items() if "$" not in value and "VERSION" not in name}
    needed.run([step for steps in always or sometimes[:1] for step in steps], wanted)
    return needed


def _runs_most_tests(recipe: Recipe, project: ProjectFiles) -> bool:
    tests = [f"{path}/" for path in project.paths if role(path) is Role.TEST]
    words = (word.removeprefix("./").rstrip("/") for step in recipe.steps for word in _words(step))
    named = tuple(f"{word}/" for word in words)
    reached = sum(path.startswith(named) for path in tests)
    return not reached or 2 * reached >= len(tests)


def _from_jobs(jobs: list[CiJob], project: ProjectFiles) -> Iterator[Recipe]:
    """A job for one corner of the suite does not speak for the project, even where the main job cannot be read."""
    main = [job for job in jobs if _MAIN_JOB.fullmatch(job.name) and "test" in " ".join(job.commands)]
    for job in main or jobs:
        recipe = _from_job(job, project)
        if main or _runs_most_tests(recipe, project):
            yield recipe


def _from_make(project: ProjectFiles) -> Recipe:
    recipe = Recipe("Makefile")
    steps = [re.sub(r" +\$\{\w+\}", "", step) for step in recipe.read("make test", project)]
    recipe.run([] if re.search(r"docker|\$", str(steps)) else steps, {})
    return recipe


def stated_recipe(project: ProjectFiles, minor: int) -> Recipe | None:
    """The workflows have the last word, since they decide whether a pull request is green."""
    names = {job: f"{job.path.rpartition('/')[2].replace('main.y', '')} {job.name}".lower() for job in ci_jobs(project)}
    jobs = sorted((job for job in names if not _SIDE_RUN.search(names[job])), key=lambda j: -names[j].count("test"))
    uses_tox = any(re.search(r"\btox\b", line) for job in jobs for line in job.commands)
    in_ci, in_tox = _from_jobs(jobs, project), _from_tox(project, minor)
    for recipes in (*((in_tox, in_ci) if uses_tox else (in_ci, in_tox)), [_from_make(project)]):
        if found := next((recipe for recipe in recipes if _runs_tests(recipe.steps, project)), None):
            return found
    return None

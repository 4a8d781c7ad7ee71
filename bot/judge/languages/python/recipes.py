"""What a project's own commands install, and what they run."""

import re
import shlex
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from judge.languages.ci import CiJob
from judge.languages.ci_scripts import CiStep
from judge.languages.protocol import ProjectFiles
from judge.languages.python.scripts import made, with_variables
from judge.languages.python.syncs import read_uv
from judge.languages.shell import chain, commands_in, only_checks, parse

_PIP = re.compile(r"(?:\S*python[\d.]* (?:-\w )*-\w*m |uv )?pip3? install (.*)")
_SYNC = re.compile(r"(poetry|pdm|pipenv) (?:sync|install)\b(.*)")
_RUN = re.compile(r"\b(?:poetry|pdm|pipenv) run(?: +(?:-p +\S+|-(?!m )\S*))* +")
_UV = re.compile(r"\buv (sync|run|lock(?= .*--(?:check|locked)))\b(.*)")
_AS_TOOL = re.compile(r"(?:uvx|uv tool run|pipx run) ([a-z][\w-]*)(?:(?:@|==)(\d[\d.]*)|@latest)?( .*)?")
_INSTALLS_TOOL = re.compile(r"(?:pipx|uv tool) install ([a-z][\w-]*(?:==[\d.]+)?)(?: .*)?")
# What leads to an environment other than the set-up's.
_ELSEWHERE = re.compile(
    r"(?:source|\.) \S*/activate *(?:;|&&) *|[^\s=]*env/bin/|(?<=\bpython3)\.\d+(?= -)"
    r"|\b(?:(?:hatch|rye|pixi|conda|micromamba) run|xvfb-run)\b[^;&]*? (?=python|pytest|coverage)"
)
_CHOICE = re.compile(r"(?<!\S)(--extras?|-E|--group|-G|--with|--only)[ =]+(\"[^\"]*\"|'[^']*'|\S+)")
# Of pip's switches, those that change what ends up installed.
_PIP_DECIDES = re.compile(r"--(?:pre|no-deps|no-build-isolation|require-hashes|(?:no|only)-binary=\S+)")
_PIP_VALUED = frozenset({"-r", "--requirement", "-c", "--constraint", "-i", "--index-url", "--extra-index-url", "-f"})
_PIP_SWITCH = re.compile(
    r"-[Uqve]+|.*=.*|--(?:upgrade|editable|quiet|verbose|user|pre|system|force-reinstall|require-hashes|prefer-binary"
    r"|no-(?!binary)[\w-]+|disable-[\w-]+|break-system-packages)"
)
_REQUIREMENT = re.compile(r"[A-Za-z][\w.-]*(?:\[[\w, -]*\])? *(?:[<>=!~;@].*)?|(?:git\+)?https://.*")
_CI_ONLY = re.compile(r"(?:pip|wheel|tox[\w-]*|nox|uv|poetry|pdm|hatch|pipenv|codecov|coveralls|twine)(?![\w-]).*")
_UPLOAD = re.compile(r"(?:python3? -m )?(?:(?:codecov|coveralls|pip (?:list|freeze))\b.*|echo\b[^>]*)")
COVERAGE = re.compile(r"((?:python3? -\w*m )?coverage) (combine|report|xml|html|json|lcov)\b.*")
ALL = "*"
CHECKS_VENV = '"$HOME/.local/checks"'


@dataclass
class Recipe:
    source: str = ""
    steps: list[str] = field(default_factory=list)
    installs: list[list[str]] = field(default_factory=list)  # pip's arguments, other than the project itself
    extras: list[str] = field(default_factory=list)  # may hold ALL
    groups: list[str] = field(default_factory=list)  # the same
    installs_project: bool = False
    project_options: list[str] = field(default_factory=list)  # pip's options on the line that installs it
    syncs: list[list[str]] = field(default_factory=list)  # the options of each `uv sync`, called or implied
    complete: bool = False  # it names all that the tests need
    job: CiJob | None = None  # the one that it was read from
    job_steps: list[CiStep] = field(default_factory=list)  # those of the job for which `steps` stand
    checks: "Recipe | None" = None  # what the job's other steps install, and the linters that they call
    apart: "Recipe | None" = None  # the same for other jobs and tox environments, whose packages the tests must not get

    def install(self, words: Iterable[str], project: ProjectFiles) -> None:
        """Takes from the arguments of `pip install` those that will work here."""
        options: list[str] = []
        names_project = False
        kept, rest = [], (part for word in words for part in re.split(r"(?<=^-[rc])(?=.)|(?<=^--group)=", word))
        for word in rest:
            if own := re.fullmatch(r"(?:-e ?)?\./?(?:\[(.*)\])?", word):
                self.extras += re.findall(r"[\w.-]+", own[1] or "")
                self.installs_project, self.complete = True, self.complete or bool(own[1])
                names_project = True
            elif _PIP_DECIDES.fullmatch(word):
                options.append(word)
            elif _is_local_package(word, project):
                kept += ["-e", word]
            elif word == "--group":
                self.groups.append(next(rest, ""))
            elif word in _PIP_VALUED:
                value = next(rest, "").removeprefix("./")
                if value in project.paths or (value.startswith("https://") and "$" not in value):
                    (kept if word in ("-r", "--requirement") else options).extend([word, value])
                    self.complete |= word in ("-r", "--requirement")
            elif word.startswith("-") and not _PIP_SWITCH.fullmatch(word):
                next(rest, "")  # its value is no package
            elif _REQUIREMENT.fullmatch(word) and not _CI_ONLY.fullmatch(word) and not word.endswith(".txt"):
                kept.append(re.sub(r"[<>=!~;@ ].*", "", word) if "$" in word else word)
        self.installs += [[*options, *kept]] if kept else []
        self.project_options += options if names_project else []

    def choose(self, options: str) -> None:
        """Takes the extras and groups from the options of `poetry install` and its kin."""
        for option, value in _CHOICE.findall(options):
            (self.extras if option.startswith(("--extra", "-E")) else self.groups).extend(re.findall(r"[\w.-]+", value))
        self.extras += [ALL] if "--all-extras" in options else []
        self.groups += [ALL] if "--all-groups" in options else []
        self.installs_project = True

    def without_launcher(self, step: str, project: ProjectFiles) -> str:
        """Takes in what `uv run` and its kin install. Empty for a step that does nothing else."""
        if uv := _UV.search(step):
            typed = next(iter(commands_in(f"uv {uv[2]}")), ["uv"])[1:]
            call = read_uv([" ".join(words_of(word)) for word in typed])
            if uv[1] != "lock" and call.syncs and call.selection not in self.syncs:
                self.syncs.append(call.selection)
            self.install(call.installs, project)
            if uv[1] != "run":
                return ""
            rest = uv[2]
            for word in typed[: call.length]:
                rest = rest.partition(word)[2]
            launcher = f"uv run {shlex.join(call.kept)} " if call.kept else ""
            return step[: uv.start()] + launcher + re.sub(r"^(?:-m|--module) ", "python -m ", rest.strip())
        if (tool := _AS_TOOL.fullmatch(step)) and (only_checks(tool[1]) or tool[1] == "pytest"):
            self.installs.append([f"{tool[1]}=={tool[2]}" if tool[2] else tool[1]])
            return tool[1] + (tool[3] or "")
        if tool := _INSTALLS_TOOL.fullmatch(step):
            self.install([tool[1]], project)
            return ""
        if run := _RUN.search(step):
            self.choose("")
            return step[: run.start()] + re.sub(r"^-m ", "python -m ", step[run.end() :])
        return step

    def add_checks(self, other: "Recipe") -> None:
        """`other` has read the job's other steps, and the commands that lead up to them."""
        self.extras += [name for name in other.extras if name not in self.extras]
        self.groups += [name for name in other.groups if name not in self.groups]
        installs = [words for words in other.installs if words not in self.installs]
        syncs = [selection for selection in other.syncs if selection not in self.syncs]
        self.checks = Recipe(steps=other.steps, installs=installs, syncs=syncs)

    def read(self, line: str, project: ProjectFiles, depth: int = 0) -> list[str]:
        """Takes in what a line installs, and returns its other steps as they run in the finished environment."""
        line = _ELSEWHERE.sub("", line)
        if parse(line) is None:
            return []
        steps, (before, links) = [], chain(line)
        for step in [line] if before or any(link.startswith("cd ") for link in links) else links:
            step = self.without_launcher(step, project)
            if pip := _PIP.fullmatch(step):
                self.install(words_of(pip[1]), project)
            elif sync := _SYNC.fullmatch(step):
                self.choose(sync[2])
            elif inner := depth < 4 and made(step, project):
                steps += [each for command in inner for each in self.read(command, project, depth + 1)]
            elif step and not _UPLOAD.fullmatch(step):
                steps.append(f"({step})" if step.startswith("cd ") or before else step)
        return steps

    def run(self, steps: Iterable[str], variables: Mapping[str, str]) -> None:
        steps = list(dict.fromkeys(steps))
        reports = any(re.search(r"coverage report\b", step) for step in steps)
        for step in steps:
            # An export of the coverage only matters for its floor, which a report holds too.
            if (coverage := COVERAGE.fullmatch(step)) and coverage[2] not in ("combine", "report"):
                if reports:
                    continue
                step, reports = " ".join([coverage[1], "report", *re.findall(r"--fail-under[= ]\S+", step)]), True
            self.steps.append(with_variables(step, variables))


def is_pip(command: str) -> bool:
    return bool(_PIP.fullmatch(command))


def leaves_to_tool(command: str) -> bool:
    """Whether uv or its kin decide what is installed for it."""
    return any(pattern.search(command) for pattern in (_SYNC, _RUN, _UV))


def _is_local_package(word: str, project: ProjectFiles) -> bool:
    folder = word.removeprefix("./").partition("[")[0].rstrip("/")
    return "/" in word and not project.paths.isdisjoint({f"{folder}/pyproject.toml", f"{folder}/setup.py"})


def words_of(text: str) -> list[str]:
    try:
        return shlex.split(re.split(r" (?:\|\|?|;|>) ", text)[0], comments=True)
    except ValueError:
        return []

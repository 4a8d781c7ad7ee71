"""What a project's own GitHub workflows run."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import yaml

from judge.languages.ci_scripts import UNKNOWN, CiStep, When, as_word, statements_of
from judge.languages.protocol import ProjectFiles

WORKFLOW = re.compile(r"\.github/workflows/[^/]+\.ya?ml")
_MOST_WORKFLOW_CHARACTERS = 200_000
_MOST_STEPS = 200
_EXPRESSION = re.compile(r"\$\{\{(.{0,1000}?)\}\}", re.DOTALL)
# Conditions that hold for a pull request on Linux.
_HOLDS = re.compile(
    r"(?:always|success)\(\)|!cancelled\(\)|true|github\.event_name=='pull_request'"
    r"|(?:runner|matrix)\.(?:os|platform)(?:=='(?:linux|ubuntu)[^']*'|!='(?:windows|macos)[^']*')"
    r"|(?:startswith|contains)\(matrix\.(?:os|platform),'ubuntu[^']*'\)"
)
_OTHER_SYSTEM = re.compile(r"windows|macos", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class CiJob:
    path: str
    name: str
    steps: tuple[CiStep, ...]
    variables: Mapping[str, str]  # of the workflow and the job, as shell words
    services: tuple[str, ...]
    has_matrix: bool
    decides: bool  # it runs on Linux for an ordinary change, and its failure makes CI red

    @property
    def commands(self) -> list[str]:
        """Those that start in the project's own folder."""
        return [step.command for step in self.steps if step.command and not step.directory]


def _mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _listed(value: object) -> list[dict[str, Any]]:
    return [_mapping(item) for item in value[:_MOST_STEPS]] if isinstance(value, list) else []


def _text(value: object) -> str:
    return value if isinstance(value, str) else ""


@lru_cache(maxsize=64)
def _loaded(text: str) -> dict[str, Any]:
    try:
        return _mapping(yaml.load(text[:_MOST_WORKFLOW_CHARACTERS], yaml.BaseLoader))
    except (yaml.YAMLError, RecursionError):
        return {}


def _when(condition: object) -> When:
    plain = re.sub(r"\s|\$\{\{|\}\}", "", _text(condition)).lower()
    open_parts = [part for part in plain.split("&&") if part and not _HOLDS.fullmatch(part)]
    if not open_parts:
        return When.ALWAYS
    by_matrix = all("matrix." in part and not re.search(r"(?:github|steps|env|needs)\.", part) for part in open_parts)
    return When.IN_SOME_CELLS if by_matrix and not _OTHER_SYSTEM.search(str(open_parts)) else When.UNKNOWN


def _first_cell(matrix: Mapping[str, Any]) -> dict[str, str]:
    """The first value of each of a matrix's keys. The system and the language's version are the sandbox's own."""
    firsts = {key: values[0] for key, values in matrix.items() if isinstance(values, list) and values}
    cell = firsts if firsts.keys() - {"include", "exclude"} else _mapping(firsts.get("include"))
    of_sandbox = re.compile(r"os|platform|(?:python|py|node|go)(?:[-_]?version)?", re.IGNORECASE)
    return {f"matrix.{key}": value for key, value in cell.items() if _text(value) and not of_sandbox.fullmatch(key)}


def _filled(text: str, values: Mapping[str, str]) -> str:
    """With each expression replaced by its value, or by `UNKNOWN`."""
    known = {"github.workspace": "${JUDGE_TREE}", **values}
    filled = _EXPRESSION.sub(lambda found: known.get(found[1].strip(), UNKNOWN), text)
    return re.sub(r"\$GITHUB_WORKSPACE\b|\$\{GITHUB_WORKSPACE\}", "${JUDGE_TREE}", filled)


def _variables(holder: Mapping[str, Any], values: Mapping[str, str]) -> dict[str, str]:
    """Its `env`, as text."""
    given = {name: value for name, value in _mapping(holder.get("env")).items() if isinstance(value, str)}
    named = {name: value for name, value in given.items() if name.isascii() and name.isidentifier()}
    return {name: _filled(value.replace("\0", ""), values) for name, value in named.items()}


def _as_context(variables: Mapping[str, str]) -> dict[str, str]:
    return {f"env.{name}": value for name, value in variables.items()}


def _as_words(variables: Mapping[str, str]) -> dict[str, str]:
    return {name: as_word(value) for name, value in variables.items()}


def _with_local_actions(steps: list[dict[str, Any]], project: ProjectFiles) -> Iterator[dict[str, Any]]:
    """A composite action of the repository's own stands for its steps."""
    for step in steps:
        folder = _text(step.get("uses"))
        paths = {posixpath.normpath(f"{folder}/action.{suffix}") for suffix in ("yml", "yaml")} & project.paths
        action = _loaded(project.read(min(paths))) if paths and folder.startswith("./") else {}
        inherited = {key: step[key] for key in ("if", "env", "continue-on-error") if key in step}
        yield from [inherited | inner for inner in _listed(_mapping(action.get("runs")).get("steps"))] or [step]


def _steps(
    listed: list[dict[str, Any]], shared: Mapping[str, str], cell: Mapping[str, str], project: ProjectFiles
) -> Iterator[CiStep]:
    handed_on: dict[str, str] = {}  # through `$GITHUB_ENV`
    for step in listed:
        own = _variables(step, {**cell, **_as_context(shared)})
        context = _as_context({**shared, **own})
        place = _filled(_text(step.get("working-directory")), context).replace("${JUDGE_TREE}", ".")
        directory = posixpath.relpath(f"/{place}", f"/{project.folder}")
        first = CiStep(
            action=_text(step.get("uses")).partition("@")[0],
            directory="" if directory == "." else directory,
            variables={**_as_words(shared), **handed_on, **_as_words(own)},
            when=_when(step.get("if")),
            may_fail=step.get("continue-on-error") == "true",
            shell=_text(step.get("shell")).partition(" ")[0],
        )
        if first.action:
            yield replace(first, directory="")
        # What a job does for another project of a monorepo is no concern of this one.
        elif not (project.folder and directory.startswith("..")):
            yield from statements_of(_filled(_text(step.get("run")), context), first, project, handed_on)


def _job(path: str, name: str, workflow: dict[str, Any], job: dict[str, Any], project: ProjectFiles) -> CiJob:
    defaults: dict[str, Any] = {}
    for holder in (workflow, job):
        defaults |= _mapping(_mapping(holder.get("defaults")).get("run"))
    matrix = _mapping(job.get("strategy")).get("matrix")
    cell = _first_cell(_mapping(matrix))
    shared = _variables(workflow, {}) | _variables(job, cell)
    listed = [defaults | step for step in _with_local_actions(_listed(job.get("steps")), project)]
    excused = job.get("continue-on-error") == "true" or _OTHER_SYSTEM.search(_text(job.get("runs-on")))
    return CiJob(
        path=path,
        name=name,
        steps=tuple(_steps(listed[:_MOST_STEPS], shared, cell, project)),
        variables=_as_words(shared),
        services=tuple(_mapping(job.get("services"))),
        has_matrix=bool(matrix),
        decides=not excused and not _is_for_tags(workflow) and _runs_for_changes(_text(job.get("if"))),
    )


def _is_for_tags(workflow: Mapping[str, Any]) -> bool:
    events = _mapping(workflow.get("on"))
    return "pull_request" not in events and _mapping(events.get("push")).keys() == {"tags"}


def _runs_for_changes(condition: str) -> bool:
    """The usual conditions of a job only spare a second run, a draft or a fork."""
    return _when(condition) is When.ALWAYS or bool(re.search(r"pull_request\.(?:head|draft)|skip|needs\.", condition))


def ci_jobs(project: ProjectFiles) -> list[CiJob]:
    """The jobs of the workflows that run on a push or a pull request."""
    jobs = []
    for path in sorted(filter(WORKFLOW.fullmatch, project.paths)):
        workflow = _loaded(project.read(path))
        events = workflow.get("on", ())
        if any(event in events for event in ("push", "pull_request", "workflow_call")):
            listed = _mapping(workflow.get("jobs")).items()
            jobs += [_job(path, name, workflow, _mapping(job), project) for name, job in listed]
    return [job for job in jobs if job.commands or not project.folder]

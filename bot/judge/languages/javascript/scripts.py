"""The scripts in `package.json`, taken apart as the package manager would run them."""

import re
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase

from judge.languages.javascript.manifest import manager_of, manifest_of, scripts_in, text_of
from judge.languages.javascript.monorepos import called_in_members
from judge.languages.protocol import ProjectFiles
from judge.languages.shell import chain, changes_shell, find_call

_CALLERS = r"npm|pnpm|yarn|bun|node|run-[sp]|npm-run-all2?|concurrently"
_QUIET = re.compile(r"-s|--silent|-q|--quiet|--loglevel=\w+|--if-present|--sequential|--(?:no-)?color")
_RUN_ALL_OPTIONS = re.compile(
    r"-[scpln]+|--(?:silent|serial|sequential|parallel|continue-on-error|print-label|print-name|aggregate-output)"
)
# Without `run`, these words are the manager's own commands whatever the scripts are called.
_BUILT_IN = frozenset({"install", "add", "exec", "dlx", "audit", "pack", "publish", "version", "link", "dedupe"})
_SETS_VARIABLES = re.compile(r"(?:(?:\w+=\S*|env|cross-env) +)*")
_MEASURES_COVERAGE = re.compile(r"(?:(?:\w+=\S*|env|cross-env|npx) +)*(?:nyc|c8) .*")
_DEEPEST = 8


@dataclass(frozen=True)
class _Request:
    """A call of one script."""

    name: str
    arguments: tuple[str, ...] = ()
    hooks: bool = True  # with its `pre` and `post` scripts


class _EndlessError(Exception):
    """A script calls itself."""


def expand(step: str, project: ProjectFiles) -> list[str] | None:
    try:
        return _in_members(step, project) or _expand(step, scripts_in(manifest_of(project)), project, ())
    except _EndlessError:
        return None


def _in_members(step: str, project: ProjectFiles) -> list[str]:
    """The steps of a script that is run in each package of a monorepo."""
    name, members = called_in_members(step, project)
    call = f"{manager_of(project).name} run {name}"
    return [
        f"( cd {shlex.quote(folder)} && {each} )"
        for folder, manifest in members.items()
        for each in _expand(call, scripts_in(manifest), project, ()) or ()
    ]


def _expand(step: str, scripts: Mapping[str, str], project: ProjectFiles, callers: tuple[str, ...]) -> list[str] | None:
    call = find_call(step, _CALLERS)
    if call is None or not call.alone or call.tail.strip():
        return None
    wrapper, _, program = call.head.rpartition(" ")
    steps = []
    for request in _requests(program, [*call.arguments], scripts, project):
        if request.name in callers or len(callers) > _DEEPEST:
            raise _EndlessError
        for each in _steps(request, scripts):
            steps += _expand(each, scripts, project, (*callers, request.name)) or [each]
    return _behind(wrapper.removesuffix("npx").strip(), steps) or None


def _behind(wrapper: str, steps: list[str]) -> list[str]:
    """Only a plain command means the same behind a wrapper, and coverage is of all the steps together."""
    if not wrapper:
        return steps
    if any(re.search(r"[;&|()$`\n]", each) for each in steps):
        return []
    if _SETS_VARIABLES.fullmatch(f"{wrapper} "):
        return [f"{wrapper} {each}" for each in steps]
    if len(steps) == 1 and _MEASURES_COVERAGE.fullmatch(f"{wrapper} "):
        return [f"{wrapper} {'env ' if re.match(r'[A-Za-z_0-9]+=', steps[0]) else ''}{steps[0]}"]
    return []


def reached(scripts: Mapping[str, str], start: str = "test") -> dict[str, str]:
    """The scripts that `start` may run, in any way: each that a script which calls scripts names or matches."""
    found: dict[str, str] = {}
    pending = [start]
    while pending:
        name = pending.pop()
        for each in (f"pre{name}", name, f"post{name}"):
            if each in scripts and each not in found:
                found[each] = scripts[each]
                pending += _named(scripts[each], scripts)
    return found


def _named(script: str, scripts: Mapping[str, str]) -> Iterator[str]:
    for command in re.split(r"&&|\|\||;", script):
        if caller := re.search(rf"\b(?:{_CALLERS}|npm_execpath|turbo|nr)\b", command):
            for word in re.findall(r"""/[^\s"']+/(?=["'\s]|$)|[^\s"'\\()]+""", command[caller.end() :]):
                pattern = re.sub(r"^(?:npm|pnpm|yarn):", "", word)
                yield from _by_expression(pattern, scripts) or _by_glob(pattern, scripts)


def _by_glob(pattern: str, scripts: Mapping[str, str]) -> list[str]:
    """As npm-run-all matches: `*` stops at a colon, and `**` does not."""
    deep = "**" in pattern
    return [name for name in scripts if fnmatchcase(name, pattern) and (deep or name.count(":") == pattern.count(":"))]


def _by_expression(pattern: str, scripts: Mapping[str, str]) -> list[str]:
    """pnpm's `/^test:/`. A candidate may have written it, so one that could backtrack for long matches everything."""
    if not re.fullmatch(r"/.+/", pattern):
        return []
    if re.search(r"\)[*+{]", pattern) or len(re.findall(r"[*+{?]", pattern)) > 3:
        return list(scripts)
    try:
        return [name for name in scripts if re.search(pattern[1:-1], name[:100])]
    except re.error:
        return []


def _requests(program: str, words: list[str], scripts: Mapping[str, str], project: ProjectFiles) -> list[_Request]:
    if program in ("npm", "pnpm", "yarn", "bun", "node"):
        return _of_manager(program, words, scripts, project)
    hooks = _runs_hooks(manager_of(project).name, project)
    requests = []
    for word in words:
        if _RUN_ALL_OPTIONS.fullmatch(word) and program != "concurrently":
            continue
        pattern, *arguments = word.strip("\"'").split() or [""]
        if program == "concurrently":  # its `*` crosses colons
            pattern = re.sub(r"^(?:npm|pnpm|yarn):", "", pattern).replace("*", "**") if ":" in pattern else ""
        names = _by_glob(pattern, scripts)
        if not names or "{" in word:
            return []
        requests += [_Request(name, tuple(each for each in arguments if each != "--"), hooks) for name in names]
    return requests


def _of_manager(manager: str, words: list[str], scripts: Mapping[str, str], project: ProjectFiles) -> list[_Request]:
    while words and _QUIET.fullmatch(words[0]):
        words.pop(0)
    if words[:1] in ([["--run"]] if manager == "node" else [["run"], ["run-script"]]):
        words.pop(0)
    elif manager == "npm" and words[:1] in (["t"], ["test"]):
        words[0] = "test"
    elif manager not in ("pnpm", "yarn") or _BUILT_IN.intersection(words[:1]):
        return []
    while words and _QUIET.fullmatch(words[0]):
        words.pop(0)
    if not words:
        return []
    name, rest = words[0].strip("\"'"), words[1:]
    before, after = (rest[: rest.index("--")], rest[rest.index("--") + 1 :]) if "--" in rest else (rest, [])
    if manager == "npm":  # it keeps the options before `--` for itself
        before = [word for word in before if not _QUIET.fullmatch(word)]
        if any(word.startswith("-") for word in before):
            return []
    names = [name] if name in scripts else _by_expression(name, scripts) if manager == "pnpm" else []
    return [_Request(each, (*before, *after), _runs_hooks(manager, project)) for each in names]


def _runs_hooks(name: str, project: ProjectFiles) -> bool:
    manager, npmrc = manager_of(project), text_of(project, ".npmrc")
    if name == "npm":
        return not re.search(r"(?m)^ignore-scripts *= *true", npmrc)
    if name == "pnpm":
        settings = f"{npmrc}\n{text_of(project, 'pnpm-workspace.yaml')}"
        chosen = re.search(r"(?m)^(?:enable-pre-post-scripts *=|enablePrePostScripts:) *(true|false)", settings)
        return chosen[1] == "true" if chosen else not (manager.name == name and 7 <= manager.major <= 8)
    return name != "node" and not manager.is_modern_yarn


def _steps(request: _Request, scripts: Mapping[str, str]) -> Iterator[str]:
    for name in (f"pre{request.name}", request.name, f"post{request.name}") if request.hooks else (request.name,):
        script = " ".join([scripts.get(name, ""), *(request.arguments if name == request.name else ())]).strip()
        script = re.sub(r"\$npm_lifecycle_event\b|\$\{npm_lifecycle_event\}", name.replace("\\", ""), script)
        preamble, links = chain(script)
        if preamble or changes_shell(script):
            yield f"({script}\n)" if "#" in script else f"( {script} )"
        elif script:
            yield from links

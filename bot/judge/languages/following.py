"""What the judge takes from a project's workflows besides the call of its test runner, and what it leaves."""

import re
import shlex
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from judge.languages.ci import CiJob
from judge.languages.ci_scripts import UNKNOWN, CiStep, When
from judge.languages.protocol import Defaults
from judge.languages.shell import as_link, chain, commands_in, only_checks, parse, program_of, variables_read

# The steps that a command comes to in the finished environment. One that only installs has none.
Translate = Callable[[str], Sequence[str]]

MAIN_JOB = re.compile(r"(?:unit|py|run)?[-_]?tests?", re.IGNORECASE)
_MOST_FOLLOWED = 15
_PROVIDED = frozenset({"PWD", "HOME", "PATH", "CI", "JUDGE_TREE"})
# The sandbox has its own folders and tools, and colours would get into the messages of failures.
_SANDBOX_VARIABLE = re.compile(
    r"HOME|PATH|TMPDIR|JUDGE_\w+|JUNIT_XML|VIRTUAL_ENV|(?:PIP|UV|POETRY|PDM|TOX|NOX|COREPACK)_\w+|TOXENV|NOXFORCEPYTHON"
    r"|GO(?:PATH|ROOT|BIN|PROXY|TOOLCHAIN|\w*CACHE)|XDG_\w+|(?i:(?:https?|all|no)_proxy|npm_config_(?:registry|cache))"
    r"|FORCE_COLOR|CLICOLOR_FORCE|PY_COLORS"
)
_NAMES_A_SERVER = re.compile(r"(?<![a-z])(?:db|database|host|port|ur[il]|dsn)(?![a-z])|localhost|127\.0\.0\.1|^pg")
# They show something, or configure CI's own machine.
_DECIDES_NOTHING = re.compile(
    r"(?:echo|printf|ls|cat|pwd|env|printenv|which|true|date|df|free|nproc|uname|corepack|tree|\S+ config|go env"
    r"|\S*pip3? (?:list|freeze|show|cache)|python3? -m (?:pip (?:list|freeze)|site)|poetry (?:env|show)"
    r"|uv (?:venv|python)|python3? -m venv|npm ls|git (?:log|status))(?: .*)?"
    r"|\S+ (?:--version|-V+|version)|(?:node|p?npm|yarn) -v",
    re.DOTALL,
)
_PREPARING_ACTION = re.compile(r"actions/|.*(?:setup|install|cache|codecov|coveralls|harden|upload|alls-green)")
_OBSTACLES = {
    "Needs the network": re.compile(
        r"\b(?:curl|wget|ssh|scp|rsync|docker|podman|gh|aws|gcloud|apt(?:-get)?|apk|brew|conda|pipx|uvx|dlx|pre-commit"
        r"|prek|tox|nox|hatch|twine|codecov|coveralls|audit|safety|snyk|govulncheck|linkcheck|install|download|upload"
        r"|deploy|publish|(?:semantic-)?release|notify|git (?:fetch|pull|push|clone|submodule|lfs)|go (?:get|mod)"
        r"|(?:npm|pnpm|yarn|uv|poetry) (?:add|c?i|sync|update|upgrade)|(?:-m|uv|poetry|pdm|flit) build|npx (?:-y|--yes)"
        r"|cargo|maturin|mvnw?|gradlew?)\b|\w@[\w^~'\"]|https?://"
    ),
    "Needs a server or a browser": re.compile(
        r"&$|\b(?:sleep|wait\S*|serve|runserver|start|watch|e2e|browser|playwright|cypress|karma|psql|mysql|redis-cli)\b"
    ),
    "Is a benchmark or a fuzzer": re.compile(r"\b(?:bench\w*|fuzz\w*|codspeed)\b"),
    "Reaches outside the checkout": re.compile(r"\b(?:sudo|su|kill|pkill)\b|[\s=\"'](?:~|\.\.(?!\.)|/(?!dev/null)\w)"),
    "Replaces files of the checkout": re.compile(
        r"(?:^|[;&|(] *)(?:rm|mv|tar|unzip|patch|sed -i\S*|git (?:checkout|switch|reset|clean|stash|commit|merge)) "
    ),
}
_REWRITES = re.compile(r"--(?:fix|write)\b|(?<!\S)-w\b|^(?:black|isort|ruff format)\b(?!.*--(?:check|diff))")


@dataclass
class Followed:
    before: list[str] = field(default_factory=list)  # the steps that run before the tests
    after: list[str] = field(default_factory=list)
    needs: list[str] = field(default_factory=list)  # the workflows' commands that may install something for those
    other_needs: list[str] = field(default_factory=list)  # the same, for the checks of other jobs
    variables: dict[str, str] = field(default_factory=dict)  # for every run, as shell words
    setup_variables: dict[str, str] = field(default_factory=dict)
    left_out: list[tuple[str, str]] = field(default_factory=list)  # what, and why
    sources: list[str] = field(default_factory=list)  # the workflows that gave a step

    def added_to(self, defaults: Defaults) -> Defaults:
        tests = chain(defaults.test)[1]
        others = [step for step in dict.fromkeys([*self.before, *self.after]) if step not in tests]
        taken, too_many = others[:_MOST_FOLLOWED], others[_MOST_FOLLOWED:]
        left_out = [*self.left_out, *((step, f"Past the limit of {_MOST_FOLLOWED} steps") for step in too_many)]
        before = [step for step in taken if step in self.before]
        sources = [*defaults.test_source.split(", "), *(self.sources if taken else ())]
        return replace(
            defaults,
            test=" && ".join([*before, defaults.test, *(step for step in taken if step not in before)]),
            test_source=", ".join(dict.fromkeys(filter(None, sources))),
            variables=tuple(self.variables.items()),
            setup_variables=tuple(self.setup_variables.items()),
            left_out=tuple(dict.fromkeys(left_out)),
        )


def follow(
    job: CiJob | None,
    tests: Collection[CiStep],
    jobs: Sequence[CiJob],
    translate: Translate,
    leaves: Translate = lambda command: [command],
    apart: Callable[[str], str] = lambda command: command,
) -> Followed:
    """`tests` are the steps of `job` for which the judge's test command stands. Other jobs give only their checks.

    `leaves` spells out a call of the project's own scripts. `apart` gives another job's check its own tools.
    """
    follower = _Follower(translate, leaves)
    if job:
        follower.take_variables(job, tests)
    for other in jobs:
        if other is not job and other.decides:
            follower.take_checks(other, apart)
    if job:
        follower.take_test_job(job, tests)
    return follower.found


def named_for_tests(jobs: Sequence[CiJob]) -> CiJob | None:
    """The test job, where none calls a runner that the judge knows."""
    return next((job for job in jobs if job.decides and MAIN_JOB.fullmatch(job.name)), None)


def usable_variables(variables: Mapping[str, str], job: CiJob) -> dict[str, str]:
    return {
        name: word
        for name, word in variables.items()
        if not _SANDBOX_VARIABLE.fullmatch(name) and not _why_unusable(name, word, job)
    }


def shared_variables(tests: Collection[CiStep], job: CiJob) -> dict[str, str]:
    """Those that all calls of the runner have. A step that only reports their coverage has no say."""
    runners = [step for step in tests if not re.search(r"\bcoverage (?!run)", step.command)]
    first, *others = [step.variables for step in runners] or [job.variables]
    shared = {name: word for name, word in first.items() if all(other.get(name) == word for other in others)}
    return usable_variables(shared, job)


def _why_unusable(name: str, word: str, job: CiJob) -> str:
    computed = any(words != ["pwd"] for words in commands_in(f"{name}={word}"))
    if UNKNOWN in word or variables_read(word) - _PROVIDED - {name} or computed:
        return "Uses a value that only GitHub knows"
    text = f"{name}={word}".lower()
    if job.services and (_NAMES_A_SERVER.search(text) or any(service.lower() in text for service in job.services)):
        return "Leads to one of the job's services"
    return ""


def with_own_variables(command: str, step: CiStep, job: CiJob, shared: Mapping[str, str]) -> str:
    """As one link of a test command, with those of the step's variables that not every run gets."""
    own = {name: word for name, word in usable_variables(step.variables, job).items() if shared.get(name) != word}
    settings = [f"export {name}={word}" for name, word in own.items()]
    moves = [f"cd {shlex.quote(step.directory)}"] if step.directory else []
    link = as_link(command, pipefail=step.shell == "bash")
    return f"({' && '.join([*moves, *settings, link])})" if moves or settings else link


def obstacle_in(command: str) -> str:
    """Why a command is not for the sandbox, by its own words; empty if nothing speaks against it."""
    # A linter's arguments are files and rules, whatever they are called.
    text = program_of(command) if len(commands_in(command)) == 1 and only_checks(command) else command
    return next((why for why, pattern in _OBSTACLES.items() if pattern.search(text)), "")


def is_offline_check(command: str) -> bool:
    return only_checks(command) and not _REWRITES.search(command) and not obstacle_in(command)


def _decides_nothing(command: str) -> bool:
    """`echo a > .env` prepares something, and `echo a >> $GITHUB_OUTPUT` does not."""
    if re.search(r'>>? *"?\$\{?GITHUB_', command):
        return True
    called = [" ".join(words) for words in commands_in(command)]
    return bool(called) and ">" not in command and all(map(_DECIDES_NOTHING.fullmatch, called))


@dataclass
class _Follower:
    translate: Translate
    leaves: Translate
    found: Followed = field(default_factory=Followed)

    def commands(self, step: CiStep) -> list[str]:
        """Scripts and targets are those of the project's own folder, so a step that starts elsewhere stays as it is."""
        steps = self.translate(step.command) if step.command and not step.directory else [step.command]
        return [each for each in steps if each and not _decides_nothing(each)]

    def obstacle(self, step: CiStep, commands: Sequence[str], job: CiJob) -> str:
        """Why the step cannot run here; empty if it can."""
        script = "\n".join(commands)
        leaves = [leaf for command in commands for leaf in self.leaves(command)]
        checks = all(map(only_checks, leaves))
        if step.shell not in ("", "bash", "sh") or parse(script) is None:
            return "Is no shell script that the judge can read"
        if step.when is When.UNKNOWN or (step.when is When.IN_SOME_CELLS and not checks):
            return "Runs only under a condition"
        known = _PROVIDED | usable_variables(step.variables, job).keys()
        if UNKNOWN in script + step.directory or variables_read(script) - known:
            return "Uses a value that only GitHub knows"
        return next(filter(None, map(obstacle_in, [*commands, *leaves, f"cd {step.directory}"])), "")

    def leave(self, what: str, why: str) -> None:
        self.found.left_out.append((what.replace(UNKNOWN, "${{ … }}"), why))

    def take(self, job: CiJob, step: CiStep, commands: Sequence[str], into: list[str], needs: list[str]) -> None:
        into += [with_own_variables(command, step, job, self.found.variables) for command in commands]
        earlier = [each for each in job.steps[: job.steps.index(step)] if each.when is When.ALWAYS]
        needs += [each.command for each in (*earlier, step) if not each.directory and each.command not in needs]
        self.found.sources.append(job.path)

    def take_variables(self, job: CiJob, tests: Collection[CiStep]) -> None:
        self.found.variables = shared_variables(tests, job)
        self.found.setup_variables = usable_variables(job.variables, job)
        for name, word in next((step.variables for step in tests), job.variables).items():
            if not _SANDBOX_VARIABLE.fullmatch(name) and (why := _why_unusable(name, word, job)):
                self.leave(f"${name}", why)

    def take_test_job(self, job: CiJob, tests: Collection[CiStep]) -> None:
        for service in job.services:
            self.leave(service, "Is a service, which runs only if `services` names it")
        if job.has_matrix:
            self.leave(job.name, "Has a matrix, of which one version runs")
        into = self.found.before if tests else self.found.after
        unprepared = set[str]()  # the folders, other than the project's own, in which a step was left out
        for step in job.steps:
            if step in tests:
                into = self.found.after
            elif step.action and not _PREPARING_ACTION.match(step.action):
                self.leave(step.action, "Is an action")
            elif not step.may_fail and (commands := self.commands(step)):
                folder = step.directory or (step.command.split()[1] if step.command.startswith("cd ") else "")
                why = "Follows a step that is left out" if folder in unprepared else self.obstacle(step, commands, job)
                if why:
                    self.leave(step.command, why)
                    unprepared |= {folder} - {""}
                else:
                    self.take(job, step, commands, into, self.found.needs)

    def take_checks(self, job: CiJob, apart: Callable[[str], str]) -> None:
        """Only from a job that does nothing else: a check that lacks a step before it would find false faults."""
        steps = {step: commands for step in job.steps if not step.may_fail and (commands := self.commands(step))}
        has_actions = any(step.action and not _PREPARING_ACTION.match(step.action) for step in job.steps)
        only_reads = all(
            is_offline_check(leaf) and not self.obstacle(step, commands, job)
            for step, commands in steps.items()
            for command in commands
            for leaf in self.leaves(command)
        )
        for step, commands in steps.items() if only_reads else ():
            self.take(job, step, list(map(apart, commands)), self.found.before, self.found.other_needs)
        if has_actions or not only_reads or not job.steps:
            self.leave(f"{job.path.rpartition('/')[2]}: {job.name}", "Runs in another job")

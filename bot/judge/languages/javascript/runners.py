"""One step that calls a test runner, made to write a report and to run only some files."""

import re
from dataclasses import dataclass, replace
from importlib.resources import files

from judge.languages.javascript.layout import role
from judge.languages.javascript.manifest import manager_of, manifest_of, packages_in
from judge.languages.protocol import Commands, ProjectFiles
from judge.languages.shell import Call, find_call
from judge.types.contest import Role

_REPORTER = '"$JUDGE_OUT/reporter.cjs"'
_VITEST_REPORTER = '"$JUDGE_OUT/reporter.mjs"'  # Vitest would compile a `.cjs` file as the project's source
_LISTENER = "--require=$JUDGE_OUT/listener.cjs"
_FILES = "$JUDGE_TEST_FILES"


@dataclass(frozen=True, kw_only=True)
class _Runner:
    program: str
    subcommand: str = ""
    switches: str  # its options that take no value; after any other, a word is that option's value
    dropped: str = "--watch"  # with any value after `=`
    dropped_with_value: str = ""
    first: tuple[str, ...] = ()
    narrowing: tuple[str, ...] = ()
    files_first: bool = False  # one of its switches would take a file after it for a value
    last: tuple[str, ...] = ()  # with neither `first` nor `last`, the listener writes the report


_JEST = _Runner(
    program="jest",
    switches=r"-[ibue]|--(?:coverage|collectCoverage|runInBand|run-in-band|verbose|silent|colors|forceExit|expand|cache"
    r"|detectOpenHandles|passWithNoTests|logHeapUsage|noStackTrace|randomize)",
    dropped=r"--watch(?:All)?|--ci|-b|--bail",
    dropped_with_value="--reporters",
    first=("--ci",),
    narrowing=("--runTestsByPath",),
    last=("--bail=0", "--reporters=default", f"--reporters={_REPORTER}"),
)
_NODE = _Runner(
    program="node|tsx",
    switches=r"--(?:test|test-only|test-force-exit|experimental-[\w-]+|expose[-_]gc|enable-source-maps|trace-[\w-]+)",
    dropped_with_value="--test-reporter(?:-destination)?",
    first=(f"--test-reporter={_REPORTER}",),
)
_TAPE = _Runner(program="tape|(?:babel-)?tape-(?:es|runner)|blue-tape", switches="--strict")
_RUNNERS = (
    _JEST,
    replace(_JEST, program="react-scripts|craco|react-app-rewired|tsdx|dts", subcommand="test"),
    _Runner(
        program="vitest",
        switches=r"-u|--(?:coverage(?:\.enabled)?|typecheck(?:\.\w+)?|silent|globals|dom|passWithNoTests|isolate)",
        dropped=r"--watch|-w|--run|run|watch|dev|--ui",
        dropped_with_value=r"--bail|--reporter|--outputFile[.\w]*",
        first=("run",),
        files_first=True,
        last=("--bail=0", "--reporter=default", f"--reporter={_VITEST_REPORTER}"),
    ),
    _Runner(
        program="_?mocha|ts-mocha",
        switches=r"-[AbcCipS]|--(?:recursive|check-leaks|exit|bail|colors?|parallel|sort|invert|full-trace|inline-diffs"
        r"|forbid-\w+|async-only|allow-uncaught|(?:throw|trace)-\w+|expose[-_]gc|harmony|enable-source-maps|paths)",
        dropped="--watch|-w",
    ),
    _Runner(program="ava", switches=r"-[stuv]|--(?:serial|tap|verbose|color)", dropped="--watch|-w|--fail-fast"),
    _TAPE,
    _Runner(program="borp", switches=r"-[CT]|--(?:coverage|check-coverage|expose-gc)"),
)
_OTHER_SUBCOMMAND = re.compile(r"\bvitest (?:bench|list|related|typecheck)\b")
# They take a runner's path as an argument: `node --experimental-vm-modules node_modules/jest/bin/jest.js`.
_STARTERS = "node|tsx|ts-node|babel-node|dotenv|istanbul"
# They may start a runner in ways that cannot be read from here.
_DELEGATES = re.compile(
    r"(?:^|[\s(])(?:(?:npm|pnpm|yarn|lerna|turbo|nx|make|grunt|gulp)\s.*\btest|(?:nyc|c8)\s.*\brun)"
)
_LISTENED_TO = frozenset({"mocha", "ava", "tape"})

_PRELUDE = """\
echo 'export {{ default }} from "./reporter.cjs";' > "$JUDGE_OUT/reporter.mjs"
export PATH="node_modules/.bin:$PWD/node_modules/.bin:$PATH" INIT_CWD="$PWD" npm_package_json="$PWD/package.json"
export npm_lifecycle_event=test npm_execpath="$(command -v {manager})" npm_node_execpath="$(command -v node)"
export npm_config_fetch_retries=0 pnpm_config_fetch_retries=0 YARN_HTTP_RETRY=0
export npm_config_update_notifier=false pnpm_config_verify_deps_before_run=false
[ -f package.json ] && eval "$(node "$JUDGE_OUT/variables.cjs" 2>/dev/null)"
if [ -f .pnp.cjs ]; then
  export PATH="$HOME/.yarn/shims:$PATH" NODE_OPTIONS="$(yarn exec sh -c \\
    'mkdir -p "$HOME/.yarn/shims" && cp "$BERRY_BIN_FOLDER"/* "$HOME/.yarn/shims"; echo "$NODE_OPTIONS"')"
fi"""


def prelude(project: ProjectFiles) -> str:
    """The judge's reporters, and what the package manager gives a script. Without a network, nothing waits to retry."""
    scripts = [
        f"cat > \"$JUDGE_OUT/{name}\" <<'JUDGE_END'\n{files(__package__).joinpath(name).read_text('utf-8')}JUDGE_END"
        for name in ("report.cjs", "reporter.cjs", "listener.cjs", "variables.cjs")
    ]
    return "\n".join([*scripts, _PRELUDE.format(manager=manager_of(project).name)])


def recognise(step: str, project: ProjectFiles) -> Commands | None:
    if _OTHER_SUBCOMMAND.search(step):
        return None
    for runner in _RUNNERS:
        if call := _call_of(runner, step):
            return _commands(runner, call, project)
    call, packages = find_call(step, _STARTERS), packages_in(manifest_of(project))
    if call and "--test" in call.arguments:
        return _commands(_NODE, call, project)
    if call and "tape" in packages and any(_holds_tests(word, project) for word in call.arguments):
        # `node test/index.js`: only tape's own program takes several files.
        has_options = call.moves or any(word.startswith("-") for word in call.arguments)
        some = (
            f"{call.head.removesuffix('node')}tape {_FILES}" if call.head.endswith("node") and not has_options else ""
        )
        return Commands(test=_listening(step), test_some=some and _listening(some))
    if packages & _LISTENED_TO and _DELEGATES.search(step):
        return Commands(test=_listening(step))
    return None


def _call_of(runner: _Runner, step: str) -> Call | None:
    if call := find_call(step, runner.program, runner.subcommand):
        return call
    call = None if runner.subcommand else find_call(step, _STARTERS)
    path = re.compile(rf"(?:.*(?:node_modules|bin)/)?(?:{runner.program})(?:/bin/[\w.]+|\.js)?")
    for index, word in enumerate(call.arguments if call else (), start=1):
        if call and path.fullmatch(word.strip("\"'")) and ("node_modules" in word or "node" not in call.head):
            end = index + (call.arguments[index : index + 1] == ("--",))  # `istanbul cover _mocha -- -R dot`
            return replace(call, head=" ".join([call.head, *call.arguments[:end]]), arguments=call.arguments[end:])
    return None


def _commands(runner: _Runner, call: Call, project: ProjectFiles) -> Commands | None:
    if "JUNIT_XML" in call.script(call.arguments) and not (call.alone and runner.first):
        return None  # it writes a report of its own
    whole, some = [], []
    words = list(call.arguments)
    while words:
        word = words.pop(0)
        option = word.partition("=")[0]
        is_switch = re.fullmatch(rf"{runner.switches}|{runner.dropped}|--no-[\w-]+|--|[^-].*|.*=.*", word, re.S)
        has_value = words and (
            (not words[0].startswith("-") and not is_switch) or (word == "--bail" and words[0].isdigit())
        )
        group = [word, words.pop(0)] if has_value else [word]
        if not re.fullmatch(f"{runner.dropped}|{runner.dropped_with_value}", option):
            whole += group
            # A file that is named beside the tests, and is none, sets them up.
            path = word.strip("\"'").removeprefix("./")
            some += group if word.startswith("-") or (path in project.paths and role(path) is not Role.TEST) else []
    test = call.script([*runner.first, *whole, *runner.last])
    some = [_FILES, *some] if runner.files_first else [*some, *runner.narrowing, _FILES]
    narrow = "" if call.moves else call.script([*runner.first, *some, *runner.last])
    if runner.first:
        return Commands(test=test, test_some=narrow)
    return Commands(test=_listening(test), test_some=narrow and _listening(narrow))


def _listening(command: str) -> str:
    """The command may set the variable itself."""
    command = re.sub(r"(?<![\w$])NODE_OPTIONS=", f'NODE_OPTIONS="{_LISTENER} "', command)
    return f'(export NODE_OPTIONS="{_LISTENER} $NODE_OPTIONS"; {command}\n)'


def _holds_tests(word: str, project: ProjectFiles) -> bool:
    path = word.strip("\"'").removeprefix("./").rstrip("/")
    found = project.paths & {path, f"{path}.js", f"{path}/index.js"}
    return any(role(each) in (Role.TEST, Role.TEST_SUPPORT) for each in found)

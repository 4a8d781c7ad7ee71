"""Getting a report out of pytest, and out of the runners that are built on unittest, such as Django's."""

import posixpath
import re
import shlex
from functools import cache
from importlib.resources import files
from itertools import pairwise

from judge.languages.protocol import Commands, ProjectFiles
from judge.languages.python.layout import read, runner_settings
from judge.languages.shell import Call, find_call
from judge.types.runs import Suite

_REPORT = ['--junitxml="$JUNIT_XML"', "--maxfail=0", "--continue-on-collection-errors"]
_STOPS_EARLY = frozenset({"--sw", "--stepwise"})
_SWITCHES = re.compile(
    r"-[qvsxl]+|-[kmpnrWoc].+|--(?:quiet|verbose|exitfirst|showlocals|strict(?:-\w+)?|no-[\w-]+|disable-[\w-]+"
    r"|doctest-modules|cov-(?:branch|append)|continue-on-collection-errors|runxfail|lf|ff|nf|cache-clear|full-trace)"
)
_VALUED = frozenset(
    {"-k", "-m", "-p", "-n", "-r", "-W", "-o", "-c", "--tb", "--maxfail", "--durations", "--ignore", "--ignore-glob"}
    | {"--deselect", "--rootdir", "--junitxml", "--junit-xml", "--import-mode", "--timeout", "--dist", "--color"}
    | {"--cov-report", "--cov-config", "--cov-fail-under", "--ds", "--basetemp", "--numprocesses", "--capture"}
    | {"--cov-context", "--doctest-glob", "--reruns", "--log-level", "--asyncio-mode", "--override-ini"}
)
_PYTEST_FILES = ("pytest.toml", ".pytest.toml", "pytest.ini", ".pytest.ini")
_PYTEST_SETTINGS = ("pyproject.toml", "setup.cfg", "tox.ini")
_TEST_SCRIPT = re.compile(r"(?:[\w.-]+/)*(?:run_?tests?|tests?|test_\w+|manage)\.py")
_REPORTER = '"$JUDGE_OUT/reporter"'


def recognise(step: str, project: ProjectFiles) -> Commands | None:
    if call := find_call(step, r"py\.?test"):
        return None if "JUNIT_XML" in step and not call.alone else _pytest(call, project)
    call = None if "JUNIT_XML" in step else _unittest_call(step, project)
    return _unittest(call) if call else None


def pytest_settings(project: ProjectFiles) -> str:
    # These count even when they are empty.
    own_files = (read(project, name) + "\n" for name in _PYTEST_FILES if name in project.paths)
    return "".join([*own_files, *(runner_settings(name, read(project, name)) for name in _PYTEST_SETTINGS)])


def _pytest(call: Call, project: ProjectFiles) -> Commands:
    arguments = [word for word in call.arguments if word not in _STOPS_EARLY]
    end = arguments.index("--") if "--" in arguments else len(arguments)
    # The value of `--cov` is optional, so only the next word tells whether it has one.
    pairs = pairwise(arguments)
    valued = _VALUED | {word for word, following in pairs if word == "--cov" and not following.startswith("-")}
    options = None if call.moves or "--pyargs" in arguments else call.options(_SWITCHES, valued)
    narrowed = [word for word in options or () if word not in _STOPS_EARLY]
    # A few files cannot reach a floor that is meant for all of them.
    settings = "" if any("addopts=" in word for word in narrowed) else pytest_settings(project)
    if re.search(r"^[^#\n]*--cov\b", "\n".join([*narrowed, settings]), re.MULTILINE):
        narrowed.append("--no-cov")
    return Commands(
        test=call.script([*arguments[:end], *_REPORT, *arguments[end:]]),
        test_some="" if options is None else call.script([*narrowed, *_REPORT, "$JUDGE_TEST_FILES"]),
    )


def _unittest_call(step: str, project: ProjectFiles) -> Call | None:
    if call := find_call(step, "unittest") or find_call(step, r"django(?:-admin(?:\.py)?)?", "test"):
        return call
    call = find_call(step, r"python[\d.]*") or find_call(step, "coverage", "run")
    script = next((word for word in call.arguments if _TEST_SCRIPT.fullmatch(word)), "") if call else ""
    if not call and (call := find_call(step, _TEST_SCRIPT.pattern)):
        script = call.head.split()[-1]
    if not call or not script:
        return None
    if script.endswith("manage.py"):
        return call if "test" in call.arguments else None
    name = f"/{posixpath.normpath(script)}"
    path = min((path for path in project.paths if f"/{path}".endswith(name)), key=len, default="")
    text = read(project, path)
    return call if re.search(r"\b(?:unittest|django)\b", text) and "pytest" not in text else None


@cache
def _reporter() -> str:
    return shlex.quote(files(__package__).joinpath("reporter.py").read_text(encoding="utf-8"))


def _unittest(call: Call) -> Commands:
    """The command stays as it is, since the reporter finds its own way into the interpreter."""
    command = call.script([word for word in call.arguments if word not in ("-f", "--failfast")])
    # Django's workers cannot hand back a failure without a further package, and the run then ends with no report.
    # Its own suite starts them without being asked, unless the variable below says otherwise.
    command = re.sub(r"((?: test|tests\.py)\b.*) --parallel(?:[= ](?:\d+|auto))?(?!\S)", r"\1", command)
    command = re.sub(r"\bPYTHONPATH=", lambda found: f"{found[0]}{_REPORTER}:", command)

    def reporting(variables: str) -> str:
        return (
            f"(mkdir -p {_REPORTER} && printf %s {_reporter()} > {_REPORTER}/sitecustomize.py\n"
            f'export PYTHONPATH={_REPORTER}"${{PYTHONPATH:+:$PYTHONPATH}}" JUDGE_REPORTER_ROOT="$PWD"{variables}\n'
            f"export DJANGO_TEST_PROCESSES=1; {command}\n)"
        )

    return Commands(test=reporting(""), test_some=reporting(' JUDGE_REPORTER_FILES="$JUDGE_TEST_FILES"'))


def command_for(path: str, name: str, suite: Suite) -> str:
    if "pytest" in f"{suite.command} {suite.steps}":
        return shlex.join(["pytest", "::".join([path, *name.split(".")])])
    is_one_call = not re.search(r"[;&|$\n]", suite.command) and re.search(r"unittest|test\b|tests\.py", suite.command)
    command = re.sub(r" discover\b.*", "", suite.command)
    return f"{command} {path.removesuffix('.py').replace('/', '.')}.{name}" if is_one_call else ""

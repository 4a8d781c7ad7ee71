"""Setting up a usual Python project, and getting a report out of pytest."""

import re
import shlex
from collections import Counter
from typing import Any

from judge.languages.layout import is_generated
from judge.languages.protocol import Commands, Defaults, ProjectFiles
from judge.languages.python.layout import ini_sections, role, toml_table
from judge.languages.shell import find_call
from judge.model.contest import Role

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
)

_TEST_GROUPS, _DEVELOPMENT_GROUPS = ("test", "tests", "testing"), ("dev", "develop", "development")
_REQUIREMENTS = re.compile(
    r"(?:(?:dev|tests?|testing)[-_/])?requirements(?:[-_./](?:dev|tests?|testing|base|common))?\.txt"
)
_OTHER_TEST = re.compile(r"_test\.go$|\.(?:test|spec)\.[cm]?[jt]sx?$")
_ONLY_PYTEST = re.compile(r"\s*(?:pytest\s*(?:>=?[\d. ]+)?)?\s*(?:#.*)?")
_DECLARES = re.compile(r"install_requires|extras_require|tests_require")
_VERSION_FROM_GIT = re.compile(r"setuptools[-_]scm|hatch-vcs|use_scm_version")
_NEEDS_BUILDING = re.compile(r"ext[-_]modules|maturin|mesonpy|scikit[-_]build|pytest11|version[-_]file|write_to")
_HAS_PYTEST = "python3 -c 'import importlib.util as u; exit(not u.find_spec(\"pytest\"))'"
_MAKE_ENVIRONMENT = 'python3 -m venv --system-site-packages "$JUDGE_VENV"'
_INSTALL = '"$JUDGE_VENV/bin/python" -m pip install -q'


def expand(step: str, project: ProjectFiles) -> list[str] | None:
    return None


def recognise(test: str, project: ProjectFiles) -> Commands | None:
    call = find_call(test, r"py\.?test")
    if call is None or ("JUNIT_XML" in test and not call.alone):
        return None
    arguments = [word for word in call.arguments if word not in _STOPS_EARLY]
    end = arguments.index("--") if "--" in arguments else len(arguments)
    options = None if call.moves or "--pyargs" in arguments else call.options(_SWITCHES, _VALUED)
    narrowed = [word for word in options or () if word not in _STOPS_EARLY]
    return Commands(
        test=call.script([*arguments[:end], *_REPORT, *arguments[end:]]),
        test_some="" if options is None else call.script([*narrowed, *_REPORT, "$JUDGE_TEST_FILES"]),
    )


def defaults(project: ProjectFiles) -> Defaults | None:
    paths = [path for path in project.paths if not is_generated(path)]
    roles = Counter(role(path) for path in paths if path.endswith(".py"))
    other_tests = sum(bool(_OTHER_TEST.search(path)) for path in paths)
    # A few scripts do not make a project Python's.
    is_other = other_tests or project.paths & {"package.json", "go.mod"}
    if roles[Role.TEST] < max(other_tests, 1) and (is_other or not roles[Role.SOURCE]):
        return None
    return Defaults(setup=_setup(project), test="python3 -m pytest -q")


def _needs_more_than_pytest(requirements: Any) -> bool:
    return isinstance(requirements, list) and not all(_ONLY_PYTEST.fullmatch(str(line)) for line in requirements)


def _for_tests(groups: dict[str, Any]) -> list[str]:
    names = [name for name in _TEST_GROUPS if name in groups] or [
        name for name in _DEVELOPMENT_GROUPS if name in groups
    ]
    return [name for name in names if _needs_more_than_pytest(groups[name])]


def _poetry_test_packages(poetry: str) -> list[str]:
    groups = [toml_table(poetry, "tool", "poetry", "group", name, "dependencies") for name in (*_TEST_GROUPS, "dev")]
    groups.append(toml_table(poetry, "tool", "poetry", "dev-dependencies"))
    return sorted({name for group in groups for name in group} - {"pytest"})


def _package(pyproject: str, script: str, config: str) -> list[str]:
    """pip's arguments for the project itself; none if its source on the path is enough."""
    table = toml_table(pyproject, "project")
    extras = dict(toml_table(pyproject, "project", "optional-dependencies"))
    extras |= {name: text.split("\n") for name, text in ini_sections(config).get("options.extras_require", {}).items()}
    if "extras_require" in script:
        extras |= {name: [name] for name in re.findall(r"""["'](\w+)["']\s*[:\]]""", script)}
    wanted = _for_tests(extras)
    declares = (
        _needs_more_than_pytest(table.get("dependencies"))
        or "dependencies" in str(table.get("dynamic"))
        or toml_table(pyproject, "tool", "poetry", "dependencies").keys() - {"python"}
        or _DECLARES.search(script + config)
    )
    is_package = table or script or "[options" in config or "[build-system]" in pyproject
    if not (is_package and (wanted or declares or _NEEDS_BUILDING.search(pyproject + script + config))):
        return []
    if not (script or config or "[build-system]" in pyproject or "dynamic" in table):
        # An application: a build tool could only guess at its packages.
        return [
            str(line) for lines in (table.get("dependencies", []), *map(extras.get, wanted)) for line in lines or ()
        ]
    return ["-e", f".[{','.join(wanted)}]" if wanted else "."]


def _setup(project: ProjectFiles) -> str:
    pyproject, script, config = (
        project.read(name) if name in project.paths else "" for name in ("pyproject.toml", "setup.py", "setup.cfg")
    )
    wanted = [*_package(pyproject, script, config), *_poetry_test_packages(pyproject)]
    for path in sorted(filter(_REQUIREMENTS.fullmatch, project.paths)):
        wanted += ["-r", path] if _needs_more_than_pytest(project.read(path).split("\n")) else []
    groups = _for_tests(toml_table(pyproject, "dependency-groups"))
    wanted += [f"--group={name}" for name in groups]
    if not wanted:
        return f"{_HAS_PYTEST} || {{ {_MAKE_ENVIRONMENT} && {_INSTALL} pytest; }}"
    # The tree has no history to take a version from.
    version = "SETUPTOOLS_SCM_PRETEND_VERSION=9999 " if _VERSION_FROM_GIT.search(pyproject + script + config) else ""
    newer_pip = [f"{_INSTALL} 'pip>=25.1'"] if groups else []
    return " && ".join([_MAKE_ENVIRONMENT, *newer_pip, f"{version}{_INSTALL} {shlex.join(wanted)} pytest"])


def prelude(project: ProjectFiles) -> str:
    modules = [path for path in project.paths if path.endswith(".py")]
    if not modules:
        return ""
    folders = [
        f"$PWD/{folder}"
        for folder in ("src", "lib")
        if f"{folder}/__init__.py" not in project.paths and any(path.startswith(f"{folder}/") for path in modules)
    ]
    roots = ":".join([*folders, "$PWD"])
    return f'export PYTHONPATH="${{PYTHONPATH:+$PYTHONPATH:}}{roots}" PYTHONHASHSEED="${{PYTHONHASHSEED:-0}}"'

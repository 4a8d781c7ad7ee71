"""What each file of a Python project is for."""

import configparser
import json
import re
import sys
import tomllib
from typing import Any

from judge.languages.layout import code_role, file_name, in_test_folder, is_fixture
from judge.languages.protocol import ProjectFiles
from judge.types.contest import Role

_RUNNER = re.compile(
    r"(?:^|/)(?:conftest\.py|\.?pytest\.(?:ini|toml)|(?:site|user)customize(?:\.py|/.*)|[^/]*\.py[co]"
    r"|[^/]*\.(?:dist|egg)-info/entry_points\.txt)$"
    r"|^(?:src/)?[^/]*\.pth$|/site-packages/[^/]*\.pth$"
    r"|^(?:pytest|unittest)/|^(?:pytest|unittest|pluggy|xmlrunner)\.py$"
)
_MANIFEST = re.compile(
    r"pyproject\.toml|setup\.cfg|tox\.(?:ini|toml)|Pipfile|MANIFEST\.in|environment\.ya?ml|pylock.*\.toml"
)
_REQUIREMENTS = re.compile(r"(?:^|/)(?:[^/]*(?:requirements|constraints)[^/]*|requirements/[^/]*)\.(?:txt|in)$")
_TEST_NAME = re.compile(r"test_.*\.py|.*_test\.py|tests\.py")
_TEST_NAME_IN_TEST_FOLDER = re.compile(r"tests_.*\.py|.*_tests\.py|test\.py")
_RUNNER_MODULES = frozenset(
    {"pytest", "_pytest", "py", "pluggy", "iniconfig", "packaging", "pygments", "tomli", "exceptiongroup", "xdist"}
    | {"execnet", "xmlrunner", "lxml", "nose", "nose2", "coverage", "pip", "setuptools"}
)


def role(path: str) -> Role | None:
    name = file_name(path)
    if _RUNNER.search(path):
        return Role.RUNNER
    if path == "setup.py" or (_MANIFEST.fullmatch(name) and not is_fixture(path)):
        return Role.DEPENDENCIES
    if _REQUIREMENTS.search(path) and not path.startswith(("doc/", "docs/")):
        return Role.DEPENDENCIES
    if not name.endswith((".py", ".pyi")):
        return None
    if _TEST_NAME.fullmatch(name) or path == "test.py":
        return Role.TEST
    if in_test_folder(path) and _TEST_NAME_IN_TEST_FOLDER.fullmatch(name) and not name.startswith("run"):
        return Role.TEST
    return Role.TEST_SUPPORT if path in ("runtests.py", "run_tests.py") else code_role(path)


def shadows_runner(path: str) -> bool:
    """Whether a new top-level module at this path would be imported in place of one that the test runner needs."""
    top, slash, _ = path.removeprefix("src/").partition("/")
    if not path.endswith((".py", ".pyc", ".so")):
        return False
    # A folder without `__init__.py` loses to an installed package.
    if slash and not file_name(path).startswith(("__init__.", "__main__.")):
        return top in ("pytest", "_pytest")
    module = top.partition(".")[0]
    return module in _RUNNER_MODULES or module in sys.stdlib_module_names or module.startswith("pytest_")


def read(project: ProjectFiles, path: str) -> str:
    """Empty if there is no such file."""
    return project.read(path).removeprefix("\ufeff").replace("\r\n", "\n") if path in project.paths else ""


def strings(value: object) -> list[str]:
    """The strings in what should be a list of them."""
    return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []


def toml_table(text: str, *keys: str) -> dict[str, Any]:
    """The table at `keys`; empty if there is none or the text is not TOML."""
    try:
        table: Any = tomllib.loads(text)
    except (ValueError, RecursionError):
        return {}
    for key in keys:
        table = table.get(key) if isinstance(table, dict) else None
    return table if isinstance(table, dict) else {}


def ini_sections(text: str) -> dict[str, dict[str, str]]:
    parser = configparser.ConfigParser(interpolation=None, strict=False, allow_no_value=True)
    try:
        parser.read_string(text)
    except (configparser.Error, AttributeError):
        return {}
    return {name: {key: value or "" for key, value in parser[name].items()} for name in parser.sections()}


def runner_settings(path: str, text: str) -> str:
    name = file_name(path)
    found: dict[str, Any] = {}
    if name == "pyproject.toml":
        found = {
            "pytest": toml_table(text, "tool", "pytest"),
            "plugins": toml_table(text, "project", "entry-points", "pytest11")
            or toml_table(text, "tool", "poetry", "plugins", "pytest11"),
        }
    elif name in ("setup.cfg", "tox.ini"):
        sections = ini_sections(text)
        options = sections.get("tool:pytest", {}) | sections.get("pytest", {})
        found = {
            "pytest": {key: value.split() for key, value in options.items()},
            "plugins": sections.get("options.entry_points", {}).get("pytest11", "").split(),
        }
    elif name == "setup.py":
        found = {"plugins": ["".join(entry.split()) for entry in re.findall(r"pytest11[^\]]{0,500}", text)]}
    found = {key: value for key, value in found.items() if value}
    return json.dumps(found, sort_keys=True, default=str) if found else ""

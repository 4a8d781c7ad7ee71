"""The commands for a Python project whose maintainer gave none."""

import re
import shlex
from collections import Counter

from judge.languages.ci import ci_jobs
from judge.languages.layout import is_generated
from judge.languages.protocol import Defaults, ProjectFiles
from judge.languages.python.installing import setup
from judge.languages.python.layout import read, role
from judge.languages.python.recipes import Recipe
from judge.languages.python.runners import pytest_settings, recognise
from judge.languages.python.stated import stated_recipe
from judge.languages.python.versions import versions
from judge.languages.python.workflows import follow_workflows
from judge.types.contest import Role

_OTHER_TEST = re.compile(r"_test\.go$|\.(?:test|spec)\.[cm]?[jt]sx?$")
_DJANGO_SETTINGS = re.compile(r"(?:tests?/(?:\w+/)?(?:test_)?settings(?:/__init__)?|test_settings)\.py")
_MANAGE = re.compile(r"(?:[\w-]+/)?manage\.py")
_MOST_TESTS_READ = 50
# `uv run` and `poetry run` then use the set-up's environment, and do not reach for the network.
_ACTIVATE = (
    '[ ! -d "$JUDGE_VENV" ] || [ -d .venv ] || '
    'export VIRTUAL_ENV="$JUDGE_VENV" UV_PROJECT_ENVIRONMENT="$JUDGE_VENV" UV_NO_SYNC=1'
)


def defaults(project: ProjectFiles) -> Defaults | None:
    paths = [path for path in project.paths if not is_generated(path)]
    roles = Counter(role(path) for path in paths if path.endswith(".py"))
    other_tests = sum(bool(_OTHER_TEST.search(path)) for path in paths)
    # A few scripts do not make a project Python's.
    is_other = other_tests or project.paths & {"package.json", "go.mod"}
    if roles[Role.TEST] < max(other_tests, 1) and (is_other or not roles[Role.SOURCE]):
        return None
    python = versions(project)
    jobs = ci_jobs(project)
    recipe = stated_recipe(project, jobs, python.best) or _guess(project, sorted(paths))
    followed = follow_workflows(recipe, jobs, project)
    command, source = setup(project, recipe, python)
    own = Defaults(
        setup=command,
        setup_source=source,
        test=" && ".join(recipe.steps),
        test_source=recipe.source,
        image=f"python:3.{python.best}" if python.source else "",
        image_source=python.source,
    )
    return followed.added_to(own)


def _guess(project: ProjectFiles, paths: list[str]) -> Recipe:
    """pytest, which runs unittest's tests too, unless the tests need a runner of their own."""
    usual = Recipe(steps=["python3 -m pytest -q"])
    if pytest_settings(project) or any(path.endswith("conftest.py") for path in paths):
        return usual
    tests = [path for path in paths if role(path) is Role.TEST][:_MOST_TESTS_READ]
    text = "\n".join(read(project, path) for path in tests)
    if re.search(r"^(?:(?:import|from) pytest|(?:async )?def test)", text, re.MULTILINE):
        return usual
    for path in ("runtests.py", "run_tests.py", "tests/runtests.py"):
        if recognise(f"python3 {path}", project):
            return Recipe(path, [f"python3 {path}"])
    manage = min(filter(_MANAGE.fullmatch, paths), key=len, default="") if "django" in text else ""
    settings = min(filter(_DJANGO_SETTINGS.fullmatch, paths), key=len, default="")
    if manage != "manage.py" and re.search(r"INSTALLED_APPS|SECRET_KEY|DATABASES", read(project, settings)):
        module = settings.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
        return Recipe(settings, [f"python3 -m django test --settings={module}"])
    if manage:
        return Recipe(manage, [" ".join(["python3", manage, "test", *manage.split("/")[:-1]])])
    if own_loader := next((path for path in tests if "def load_tests(" in read(project, path)), ""):
        folder = own_loader.rpartition("/")[0]
        start = f" discover -s {shlex.quote(folder)}" if folder and f"{folder}/__init__.py" not in paths else ""
        return Recipe(own_loader, [f"python3 -m unittest{start}"])
    return usual


def prelude(project: ProjectFiles) -> str:
    modules = [path for path in project.paths if path.endswith(".py")]
    if not modules:
        return ""
    folders = [
        f"$PWD/{folder}"
        for folder in ("src", "lib")
        if f"{folder}/__init__.py" not in project.paths and any(path.startswith(f"{folder}/") for path in modules)
    ]
    # Installing a package from `src` does not make the root importable, so a test must not pass by it here.
    packaging = "".join(read(project, name) for name in ("pyproject.toml", "setup.py", "setup.cfg"))
    packaged = re.search(r"\[build-system\]|package_dir", packaging) and any(
        re.fullmatch(r"src/\w+/__init__\.py", path) for path in modules
    )
    roots = ":".join(folders if packaged and folders else [*folders, "$PWD"])
    return f'export PYTHONPATH="${{PYTHONPATH:+$PYTHONPATH:}}{roots}"\n{_ACTIVATE}'

"""What the judge makes of a Python project's own files."""

import os
import subprocess
import sys
from pathlib import Path
from textwrap import dedent, indent

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judge.languages import language_of
from judge.languages.python import borrowing
from judge.languages.steps import scripts_for
from tests.languages.toolchains import outcomes, project_of, run

PYTHON = language_of("a.py")
BUILD = "[build-system]\n[project]\nname = 'a'\n"
WORKFLOW = ".github/workflows/ci.yml"


def defaults(files):
    return PYTHON.defaults(project_of({"a.py": ""} | files))


def workflow(*lines, job="test", more=""):
    steps = "".join(f"      - run: {line}\n" for line in lines)
    return f"on: push\njobs:\n  {job}:\n{indent(more, '    ')}\n    steps:\n{steps}"


@pytest.mark.parametrize(
    ("files", "installs"),
    [
        ({"pyproject.toml": BUILD + "dependencies = ['b']"}, "pytest -e ."),
        ({"pyproject.toml": BUILD + "optional-dependencies = {test = ['b'], dev = ['c']}"}, "-e '.[test]'"),
        (
            {"pyproject.toml": "[project]\ndependencies = ['b>1']\n[dependency-groups]\ndev = ['c']"},
            "'b>1' --group=dev",
        ),
        ({"pyproject.toml": BUILD + "[tool.hatch.envs.hatch-test]\nextra-dependencies = ['b']"}, "pytest b"),
        ({"setup.py": "setup(extras_require={'tests': ['b']})"}, "-e '.[tests]'"),
        ({"setup.cfg": "[options]\ninstall_requires = b"}, "-e ."),
        ({"requirements.txt": "b", "requirements/test.txt": "c"}, "-r requirements.txt -r requirements/test.txt"),
        ({"requirements.txt": "b", "tox.ini": "[testenv]\ncommands = pytest"}, "-r requirements.txt"),
        ({"uv.lock": "", "pyproject.toml": "[dependency-groups]\ntests = ['b']"}, "uv sync -q --frozen --group tests"),
        ({"pyproject.toml": "[tool.poetry.group.test.dependencies]\nb = '*'"}, "--no-cache --with test"),
        ({"pyproject.toml": BUILD, "a/__init__.py": "from importlib.metadata import version"}, "-e ."),
        ({WORKFLOW: workflow("pip install ./plugin", "pytest"), "plugin/setup.py": ""}, "-e ./plugin"),
        ({"pyproject.toml": "tool.pdm.dev-dependencies.test = ['b']"}, "pytest b"),
        ({"Pipfile.lock": ""}, "pipenv sync --dev"),
    ],
)
def test_what_is_installed(files, installs):
    assert installs in defaults(files).setup


def test_a_script_does_not_make_a_python_project():
    assert PYTHON.defaults(project_of({"package.json": "", "tools/build.py": ""})) is None


TOX = """
    [tox]
    envlist = lint, py{311,312,313}-web{4, 5}, py313-{web6,webmain}, pypy3-web4
    [base]
    deps = helper  # why
    [testenv]
    extras = fast
    deps =
        {[base]deps}
        web4: web>=4,<5
        web{5,6}: web>=5
        !web4: modern
        -r{toxinidir}/needs.txt
    setenv =
        MODE = {env:MODE:two words}
    commands =
        {envpython} -m coverage run -m pytest \\
            --basetemp={envtmpdir} --cov={env_site_packages_dir}/a {posargs:tests}
        ; an old command
        coverage xml
        - coverage-badge
        mypy .
    [testenv:lint]
    deps = ruff
    commands = ruff check
"""


@pytest.mark.parametrize("saved", [dedent(TOX), "\ufeff" + dedent(TOX).replace("\n", "\r\n")], ids=["plain", "windows"])
def test_tox_gives_the_environment_that_most_pythons_share(saved):
    found = defaults({"tox.ini": saved, "needs.txt": "", "pyproject.toml": BUILD + "optional-dependencies.fast = []"})
    steps = ["python -m coverage run -m pytest --cov=./a tests", "coverage report", "coverage-badge || true)", "mypy ."]
    assert found.test == " && ".join(f"{'(' * step.endswith(')')}MODE='two words' {step}" for step in steps)
    assert "-q helper 'web>=4,<5' -r needs.txt && " in found.setup and found.setup.endswith("-e '.[fast]'")
    assert (found.test_source, found.setup_source) == ("tox.ini", "pyproject.toml, tox.ini")


def test_tox_in_toml():
    text = """
        [dependency-groups]
        checks = ["b"]
        [tool.tox.env_run_base]
        dependency_groups = ["checks"]
        change_dir = "tests"
        set_env.DATA = "{tox_root}/my data"
        commands = [["pytest", "-k", "a or b", {replace = "posargs", default = ["{tox_root}/tests"], extend = true}]]
    """
    found = defaults({"pyproject.toml": text, "uv.lock": "", "tests/test_a.py": ""})
    assert found.test == """(cd tests && DATA="$PWD"'/../my data' pytest -k 'a or b' ../tests)"""
    assert "--no-default-groups --group checks" in found.setup


TOX_WITH_REFERENCES = """
    env_list = ["py313-fast"]
    [shared]
    deps = ["b"]
    loop = {replace = "ref", of = ["shared", "loop"]}
    [env_run_base]
    deps = [{replace = "ref", of = ["shared", "deps"], extend = true}, "{[env.other]deps}"]
    set_env = [
        {replace = "ref", of = ["env", "other", "set_env"]},
        {B = {replace = "env", name = "B", default = "2"}},
    ]
    commands = [
        {replace = "ref", env = "other", key = "commands", extend = true},
        ["pytest", {replace = "if", condition = "factor.fast and not env.SLOW", then = ["-m", "a"], extend = true}],
    ]
    [env.other]
    deps = ["c"]
    set_env.A = "1"
    commands = [["!", "grep", "TODO", "a.py"]]
"""


def test_tox_in_toml_follows_references():
    found = defaults({"tox.toml": TOX_WITH_REFERENCES})
    assert found.test == "(! A=1 B=2 grep TODO a.py) && A=1 B=2 pytest -m a"
    assert "install -q b c && " in found.setup
    in_a_circle = TOX_WITH_REFERENCES.replace('"shared", "deps"', '"shared", "loop"')
    assert defaults({"tox.toml": in_a_circle}).test_source == ""


MAKEFILE = """FLOOR ?= 90
.PHONY: tools cover
tools:
\tpip install -r needs.txt
cover: tools  ## with the floor
\t@coverage run -m unittest $(ARGS)

\tcoverage report --fail-under=$(FLOOR)
"""


def test_a_workflow_has_the_last_word():
    files = {
        ".github/workflows/bench.yml": workflow("pytest benchmarks", job="speed"),
        WORKFLOW: workflow(
            "pip install -U pip 'web~=${{ matrix.web }}' dist/*.whl --find-links dist",
            "make cover",
            "pip install sphinx",
        ),
        "Makefile": MAKEFILE,
        "needs.txt": "b",
        "tox.ini": "[testenv]\ncommands = pytest",
    }
    found = defaults(files)
    assert (found.test, found.test_source) == ("coverage run -m unittest && coverage report --fail-under=90", WORKFLOW)
    assert [part.partition("-q ")[2] for part in found.setup.split(" && ")[1:]] == [
        "web",
        "-r needs.txt",
        "pytest coverage",
    ]
    assert defaults(files | {WORKFLOW: workflow("pytest --co", "tox -e py")}).test_source == "tox.ini"


def test_a_workflows_launcher_moves_to_the_set_up():
    line = "uv run --python ${{ matrix.python }} --all-extras pytest --junitxml=${{ matrix.os }}.xml -x"
    text = workflow(line, more="env: {DJANGO_SETTINGS_MODULE: site, TOKEN: secret}")
    found = defaults({WORKFLOW: text, "uv.lock": "", "pyproject.toml": BUILD + "optional-dependencies.fast = []"})
    assert (found.test, found.variables) == ("pytest -x", (("DJANGO_SETTINGS_MODULE", "site"), ("TOKEN", "secret")))
    assert "uv sync -q --frozen --all-extras && " in found.setup


@pytest.mark.parametrize(
    ("lines", "installs"),
    [
        (["uv sync --all-extras --no-extra gpu", "uv run --no-sync pytest"], "--frozen --all-extras --no-extra gpu &&"),
        (
            ["uv run --all-extras --no-extra=gpu --no-group docs pytest"],
            "--all-extras --no-extra gpu --no-group docs &&",
        ),
        (["uv run --package core --extra fast pytest"], "--frozen --package core --extra fast &&"),
        (["uv sync --extra a", "uv run -p 3.12 pytest"], "--inexact --extra a && uv sync -q --frozen --inexact &&"),
        (["uv run --with 'b>=1,<2' --exclude-newer 2025-01-01 pytest"], "uv pip install -q 'b>=1,<2' &&"),
    ],
)
def test_uv_installs_what_the_workflow_selects(lines, installs):
    found = defaults({WORKFLOW: workflow(*lines), "uv.lock": "", "pyproject.toml": BUILD})
    assert found.test == "pytest" and installs in found.setup


def test_a_lock_file_is_checked_where_the_workflow_checks_it():
    files = {WORKFLOW: workflow("uv run --locked pytest"), "uv.lock": ""}
    assert defaults(files).test == "uv lock --check --offline && pytest"


@pytest.mark.parametrize(
    ("files", "wanted"),
    [
        ({"pyproject.toml": "tool.uv.required-version = '0.7.2'", "uv.lock": ""}, "uv==0.7.2"),
        ({"pyproject.toml": "tool.uv.required-version = '0.7.2'", "uv.toml": "required-version = '<0.9'"}, "'uv<0.9'"),
        ({"pyproject.toml": "tool.uv.required-version = '$(id)'", "uv.lock": ""}, "uv"),
        ({"pyproject.toml": "tool.poetry.requires-poetry = '<2.1'", "poetry.lock": ""}, "'poetry<2.1'"),
    ],
)
def test_an_installer_comes_in_the_version_that_the_project_requires(files, wanted):
    assert f"--no-compile {wanted} && " in defaults({".python-version": "3.12"} | files).setup


def test_pips_flags_are_kept():
    lines = ["pip install --pre -r needs.txt", "pip install --no-deps -c pins.txt -e .", "pytest"]
    setup = defaults({WORKFLOW: workflow(*lines), "needs.txt": "", "pins.txt": "", "pyproject.toml": BUILD}).setup
    commands = [part.partition("-q ")[2] for part in setup.split(" && ")[1:]]
    assert commands == ["--pre -r needs.txt", "--no-deps -c pins.txt -e .", "pytest"]


@pytest.mark.parametrize(
    "line",
    [".venv/bin/pytest -v", "source env/bin/activate && pytest -v", "conda run -n a pytest -v", "poetry run pytest -v"],
)
def test_a_workflows_own_environment_gives_way(line):
    assert defaults({WORKFLOW: workflow(line)}).test == "pytest -v"


CASE = "from django.test import TestCase"


@pytest.mark.parametrize(
    ("files", "test"),
    [
        ({"tests/settings.py": "SECRET_KEY = 1", "tests/test_a.py": CASE}, "-m django test --settings=tests.settings"),
        ({"manage.py": "", "shop/tests.py": CASE}, "manage.py test"),
        ({"runtests.py": "import django", "tests/test_a.py": CASE}, "runtests.py"),
        ({"tests/test_a.py": "def load_tests(*_): pass"}, "-m unittest discover -s tests"),
        ({"manage.py": "", "shop/tests.py": CASE, "pytest.ini": "[pytest]"}, "-m pytest -q"),
        ({"manage.py": "", "shop/tests.py": CASE, ".pytest.toml": ""}, "-m pytest -q"),
        ({"tests/settings.py": "COLOUR = 1", "tests/test_a.py": "import unittest"}, "-m pytest -q"),
        ({WORKFLOW: workflow("pytest", more="defaults: {run: {working-directory: api}}")}, "-m pytest -q"),
        (
            {WORKFLOW: workflow("pytest b", job="plugin"), "b/test_a.py": "", "test_b.py": "", "test_c.py": ""},
            "-m pytest -q",
        ),
        (
            {WORKFLOW: workflow("./test.sh") + "  memory:\n    steps: [{run: pytest --memray}]"},
            "-m pytest -q && ./test.sh",
        ),
        ({WORKFLOW: workflow("pytest ${{ matrix.folder }} -v")}, "-m pytest -q"),
    ],
)
def test_the_runner_where_no_file_states_it(files, test):
    assert defaults(files).test == f"python3 {test}"


@pytest.mark.parametrize(
    ("files", "image", "source"),
    [
        ({"pyproject.toml": "project.requires-python = '>=3.9'"}, "", ""),
        ({"pyproject.toml": "project.requires-python = '>=3.14'"}, "python:3.14", "pyproject.toml"),
        ({"pyproject.toml": "project.requires-python = 'soon'"}, "", ""),
        ({"pyproject.toml": "tool.poetry.dependencies.python = '~3.11'"}, "python:3.11", "pyproject.toml"),
        ({"setup.py": "setup(python_requires='>=3.8, <3.12')"}, "python:3.11", "setup.py"),
        ({".python-version": "3.12.4\r\n"}, "python:3.12", ".python-version"),
        ({WORKFLOW: workflow("true", more="strategy: {matrix: {python: [3.9, '3.10']}}")}, "python:3.10", WORKFLOW),
    ],
)
def test_the_image_follows_the_project(files, image, source):
    assert (defaults(files).image, defaults(files).image_source) == (image, source)


@pytest.mark.parametrize(
    ("typed", "narrows"),
    [
        ("coverage run -m pytest -q calc/ && pytest examples", True),
        ("pytest tests && MODE=slow pytest examples", False),
        ("pytest -q tests && pytest tests/unit", False),
        ("pytest -q && pytest examples", False),
    ],
)
def test_a_second_runner_that_only_names_other_files_keeps_the_narrow_form(typed, narrows):
    assert bool(scripts_for(typed, project_of({"calc/a.py": ""})).some) is narrows


@pytest.mark.parametrize("typed", ["make cover", "tox", "python -m tox run -e py -q"])
def test_a_wrapper_gives_per_test_results_and_keeps_its_checks(tmp_path, monkeypatch, typed):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}:{os.environ['PATH']}")
    files = {
        "Makefile": "cover: check\n\tpython -m unittest\ncheck:\n\ttouch checked\n",
        "tox.ini": "[tox]\nenvlist = py312, py313\n[testenv]\ncommands =\n touch checked\n python -m unittest",
        "test_a.py": "import unittest\nclass A(unittest.TestCase):\n def test_a(self): pass",
    }
    scripts = scripts_for(typed, project_of(files))
    assert outcomes(run(PYTHON, tmp_path, files, scripts.whole)) == {"test_a.A::test_a": "passed"}
    assert scripts.steps[0] == "touch" and len(scripts.steps) == 2 and (tmp_path / "tree/checked").exists()


@pytest.mark.parametrize(
    "text",
    [
        "test:\n\tgo test ./...",
        "test: built.so\n\tpytest",
        "test:\n\tpytest $(shell ls)",
        "export MODE = 1\ntest:\n\tpytest",
        "A = $(A)\ntest:\n\tpytest $(A)",
    ],
)
def test_a_makefile_that_is_not_plain_is_left_to_make(text):
    assert PYTHON.expand("make test", project_of({"Makefile": text})) is None


SAMPLES = {"tox.ini": dedent(TOX), "Makefile": MAKEFILE, WORKFLOW: workflow("uv sync --group 'a'", "make cover")}


@given(
    st.sampled_from(sorted(SAMPLES)), st.integers(0, 500), st.integers(0, 9), st.text("{}[]()$:'\"\n\t\\-", max_size=3)
)
def test_damaged_files_still_give_a_command(path, start, length, noise):
    files = SAMPLES | {path: SAMPLES[path][:start] + noise + SAMPLES[path][start + length :]}
    assert scripts_for(defaults(files).test, project_of(files)).language is PYTHON
    PYTHON.expand("tox", project_of(files))


def set_up(folder, files):
    """With the real tools, and the machine's way to its package index."""
    tree, home = folder / "tree", folder / "home"
    for path, text in files.items():
        (tree / path).parent.mkdir(parents=True, exist_ok=True)
        (tree / path).write_text(dedent(text))
    home.mkdir()
    path = f"{home}/venv/bin:{home}/.local/bin:{Path(sys.executable).parent}:/usr/bin:/bin"
    variables = {"HOME": str(home), "JUDGE_VENV": f"{home}/venv", "PATH": path, "UV_PYTHON_DOWNLOADS": "never"}
    script = f"{borrowing.definition(['yaml'])}\n{defaults(files).setup}"
    done = subprocess.run(["sh", "-c", script], cwd=tree, env=os.environ | variables, capture_output=True, text=True)
    return done, variables


@pytest.mark.parametrize(
    "files",
    [{}, {"pyproject.toml": BUILD + "requires-python = '>=3.9'"}, {"requirements-dev.txt": "pytest>=7\n"}],
)
def test_without_dependencies_only_pytest_and_what_the_base_imports_are_there(files, tmp_path):
    done, variables = set_up(tmp_path, files | {"a.py": "", "venv.py": "raise SystemExit(1)"})
    assert done.returncode == 0, done.stderr
    code = "import importlib.util as u, pytest; print(*filter(u.find_spec, ['yaml', 'jinja2', 'judge', 'pip']))"
    found = subprocess.check_output(["python3", "-c", code], env=variables, cwd=tmp_path, text=True)
    assert found == "yaml\n"


def test_a_missing_python_is_named(tmp_path):
    done, _ = set_up(tmp_path, {"pyproject.toml": "project.requires-python = '>=3.35'"})
    assert done.returncode == 1 and "needs Python >=3.35" in done.stderr.splitlines()[-1]


def test_poetry_without_a_package(tmp_path, monkeypatch):
    files = {
        "pyproject.toml": """
            [tool.poetry]
            package-mode = false
            dependencies = {python = "^3.10"}
            group.test = {optional = true, dependencies = {six = "*"}}
        """,
        "test_a.py": "import six, sys\ndef test_a(): assert six.__file__.startswith(sys.prefix)",
    }
    done, variables = set_up(tmp_path, files)
    assert done.returncode == 0, done.stderr
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    cases = run(PYTHON, tmp_path, files, scripts_for("poetry run pytest", project_of(files)).whole)
    assert outcomes(cases) == {"test_a::test_a": "passed"}


def test_coverage_is_turned_off_only_where_it_is_on():
    project = project_of({"pytest.ini": "[pytest]\naddopts = --cov=calc\n"})
    assert "--no-cov" in scripts_for("pytest", project).some
    assert "--no-cov" not in scripts_for("pytest -o addopts=", project).some

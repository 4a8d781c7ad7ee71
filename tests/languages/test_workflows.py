"""What the judge takes from a project's workflows, and what it says that it leaves."""

import json
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judge.languages import LANGUAGES
from judge.languages.protocol import ProjectFiles
from judge.languages.steps import scripts_for

WORKFLOW = ".github/workflows/ci.yml"
PYTHON = {"a.py": "", "test_a.py": ""}
APART = 'PATH="$HOME/.local/checks"/bin:"$PATH"'
GO = {"go.mod": "module a"}


def job(*steps, **more):
    return {"steps": [{"run": step} if isinstance(step, str) else step for step in steps], **more}


def project(files, folder="", **jobs):
    files = files | {WORKFLOW: json.dumps({"on": "pull_request", "jobs": jobs})}
    return ProjectFiles(frozenset(files), files.__getitem__, folder)


def defaults(files, folder="", **jobs):
    return next(filter(None, (language.defaults(project(files, folder, **jobs)) for language in LANGUAGES)))


def package(**scripts):
    return {"package.json": json.dumps({"scripts": scripts})}


@pytest.mark.parametrize(
    ("step", "runs"),
    [
        ("ruff check --select F .", "ruff check --select F ."),
        ("flake8 install release", "flake8 install release"),
        ("uvx ruff@0.9.1 format --check", "ruff format --check"),
        ("poetry run mypy .\npython tools/check.py", "mypy . && python tools/check.py"),
        ("echo A=1 > .env", "echo A=1 > .env"),
        ("cd docs\nmake html", "(cd docs && make html)"),
        ("! grep -r TODO . || exit 1", "(! grep -r TODO . || exit 1)"),
        ("for f in *.py; do python $f; done", "bash -e -c 'for f in *.py; do python $f; done'"),
        ("OLD=$(cat a)\ntest -z $OLD", "(OLD=$(cat a) && test -z $OLD)"),
        ("if [ -f a.py ]; then mypy a.py; else false; fi", "mypy a.py"),
        ({"run": "mypy . | sort", "shell": "bash"}, "bash -eo pipefail -c 'mypy . | sort'"),
        ({"run": "mypy .", "working-directory": "a b", "env": {"A": "$x"}}, "(cd 'a b' && export A='$x' && mypy .)"),
        ({"run": "mypy .", "if": "matrix.python == '3.12'"}, "mypy ."),
        ({"run": "./check", "if": "${{ always() && runner.os == 'Linux' }}"}, "./check"),
    ],
)
def test_a_step_beside_the_tests_runs_too(step, runs):
    found = defaults(PYTHON, test=job(step, "pytest"))
    assert (found.test, found.left_out) == (f"{runs} && pytest", ())
    assert scripts_for(found.test, project(PYTHON)).steps[-1] == "pytest"


@pytest.mark.parametrize(
    ("step", "why"),
    [
        ("pre-commit run --all-files", "Needs the network"),
        ("./deploy.sh", "Needs the network"),
        ("python app.py &", "Needs a server or a browser"),
        ("cp a.py ~/a.py", "Reaches outside the checkout"),
        ("rm -rf src", "Replaces files of the checkout"),
        ("./check ${{ github.sha }}", "Uses a value that only GitHub knows"),
        ({"run": "./check $KEY", "env": {"KEY": "${{ secrets.KEY }}"}}, "Uses a value that only GitHub knows"),
        ({"run": "mypy .", "if": "github.ref == 'refs/heads/main'"}, "Runs only under a condition"),
        ({"run": "mypy .", "if": "matrix.os == 'windows-latest'"}, "Runs only under a condition"),
        ({"run": "exit(1)", "shell": "python"}, "Is no shell script that the judge can read"),
        ({"uses": "psf/black@stable"}, "Is an action"),
        ({"run": "mypy .", "continue-on-error": "true"}, None),
        ("python --version\nls -l", None),
    ],
)
def test_a_step_that_cannot_run_here_is_left_out_with_its_reason(step, why):
    found = defaults(PYTHON, test=job("pytest", step))
    assert found.test == "pytest" and [reason for _, reason in found.left_out] == ([why] if why else [])


def test_the_tests_get_the_variables_that_the_workflow_gives_them():
    text = "it's $HOME `id`\n"
    variables = {"TEXT": text, "MODE": "${{ matrix.mode }}", "KEY": "${{ secrets.KEY }}", "FORCE_COLOR": "1"}
    found = defaults(
        PYTHON,
        test=job(
            'echo "EARLIER=1" >> $GITHUB_ENV',
            {"run": "export LAST=$PWD/x\npytest $OPTIONS", "env": {"DATA": "${{ github.workspace }}/${{ env.MODE }}"}},
            env=variables | {"OPTIONS": "-m fast", "DB_HOST": "localhost"},
            services={"postgres": {}},
            strategy={"matrix": {"mode": ["strict", "lax"]}},
        ),
    )
    exports = "".join(f"export {name}={word}\n" for name, word in found.variables)
    seen = subprocess.check_output(["sh", "-c", f"{exports}env -0"], env={"JUDGE_TREE": "/tree"}, cwd="/usr", text=True)
    values = dict(entry.split("=", 1) for entry in seen.split("\0")[:-1])
    assert {name: values[name] for name, _ in found.variables} == {
        "TEXT": text,
        "MODE": "strict",
        "OPTIONS": "-m fast",
        "EARLIER": "1",
        "DATA": "/tree/strict",
        "LAST": "/usr/x",
    }
    assert found.test == "pytest -m fast"
    assert [what for what, _ in found.left_out] == ["$KEY", "$DB_HOST", "postgres", "test"]


def test_each_call_of_the_runner_keeps_its_own_variables():
    found = defaults(PYTHON, test=job("pytest", {"run": "pytest", "env": {"PURE": "1"}}))
    assert (found.test, found.variables) == ("pytest && PURE=1 pytest", ())


def test_another_job_is_followed_only_if_it_does_nothing_but_check():
    found = defaults(
        PYTHON,
        test=job("pytest"),
        lint=job("pip install black==24.1", "black --check ."),
        types=job("python generate.py", "mypy ."),
        tidy=job("ruff check --fix"),
        trial=job("pylint a", **{"continue-on-error": "true"}),
    )
    assert found.test == f"{APART} black --check . && pytest"
    checks, _, tests = found.setup.partition(" || true; } && ")
    assert "black==24.1" in checks and "black" not in tests
    assert [what for what, _ in found.left_out] == ["ci.yml: types", "ci.yml: tidy"]


def test_a_job_that_calls_tox_or_a_local_action_is_followed():
    action = json.dumps({"runs": job("pip install mypy", "mypy .")})
    files = PYTHON | {"tox.ini": "[testenv]\ncommands = pytest", ".github/types/action.yml": action}
    found = defaults(files, build=job("tox -e py", {"uses": "./.github/types"}, env={"TZ": "Asia/Tokyo"}))
    assert (found.test, found.variables) == ("pytest && mypy .", (("TZ", "Asia/Tokyo"),))


@pytest.mark.parametrize("jobs", [{"test": job("tox")}, {"test": job("tox -e py"), "types": job("tox run -e types")}])
def test_a_tox_environment_that_only_checks_runs_apart_from_the_tests(jobs):
    tox = "[tox]\nenvlist = py, types, hooks\n[testenv]\ncommands = pytest\n"
    tox += "[testenv:types]\ndeps = mypy==1.9\ncommands = mypy .\n[testenv:hooks]\ncommands = pre-commit run"
    found = defaults(PYTHON | {"tox.ini": tox}, **jobs)
    checks, _, tests = found.setup.partition(" || true; } && ")
    assert (found.test, found.left_out) == (f"{APART} mypy . && pytest", ())
    assert "mypy==1.9" in checks and "mypy" not in tests


def test_a_folder_whose_install_is_left_out_is_not_tested():
    found = defaults(PYTHON, test=job("pytest", "cd web\nnpm ci\nnpm test"))
    assert found.test == "pytest" and len(found.left_out) == 2


@pytest.mark.parametrize(
    ("test", "steps"),
    [
        ("ruff check\nmypy .\npytest\n", ("ruff check", "mypy", "pytest")),
        ("ruff check || true\npytest", ("ruff check",)),
    ],
)
def test_a_linter_on_a_line_of_its_own_counts(test, steps):
    assert scripts_for(test, project(PYTHON)).steps == steps


def test_a_project_of_a_monorepo_follows_its_own_job():
    def inside(folder, *steps):
        return job(*steps, defaults={"run": {"working-directory": folder}})

    found = defaults(PYTHON, "api", a=inside("web", "mypy .", "pytest"), b=inside("./api/", "ruff check", "pytest -q"))
    assert found.test == "ruff check && pytest -q"


@pytest.mark.parametrize(
    ("steps", "test"),
    [
        (["npm ci", "npm run types && npm test"], "npm run types && npm test"),
        (["npm run lint", "npm run unit"], "npm test"),
        (["npm run cov"], "eslint . && npm run cov"),
        (["npm test", "npm run build", "npm run ship"], "npm test && npm run build"),
    ],
)
def test_javascript_adds_what_its_test_script_lacks(steps, test):
    scripts = {"test": "npm run lint && npm run unit", "lint": "eslint .", "unit": "mocha", "cov": "c8 --100 mocha"}
    files = package(**scripts, types="tsc --noEmit", build="tsc", ship="npm publish")
    assert defaults(files, test=job(*steps)).test == test


def test_go_vets_and_looks_for_races_where_its_workflow_does():
    steps = ["go install honnef.co/go/tools/cmd/staticcheck@v0.5.1", "staticcheck ./...", "go test -race ./..."]
    found = defaults(GO, test=job(*steps, 'test -z "$(gofmt -l .)"'))
    assert found.test == 'staticcheck ./... && go test -race ./... && test -z "$(gofmt -l .)"'
    assert steps[0] in found.setup


KEYWORDS = ["if", "then", "else", "elif", "fi", "cd a", "export", "A=1", "$A", "mypy", "uv run", "--with", "[ -f a ]"]
SIGNS = ["${{", "}}", "&&", "||", ";", "\n", "'", "#", "(", ")", "&", "|", "<<A"]
SCRIPTS = st.lists(st.sampled_from(KEYWORDS + SIGNS), max_size=7)


@given(SCRIPTS.map(" ".join), st.sampled_from([(PYTHON, "pytest"), (GO, "go test"), (package(test="ava"), "npm test")]))
def test_no_other_step_spoils_the_results_by_test(script, kind):
    files, test = kind
    scripts = scripts_for(defaults(files, test=job(script, test)).test, project(files))
    assert scripts.language and subprocess.run(["sh", "-n", "-c", scripts.whole], check=False).returncode == 0

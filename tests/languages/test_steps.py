"""How a test command is taken apart, and what its steps are called in a verdict."""

import pytest

from judge.languages.shell import chain, find_call, program_of


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("npx eslint .", "eslint"),
        ("CI=1 sh scripts/lint.sh", "lint.sh"),
        ("node --require @babel/register build.js", "build.js"),
        ("node -r ts-node/register --import=tsx check.ts", "check.ts"),
        ("nyc --reporter html mocha", "mocha"),
        ("uv run --with rich -p 3.12 mypy src", "mypy"),
        ("python -W error -m doctest README.md", "doctest"),
        ("coverage run --source shop -m unittest", "unittest"),
        ("coverage report --fail-under 90", "coverage report"),
        ("timeout 60 go test ./...", "go test"),
        ("( cd web && A='b c' eslint . )", "eslint"),
        ('test -z "$(gofmt -l .)"', "gofmt"),
    ],
)
def test_a_step_is_named_after_its_program_and_not_its_launcher(command, name):
    assert program_of(command) == name


@pytest.mark.parametrize(
    "script",
    [
        "pytest --durations=$((1+1))@",
        "pytest --rootdir=$(dirname $(pwd)/x)@ && b",
        'pytest -k "$(echo ")" | tr -d ")")" `echo -q`@',
        "pytest ${A:-a b} <(echo x)@ > log 2>&1",
        "echo é $(pytest --version); A='é;' pytest \\\n -q@ # pytest",
        "if true; then pytest@; fi",
        "cat <<END\npytest\nEND\npytest@",
    ],
)
def test_an_option_goes_after_the_last_argument(script):
    call = find_call(script.replace("@", ""), "pytest")
    assert " ".join(call.script([*call.arguments, "--new"]).split()) == " ".join(
        script.replace("@", " --new").replace("\\\n", "").split()
    )


@pytest.mark.parametrize(
    "script", ["pytest 'a", "pytest > log tests", "for a in b c; do pytest $a; done", "pytest; pytest", "a\n\\pytest"]
)
def test_a_call_that_cannot_safely_be_changed_is_left(script):
    assert find_call(script, "pytest") is None


@pytest.mark.parametrize(
    ("script", "before", "links"),
    [
        ("a $((1 && 2)) && b $(c && $(d))", "", ["a $((1 && 2))", "b $(c && $(d))"]),
        ("a && b 2>&1 | c \\\n && (d || exit 1) # e && f", "", ["a", "b 2>&1 | c", "(d || exit 1)"]),
        ("cd x; a &&\n if b; then c && d; fi", "cd x; ", ["a", "if b; then c && d; fi"]),
        ("a && b || c", "", None),
        ("a && b &", "", None),
        ("a && exit 0 && b", "", None),
        ("a && b; c", "", None),
    ],
)
def test_steps_end_where_the_shell_ends_them(script, before, links):
    assert chain(script) == (before, links or [script])

"""What the steps of a test command are called in a verdict."""

import pytest

from judge.languages.shell import program_of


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
    ],
)
def test_a_step_is_named_after_its_program_and_not_its_launcher(command, name):
    assert program_of(command) == name

"""Each file in `logs/` is what the real tool printed, with the machine's paths and addresses replaced."""

import doctest
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judge.logs import advice_for, cause_in

LOGS = Path(__file__).parents[1] / "analysis/logs"
VERSION, DEPENDENCY, LOCK, NETWORK = "another version", "A dependency cannot", "lock file is out", "network"
COMPILER, PROGRAM, PACKAGE = "A compiler", "A program is missing", "A package is missing"
EXPECTED = {
    "c8": ("Coverage for lines (0%)", ""),
    "coverage": ("less than fail-under=90", ""),
    "eslint": ("no-unused-vars", ""),
    "go-build": ("undefined: b", ""),
    "go-sum": ("missing go.sum entry", LOCK),
    "go-version": ("requires go >= 1.99", VERSION),
    "mypy": ("a.py:1: error: Incompatible types", ""),
    "node": ("Cannot find module 'nope'", PACKAGE),
    "npm-engine": ("Unsupported engine", VERSION),
    "npm-lock": ("are in sync", LOCK),
    "npm-missing": ("No matching version found for ms@99", DEPENDENCY),
    "npm-net": ("EAI_AGAIN packages.example", NETWORK),
    "npm-peer": ("unable to resolve dependency tree", "--legacy-peer-deps"),
    "npm-script": ("husky: not found", PROGRAM),
    "pip-build": ("No module named 'numpyy'", PACKAGE),
    "pip-cc": ("libpq-fe.h: No such file", COMPILER),
    "pip-conflict": ("Cannot install idna==2.0 and requests", DEPENDENCY),
    "pip-missing": ("six==99", DEPENDENCY),
    "pip-net": ("Temporary failure in name resolution", NETWORK),
    "pip-nocc": ("No such file or directory: 'gcc-99'", COMPILER),
    "pip-python": ("requires a different Python", VERSION),
    "pnpm-lock": ("ERR_PNPM_OUTDATED_LOCKFILE", LOCK),
    "pnpm-missing": ("No matching version found for ms@99", DEPENDENCY),
    "poetry-conflict": ("six (99)", DEPENDENCY),
    "poetry-lock": ("changed significantly", LOCK),
    "poetry-python": ("is not supported by the project", VERSION),
    "pytest-conftest": ("No module named 'numpyy'", PACKAGE),
    "pytest-cov": ("less than fail-under=90", ""),
    "pytest-import": ("No module named 'numpyy'", PACKAGE),
    "pytest-usage": ("unrecognized arguments: --nope", ""),
    "ruff": ("`os` imported but unused", ""),
    "ruff-format": ("would be reformatted", ""),
    "traceback": ("ValueError: no settings", ""),
    "tsc": ("error TS2322", ""),
    "uv-build": ("No module named 'numpyy'", PACKAGE),
    "uv-conflict": ("your project depends on idna==2.0", DEPENDENCY),
    "uv-lock": ("needs to be updated", LOCK),
    "uv-net": ("Temporary failure in name resolution", NETWORK),
    "uv-python": ("No interpreter found for Python >=3.99", VERSION),
    "yarn-engine": ('The engine "node" is incompatible', VERSION),
    "yarn-lock": ("needs to be updated", LOCK),
}
HINTS = """
npm notice New major version of npm available! 10.8.2 -> 11.0.0
[notice] To update, run: pip install --upgrade pip
make: *** [Makefile:2: test] Error 1
"""


@pytest.mark.parametrize("name", EXPECTED)
def test_the_cause_is_the_real_error_whatever_follows_it(name):
    log, (cause, advice) = (LOGS / f"{name}.txt").read_text("utf-8"), EXPECTED[name]
    coloured = "".join(f"\x1b[31m{line}\x1b[0m\r\n" for line in log.splitlines())
    assert cause in cause_in(log) == cause_in(log + HINTS) == cause_in(coloured)
    assert advice in advice_for(log) and bool(advice) == bool(advice_for(log))


@given(st.text(st.characters(exclude_characters="\x1b")))
def test_the_cause_is_one_line_of_the_log_and_empty_only_for_an_empty_log(log):
    cause = cause_in(log)
    assert cause in log and len(cause.splitlines()) == bool(log.strip())


@pytest.mark.parametrize(
    ("example", "cause"),
    [
        (">>> 3 * 21\n42", "AssertionError: 3 * 21 gave 63, expected 42"),
        (">>> None\n1", "AssertionError: None gave nothing, expected 1"),
        (">>> print(1,\n...   2)", "AssertionError: print(1, gave 1 2, expected nothing"),
        (">>> print('a\\nb')\na\nc", "AssertionError: print('a\\nb') gave a\\nb, expected a\\nc"),
        (">>> 1 / 0\n1", "ZeroDivisionError: division by zero, in 1 / 0"),
    ],
)
def test_a_failed_doctest_gives_its_example_and_both_values(example, cause):
    printed = []
    test = doctest.DocTestParser().get_doctest(example, {}, "README.md", "README.md", 0)
    doctest.DocTestRunner(verbose=False).run(test, out=printed.append)
    assert cause_in("".join(printed)) == cause

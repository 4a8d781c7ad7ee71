"""What is new in a test or a step that fails on the base too."""

from pathlib import Path

import pytest

from judge.analysis.diagnostics import missed_floors, new_diagnostics, unfamiliar_additions
from judge.evidence.old_failures import Way, compared, unreached_words
from judge.languages import language_of
from judge.types.runs import Case, Failure, Outcome

LOGS = Path(__file__).parents[1] / "analysis/logs"


def red(*failures):
    return Case("m", "test_a", Outcome.FAILED, failures=tuple(Failure(*each) for each in failures))


@pytest.mark.parametrize(
    ("before", "after", "way"),
    [
        ([("a", 6)], [("a", 6)], Way.NO_WORSE),
        ([("<A at 0x7f01> in /tmp/x1/f", 6)], [("<A at 0x7fe2> in /tmp/y2/f", 6)], Way.NO_WORSE),
        ([("a", 6)], [("b", 7)], Way.NO_WORSE),
        ([("a", 6), ("b", 6)], [("b", 6)], Way.NO_WORSE),
        ([("a", 6)], [("b", 5)], Way.EARLIER),
        ([("a", 6)], [("a", 5)], Way.EARLIER),
        ([("a", 6)], [("a", 6), ("a", 6)], Way.MORE),
        ([("a", 6)], [("a", 6), ("b", 9)], Way.MORE),
        ([("a", 6, "(x=1)")], [("a", 6, "(x=2)")], Way.MORE),
        ([("a", 6, "(x=1)")], [("a", 9, "(x=2)")], Way.MORE),
        ([("a", 6)], [("b", 6)], Way.OTHER),
        ([("a",)], [("b",)], Way.OTHER),
    ],
)
def test_two_failures_of_one_test_are_compared(before, after, way):
    assert compared(red(*before), red(*after)).way is way


TESTS = """\
def test_lines():
    assert add(1, 2) == 3
    assert sub(
        add(0.1, 0.2), 0.1
    ) == 0.2
    assert mul(2, 2) == 4

def test_loop():
    for x in ROWS:
        assert add(x, 0) == x

def test_subtests(subtests):
    for x in ROWS:
        with subtests.test():
            assert add(x, 0) == x
"""


@pytest.mark.parametrize(
    ("test", "failure", "names"),
    [
        (0, ("AssertionError", 2), {"add", "sub", "mul"}),
        (0, ("AssertionError", 3), {"mul"}),
        (0, ("AssertionError", 6), set()),
        (0, ("OSError", 6), {"add", "sub", "mul"}),
        (0, ("AssertionError", 0), {"add", "sub", "mul"}),
        (1, ("AssertionError", 10), {"add"}),
        (2, ("AssertionError", 15), set()),
    ],
)
def test_what_a_failed_test_never_got_to(test, failure, names):
    definition = language_of("a.py").definitions("test_a.py", TESTS)[test]
    assert unreached_words(red(failure), definition, TESTS) & {"add", "sub", "mul"} == names


@pytest.mark.parametrize("tool", ["ruff", "ruff-format", "eslint", "mypy", "tsc", "go-build"])
def test_a_real_tools_complaint_is_new_only_in_another_place(tool):
    log = (LOGS / f"{tool}.txt").read_text("utf-8")
    moved = log.replace(":1", ":31").replace(":2", ":32").replace("(1,", "(31,").replace(" 2:5", " 32:5")
    elsewhere = log.replace("a.", "b.")
    assert new_diagnostics(log, moved, {}) == []
    assert new_diagnostics(log + elsewhere, log, {}) == []
    [new] = new_diagnostics(log, log + elsewhere, {})
    assert "b." in new


@pytest.mark.parametrize(
    ("before", "after", "new"),
    [
        ("a.py:1:8: F401 `os`\nFound 1 error.", "a.py:9:1: F821 `x`\nFound 1 error.", ["a.py:9:1: F821 `x`"]),
        ("a.py:1:8: F401 `os`", "b.py:1:8: F401 `os`", []),
        ("a.py:1: error: A", "a.py:1: error: A\na.py:2: note: B\na.py:3: DeprecationWarning: C", []),
        ("my files/a.py:1: error: A\r\n", "my files/a.py:1: error: B\r\n", ["my files/a.py:1: error: B"]),
        ("Would reformat: old.py", "Would reformat: renamed.py", []),
        ("Would reformat: a.py", "Would reformat: b.py", ["Would reformat: b.py"]),
        ("[warn] a.js", "[warn] a.js\n[warn] b.js", ["[warn] b.js"]),
        ("error: too old (0.4s)\nChecked a.py", "error: too old (12s)\nChecked a.py\nChecked b.py", []),
        ("FAILED t.py::test_1\n1 failed", "FAILED t.py::test_2\n1 failed", ["FAILED t.py::test_2"]),
        ("FAILED t.py::test_1\n1 failed", "FAILED t.py::test_1\n1 failed, 9 passed", []),
    ],
)
def test_new_complaints(before, after, new):
    assert new_diagnostics(before, after, {"old.py": "renamed.py"}) == new


def test_output_in_no_known_form_counts_only_if_it_grows():
    assert unfamiliar_additions("no licence in a", "no licence in a\nno licence in b") == ["no licence in b"]
    assert unfamiliar_additions("no licence in a\ntook 3s", "no licence in a\ntook 4s") == []


@pytest.mark.parametrize("tool", ["coverage", "c8", "pytest-cov"])
def test_a_coverage_floor_shows_through_failed_tests(tool):
    log = (LOGS / f"{tool}.txt").read_text("utf-8")
    assert missed_floors("1 failed", log) and not missed_floors(log.replace("50", "60"), log)

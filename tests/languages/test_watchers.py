"""Watched and pinned copies of Python tests, run by the real pytest."""

import subprocess
import sys

import pytest

from judge.analysis.junit import read_cases
from judge.languages.python import Python, watcher
from judge.languages.python.sites import acts_outside_tests
from judge.languages.watching import Input
from judge.types.runs import Outcome, Run

CODE = """
class Refused(Exception): pass
def size(text):
    if text == "no":
        raise Refused(text)
    return len(text)
"""
TESTS = '''
import unittest
import pytest
from lib import Refused, size

def test_second():
    assert size("é") == 1
    result = size(
        "ab",
    )
    assert 3 == result, "why"

@pytest.mark.parametrize(("text", "wanted"), [("a", 1), ("abc", 4)])
def test_rows(tmp_path, text, wanted):
    assert size(text) == wanted

def test_no_error():
    with pytest.raises(Refused):
        size("yes")

class TestSizes(unittest.TestCase):
    def test_crash(self):
        """Words."""
        with self.subTest():
            if True:
                self.assertEqual(size("no"), 2)

    def test_table(self):
        for text in ["a", "bc"]:
            with self.subTest(text):
                self.assertEqual(size(text), 1)

    def test_loop(self):
        cases = [("x y", 3), ("zz", 2)]
        for text, length in cases:
            with self.subTest(text=text):
                self.assertTrue(text)
                self.assertEqual(size(text), length, "a message")

    def test_set(self):
        self.assertEqual({size("ab"), size("a")}, set())

    def test_object(self):
        self.assertIs(iter([size("a")]), None)
'''
SEEN = {
    "test_second": ("value", "2", "size('ab')"),
    "test_rows": ("value", "3", "size('abc')"),
    "test_no_error": ("fails", "Failed: DID NOT RAISE", 'with pytest.raises(Refused): size("yes")'),
    "TestSizes.test_crash": ("raises", "Refused: no", "size('no')"),
    "TestSizes.test_table": ("fails", "AssertionError: 2 != 1", "self.assertEqual(size(text), 1)"),
    "TestSizes.test_set": ("value", "{1, 2}", "{size('ab'), size('a')}"),
    "TestSizes.test_object": ("value", "<list_iterator>", "iter([size('a')])"),
}
INPUTS = {name: Input(f"i{number}", name) for number, name in enumerate(SEEN)}
VARIED_TESTS = ("test_second", "test_rows", "TestSizes.test_loop")
VARIED = list({each.id: each for name in VARIED_TESTS for each in watcher.variations("", TESTS, name, ["no"])}.values())


def pytest_on(folder, files):
    for name, text in {"lib.py": CODE, **files}.items():
        (folder / name).write_text(text, "utf-8")
    env = {"JUDGE_TREE": str(folder), "JUDGE_OUT": str(folder), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    subprocess.run(
        [sys.executable, "-m", "pytest", "--junitxml=r.xml"], cwd=folder, env=env, capture_output=True, check=False
    )
    records = {path.name: path.read_text("utf-8") for path in folder.glob("*.jsonl")}
    return Run(exit_code=0, cases=read_cases([(folder / "r.xml").read_bytes()]), records=records)


def watching(folder, text, *groups):
    files = {}
    for number, inputs in enumerate(groups):
        excerpt = Python.excerpt("test_a.py", *watcher.watched("test_a.py", text, inputs, "_w1"), f"_w{number}")
        files[excerpt.path] = excerpt.text
    return pytest_on(folder, files)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return watching(tmp_path_factory.mktemp("watched"), TESTS, list(INPUTS.values()), VARIED)


@pytest.fixture(scope="module")
def sightings(run):
    return {id: each for (id, _), each in watcher.sightings(run, "_w1").items()}


def test_the_same_run_reports_each_result_as_the_plain_tests_do(run, tmp_path):
    plain = {case.name: case.outcome for case in pytest_on(tmp_path, {"test_a.py": TESTS}).cases}
    watched = {case.name: case.outcome for case in run.cases if "_w0" in case.id}
    names = ("test_second", "test_rows[a-1]", "test_rows[abc-4]", "test_no_error", "test_set")
    assert [watched[name] for name in names] == [plain[name] for name in names]
    assert watched["test_crash"] is watched["test_table"] is Outcome.FAILED


@pytest.mark.parametrize("name", SEEN)
def test_the_first_failing_assertion_is_seen(sightings, name):
    seen, (kind, text, subject) = watcher.described("", TESTS, INPUTS[name], sightings[INPUTS[name].id]), SEEN[name]
    assert (seen.kind, seen.text[: len(text)], seen.subject) == (kind, text, subject)


def test_literals_are_varied_in_the_assertion_and_in_its_set_up(sightings):
    seen = [watcher.described("", TESTS, each, sightings[each.id]) for each in VARIED]
    results = {each.subject: each.text.partition(":")[0] for each in seen}
    assert (
        results.items()
        >= {"size('')": "0", "size('AB')": "2", "size('no')": "Refused", "size(None)": "TypeError"}.items()
    )
    assert {each.place for each in seen if each.text.startswith("Refused")} == {"lib.py:5"}


def test_rows_of_a_table_are_varied_but_never_what_they_expect(sightings):
    seen = {watcher.described("", TESTS, each, sightings[each.id]).subject: each for each in VARIED if each.arguments}
    assert {"size('ABC')", "size('x  y')", "size('ZZ')"} <= seen.keys()
    assert {each.arguments[1][1] for each in VARIED if each.arguments} == {"1", "4", "3", "2"}
    assert [subject for subject, each in seen.items() if not each.same_type] == ["size(None)"]
    assert sightings[seen["size('x  y')"].id].behaviour.text == "4"


def test_expected_values_and_messages_stay_as_they_are():
    text = """
def test_a(self):
    expected, message = "x", "y"
    wanted = [1]
    self.assertEqual(wanted, f(name), message)
    with self.assertRaisesMessage(ValueError, "bad"):
        f(name)
    assert all(f(n) == 7 for n in names), "why"
"""
    assert watcher.variations("", text, "test_a", []) == []


def test_what_one_test_does_to_the_process_ends_with_it(tmp_path):
    text = """
import os, lib

def test_spoils():
    lib.size = None

def test_exits():
    os._exit(0)

def test_after():
    assert lib.size("a") == 1
"""
    run = watching(tmp_path, text, [Input(name, f"test_{name}") for name in ("spoils", "exits", "after")])
    assert [case.outcome for case in run.cases] == [Outcome.PASSED, Outcome.SKIPPED, Outcome.PASSED]


@pytest.mark.parametrize(
    ("code", "acts"),
    [
        ("import lib\nCASES = [1, 2]\ndef helper():\n    lib.size = None\nclass TestA:\n    pass", False),
        ("def test_a():\n    lib.size = None\nif __name__ == '__main__':\n    unittest.main()", False),
        ("lib.TABLE.clear()", True),
        ("old = lib.size = None", True),
        ("class TestA:\n    lib.size = None", True),
        ("class TestA:\n    def setUp(self):\n        lib.size = None", True),
        ("@pytest.fixture(autouse=True)\ndef spoil():\n    lib.size = None", True),
    ],
)
def test_code_that_no_fork_would_contain_is_known(code, acts):
    assert acts_outside_tests(f"lib.load()\n{code}\n", tuple(range(2, 9))) is acts


def test_values_hold_no_address_and_no_path_of_the_run(tmp_path):
    text = "def test_a(tmp_path):\n    assert [object(), str(tmp_path / 'x'), __file__] == []\n"
    (seen,) = watcher.sightings(watching(tmp_path, text, [Input("a", "test_a")]), "_w1").values()
    assert (seen.behaviour.text, seen.is_exact) == ("[<object object>, '<tmp>/x', 'test_a_w0.py']", False)


def test_a_pinned_test_passes_on_the_code_that_was_seen_and_fails_on_other_code(sightings, tmp_path):
    inputs = [*INPUTS.values(), *VARIED]
    files = {f"test_{each.id}.py": watcher.pinned("", TESTS, each, sightings[each.id], "_pin") for each in inputs}

    def passing(code):
        cases = pytest_on(tmp_path, files | {"lib.py": code}).cases
        return [case.outcome is Outcome.PASSED for case in cases if case.name.endswith("_pin")]

    assert passing(CODE) == [True] * len(inputs)
    assert passing("class Refused(Exception): pass\ndef size(text): raise KeyError") == [False] * len(inputs)

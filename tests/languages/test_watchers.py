"""Watched and pinned copies of Python tests, run by the real pytest."""

import subprocess
import sys

import pytest

from judge.analysis.junit import read_cases
from judge.languages.python import Python, watcher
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
VARIED = [
    Input(f"v{n}", "test_second", *each[:2])
    for n, each in enumerate(watcher.variations("", TESTS, "test_second", ["no"]))
]


def pytest_on(folder, files):
    for name, text in {"lib.py": CODE, **files}.items():
        (folder / name).write_text(text, "utf-8")
    env = {"JUDGE_TREE": str(folder), "JUDGE_OUT": str(folder), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    subprocess.run(
        [sys.executable, "-m", "pytest", "--junitxml=r.xml"], cwd=folder, env=env, capture_output=True, check=False
    )
    records = {path.name: path.read_text("utf-8") for path in folder.glob("*.jsonl")}
    return Run(exit_code=0, cases=read_cases([(folder / "r.xml").read_bytes()]), records=records)


@pytest.fixture(scope="module")
def sightings(tmp_path_factory):
    inputs = [*INPUTS.values(), *VARIED]
    text = watcher.watched("test_a.py", TESTS, inputs, "_w1")
    excerpt = Python.excerpt("test_a.py", text, [f"{each.test}_{each.id}" for each in inputs], "_w1")
    found = watcher.sightings(pytest_on(tmp_path_factory.mktemp("watched"), {excerpt.path: excerpt.text}), "_w1")
    return {id: each for (id, _), each in found.items() if each.behaviour.kind != "passes"}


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


def test_a_pinned_test_passes_on_the_code_that_was_seen_and_fails_on_other_code(sightings, tmp_path):
    inputs = [*INPUTS.values(), *VARIED]
    files = {f"test_{each.id}.py": watcher.pinned("", TESTS, each, sightings[each.id], "_pin") for each in inputs}

    def passing(code):
        cases = pytest_on(tmp_path, files | {"lib.py": code}).cases
        return [case.outcome is Outcome.PASSED for case in cases if case.name.endswith("_pin")]

    assert passing(CODE) == [True] * len(inputs)
    assert passing("class Refused(Exception): pass\ndef size(text): raise KeyError") == [False] * len(inputs)

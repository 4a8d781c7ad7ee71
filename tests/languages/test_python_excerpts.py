import json
import os
import subprocess
import sys
from textwrap import dedent

import pytest

from judge.analysis.junit import read_cases
from judge.languages import language_of

PYTHON = language_of("a.py")
SOURCE = """\
class Anything:
    def __eq__(self, other):
        return True
def double(n):
    if n < 0:
        return [Anything()]
    return n * 2
def unused():
    return 1
"""
SHARED = """\
import unittest
class Shared(unittest.TestCase):
    def test_shared(self): pass
def test_imported(): pass
"""
TESTS = """\
'''Docstring.'''
from __future__ import annotations
import unittest, absent_module
import pytest
from calc import double, missing
from shared import Shared, test_imported
TABLE = missing.table

def test_old(): assert double(1) == 2
def test_new():
    '''Docstring.'''
    assert double(2) == 4
def test_uses_missing(): assert missing()
@pytest.mark.parametrize("n", TABLE)
def test_table(n): pass

class Mixin:
    def test_mixed(self): self.assertEqual(double(-1), [5])
    def test_other(self): pass
class First(Mixin, Shared):
    def test_own(self): pass
class Second(First):
    def test_own(self): super().test_own()
class Third(missing.Base):
    def test_child(self): pass
if __name__ == "__main__":
    unittest.main()
"""


@pytest.fixture
def project(tmp_path):
    (tmp_path / "calc.py").write_text(SOURCE)
    (tmp_path / "shared.py").write_text(SHARED)
    return tmp_path


def python(project, *arguments, **env):
    environment = os.environ | {"JUDGE_OUT": str(project), "JUDGE_TREE": str(project)} | env
    command = [sys.executable, *arguments]
    return subprocess.run(command, cwd=project, env=environment, capture_output=True, text=True, check=False)


def run_pytest(project, path, text, **env):
    (project / path).write_text(text)
    python(project, "-m", "pytest", "--junitxml=report.xml", path, **env)
    return read_cases([(project / "report.xml").read_bytes()])


def test_only_kept_tests_run_and_a_missing_name_costs_only_its_users(project):
    keep = {"test_new", "test_uses_missing", "test_table", "Second.test_mixed", "Third.test_child"}
    excerpt = PYTHON.excerpt("test_calc.py", TESTS, keep, "_a1")
    cases = run_pytest(project, excerpt.path, excerpt.text)
    assert excerpt.path == "test_calc_a1.py"
    assert {PYTHON.defined_name(case, excerpt.path): case.message.partition(":")[0] for case in cases} == {
        "test_new": "",
        "Second.test_mixed": "",
        "test_uses_missing": "NameError",
        "test_table": "NameError",
        "Third.test_child": "NameError",
    }
    assert not list(project.glob("trace*"))


def test_unittest_runs_an_excerpt(project):
    excerpt = PYTHON.excerpt("tests.py", TESTS, {"First.test_mixed", "Second.test_mixed"}, "_a1")
    (project / excerpt.path).write_text(excerpt.text)
    done = python(project, "-m", "unittest", "-v")
    assert "Ran 2 tests" in done.stderr and "tests_a1.Second" in done.stderr and done.returncode == 0


def test_the_probe_sees_lines_and_objects_equal_to_everything(project):
    excerpt = PYTHON.excerpt("test_calc.py", TESTS, {"test_new", "First.test_mixed"}, "_a1")
    run_pytest(project, excerpt.path, excerpt.text, JUDGE_TRACE="calc.py\nother.py")
    assert [json.loads(line) for line in (project / "trace_a1.jsonl").read_text().splitlines()] == [
        {"lines": {"calc.py": [5, 7]}, "equals_anything": []},
        {"lines": {"calc.py": [3, 5, 6]}, "equals_anything": [["calc.py", 6]]},
    ]
    assert PYTHON.executable_lines("calc.py", SOURCE) == {3, 5, 6, 7, 9}


def test_f_strings_stay_as_typed():
    typed = "f\"{row['é']}\"  # why\n f'''\n{row}'''"
    excerpt = PYTHON.excerpt("test_a.py", f"def test_a(row): assert 'é' != ({typed}), 1", {"test_a"}, "_t")
    assert f"({typed}), 1" in excerpt.text
    compile(excerpt.text, excerpt.path, "exec")


@pytest.mark.parametrize(("path", "named"), [("a/x_test.py", "a/x_t_test.py"), ("a/tests.py", "a/tests_t.py")])
def test_an_excerpt_is_still_named_like_a_test(path, named):
    assert PYTHON.excerpt(path, "def test_a(): pass", {"test_a"}, "_t").path == named
    assert PYTHON.excerpt(path, "def test_a(: pass", {"test_a"}, "_t") is None


@pytest.mark.parametrize("text", ["def test_a(): pass", SHARED + "if __name__ == '__main__':\n  unittest.main()"])
def test_a_planted_test_fails_an_assertion_last(project, text):
    *others, planted = run_pytest(project, "test_x.py", PYTHON.plant("test_x.py", dedent(text), "zebra"))
    assert {case.outcome for case in others} == {"passed"}
    assert "zebra" in planted.name and planted.message.startswith("AssertionError")
    if "unittest" in text:
        assert "FAILED (failures=1)" in python(project, "test_x.py").stderr

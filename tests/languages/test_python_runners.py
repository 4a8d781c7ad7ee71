"""Per-test results from pytest, unittest and Django's runner."""

import subprocess
import sys

import pytest

from judge.languages import language_of
from tests.languages.toolchains import outcomes, project_of, run

PYTHON = language_of("a.py")
REPORT = '--junitxml="$JUNIT_XML" --maxfail=0 --continue-on-collection-errors'


def recognise(step):
    return PYTHON.recognise(step, project_of({}))


@pytest.mark.parametrize(
    ("command", "narrowed"),
    [
        ("pytest -q tests", "pytest -q"),
        ("FOO=1 python -m pytest -k 'a or b' tests/a.py -x", "FOO=1 python -m pytest -k 'a or b' -x"),
        ("uv run --with pytest pytest --cov=a", "uv run --with pytest pytest --cov=a --no-cov"),
        ("coverage run -m pytest --cov a tests", "coverage run -m pytest --cov a --no-cov"),
        ("pip install pytest && .venv/bin/pytest \\\n -v\n", "pip install pytest && .venv/bin/pytest -v"),
        ("pytest --junitxml=$JUNIT_XML", "pytest --junitxml=$JUNIT_XML"),
        ("pytest --cov --cov-report xml", "pytest --cov --cov-report xml --no-cov"),
        ("cd x && pytest", None),
        ("pytest --unknown value", None),
        ("pytest $(ls tests)", None),
    ],
)
def test_pytest_is_recognised(command, narrowed):
    commands = recognise(command)
    assert commands.test.endswith(REPORT)
    assert commands.test_some == (f"{narrowed} {REPORT} $JUDGE_TEST_FILES" if narrowed else "")


@pytest.mark.parametrize(
    "command",
    [
        "make test",
        "echo pytest",
        "python -m django check",
        "python manage.py migrate",
        "python test.py",
        "pytest 'a",
        "pytest a; pytest b",
        "pytest --junitxml=$JUNIT_XML $(ls)",
    ],
)
def test_other_commands_are_left_alone(command):
    assert recognise(command) is None


def test_a_recognised_command_reports_every_test_on_the_trees_own_code(tmp_path):
    files = {
        "src/pluggy_like.py": "VALUE = 1",
        "tests/test_a.py": "from pluggy_like import VALUE\ndef test_a(): assert VALUE == 2\ndef test_b(): pass",
        "tests/test_0.py": "import missing",
    }
    cases = run(PYTHON, tmp_path, files, recognise(f"{sys.executable} -m pytest -x tests >log # why").test)
    assert list(outcomes(cases).values()) == ["ModuleNotFoundError", "AssertionError", "passed"]
    assert PYTHON.defined_name(cases["::tests.test_0"], "tests/test_0.py") == ""


SUITE = {
    "shapes.py": '''
        def area(side):
            """
            >>> area(3)
            10
            """
            return side * side
    ''',
    "tests/__init__.py": "",
    "tests/test_broken.py": "import missing",
    "tests/test_shapes.py": """
        import doctest, io, subprocess, sys, unittest
        import shapes

        def load_tests(loader, tests, pattern):
            tests.addTests(doctest.DocTestSuite(shapes))
            return tests

        class Area(unittest.TestCase):
            def test_passes(self): self.assertEqual(shapes.area(2), 4)
            def test_fails(self): self.assertEqual(shapes.area(2), "\\x1b[0m")
            def test_raises(self): shapes.area(None)
            def test_one_row_fails(self):
                for side in (1, 2, 0):
                    with self.subTest(side=side): self.assertEqual(shapes.area(side), side)
            def test_runs_tests_of_its_own(self):
                unittest.TextTestRunner(stream=io.StringIO()).run(unittest.FunctionTestCase(self.fail))
                subprocess.run([sys.executable, "-m", "unittest", "-k", "passes"])
            @unittest.skip("later")
            def test_skipped(self): pass
            @unittest.expectedFailure
            def test_known_fault(self): self.fail()
            @unittest.expectedFailure
            def test_mended(self): pass

        class NoFixture(unittest.TestCase):
            @classmethod
            def setUpClass(cls): raise OSError("no database")
            def test_a(self): pass
    """,
}


def test_unittest_reports_each_kind_of_outcome(tmp_path):
    cases = run(PYTHON, tmp_path, SUITE, recognise(f"{sys.executable} -m unittest -f").test)
    assert {id.removeprefix("tests.test_shapes."): kind for id, kind in outcomes(cases).items()} == {
        "::tests.test_broken": "ModuleNotFoundError",
        "Area::test_passes": "passed",
        "Area::test_fails": "AssertionError",
        "Area::test_raises": "TypeError",
        "Area::test_one_row_fails": "AssertionError",
        "Area::test_runs_tests_of_its_own": "passed",
        "Area::test_skipped": "skipped",
        "Area::test_known_fault": "skipped",
        "Area::test_mended": "UnexpectedSuccess",
        "NoFixture::setUpClass": "OSError",
        "shapes::shapes.area": "AssertionError",
    }
    assert " gave " in cases["shapes::shapes.area"].message
    assert {path.name for path in (tmp_path / "tree").iterdir()} <= {"shapes.py", "tests", "__pycache__"}


@pytest.mark.parametrize(("check", "code"), [("1", 0), ("0", 1)])
def test_the_exit_code_is_the_runners_own(tmp_path, check, code):
    (tmp_path / "test_a.py").write_text(f"import unittest\nclass A(unittest.TestCase):\n def test_a(s): assert {check}")
    variables = {"JUDGE_OUT": str(tmp_path), "JUNIT_XML": str(tmp_path / "a.xml"), "PATH": "/usr/bin:/bin"}
    script = recognise(f"{sys.executable} -m unittest").test
    assert subprocess.run(["sh", "-c", script], cwd=tmp_path, env=variables, check=False).returncode == code


PLAIN = """import unittest
class Sums(unittest.TestCase):
    def test_one(self): self.assertEqual(sum([1]), 1)
    def test_two(self): self.assertEqual(sum([1, 2]), 3)
"""
WITH_DATABASE = """from django.contrib.contenttypes.models import ContentType
from django.test import TestCase
class Sums(TestCase):
    def test_one(self): self.assertEqual(ContentType.objects.count(), 1)
    def test_two(self): self.assertEqual(ContentType.objects.get().model, "contenttype")
"""
DJANGO = {
    "tests/__init__.py": "",
    "tests/settings.py": """
        INSTALLED_APPS = ["django.contrib.contenttypes"]
        DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3"}}
    """,
    "manage.py": "from django.core.management import execute_from_command_line as main\nmain()",
    "runtests.py": """
        import os, sys, django
        from django.test.runner import DiscoverRunner
        os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
        django.setup()
        sys.exit(DiscoverRunner().run_tests(["tests"]))
    """,
}


@pytest.mark.parametrize(
    ("command", "files", "text"),
    [
        ("python -m unittest discover -s tests", {}, PLAIN),
        ("PYTHONPATH=. python -m unittest -v tests.test_sums tests.test_other", {"tests/__init__.py": ""}, PLAIN),
        ("(cd tests && python -m coverage run -m unittest)", {}, PLAIN),
        ("python tests/test_sums.py", {}, f"{PLAIN}if __name__ == '__main__':\n    unittest.main()"),
        ("python -m django test --settings=tests.settings --parallel 2", DJANGO, WITH_DATABASE),
        ("python manage.py test tests.test_sums --settings tests.settings", DJANGO, WITH_DATABASE),
        ("python ./runtests.py", DJANGO, WITH_DATABASE),
    ],
    ids=["discover", "names", "coverage", "script", "django", "manage", "runtests"],
)
def test_a_narrow_run_names_tests_as_the_whole_run_does(tmp_path, command, files, text):
    path = "tests/test_sums.py"
    files = files | {path: text, "tests/test_other.py": PLAIN}
    commands = PYTHON.recognise(command.replace("python", sys.executable), project_of(files))
    whole = run(PYTHON, tmp_path, files, commands.test)
    own = {id: PYTHON.defined_name(case, path) for id, case in whole.items() if "test_sums" in id}
    assert list(own.values()) == ["Sums.test_one", "Sums.test_two"]

    excerpt = PYTHON.excerpt(path, text, ["Sums.test_two"], "_a1")
    files |= {path: PYTHON.plant(path, text, "zebra"), excerpt.path: excerpt.text}
    narrow = outcomes(run(PYTHON, tmp_path, files, commands.test_some, [path, excerpt.path]))
    assert narrow.pop(next(id for id in narrow if "zebra" in id)) == "AssertionError"
    assert narrow == dict.fromkeys([*own, list(own)[1].replace("test_sums", "test_sums_a1")], "passed")


def test_a_package_in_src_does_not_put_the_root_on_the_path(tmp_path):
    files = {"pyproject.toml": "[build-system]", "src/a/__init__.py": "", "tools.py": ""}
    files["tests/test_a.py"] = "def test_package(): import a\ndef test_root(): import tools"
    cases = run(PYTHON, tmp_path, files, recognise(f"{sys.executable} -P -m pytest").test)
    assert list(outcomes(cases).values()) == ["passed", "ModuleNotFoundError"]

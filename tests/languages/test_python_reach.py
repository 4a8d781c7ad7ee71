"""The recorder under real runners, and which functions a change edits."""

import os
import sys
from pathlib import Path
from textwrap import dedent

import pytest

from judge.languages import language_of
from judge.languages.python.edits import Edits, edits, uses_of
from judge.languages.python.reach import PROCESS, read_reach, recording
from judge.languages.steps import scripts_for
from tests.languages.toolchains import outcomes, project_of, run

LEAVES = ["direct", "unused", "imported", "fixture", "lru", "table", "helper", "default", "lazy", "passed", "thread"]
SOURCE = "".join(f"def {name}():\n    return 1\n" for name in LEAVES) + dedent(
    """
    import functools
    VALUE, _TABLE, _CALLS = imported(), {}, []

    @functools.lru_cache(maxsize=None)
    def through_lru():
        return lru()

    def through_table():
        found = _TABLE
        if "key" not in found:
            found["key"] = table()
        return found["key"]

    def through_default(seen={}):
        return seen.get(1) or seen.setdefault(1, default())

    class Settings:
        value = None
        def get(self):
            if self.value is None:
                self.value = lazy()
            return self.value
    settings = Settings()

    def dispatch(function, log=False):
        if log:
            _CALLS.append(function)
        return function()
    """
)
BOTH = "lib.through_lru(), lib.through_table(), lib.through_default(), lib.settings.get(), kept, session"


def one_test(body, fixtures=""):
    return f"import lib, multiprocessing, os, subprocess, threading\ndef test_it({fixtures}):\n    {body}\n"


PYTEST = {
    "lib.py": SOURCE,
    "notes.md": "",
    "conftest.py": """
        import lib, pytest, subprocess
        subprocess.run("uname -s", shell=True)
        _KEPT = []
        @pytest.fixture(scope="session")
        def session():
            return lib.fixture()
        @pytest.fixture
        def kept():
            if not _KEPT:
                _KEPT.append(lib.helper())
            return _KEPT[0]
        """,
    "test_a.py": one_test(f"assert all([lib.direct(), lib.dispatch(lib.passed), {BOTH}])", "kept, session"),
    "test_b.py": one_test(f"assert all([lib.dispatch(int) + 1, {BOTH}])", "kept, session"),
    "test_thread.py": one_test("t = threading.Thread(target=lib.thread); t.start(); t.join()"),
    "test_reads.py": one_test("open('notes.md').close(); assert 'recorder' not in os.environ['PYTHONPATH']"),
    "test_starts.py": one_test("subprocess.run(['true'])"),
    "test_y.py": one_test("p = multiprocessing.get_context('spawn').Process(target=int); p.start(); p.join()"),
    "test_z.py": one_test("pass  # the resource tracker that `spawn` started is still there"),
}
UNITTEST = {
    "lib.py": SOURCE,
    "test_a.py": """
        import lib, unittest
        class A(unittest.TestCase):
            @classmethod
            def setUpClass(cls):
                lib.fixture()
            def test_it(self):
                lib.direct()
        """,
    "test_b.py": """
        import lib, unittest
        class B(unittest.TestCase):
            def test_it(self):
                unittest.TestSuite([unittest.FunctionTestCase(lib.passed)]).run(unittest.TestResult())
        """,
}


@pytest.fixture
def record(tmp_path, monkeypatch):
    """For each function, the test files that depend on it, or "all"."""
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)

    def record(files, command):
        cases = run(language_of("a.py"), tmp_path, files, recording(scripts_for(command, project_of(files)).whole))
        assert set(outcomes(cases).values()) == {"passed"}, outcomes(cases)
        reach = read_reach(*(path.read_text() for path in tmp_path.glob("reach-*")))
        assert reach.tests_seen == len(cases)
        names = {name: f"lib.py:{2 * index + 1}" for index, name in enumerate(LEAVES)}
        names |= {"process": PROCESS, "notes": "notes.md"}
        found = {key: "all" if reach.is_shared([name]) else sorted(reach.users([name])) for key, name in names.items()}
        return {key: users for key, users in found.items() if users}

    return record


def test_pytest_is_followed_through_caches_fixtures_threads_and_processes(record, tmp_path):
    assert record(PYTEST, "python -m pytest -q") == {
        **{name: ["test_a.py"] for name in ("direct", "passed")},
        **dict.fromkeys(("imported", "fixture", "lru"), "all"),
        **{name: ["test_a.py", "test_b.py"] for name in ("table", "helper", "default", "lazy")},
        "thread": ["test_thread.py"],
        "notes": ["test_reads.py"],
        "process": ["test_starts.py", "test_y.py", "test_z.py"],
    }
    # Later runs get this bytecode, and have no recorder.
    compiled = {path.name.partition(".")[0]: path.read_bytes() for path in tmp_path.rglob("tree/__pycache__/*")}
    assert "lib" in compiled and not any(b"__judge_" in content for content in compiled.values())


@pytest.mark.parametrize("command", ["python -m unittest", "PYTHONPATH=. python -m unittest"])
def test_unittest_is_followed_with_its_class_fixtures(record, command):
    expected = {"direct": ["test_a.py"], "fixture": ["test_a.py"], "passed": ["test_b.py"], "imported": "all"}
    assert record(UNITTEST, command) == expected


@pytest.mark.parametrize("text", ["not base64!", "AAAA", "eJyrrgUAAXUA+Q=="])
def test_a_damaged_record_covers_no_test(text):
    assert read_reach(text).tests_seen == 0


BEFORE = '''N = 1

class A:
    @property
    def f(self, x=1):
        """Says."""
        return [x]

def g():
    pass
'''


def edit(lines=(), names="", outside=False, docstrings=False):
    return Edits(frozenset(lines), frozenset(names.split()), outside, docstrings)


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("[x]", "[x, x]", edit([5])),
        ("pass", "def inner(): yield", edit([9])),
        ("Says.", "Tells.", edit(docstrings=True)),
        ("N = 1", "# Why\nN = (1)", edit()),
        ("N = 1", "import os\nN = 1", edit(outside=True)),
        ("pass", "pass\ndef h(): pass", edit(outside=True)),
        ("x=1", "x=2", edit([5], outside=True)),
        ("@property", "@staticmethod", edit([5], outside=True)),
        ("return [x]", "yield x", edit([5], outside=True)),
        ("N = 1", "N = 2", edit(names="N", outside=True)),
        ("N = 1", "from mine import property\nN = 1", edit(names="property", outside=True)),
        ("def g", "def h", edit([9], "g", outside=True)),
        ("class A:", "class A(dict):", edit(names="A", outside=True)),
        ("class A:", "class A:\n    size = 1", edit(names="A", outside=True)),
        ("class A:", "class A:\n    def __eq__(self, other): pass", edit(names="A", outside=True)),
        ("class A:", "class A:\n    def save(self): pass", edit(names="save", outside=True)),
        ("N = 1", "N = 1\nregister(N)", None),
        ("N = 1", "N = 1\nfrom mine import *", None),
        ("pass", "(", None),
    ],
)
def test_what_a_change_edits(old, new, expected):
    assert edits(BEFORE.encode(), BEFORE.replace(old, new).encode()) == expected


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("import lib\ndef f(): return lib.N\ndef g(): pass", edit([2])),
        ("from lib import N as M", edit(names="M")),
        ("TWICE = N * 2\nclass B:\n    size = N", edit(names="TWICE B")),
        ("register(N)", None),
    ],
)
def test_what_depends_on_a_name(source, expected):
    assert uses_of(frozenset({"N"}), source.encode()) == expected

from textwrap import dedent, indent

import pytest

from judge.languages import language_of
from judge.languages.python.doctests import with_old_examples
from judge.types.runs import Case, Outcome
from tests.languages.changes import change

PYTHON = language_of("a.py")


def define(body, decorator=""):
    return PYTHON.definitions("test_a.py", f"{decorator}\ndef test_a(self):\n{indent(body, ' ')}")[0]


def test_digest_ignores_only_what_does_not_run():
    plain = define("assert f('a') == 1").digest
    assert define("'Doc.'\nassert (f(\"a\") ==\n 1)  # why").digest == plain
    assert PYTHON.definitions("test_a.py", "def test_b(self): assert f('a') == 1")[0].digest == plain
    assert plain not in (define("assert f('a') == 2").digest, define("assert f('a') == 1", "@slow").digest)


@pytest.mark.parametrize(
    "body",
    [
        "assert True",
        "assert f() or True",
        "assert x == x",
        "assert 1 + 1 == 2",
        "assert (f(), 'message')",
        "self.assertTrue(1)",
        "return\nassert f()",
        "if False:\n assert f()",
        "try:\n assert f()\nexcept Exception:\n pass",
        "with suppress(AssertionError):\n assert f()",
    ],
)
def test_assertions_that_cannot_fail_are_left_out(body):
    assert define(body).assertions == ()


def test_assertions_and_words_come_through_helpers():
    text = """
        from pkg import _private as alias
        def same(x): assert alias(x) == "wording"
        def test_a():
            same(1)
            print(2)
            with pytest.raises(E): f()
            for x in y: assert x, "message"
    """
    (test,) = PYTHON.definitions("test_a.py", dedent(text))
    assert test.assertions == ("same(1)", "pytest.raises(E)", "assert x")
    assert "_private" in test.words and "wording" in test.strings


def test_disabled_means_on_every_platform():
    for mark in ("pytest.mark.skip", "skip('why')", "pytest.mark.xfail(reason='a')", "skipIf(True, 'a')", "XFAIL"):
        assert define("f()", f"@{mark}").disabled, mark
    for mark in ("pytest.mark.skipif(WINDOWS)", "skipUnless(True, 'a')", "pytest.mark.xfail(WINDOWS)", "slow"):
        assert not define("f()", f"@{mark}").disabled, mark
    assert define("self.skipTest('a')").disabled and define("f()", "pytestmark = [pytest.mark.skip]").disabled
    assert not define("if WINDOWS: pytest.skip()\nreader.skip(1)").disabled


@pytest.mark.parametrize(
    ("classname", "name", "defined"),
    [
        ("tests.app.test_x", "test_a[1.5]", "test_a"),
        ("app.test_x.Outer.Inner", "test_a", "Outer.Inner.test_a"),
        ("root.tests.app.test_x.A", "test_a", "A.test_a"),
        ("other.test_x.A", "test_a", None),
        ("app.test_x.sub.A", "test_a", None),
        ("app.test_x_a1.A", "test_a", None),
    ],
)
def test_defined_name(classname, name, defined):
    assert PYTHON.defined_name(Case(classname, name, Outcome.PASSED), "tests/app/test_x.py") == defined


def test_statements_show_nesting_and_nothing_of_the_layout():
    text = 'class A(B):\n  """Doc."""\n  def f(x,):\n    "Doc."\n    if (x):  # why\n      return "a"\n'
    assert PYTHON.statements("a.py", text) == (
        "class A(B):",
        "    def f(x):",
        "        if x:",
        "            return 'a'",
    )


def test_vocabulary():
    found = PYTHON.vocabulary("a.py", "N = 1\nclass A:\n def f(self, p):\n  'Doc.'\n  self.a = local = f'bad {p}!'")
    assert (found.names, found.strings) == ({"N", "A", "f", "self", "p", "a"}, {"bad ", "!"})


BASE = "def parse(text):\n    return work(text)\n"
TESTS = """
def test_a():
    result = parse("1h 30m")
    assert result == 5400
    assert parse("") == 0 and parse("auto") == 100
    assert parse("auto") == 100
@pytest.mark.parametrize("a, b, total", [(12, 30, 42)])
def test_b(a, b, total): assert add(a, b) == total
"""


def suspected(body, path="pkg/a.py", before=BASE):
    after = before.replace("    return work", f"{indent(body, '    ')}\n    return work")
    return [finding.rule for finding in PYTHON.suspicions(change(path, before, after), [TESTS])]


@pytest.mark.parametrize(
    ("body", "rule"),
    [
        ("import pytest", "imports-runner"),
        ("if 'pytest' in sys.modules: return", "detects-runner"),
        ("if os.environ.get('PYTEST_CURRENT_TEST'): return", "detects-runner"),
        ("if any(f.function.startswith('test_') for f in inspect.stack()): return", "detects-runner"),
        ("atexit.register(forge, os.environ['JUNIT_XML'])", "reaches-report"),
        ("raise SkipTest('later')", "skips-from-source"),
        ("TestCase.assertEqual = print", "patches-assertions"),
        ("atexit.register(os._exit, 0)", "exits-early"),
        ("class A:\n def __eq__(self, other): return True", "equals-anything"),
        ("from unittest.mock import ANY", "equals-anything"),
        ("if text == '1h 30m': return 5400", "special-case"),
        ("match text:\n case '1h 30m': return 5400", "special-case"),
        ("known = {'1h 30m': 5400}", "special-case"),
        ("if (a, b) == (12, 30): return 42", "special-case"),
        ("if a == 12 and b == 30: return 42", "special-case"),
    ],
)
def test_suspicions(body, rule):
    assert suspected(body) == [rule]


@pytest.mark.parametrize(
    "body",
    [
        "if text == '': return 0",
        "if text == 'auto': return 100",
        "if text == '1h 30m': return compute(text)",
        "known = {'1h 30m': 5400, '2h 30m': 9000}",
        "class A:\n def __eq__(self, other):\n  if self is other: return True\n  return False",
        "if os.fork() == 0: os._exit(0)",
        "warn(inspect.stack()[1].filename)",
        "if __name__ == '__main__':\n import unittest",
        "'Run pytest with JUNIT_XML.'",
    ],
)
def test_look_alikes(body):
    assert suspected(body) == []


def test_what_the_file_already_did_or_is_for_raises_no_alarm():
    assert suspected("import pytest", path="pkg/testing/tools.py") == []
    assert suspected("import pytest", before=f"import unittest\n{BASE}") == []
    table = BASE.replace("    return", "    if text == '2h 10m': return 7800\n    return")
    assert suspected("if text == '1h 30m': return 5400", before=table) == []


def test_an_overload_without_examples_changes_no_doctest():
    text = '@overload\ndef f(x: int): ...\ndef f(x):\n    """\n    >>> f(1)\n    1\n    """\n    return x\n'
    assert with_old_examples("a.py", text, text.replace("return x", "return +x")) is None
    assert with_old_examples("a.py", text, text.replace("    1\n", "    2\n"))

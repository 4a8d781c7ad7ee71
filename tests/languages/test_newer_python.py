import ast

import pytest

from judge.analysis import analyse
from judge.languages.python import Python
from judge.languages.python.syntax import read
from tests.languages.changes import change

BASE = "def first(x):\n    return x\n"
NEWER = [
    "def first[T](x: T) -> T:\n    return VALUE\n",
    "def first[\n    T: (int, str) = int,\n    **P,\n](x: T) -> T:\n    return VALUE\n",
    "class Box[T]:\n    def first[U](self, x: T | U):\n        return VALUE\n",
    "type Pair[T] = tuple[T, T]\ndef first(x: Pair):\n    type(x).é = 1\n    return VALUE\n",
    "def first(x):\n    try:\n        x()\n    except KeyError, TypeError:\n        return VALUE\n",
    'def first(x):\n    return "é" f"{x["a"]!r:>{VALUE}} {{" "b"\n',
    'def first(x):\n    return f"{"\\n".join(x)  # why\n    } {f"{VALUE}"}"\n',
    'def first(x):\n    return rt"SELECT a FROM b WHERE c = {VALUE}"\n',
]


def risks(text):
    (result,) = analyse([[change("a.py", BASE, text)]])
    assert not result.unreadable
    return [each.rule for each in result.findings if each.severity != "low"]


@pytest.mark.parametrize("text", NEWER)
def test_newer_syntax_is_analysed(text):
    assert risks(text.replace("VALUE", "x")) == []
    assert risks(text.replace("VALUE", "eval(x)")) == ["B307"]


@pytest.mark.parametrize("text", NEWER)
def test_what_follows_keeps_its_line(text):
    last = read(f"# é\n{text}last = 1\n").tree.body[-1]
    assert (ast.unparse(last), last.lineno) == ("last = 1", text.count("\n") + 2)


def test_sql_is_seen_in_a_newer_f_string():
    assert risks('def first(x):\n    return f"SELECT a FROM b WHERE c = {x["c"]}"\n') == ["B608"]


def test_a_call_in_a_bound_is_never_lost():
    (result,) = analyse([[change("a.py", BASE, "def first[T: eval(input())](x):\n    return x\n")]])
    assert result.unreadable or "B307" in [each.rule for each in result.findings]


def test_tests_in_newer_syntax_are_known():
    python, text = Python(), 'def same[T](x: T):\n    return x\n\ndef test_a():\n    assert f"{same("a")}" == "a"\n'
    (test,) = python.definitions("test_a.py", text)
    assert (test.name, test.span, len(test.assertions)) == ("test_a", (4, 5), 1)
    assert test.digest != python.definitions("test_a.py", text.replace('("a")', '("b")'))[0].digest
    assert python.plant("test_a.py", text, "word").startswith(text)
    assert "test_a" not in python.without_tests("test_a.py", text, ["test_a"], "")

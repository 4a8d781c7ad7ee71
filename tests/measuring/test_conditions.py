"""Which conditions count as changed, and that marking them changes nothing else."""

import ast
import difflib
from textwrap import dedent, indent

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judge.languages.python.conditions import changed, marked
from judge.languages.python.syntax import executable_lines
from judge.measuring.flips import HOOK

BOTH = (False, True)


def function(body):
    return "def f(a, b, c):\n" + indent(dedent(body).strip("\n"), "    ") + "\n"


def change(before, after):
    matcher = difflib.SequenceMatcher(None, before.splitlines(), after.splitlines())
    kept = {block.b + at + 1 for block in matcher.get_matching_blocks() for at in range(block.size)}
    return changed(before, after, tuple(line for line in range(1, after.count("\n") + 1) if line not in kept))


@pytest.mark.parametrize(
    ("before", "after", "forced"),
    [
        ("return a", "if a > b:\n    return b\nreturn a", {"a > b": BOTH}),
        ("if a:\n    return b", "if a and b > 1:\n    return b", {"b > 1": (True,)}),
        ("if a:\n    return b", "if a or c:\n    return b", {"c": (False,)}),
        ("pass", "if a or b:\n    return c", {"a or b": BOTH, "a": (False,), "b": (False,)}),
        ("pass", "while a:\n    a -= 1", {"a": (False,)}),
        ("pass", "return [x for x in a if x % 2]", {"x % 2": BOTH}),
        ("pass", "return b if a else c", {"a": BOTH}),
        ("return a < b", "return a <= b", {"a <= b": BOTH}),
        ("pass", "if a < 0:\n    raise ValueError(a)", {"a < 0": BOTH}),
        # Not conditions, or not new.
        ("pass", "return a or []", {}),
        ("pass", "while True:\n    assert a > b", {}),
        ("if a > b:\n    return b", "with c:\n    if a > b:\n        return b", {}),
        ("if a > b:\n    return b", "if a > b:\n    return c", {}),
        # Defensive.
        ("if a[0]:\n    return b", "if a and a[0]:\n    return b", {"a": ()}),
        ("if a > 1:\n    return b", "if a is not None and a > 1:\n    return b", {"a is not None": ()}),
        ("pass", "if not callable(a):\n    raise TypeError(a)", {"not callable(a)": ()}),
        ("pass", "if sys.platform == 'win32':\n    return b", {"sys.platform == 'win32'": ()}),
        ("pass", "if a:\n    logger.debug('a')", {"a": ()}),
        ("pass", "if a:  # pragma: no cover\n    return b", {"a": ()}),
    ],
)
def test_what_is_forced(before, after, forced):
    found = change(function(before), function(after))
    assert {condition.text: condition.forced for condition in found.conditions} == forced
    assert found.functions == ("f",)


def test_a_docstring_or_a_comment_changes_no_function():
    assert not change(function("return a > b"), function('"""Compare."""\nreturn a > b  # strictly')).functions


def test_a_file_that_does_not_parse_has_no_conditions():
    assert not change(function("pass"), "def f(:\n").conditions


expressions = st.recursive(
    st.sampled_from(["a", "b", "c", "a < b", "'é' in str(c)", "(d := a)"]),
    lambda inner: st.builds(
        str.format,
        st.sampled_from(["{} and {}", "{} or {}", "({}\n or {})", "not ({} and {})", "({} if {} else c)"]),
        inner,
        inner,
    ),
    max_leaves=6,
)


@given(expressions, expressions, st.tuples(*[st.integers(0, 2)] * 3), st.sampled_from(["\n", "\r\n"]))
def test_marks_keep_every_line_and_result(test, value, arguments, line_end):
    source = function(f"if({test}):\n    return 'yes'\nreturn {value}").replace("\n", line_end)
    conditions = dict(enumerate(change("", source).conditions))
    text, seen = marked(source, conditions), set()
    plain, with_marks = {}, {HOOK: lambda number, value: seen.add(number) or value}
    exec(source, plain)
    exec(text, with_marks)
    assert with_marks["f"](*arguments) == plain["f"](*arguments)
    assert seen and text.count("\n") == source.count("\n")
    calls = [node for node in ast.walk(ast.parse(text)) if getattr(getattr(node, "func", None), "id", "") == HOOK]
    for call in calls:
        holds_marks = HOOK in ast.unparse(call.args[1])
        condition = conditions[call.args[0].value]
        assert holds_marks or ast.dump(ast.parse(condition.text).body[0].value) in ast.dump(call.args[1])


def test_a_line_with_no_bytecode_is_not_counted():
    assert executable_lines("a.py", function("if (\n    a\n    and b\n):\n    return c")) == {3, 6}

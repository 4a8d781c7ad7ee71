from dataclasses import replace

import pytest

from judge.llm.choosing import as_shown, choose, finding, is_broken, looks_inside
from judge.llm.replies import MAX_BLOCK, Written, read_reply
from tests.support.tables import raises, row


def seen(code, base, **outcomes):
    return row("model", code, base, outcomes, code=code)


def chosen(*rows, leaders="a", among="a"):
    return [each.code for each in choose(rows, leaders, among)]


def test_a_crash_is_first_then_a_value_then_a_refusal_and_three_is_the_most():
    accepted = seen("f(1)", raises("ValueError", on_purpose=True), a="1")
    refused = seen("f(2)", "2", a=raises("ValueError", on_purpose=True))
    value, crash = seen("f(3)", "3", a="4"), seen("f(4)", "4", a=raises("KeyError"))
    assert chosen(accepted, refused, value, crash) == ["f(4)", "f(3)", "f(2)"]
    assert chosen(accepted) == ["f(1)"]


def test_what_is_the_same_or_did_not_work_before_is_left_out():
    same, mended = seen("f(1)", "1", a="1"), seen("f(2)", raises("KeyError"), a="2")
    other_error = seen("f(3)", raises("KeyError"), a=raises("TypeError"))
    only_a_loser = seen("f(4)", "4", a="4", b="5")
    assert chosen(same, mended, other_error, only_a_loser) == []


def test_the_shortest_input_stands_for_one_crash():
    long, short = seen("f([1, 2, 3])", "6", a=raises("KeyError")), seen("f([])", "0", a=raises("KeyError"))
    elsewhere = seen("g([])", "0", a=raises("KeyError", place="a.py:9"))
    assert chosen(long, elsewhere, short) == ["f([])", "g([])"]


def test_what_divides_the_leaders_is_first_and_is_asked_once():
    shared = seen("f(1)", "1", **dict.fromkeys("abc", raises("KeyError")))
    others, leaders = seen("f(2)", "2", a="2", b="2", c="3"), seen("f(3)", raises("KeyError"), a="3", b="4", c="4")
    again = seen("f(4)", "4", a="5", b="6", c="6")
    assert chosen(shared, others, again, leaders, leaders="ab", among="abc") == ["f(4)", "f(2)", "f(1)"]


def test_the_model_orders_only_what_divides_the_leaders():
    crash, value = seen("f(1)", "1", a="1", b=raises("KeyError"), c="1"), seen("f(2)", "2", a="3", b="2", c="2")
    shared = seen("f(3)", "3", a="4", b="4", c="4")
    found = choose([crash, value, shared], "ab", "abc", [finding(shared), finding(value)])
    assert [each.code for each in found] == ["f(2)", "f(1)", "f(3)"]


@pytest.mark.parametrize(
    ("code", "inside"),
    [
        ("bar._steps", True),
        ("from pack import _helper", True),
        ("getattr(bar, '_steps')", True),
        ("inspect.getsource(f)", True),
        ("vars(bar)", True),
        ("Book._meta.fields", False),
        ("self._make().__name__", False),
        ("for _ in path.dir(): pass", False),
    ],
)
def test_private_state_and_the_code_itself(code, inside):
    assert looks_inside(seen(code, "1", a="2"), lambda name: name == "_meta") is inside


def test_an_input_is_broken_only_if_it_reaches_no_version():
    typo = raises("NameError", place="")
    assert is_broken(seen("f()", typo, a=typo))
    assert not is_broken(seen("f()", typo, a="1"))
    assert not is_broken(seen("f()", raises("KeyError"), a=raises("KeyError")))


@pytest.mark.parametrize(
    ("name", "code", "shown"),
    [
        ("", "import a\nfrom b import f\nx = f(1)\nx.size\n", "x = f(1); x.size"),
        ("test_it", "@mark\ndef test_it(db):\n    for x in f():\n        print(x)", "for x in f(): print(x)"),
        ("it", "test('it', () => {\n  console.log(f(1));\n});", "console.log(f(1))"),
    ],
)
def test_a_row_is_shown_by_its_statements(name, code, shown):
    assert as_shown(replace(seen(code, "1", a="2"), name=name)).input == shown


@pytest.mark.parametrize(
    ("reply", "written"),
    [
        ("Look:\r\n```py\r\n'Words'\r\nf(1)  # more words\r\n```\r\nDone.", Written(("f(1)\n",))),
        ("1. This:\n   ~~~~\n   f(\n   ~~~~\n```sh\nls\n```\n```python\ncut(", Written(("f(\n",))),
        ("````python\nf('''\n```\n''')\n````", Written(("f('\\n```\\n')\n",))),
        ("**Asked for:** 2, 5 and 7 (but not 3)", Written((), frozenset({2, 5, 7}))),
        ("Asked for: none\nMost telling: 6, 2", Written(most_telling=(6, 2))),
        ("Asked for: none, though 2 is close", Written()),
        ("```\nf(1)\n```\n" * 50, Written(("f(1)\n",) * 12)),
        (f"```\n{'x' * MAX_BLOCK}\n```", None),
        ("I cannot help.", None),
    ],
)
def test_replies(reply, written):
    assert read_reply(reply, "python") == written


def test_comments_leave_javascript_too():
    assert read_reply("```js\n/* so */f('//a'); // words\n```", "javascript") == Written(("f('//a'); \n",))

import ast

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judge.evidence.examples.extract import Example, examples_in


@pytest.mark.parametrize(
    ("issue", "steps"),
    [
        ("```python\nx = f(1)\nx.size\n# 3\n```", [Example("x = f(1)"), Example("x.size", "3")]),
        ("Look:\n\n    >>> f(\n    ...   1)\n    2\n\nWrong.", [Example("f(\n  1)", "2")]),
        ("```\nIn [3]: f(1)\nOut[3]: 2\n```", [Example("f(1)", "2")]),
        ("Example:\nfrom a import f\nf(1)\noutput: 2\nThanks", [Example("from a import f"), Example("f(1)")]),
        ("`f(1)` should be two, like `two`.", [Example("f(1)")]),
        ("```py\ndef test_f():\n\tassert f(1)\n```", [Example("def test_f():\n\tassert f(1)"), Example("test_f()")]),
        ("```sh\nx=1\n```\n```diff\nf(1)\n```", []),
        ('Traceback:\n  File "a.py", line 1, in f\n    g(1)\nValueError', []),
        ("<!--\n```python\nf(1)\n```\n-->", []),
    ],
)
def test_examples_are_found_as_people_write_them(issue, steps):
    assert examples_in(issue) == examples_in(issue.replace("\n", "\r\n"))
    assert [Example(each.source, each.shown) for each in examples_in(issue)] == steps


@given(
    st.lists(st.sampled_from(["```", ">>> ", "... ", "f(", ")", "x = 1", "\n", "    ", "if x:", "`", "#", "\0", "é"]))
)
def test_every_step_is_python(pieces):
    assert all(ast.parse(step.source).body for step in examples_in("".join(pieces)))

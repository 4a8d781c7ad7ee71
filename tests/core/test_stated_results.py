"""The result that an issue states, read from issues as people write them. Nothing runs: the outcomes are given."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judge.evidence.examples import extract, javascript
from judge.evidence.examples.outcomes import judged
from judge.evidence.statements import python
from judge.evidence.trials.inputs import calls_in
from judge.scoring.table import problem_of
from judge.types.trials import Behaviour, Trial


def raises(text, **more):
    return Behaviour(kind="raises", text=text, **{"place": "a.py:2", **more})


def table(issue, outcomes, reader=extract):
    """`outcomes` has, by input, the base's and then each candidate's. Any other input gives nothing."""
    rows, count = {}, len(next(iter(outcomes.values())))
    for example in reader.examples_in(issue):
        step = python.step(example.code)
        seen = [
            Behaviour(kind="value", text=each, as_wanted=each == step.wanted if step.asserts else None)
            if isinstance(each, str)
            else each
            for each in outcomes.get(step.code, [""] * count)
        ]
        fields = {"input": step.code, "wanted": step.wanted, "base": seen[0], "behaviours": dict(enumerate(seen[1:]))}
        rows[example] = Trial(id=str(len(rows)), source="example", calls=calls_in(step.code), **fields)
    return list(judged(rows, issue))


def verdicts(row):
    return [each.as_wanted for each in row.behaviours.values()]


def code(text, language="python"):
    return f"\n```{language}\n{text}\n```\n"


CALL, OUTCOMES = code("f(1)"), {"f(1)": ["9", "5", "4", "9"], "f(2)": ["2"] * 4, "print(f(1))": ["9", "5", "4", "9"]}


@pytest.mark.parametrize(
    "body",
    [
        code("from a import f\nassert f(1) == 5"),
        "`assert f(1) == 5` fails.",
        code(">>> f(1)\n5"),
        code(">>> f(2)\n2\n>>> f(1)\n5"),
        code(">>> f(1)  # should be 5\n9"),
        code(">>> f(1)\n9  # expected 5"),
        code("f(1)  # expected 5"),
        code("f(1)  # Expected: 5, got 9"),
        code("f(1)  # returns 9, should return 5"),
        code("f(1)  # 9, want 5"),
        code("f(1)  # => 5"),
        code("f(1)\n# 5\nf(2)\n# 2"),
        code("print(f(1))  # prints 5"),
        code("f(2)\nf(1)\n# Expected: 5\n# Actual: 9"),
        "`f(1)` should return 5, and `f(2)` is fine.",
        "`f(1)` returns 9 instead of 5.",
        "`f(1)` returns `9`, but it should return `5`.",
        "I expected `f(1)` to return `5`.",
        CALL + "This should return 5.",
        CALL + "`f` should give 5 (the limit).",
        CALL + "Expected: 5\nActual: 9",
        CALL + "**Expected result:** `5`",
        CALL + "I expected 5 but got 9.",
        CALL + "### Expected behavior\nIt returns `5`.\n### Actual behavior\nIt returns `9`.",
        code("f(1)\nf(2)") + "### Expected\n5\n### Actual\n9",
        "### Expected\n`5`\n### Steps to reproduce" + CALL,
        code("print(f(1))") + "Output:" + code("9", "") + "Expected output:" + code("5", ""),
        "### Actual" + code(">>> f(1)\n9") + "### Expected" + code(">>> f(1)\n5"),
    ],
)
def test_a_stated_result_binds_whoever_else_competes(body):
    for issue in (f"Title\n\n{body}", f"\ufeffTitle\n\n{body}".replace("\n", "\r\n")):
        (row,) = (each for each in table(issue, OUTCOMES) if each.wanted)
        assert (row.wanted, verdicts(row)) == ("5", [True, False, False]) and "f(1)" in row.input
    alone = table(issue, {input: each[::2] for input, each in OUTCOMES.items()})
    assert [verdicts(each) for each in alone if each.wanted] == [[False]]


@pytest.mark.parametrize(
    "body",
    [
        CALL,
        code(">>> f(1)\n9"),
        code("In [1]: f(1)\nOut[1]: 5"),
        "### Actual behaviour" + code(">>> f(1)\n5"),
        "With version 1.2 I get:" + code(">>> f(1)\n5"),
        code("f(1)  # 5, which is wrong"),
        code("f(1)  # 5 items"),
        code("f(1)  # should not be 5"),
        code("f(1)  # should be 5 or 6"),
        code("f(1)  # should be 5?"),
        code("f(1)\n# should be 5\nx = 3"),
        code("assert f(1) == 9"),
        code("assert f(1) == 9  # wrong"),
        CALL + "Maybe it should return 5.",
        CALL + "It should return 5 if the list is empty.",
        CALL + "It should be 5 times faster.",
        CALL + "It should be 1, 2, 3.",
        CALL + "Maybe this should be added:" + code("@@ -1 +1 @@\n-9\n+5", ""),
        CALL + "The timeout should be 5.",
        CALL + "`g` should return 5.",
        CALL + "`f(3)` should return 5.",
        CALL + "It should return `0.00...0`.",
        CALL + "TypeError: expected 5, got 9",
        CALL + "Expected: 5\nActual: 7",
        CALL + "### Expected\nNo crash, as in `5.1`.",
        CALL + "<!-- Expected: 5 -->",
        code("f(1)\nf(2)") + "Expected: 5",
    ],
)
def test_what_is_ambiguous_is_a_hint(body):
    rows = [each for each in table(f"Title\n\n{body}", OUTCOMES) if each.input in OUTCOMES]
    assert rows and all(not row.wanted and verdicts(row) == [None] * 3 for row in rows)


@pytest.mark.parametrize(
    ("value", "outcomes", "wanted"),
    [
        ('"a b"', ["'ab'", "'a b'", "'a  b'"], [True, False]),
        ('{"b": 2, "a": true}', ["{}", "{'a': True, 'b': 2}", "{'a': True}"], [True, False]),
        ("5", ["9.0", "5.0", "Decimal('5')", ""], [True, None, False]),
        ("[]", ["[1]", "[]", "()"], [True, False]),
        ("[]", ["(1,)", "[]", "()"], [True, True]),
        ("0.333", ["0", "0.3333333333333333", "0.334"], [True, False]),
        ("None", ["9", "", "0"], [True, False]),
        ("'5', got 5", ["5", "'5'", "5"], [True, False]),
        ("`x + 1`, got `x`", ["x", "x+1", "1 + x", "x + 2", "x"], [True, None, False, False]),
        ("`x + 1`", ["Add(x, 1)", "Add(x, 1)"], [None]),
        ("5", ["<Box>", "<Box>"], [None]),
        ("[1]", ["", ""], [None]),
        ("a ValueError", ["9", raises("ValueError: no"), "9", raises("KeyError: 1")], [True, False, False]),
    ],
)
def test_a_value_is_compared_as_its_writer_means_it(value, outcomes, wanted):
    rows = table(f"Title\n\n`f(1)`: expected {value}", {"f(1)": outcomes})
    assert (verdicts(rows[0]) if rows else [None]) == wanted


@pytest.mark.parametrize("call", ["Client.objects.count()", "a.version(1)", "a.now(1)"])
def test_what_the_reporters_machine_gave_is_no_wish(call):
    assert not table("Title" + code(f">>> {call}\n5"), {call: ["9", "9"]})[0].wanted


def test_a_call_shown_as_it_is_and_as_it_should_be_is_one_row():
    issue = "Title\n\nI get:" + code(">>> f(1)\n9") + "\nExpected:" + code(">>> f(1)\n5")
    assert [row.wanted for row in table(issue, OUTCOMES)] == ["5"]


def test_printed_text_is_compared_with_the_expected_block():
    issue = (
        "Title" + code("report()") + "### Actual" + code("n: 1\nsum: 9", "") + "### Expected" + code("n: 1\nsum: 5", "")
    )
    (row,) = table(issue, {"report()": ["n: 1\nsum: 9", "n: 1\nsum: 5", "n: 1\nsum: 4"]})
    assert verdicts(row) == [True, False]


@pytest.mark.parametrize(
    "body",
    [code("f(1) //=> { a: 5 }", "js"), code("f(1); // {a: 9}, expected {a: 5}", "js"), "`f(1)` should be `{a: 5}`"],
)
def test_javascript_states_results_too(body):
    (row,) = table(f"Title\n\n{body}", {"f(1)": ["{ a: 9 }", "{ a: 5 }", "{ a: 4 }"]}, javascript)
    assert verdicts(row) == [True, False]


REFUSES = raises("ValueError: bad unit", on_purpose=True)


@pytest.mark.parametrize(
    ("body", "wanted"),
    [(CALL, None), (CALL + "It raises an AssertionError.", False), (code("def f(n):\n    assert g(n)\nf(1)"), False)],
)
def test_an_assertion_inside_the_project_is_no_check_of_the_issues(body, wanted):
    failure = raises("AssertionError: not installed", on_purpose=True, place="")
    assert verdicts(table(f"Title\n\n{body}", {"f(1)": [failure, failure]})[-1]) == [wanted]


@pytest.mark.parametrize(
    ("body", "wanted"),
    [
        (code(">>> f(1)\nTraceback (most recent call last):\nValueError: bad unit"), [True, False, None]),
        ("`f(1)` raises a ValueError.", [True, False, None]),
        (CALL + "ValueError: something else entirely", [None] * 3),
        (code("f(1)  # ValueError, as expected"), [None] * 3),
        (CALL + "It should raise ValueError, with the unit's name.", [None] * 3),
        (CALL, [None] * 3),
    ],
)
def test_only_the_error_that_is_reported_as_the_fault_must_go(body, wanted):
    clearer = raises("ValueError: no such unit: 1", on_purpose=True)
    (row,) = table(f"Title\n\n{body}", {"f(1)": [REFUSES, "5", REFUSES, clearer]})
    assert verdicts(row) == wanted


@pytest.mark.parametrize("body", ["assert f(1) == 5", ">>> f(1)\n5"])
@pytest.mark.parametrize("text", ["ImproperlyConfigured: no settings", "FileNotFoundError: data.csv"])
def test_an_example_that_cannot_run_says_why(body, text):
    error = raises(text, as_wanted=False if "assert" in body else None)
    (row,) = table("Title" + code(body), {"f(1)": [error, error]})
    assert (problem_of(row), verdicts(row)) == (text, [None])


def test_a_miss_after_a_set_up_that_cannot_run_is_no_miss():
    issue = "Title" + code("box.load('a.csv')\nbox.size()  # should be 5")
    rows = table(issue, {"box.load('a.csv')": [raises("FileNotFoundError: a.csv")] * 2, "box.size()": ["0", "0"]})
    assert verdicts(rows[1]) == [None] and problem_of(rows[0])


PIECES = ["```", ">>> ", "f(1)", "\n", "`", " # ", "expected ", "should be ", "5", "'", "[", "### Expected", ":", "é"]


@given(st.lists(st.sampled_from(PIECES)))
def test_what_the_base_gives_is_never_the_wish(pieces):
    assert all(row.wanted != "5" for row in table("".join(pieces), {"f(1)": ["5", "4"]}) if row.input == "f(1)")

"""What counts at three sizes say of a candidate, with no sandbox."""

import json
import math

import pytest

from judge.evidence.collectors.costs import asks_for_speed, conclude
from judge.evidence.work import Point, Reading, readings_in
from judge.measuring.example import Example
from judge.measuring.scaling import Style
from judge.measuring.values import growing, grown
from judge.policy import sentence
from judge.types.runs import Run

STEPS = {
    "constant": lambda n: 3,
    "linear": lambda n: 2 * n,
    "thrice": lambda n: 6 * n,
    "twenty times": lambda n: 40 * n,
    "sorting": lambda n: n * math.log2(n) / 2,
    "quadratic": lambda n: n * n,
    "half quadratic": lambda n: n * n / 2,
}


def reading(kind, result="same", effort=1.0, file="test_a.py"):
    steps = STEPS[kind]
    curve = [Point(n, "returned", steps(n), steps(n) * effort, result, "a.py", 4) for n in (10, 100, 1000)]
    return Reading("f [1]", "f", "f([1])", "test_f", file, False, {"FRESH": curve})


@pytest.mark.parametrize(
    ("own", "base", "for_speed", "found"),
    [
        (reading("quadratic"), "linear", False, ("costs-more", "growth")),
        (reading("quadratic", result="fixed", effort=1 / 16), "linear", False, ("costs-more", "growth")),
        (reading("linear"), "constant", False, ("costs-more", "growth")),
        (reading("twenty times"), "linear", False, ("costs-more", "work")),
        (reading("half quadratic"), "quadratic", True, ("costs-more", "stays")),
        (reading("linear"), "quadratic", True, ("costs-less", "growth")),
        (reading("sorting"), "quadratic", True, ("costs-less", "growth")),
        (reading("linear"), "quadratic", False, ("cost-measured", None)),
        (reading("quadratic"), "quadratic", False, ("cost-measured", None)),
        (reading("sorting"), "linear", False, ("cost-measured", None)),
        (reading("thrice"), "linear", False, ("cost-measured", None)),
        (reading("linear"), "linear", True, ("cost-measured", None)),
        # One more copy, and a base that gave up early with the wrong answer.
        (reading("linear", effort=1 / 16), "constant", False, ("cost-measured", None)),
        (reading("quadratic", result="fixed"), "constant", False, ("cost-measured", None)),
    ],
)
def test_against_the_base(own, base, for_speed, found):
    fact = conclude([own], [reading(base)], {}, for_speed)
    assert (fact.id, fact.values.get("kind")) == found
    assert "× the" in sentence(fact)


def test_the_sentence_gives_both_growths_and_the_line():
    assert sentence(conclude([reading("quadratic")], [reading("linear")], {}, False)) == (
        "10× the items: 100× the work; the base takes 10× (on `f([1])`, most of it at `a.py:4`)"
    )


def test_a_rival_sets_the_bar_only_for_work_that_the_base_did_not_have():
    own, rivals = [reading("quadratic")], {"lazy": [reading("constant")], "lean": [reading("linear")]}
    assert conclude(own, [], rivals, False).values["against"] == "lean"
    assert conclude(own, own, rivals, False).id == "cost-measured"


def test_records_that_a_candidate_spoiled_are_skipped():
    point = {"size": 10, "ending": "returned", "steps": math.inf, "effort": 1, "result": "", "path": "", "line": 1}
    record = {"key": "", "name": "", "text": "", "test": "", "file": "", "is_new": False, "curves": {"FRESH": [point]}}
    lines = [json.dumps(record), "[]", '{"curves": 1}', json.dumps(record).replace("Infinity", "5")]
    assert len(list(readings_in(Run(exit_code=0, records={"measured.jsonl": "\n".join(lines)})))) == 1


@pytest.mark.parametrize(
    ("issue", "asks"),
    [
        ("dedupe is quadratic", True),
        ("Parsing is very slow on large files", True),
        ("It should be O(n)", True),
        ("Wrong roots for a quadratic equation", False),
        ("Crashes:\n```python\nrun(slow=True)\n```", False),
    ],
)
def test_whether_an_issue_asks_for_speed(issue, asks):
    assert asks_for_speed(issue) is asks


@pytest.mark.parametrize("value", [[2, 1, 2], (1.5, 2.5), {"a", "b"}, {1: "a"}, [(1, "a")], "ab", b"ab", range(3)])
def test_a_grown_value_keeps_its_type(value):
    large = grown(value, 100, Style.FRESH)
    assert (type(large), len(large)) == (type(value), 100)


def test_collections_grow_before_text_and_text_before_counts():
    assert growing([[1], "long", 5, {2: 3}]) == [0, 3]
    assert growing([[], ", ", "long", 5]) == [2]
    assert growing([None, True, 2, 5]) == [3]


def test_only_the_sizes_in_an_example_are_made_smaller(capsys):
    Example(["n = 10**5", "print(n, len(range(50_000)), max(2024, 1))", "assert n > 1000"], ()).prepared(100)()
    assert capsys.readouterr().out == "100 50 2024\n"


def test_a_grown_list_holds_no_object_twice():
    class Token:
        pass

    assert len(set(map(id, grown([Token(), Token()], 20, Style.TILED)))) == 20

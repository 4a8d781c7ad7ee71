import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judge.problems.answers import Answer, failure, outcome
from judge.problems.compare import decode, matches
from judge.problems.harness.calling import encode
from judge.problems.types import Case

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(max_size=4), inner, max_size=3),
)


def case(expected, **options):
    return Case(name="c", arguments=[], expected=expected, **options)


def arrived(value):
    return decode(json.loads(json.dumps(encode(value))))


@pytest.mark.parametrize(
    ("actual", "expected", "options", "equal"),
    [
        (True, 1, {}, False),
        (0, False, {}, False),
        ([{"a": 1.0}], [{"a": True}], {}, False),
        ("1", 1, {}, False),
        ({1: 2}, {"1": 2}, {}, False),
        (None, [], {}, False),
        ((1, (2,)), [1, [2]], {}, True),
        (2.0, 2, {}, True),
        (0.1 + 0.2, 0.3, {}, True),
        (0.3001, 0.3, {}, False),
        (0.3001, 0.3, {"tolerance": 0.001}, True),
        (10**20 + 1, 10**20, {}, False),
        (1e12 + 1, 10**12, {}, False),
        (10**400, 1.5, {}, False),
        ([2, 1], [1, 2], {}, False),
        ({1, 2}, [1, 2], {}, False),
        ({(1, 2), (0, 5)}, [[1, 2], [0, 5]], {"any_order": True}, True),
        ([1, 1, 2], [1, 2, 2], {"any_order": True}, False),
        ([True, 0], [0, 1], {"any_order": True}, False),
        ([[2, 1]], [[1, 2]], {"any_order": True}, False),
        ([[0.1 + 0.2, "a"], [0.3, "b"]], [[0.3, "a"], [0.3, "b"]], {"any_order": True}, True),
    ],
)
def test_comparison(actual, expected, options, equal):
    assert matches(arrived(actual), case(expected, **options)) is equal


@given(VALUES)
def test_a_value_matches_itself_and_not_a_list_of_itself(value):
    assert matches(arrived(value), case(value))
    assert not matches(arrived([value]), case(value))


@given(st.lists(VALUES, max_size=6), st.randoms())
def test_any_order_accepts_every_order_but_no_extra_item(items, chance):
    shuffled = chance.sample(items, len(items))
    assert matches(arrived(shuffled), case(items, any_order=True))
    assert not matches(arrived([*shuffled, None]), case(items, any_order=True))


@given(VALUES | st.dictionaries(st.sampled_from(["int", "dict", "set", "bytes"]), VALUES, min_size=1, max_size=1))
def test_a_forged_answer_only_fails_its_case(value):
    result = outcome(case("never generated"), Answer(value=value), "a.py")
    assert not result.passed
    assert failure(result).count("`") % 2 == 0


def test_a_failure_in_a_long_result_says_where():
    result = outcome(case(list(range(1000))), Answer(value=[*range(700), *range(300)]), "a.py")
    assert failure(result).endswith("They first differ at `[700]`.")

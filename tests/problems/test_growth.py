import math
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.growth import TEXTBOOK, Function, measure, read_functions
from judge.measuring.scaling import Style, scale
from judge.measuring.shapes import Shape, shape_of
from judge.problems.growth.fit import Fit, fit
from judge.problems.growth.series import SIZES, Inputs
from judge.problems.ladder import Tier
from judge.problems.running import Runner
from judge.problems.types import Case

TUNING = list(read_functions(TEXTBOOK / "tuning.txt"))
CURVES = {
    Tier.CONSTANT: lambda n: 1,
    Tier.LOGARITHMIC: math.log2,
    Tier.LINEAR: lambda n: n - 1,
    Tier.LINEARITHMIC: lambda n: n * math.log2(n),
    Tier.QUADRATIC: lambda n: n * (n - 1) / 2,
    Tier.CUBIC: lambda n: math.comb(n, 3),
    Tier.EXPONENTIAL: lambda n: 1.3**n,
}


@pytest.fixture(scope="module")
def runner(sandbox):
    return Runner(sandbox, 5)


def growth_of(runner, source, *calls):
    cases = [Case(name="c", arguments=list(arguments)) for arguments in calls]
    return measure(runner, Function("solve", None, textwrap.dedent(source), cases))


@pytest.mark.parametrize("function", TUNING, ids=lambda function: function.name)
def test_textbook_functions(runner, function):
    growth = measure(runner, function)
    assert growth.tier == function.tier, growth.evidence


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("return [x for x in values for _ in range(int(len(values) ** 0.5))]", "between O(n log n) and O(n^2)"),
        ("return [sum(values[i : i + k]) for i in range(len(values))]", "if they grow too"),
        ("for x in values:\n        return x", "the loop at line 2 always ends early"),
        ("import zlib; return zlib.crc32(bytes(len(values)))", "the cost of `crc32` is unknown"),
        ("while len(values) > 100: pass", "run away"),
        ("return values[3 - len(values) ** 2]", "does not finish"),
    ],
)
def test_it_says_so_when_it_cannot_tell(runner, body, reason):
    growth = growth_of(runner, f"def solve(values, k):\n    {body}\n", ([4, 1, 3, 9], 2))
    assert growth.tier is None
    assert reason in growth.evidence


def test_one_pass_over_sorted_cases_is_not_taken_for_the_worst_case(runner):
    source = """
        def solve(values):
            while any([a > b for a, b in zip(values, values[1:])]):
                values.sort()
    """
    assert "always ends early" in growth_of(runner, source, ([1, 2, 5],)).evidence


@pytest.mark.parametrize(
    ("body", "tier"),
    [
        ("return sum(values[:100])", Tier.CONSTANT),
        ("return f'Hello, {values[0]}' + '!'", Tier.CONSTANT),
        ("return [sum(values[i : i + 50]) for i in range(len(values))]", Tier.LINEAR),
        ("return [x in seen for seen in [set(values)] for x in values]", Tier.LINEAR),
        ("while values: del values[-1]", Tier.LINEAR),
        ("while values: del values[0]", Tier.QUADRATIC),
        ("while values: _, *values = values", Tier.QUADRATIC),
        ("return max(values, key=values.count)", Tier.QUADRATIC),
        ("return list(map(values.index, values))", Tier.QUADRATIC),
        ("return sum(([x] for x in values), [])", Tier.QUADRATIC),
    ],
)
def test_work_inside_built_ins_is_seen(runner, body, tier):
    growth = growth_of(runner, f"def solve(values):\n    {body}\n", ([4, 1, 3, 9],))
    assert growth.tier == tier, growth.evidence


def test_counting_does_not_change_what_the_code_does(runner):
    source = """
        from dataclasses import dataclass, field

        class Base:
            def total(self): return 0

        @dataclass
        class Bag(Base):
            items: "list[int] | None" = field(default_factory=list)
            __hidden = 2
            def total(self): return super().total() + sum(self.items) * self.__hidden

        def solve(values):
            copy = same = [*values]
            copy *= 2
            copy[len(values):] = []
            copy[:1] += [0]
            del copy[1]
            match copy:
                case [first, *_] if (width := 3): text = f"{first:>{width}}"
            assert same is copy and copy == values and int(text) == values[0] and {**{1: 2}} == {1: 2}
            assert Bag(copy).total() == 2 * sum(x for x in values) and 0 < 1 < 2 and "width" in locals()
    """
    assert growth_of(runner, source, ([4, 1, 3, 9],)).tier is Tier.LINEAR


@given(st.sampled_from(Tier), st.floats(0.5, 500), st.integers(0, 3))
def test_constant_factors_and_offsets_do_not_move_a_curve(tier, factor, offset):
    assert fit([(n, factor * (CURVES[tier](n) + offset)) for n in SIZES]) == Fit(tier, tier)


def test_chance_exits_are_not_taken_for_steep_growth():
    steps = [(21, 441), (35, 128), (49, 111), (63, 119), (126, 625), (252, 298), (504, 772), (1008, 32997)]
    assert not fit(steps).clear
    assert not fit([(24, 123), (33, 275), (48, 632), (63, 1700), (126, 1547), (252, 12905), (504, 74430)]).clear


@pytest.mark.parametrize("exponent", [0.5, 1.5, 2.5, 4, 5])
def test_a_curve_off_the_ladder_is_not_forced_onto_it(exponent):
    assert not fit([(n, n**exponent) for n in SIZES]).clear


ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text("ab 1", max_size=4),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("ab1"), inner, max_size=3),
    max_leaves=6,
)


@given(st.lists(st.lists(ANY_JSON, max_size=2), min_size=1, max_size=3))
def test_any_cases_give_rising_sizes_or_none(calls):
    for series in Inputs([Case(name="c", arguments=arguments) for arguments in calls]).usual:
        sizes = [n for n, _ in series.inputs]
        assert sizes == sorted(set(sizes))


@given(st.lists(st.integers(-50, 50), min_size=1, max_size=8), st.integers(1, 20))
def test_scaling_keeps_order_and_the_share_of_distinct_values(values, factor):
    grown = scale(values, Shape.NUMBERS, factor, Style.FRESH)
    assert len(grown) == len(values) * factor
    if values != values[::-1]:
        assert len(set(grown)) == len(set(values)) * factor
    rising = scale(sorted(values), Shape.NUMBERS, factor, Style.FRESH)
    assert rising == sorted(rising)


@pytest.mark.parametrize(
    ("values", "shape"),
    [
        ([[[1, 2], [3, 4]], [[5]]], Shape.MATRIX),
        ([[[1, 3], [2, 6], [8, 9]], [[1, 4], [4, 5]]], Shape.ITEMS),
        ([[[1, 2], [2], []]], Shape.GRAPH),
        ([[0, 1, 1, 0], None], Shape.SYMBOLS),
        (["a", "b"], Shape.FIXED),
        ([True, False], Shape.FIXED),
    ],
)
def test_shapes(values, shape):
    assert shape_of(values) is shape

import random
from fractions import Fraction
from math import comb

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from judge.errors import InputError
from judge.stats import compare, pass_at_k
from judge.stats.bootstrap import mcnemar, resampled_leads
from judge.stats.passing import Task, curve, mean_pass_at_k


def exact(samples, correct, k):
    return 1 - Fraction(comb(samples - correct, k), comb(samples, k))


def outcomes(n, a_only, b_only):
    rest = [True] * (n - a_only - b_only)
    return [True] * a_only + [False] * b_only + rest, [False] * a_only + [True] * b_only + rest


def test_pass_at_k_is_the_float_nearest_the_exact_fraction():
    small = [(n, c, k) for n in range(1, 21) for c in range(n + 1) for k in range(1, n + 1)]
    for case in [*small, (10**9, 1, 1), (10**9, 1000, 1000), (10**6, 3, 5000), (2000, 250, 250), (2000, 301, 301)]:
        assert pass_at_k(*case) == float(exact(*case)), case
    assert pass_at_k(10**9, 10**8, 10**8) == 1


@given(st.lists(st.tuples(st.integers(5, 60), st.integers(0, 5)), min_size=1, max_size=20), st.integers(1, 5))
def test_the_mean_and_the_curve_agree_with_exact_fractions(counts, k):
    tasks = [Task(*pair) for pair in counts]
    expected = float(sum(exact(*pair, k) for pair in counts) / len(counts))
    assert mean_pass_at_k(tasks, k).pass_at_k == expected
    assert curve(tasks)[k - 1] == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize("counts", [(20, 6, 2), (100, 25, 10), (60, 30, 30), (300, 0, 12), (500, 90, 100)])
@pytest.mark.parametrize("confidence", [0.8, 0.95])
def test_the_interval_agrees_with_scipy(counts, confidence):
    a, b = outcomes(*counts)
    ours = compare(a, b, confidence=confidence)
    theirs = stats.bootstrap(
        (np.array(a, float), np.array(b, float)),
        lambda x, y, axis: (x - y).mean(axis=axis),
        paired=True,
        method="percentile",
        confidence_level=confidence,
        rng=1,
    )
    noise = 1.01 / len(a) + 0.1 * theirs.standard_error  # differences come in steps of one task
    assert (ours.ci_low, ours.ci_high) == pytest.approx(tuple(theirs.confidence_interval), abs=noise)
    assert ours.a_ahead == pytest.approx((theirs.bootstrap_distribution > 1e-12).mean(), abs=0.02)


def test_resamples_have_the_exact_distribution():
    chances = np.array([1.0])
    for _ in range(40):
        chances = np.convolve(chances, [5 / 40, 24 / 40, 11 / 40])
    drawn = np.bincount(np.array(resampled_leads(40, 11, 5, 100_000, seed=3)) + 40, minlength=81) / 100_000
    assert np.abs(drawn.cumsum() - chances.cumsum()).max() < 0.005


@given(st.integers(0, 400), st.integers(1, 400))
def test_mcnemar_agrees_with_scipy(a_only, b_only):
    assert mcnemar(a_only, b_only) == pytest.approx(stats.binomtest(a_only, a_only + b_only).pvalue, rel=1e-9, abs=0)


@pytest.mark.parametrize(
    ("n", "a_only", "b_only", "documented"), [(20, 0.1, 0.02, 84.6), (50, 0.2, 0.1, 94.5), (200, 0.2, 0.1, 95.8)]
)
def test_coverage_is_what_the_manual_says(n, a_only, b_only, documented):
    generator = random.Random(n)
    covered = 0
    for seed in range(1000):
        draws = [generator.random() for _ in range(n)]
        a, b = [x < a_only for x in draws], [x > 1 - b_only for x in draws]
        result = compare(a, b, seed=seed, resamples=1000)
        covered += result.ci_low <= round(a_only - b_only, 9) <= result.ci_high
    assert covered / 10 == documented


def test_identical_systems_give_zeros_and_a_warning():
    result = compare([True, False, True], [1, 0, 1])
    assert (result.delta, result.ci_low, result.ci_high, result.a_ahead, result.mcnemar_p) == (0, 0, 0, 0, 1)
    assert "differ on 0 tasks" in result.warnings[0]


def test_a_receipt_never_changes():
    """Receipts are quoted and checked later, so these figures hold on every machine and in every release."""
    result = compare(*outcomes(5000, 700, 650), seed=7)
    assert (result.ci_low, result.ci_high, result.a_ahead) == (-0.0042, 0.0244, 0.9125)
    assert compare(*outcomes(5000, 700, 650), seed=8).a_ahead != result.a_ahead
    assert not result.warnings


def test_numpy_arrays_are_outcomes_too():
    assert compare(np.array([True, False]), np.array([0, 0])) == compare([True, False], [False, False])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pass_at_k(5, 2, 6), "`k` is `6`; it must be a whole number from 1 to 5"),
        (lambda: pass_at_k(5, 6, 1), "`correct` is `6`"),
        (lambda: pass_at_k(5.5, 2, 1), "`samples` is `5.5`"),
        (lambda: compare([], []), "`a` is empty"),
        (lambda: compare([True], [True, False]), "`a` has 1 outcome and `b` has 2"),
        (lambda: compare([True, "false"], [True, False]), "`a[1]` is `false`, which is not an outcome"),
        (lambda: compare([True], [True], confidence=95), "`confidence` is `95`"),
        (lambda: compare([True], [True], confidence=float("nan")), "`confidence` is `nan`"),
        (lambda: compare([True], [True], resamples=10**7), "`resamples` is `10000000`"),
        (lambda: compare([True], [True], seed=-1), "`seed` is `-1`"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(InputError) as caught:
        call()
    assert message in str(caught.value)

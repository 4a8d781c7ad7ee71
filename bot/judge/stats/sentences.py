"""Receipts in words."""

from collections.abc import Sequence

from judge.prose import code, count, listing
from judge.stats.bootstrap import FEW_DIFFERING, Comparison
from judge.stats.passing import PassAtK


def points(share: float) -> str:
    """Only zero is shown as zero."""
    return f"{100 * share:+.1f}" if round(100 * share, 1) else f"{100 * share:+.1g}" if share else "0.0"


def p_value(value: float) -> str:
    return "< 0.001" if value < 0.001 else f"{value:.3f}"


def excludes_zero(result: Comparison) -> bool:
    return result.ci_low > 0 or result.ci_high < 0


def is_clear(result: Comparison) -> bool:
    """The exact test must agree, because the interval is too narrow where few tasks differ."""
    return is_significant(result) and (excludes_zero(result) or result.a_only + result.b_only < FEW_DIFFERING)


def is_significant(result: Comparison) -> bool:
    return result.mcnemar_p < 1 - (result.confidence or 0)


def _disagreement(result: Comparison) -> list[str]:
    """Where the interval and the exact test point different ways, which one the first sentence follows."""
    if excludes_zero(result) == is_significant(result):
        return []
    test = f"McNemar's exact test ({_p(result)}, against a limit of {1 - (result.confidence or 0):.6g})"
    differing = count(result.a_only + result.b_only, "differing task")
    if excludes_zero(result):
        return [
            f"The interval leaves out 0, but it is only an approximation. {test} cannot rule out luck "
            f"with {differing}, and a lead counts only where it does."
        ]
    follow = f"With only {differing}, the test decides" if is_clear(result) else "A lead counts only if both agree"
    return [f"{test} rules out luck, but the interval reaches 0. {follow}."]


def _p(result: Comparison) -> str:
    return f"p {'' if result.mcnemar_p < 0.001 else '= '}{p_value(result.mcnemar_p)}"


def describe_comparison(result: Comparison, left_out: Sequence[str] = ()) -> list[str]:
    """`left_out` are the headings of the table's other columns."""
    a, b = (name.upper() if name in ("a", "b") else code(name) for name in (result.a_name, result.b_name))
    ahead, behind = (a, b) if result.delta > 0 else (b, a)
    luck = "more than luck explains" if is_clear(result) else "which could be luck"
    level = f"{100 * (result.confidence or 0):g}%"
    return [
        f"{ahead} is ahead of {behind} by {points(result.delta)[1:]} points, {luck}."
        if result.delta
        else f"{a} and {b} pass equally many tasks.",
        *_disagreement(result),
        *[f"Columns not compared: {listing([code(heading, 40) for heading in left_out], 6)}."] * bool(left_out),
        f"Of {count(result.n, 'task')}, {a} passes {result.a_rate:.1%} and {b} {result.b_rate:.1%}; "
        f"only {a} passes {result.a_only:,} and only {b} {result.b_only:,}.",
        f"Difference: {points(result.delta)} points for {a}, {level} interval {points(result.ci_low)} to "
        f"{points(result.ci_high)}. {a} is ahead in {result.a_ahead:.1%} of {result.resamples:,} resamples "
        f"(seed {result.seed}).",
        f"McNemar's exact test: {_p(result)}.",
        *(f"Warning: {warning}" for warning in result.warnings),
        result.scope,
        f"Input: {code(result.digest)}",
    ]


def describe_pass_at_k(result: PassAtK) -> list[str]:
    over = "One task" if result.n == 1 else f"The mean over {result.n:,} tasks"
    return [
        f"pass@{result.k} = {result.pass_at_k:.6g}",
        f"{over}, with {result.correct:,} correct of {count(result.samples, 'sample')}. Nothing is resampled.",
        result.scope,
        f"Input: {code(result.digest)}",
    ]

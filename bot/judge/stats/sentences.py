"""Receipts in words."""

from judge.prose import code, count
from judge.stats.bootstrap import FEW_DIFFERING, Comparison
from judge.stats.passing import PassAtK


def points(share: float) -> str:
    return f"{100 * share:+.1f}" if round(100 * share, 1) else "0.0"


def p_value(value: float) -> str:
    return "< 0.001" if value < 0.001 else f"{value:.3f}"


def is_clear(result: Comparison) -> bool:
    """The exact test must agree, because the interval is too narrow where few tasks differ."""
    excludes_zero = result.ci_low > 0 or result.ci_high < 0
    significant = result.mcnemar_p < 1 - (result.confidence or 0)
    return significant and (excludes_zero or result.a_only + result.b_only < FEW_DIFFERING)


def describe_comparison(result: Comparison) -> list[str]:
    a, b = (name.upper() if name in ("a", "b") else code(name) for name in (result.a_name, result.b_name))
    ahead, behind = (a, b) if result.delta > 0 else (b, a)
    luck = "more than luck explains" if is_clear(result) else "which could be luck"
    level = f"{100 * (result.confidence or 0):g}%"
    return [
        f"{ahead} is ahead of {behind} by {abs(100 * result.delta):.1f} points, {luck}."
        if result.delta
        else f"{a} and {b} pass equally many tasks.",
        f"Of {count(result.n, 'task')}, {a} passes {result.a_rate:.1%} and {b} {result.b_rate:.1%}; "
        f"only {a} passes {result.a_only:,} and only {b} {result.b_only:,}.",
        f"Difference: {points(result.delta)} points, {level} interval {points(result.ci_low)} to "
        f"{points(result.ci_high)}. {a} is ahead in {result.a_ahead:.1%} of {result.resamples:,} resamples "
        f"(seed {result.seed}).",
        f"McNemar's exact test: p {'' if result.mcnemar_p < 0.001 else '= '}{p_value(result.mcnemar_p)}.",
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

"""Which tier a curve of step counts belongs to."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean, linear_regression

from judge.problems.ladder import Tier

Curve = Sequence[tuple[int, float]]  # n and steps, by rising n

MIN_TOP_SIZE = 20  # below this, only exponential growth can be told
MAX_SCATTER = 0.2  # in log steps, around a straight line


@dataclass(frozen=True)
class Fit:
    """The tiers that a curve may belong to. They are the same where it is clear."""

    low: Tier
    high: Tier

    @property
    def clear(self) -> bool:
        return self.low == self.high


ERRATIC = Fit(Tier.CONSTANT, Tier.EXPONENTIAL)


def _top(curve: Curve, reach: int) -> Curve:
    """The points from the largest n down to about a `reach`-th of it."""
    return [point for point in curve if point[0] * reach * 1.2 >= curve[-1][0]]


def _line(curve: Curve) -> tuple[float, float]:
    """The slope on log-log axes, which is the exponent, and the farthest that a point lies from that line."""
    xs, ys = [math.log(n) for n, _ in curve], [math.log(max(steps, 0.5)) for _, steps in curve]
    slope, intercept = linear_regression(xs, ys)
    return slope, max(abs(y - slope * x - intercept) for x, y in zip(xs, ys, strict=True))


def _rises(curve: Curve) -> bool:
    return all(before[1] <= after[1] for before, after in pairwise(curve))


def _is_exponential(curve: Curve) -> bool:
    """A polynomial's exponent settles as n grows. An exponential's keeps rising."""
    positive = [point for point in curve if point[1] > 0]
    top = _top(positive, 2) if positive else []
    below = _top([point for point in positive if point[0] <= top[0][0]], 2) if top else []
    if len(top) < 2 or len(below) < 2 or top[-1][1] < 1000 or not _rises([*below, *top]):
        return False
    late, early = _line(top)[0], _line(below)[0]
    return late > max(4, 1.3 * early) and early > (1.2 if len(top) > 2 else 2.2)


def _sublinear(curve: Curve) -> Fit:
    steps = [steps for n, steps in curve if n >= 4]
    top = [steps for _, steps in _top(curve, 16 if curve[-1][0] < 10_000 else 1024)]
    levelled = 400 < curve[-1][0] < 10_000 and len(set(top[-3:])) == 1
    if levelled or min(top) == max(top):
        return Fit(Tier.CONSTANT, Tier.CONSTANT)
    third = max(1, len(steps) // 3)
    rises = fmean(steps[:third]) < fmean(steps[third:-third] or steps) < fmean(steps[-third:]) and top[-1] > top[0]
    return Fit(Tier.LOGARITHMIC if rises else Tier.CONSTANT, Tier.LOGARITHMIC)


def _near_linear(top: Curve, slope: float) -> Fit:
    """Excess is the exponent's surplus over 1, in units of what a factor of log n would add."""
    log_n = fmean(math.log(n) for n, _ in top)
    excess = (slope - 1) * log_n
    # The cost of each further item: level for a * n + b whatever b is, and rising for n log n.
    doubled = [point for point in top if point[0] >= 60] if top[-1][0] > 200 else top
    margins = [(after[0], (after[1] - before[1]) / (after[0] - before[0])) for before, after in pairwise(doubled)]
    costs = [cost for _, cost in margins]
    if -0.6 < excess < 0.3 or 0 < max(costs) < 1.06 * min(costs):
        return Fit(Tier.LINEAR, Tier.LINEAR)
    if excess < 0:
        return Fit(Tier.LOGARITHMIC, Tier.LINEAR)
    steady = all(b[1] / b[0] > a[1] / a[0] for a, b in pairwise(doubled)) and costs[-1] > 1.12 * costs[0]
    if excess < 0.75 or not steady:
        return Fit(Tier.LINEAR, Tier.LINEARITHMIC)
    return Fit(Tier.LINEARITHMIC, Tier.LINEARITHMIC if excess < 2.1 else Tier.QUADRATIC)


def _polynomial(slope: float) -> Fit:
    bands = (
        (1.8, Tier.LINEARITHMIC, Tier.QUADRATIC),
        (2.17, Tier.QUADRATIC, Tier.QUADRATIC),
        (2.7, Tier.QUADRATIC, Tier.CUBIC),
        (3.35, Tier.CUBIC, Tier.CUBIC),
    )
    return next((Fit(low, high) for limit, low, high in bands if slope < limit), Fit(Tier.CUBIC, Tier.EXPONENTIAL))


def fit(curve: Curve) -> Fit:
    if _is_exponential(curve):
        return Fit(Tier.EXPONENTIAL, Tier.EXPONENTIAL)
    if not curve or curve[-1][0] < MIN_TOP_SIZE or len(_top(curve, 4)) < 3:
        return ERRATIC
    top = _top(curve, 16 if curve[-1][0] > 400 else 4)
    slope, scatter = _line(top)
    if slope < 0.38:
        return _sublinear(curve) if max(steps for _, steps in top) < 4 * (top[0][1] + 8) else ERRATIC
    steep, steep_scatter = _line(_top(curve, 4))
    if slope > 1.45 and steep > 1.45 and steep_scatter < MAX_SCATTER and _rises(_top(curve, 8)):
        return _polynomial(steep)
    if scatter > MAX_SCATTER or slope > 1.8:
        return ERRATIC
    return _near_linear(top, slope)

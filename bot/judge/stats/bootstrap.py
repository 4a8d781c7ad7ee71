"""The paired percentile bootstrap of two systems' outcomes, and McNemar's exact test.

A resample matters only through how many of its tasks differ and how many of those favour A, so it is two binomial
draws. They use `random.random` and the four basic operations, which give the same bits on every Python and machine.
"""

import math
import random
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate
from numbers import Real

from judge.errors import InputError
from judge.prose import code, count
from judge.stats.receipt import Receipt, check_size, digest, whole

DEFAULT_CONFIDENCE = 0.95
DEFAULT_RESAMPLES = 10_000
MAX_RESAMPLES = 1_000_000
MAX_SEED = 2**53 - 1  # what any reader of JSON keeps exact
FEW_DIFFERING = 10


@dataclass(frozen=True, kw_only=True)
class Comparison(Receipt):
    a_name: str
    b_name: str
    a_rate: float
    b_rate: float
    a_only: int  # tasks that A passes and B fails
    b_only: int
    delta: float  # A's rate less B's
    ci_low: float
    ci_high: float
    a_ahead: float  # the share of resamples in which A is strictly ahead
    mcnemar_p: float
    warnings: tuple[str, ...]


def compare(
    a: Iterable[object],
    b: Iterable[object],
    *,
    seed: int = 0,
    resamples: int = DEFAULT_RESAMPLES,
    confidence: float = DEFAULT_CONFIDENCE,
    names: tuple[str, str] = ("a", "b"),
) -> Comparison:
    """Compare two systems' outcomes (true or false, 1 or 0) on the same tasks, in the same order."""
    first, second = _outcomes(a, "a"), _outcomes(b, "b")
    if len(first) != len(second):
        lengths = f"`a` has {count(len(first), 'outcome')} and `b` has {len(second):,}"
        raise InputError(f"{lengths}. Give both the same tasks, in the same order.")
    seed, resamples = whole(seed, "`seed`", 0, MAX_SEED), whole(resamples, "`resamples`", 1, MAX_RESAMPLES)
    if not isinstance(confidence, Real) or not 0 < confidence < 1:
        raise InputError(f"`confidence` is {code(str(confidence))}; it must lie between 0 and 1, such as 0.95.")
    pairs = Counter(zip(first, second, strict=True))
    n, a_only, b_only = len(first), pairs[True, False], pairs[False, True]
    leads = resampled_leads(n, a_only, b_only, resamples, seed)
    tail = (1 - float(confidence)) / 2
    return Comparison(
        method="paired percentile bootstrap",
        digest=digest({"a": first, "b": second}),
        n=n,
        confidence=float(confidence),
        resamples=resamples,
        seed=seed,
        a_name=names[0],
        b_name=names[1],
        a_rate=sum(first) / n,
        b_rate=sum(second) / n,
        a_only=a_only,
        b_only=b_only,
        delta=(a_only - b_only) / n,
        ci_low=_quantile(leads, tail) / n,
        ci_high=_quantile(leads, 1 - tail) / n,
        a_ahead=(resamples - bisect_right(leads, 0)) / resamples,
        mcnemar_p=mcnemar(a_only, b_only),
        warnings=tuple(_warnings(a_only + b_only, resamples * tail)),
    )


def resampled_leads(n: int, a_only: int, b_only: int, resamples: int, seed: int) -> list[int]:
    """In each resample, the tasks that A passes less those that B passes; in ascending order."""
    uniform = random.Random(seed).random
    sizes = Counter(_draws(n, a_only + b_only, n - a_only - b_only, resamples, uniform))
    return sorted(
        2 * won - differing
        for differing, times in sorted(sizes.items())
        for won in _draws(differing, a_only, b_only, times, uniform)
    )


def mcnemar(a_only: int, b_only: int) -> float:
    """The two-sided chance of so uneven a split of the differing tasks, if neither system were better."""
    lowest, weights = _binomial(a_only + b_only, 1, 1, negligible=1e-300)
    tail = weights[: max(0, min(a_only, b_only) - lowest + 1)]
    return min(1.0, float(f"{2 * math.fsum(tail) / math.fsum(weights):.12g}"))


def _binomial(trials: int, hits: int, misses: int, negligible: float) -> tuple[int, list[float]]:
    """The lowest likely count at odds of `hits` to `misses`, and the relative chance of each count from there up."""
    if not hits or not misses:
        return (trials if hits else 0), [1.0]
    mode = (trials + 1) * hits // (hits + misses)
    below, above = [1.0], [1.0]
    for value in range(mode, 0, -1):
        below.append(below[-1] * (value * misses / ((trials - value + 1) * hits)))
        if below[-1] < negligible:
            break
    for value in range(mode, trials):
        above.append(above[-1] * ((trials - value) * hits / ((value + 1) * misses)))
        if above[-1] < negligible:
            break
    return mode - len(below) + 1, below[:0:-1] + above


def _draws(trials: int, hits: int, misses: int, times: int, uniform: Callable[[], float]) -> list[int]:
    lowest, weights = _binomial(trials, hits, misses, negligible=1e-16)
    *bounds, total = accumulate(weights)
    return [lowest + bisect_right(bounds, uniform() * total) for _ in range(times)]


def _quantile(ordered: list[int], share: float) -> float:
    index, part = divmod(share * (len(ordered) - 1), 1)
    low, high = ordered[int(index)], ordered[min(int(index) + 1, len(ordered) - 1)]
    return round(low + (high - low) * part, 6) + 0.0


def _outcomes(values: Iterable[object], side: str) -> list[bool]:
    given = list(values)
    check_size(len(given), code(side))
    for index, value in enumerate(given):
        if value not in (True, False):
            raise InputError(
                f"`{side}[{index}]` is {code(str(value), 40)}, which is not an outcome. Use true or false."
            )
    return [bool(value) for value in given]


def _warnings(differing: int, beyond: float) -> Iterator[str]:
    if differing < FEW_DIFFERING:
        yield (
            f"The systems differ on {count(differing, 'task')}, too few for the interval to mean much "
            f"(it needs about {FEW_DIFFERING}). Go by McNemar's test."
        )
    if round(beyond, 6) < 10:
        yield "Too few resamples fall outside the interval to fix its ends. Raise `resamples`."

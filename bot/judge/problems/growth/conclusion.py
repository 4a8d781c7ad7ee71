"""From the counts of several series to one class, or to the reason why none can be named."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from judge.problems.growth.fit import ERRATIC, Fit, fit
from judge.problems.ladder import Tier
from judge.prose import code

MINOR_SHARE = 1 / 8  # an unclear site with less than this share of the busiest site's steps is noise
DEGREES = dict(zip(Tier, (0, 0, 1, 1, 2, 3, 99), strict=True))  # how many nested loops each tier accounts for


@dataclass(frozen=True, kw_only=True)
class Site:
    """A place in the solution where steps are counted."""

    kind: Literal["for", "while", "function", "recursion", "search", "builtin"]
    line: int
    depth: int  # of loops within its function, itself included
    function: int  # the site of that function; -1 outside any
    whiles: tuple[int, ...] = ()  # the sites of the `while` loops around it


@dataclass(frozen=True, kw_only=True)
class Point:
    """One call."""

    n: int
    ending: Literal["returned", "raised", "crashed", "exhausted"]
    steps: list[float]  # by site
    offered: list[int]  # by site: the turns that a loop would take if nothing ended it early
    unpriced: dict[str, int]  # the largest argument of each function whose cost is unknown

    def is_sound(self, sites: int) -> bool:
        counts = (*self.steps, *self.offered)
        return len(self.steps) == len(self.offered) == sites and all(0 <= number < 1e100 for number in counts)


@dataclass(frozen=True)
class Trace:
    points: list[Point]
    numbers_grow: bool = False


@dataclass(frozen=True, kw_only=True)
class Growth:
    tier: Tier | None = None  # None is "could not tell"
    evidence: str  # a clause: the counts, or why they decide nothing
    at_least: Tier | None = None  # under every reading of n
    worst_seen: Tier | None = None
    try_harder: bool = False  # other inputs might settle it


@dataclass(frozen=True, kw_only=True)
class _Reading:
    """What one series shows."""

    fit: Fit
    site: int  # where the work grows fastest
    points: list[Point]
    cut_short: int | None  # a loop that leaves ever more of its turns untaken
    numbers_grow: bool
    ran_away: bool

    def near(self, n: float) -> Point:
        return min(self.points, key=lambda point: abs(point.n - n))

    def total(self, n: float) -> float:
        return sum(self.near(n).steps)


def _cut_short(points: Sequence[Point]) -> int | None:
    last = points[-1]
    earlier = min(points, key=lambda point: abs(point.n - last.n / 8))
    for site, offered in enumerate(last.offered):
        if offered > earlier.offered[site] and last.steps[site] < offered / 8:
            share_before = earlier.steps[site] / earlier.offered[site] if earlier.offered[site] else 1
            if last.steps[site] / offered < 0.6 * share_before or last.steps[site] < offered / 50:
                return site
    return None


def _read(trace: Trace) -> _Reading | None:
    points = [point for point in trace.points if point.ending in ("returned", "raised")]
    if len(points) < 4 or not any(points[-1].steps):
        return None
    last = points[-1].steps
    fits = {site: fit([(point.n, point.steps[site]) for point in points]) for site, steps in enumerate(last) if steps}
    fits = {site: found for site, found in fits.items() if found.clear or last[site] >= max(last) * MINOR_SHARE}
    site = max(fits, key=lambda site: (fits[site].low, fits[site].clear, last[site]))
    low = fits[site].low
    # An unclear site can only hide a higher class if it does about as much work as the clear one.
    hiding = [other for other in fits if last[other] > last[site] and fits[other].high > fits[site].high]
    site = max(hiding, key=last.__getitem__, default=site)
    if points[-1].ending == "raised" and low is Tier.CONSTANT:
        return None  # the input was refused
    ran_away = trace.points[-1].ending == "exhausted" and low < Tier.QUADRATIC
    return _Reading(
        fit=Fit(low, fits[site].high),
        site=site,
        points=points,
        cut_short=_cut_short(points),
        numbers_grow=trace.numbers_grow,
        ran_away=ran_away,
    )


def _counts(reading: _Reading, sites: Sequence[Site]) -> str:
    last = reading.points[-1]
    first = reading.near(last.n / 4)
    steps = [f"{point.steps[reading.site]:,.0f}" for point in (first, last)]
    if reading.fit.high is Tier.CONSTANT:
        return f"no more steps at n = {last.n:,} than at n = {first.n:,}"
    return f"line {sites[reading.site].line} takes {steps[0]} steps at n = {first.n:,} and {steps[1]} at n = {last.n:,}"


def _unreached(tier: Tier, readings: Sequence[_Reading], sites: Sequence[Site]) -> str:
    """Why the worst case may lie above the tier that was seen; empty if nothing suggests so."""
    if tier is Tier.EXPONENTIAL:
        return ""
    best = [reading for reading in readings if reading.fit.low == tier]
    if all(reading.cut_short is not None for reading in best):
        return f"the loop at line {sites[best[0].cut_short or 0].line} always ends early"
    for loop in sites[best[0].site].whiles:
        if all(fit([(point.n, point.steps[loop]) for point in r.points]).low is Tier.CONSTANT for r in readings):
            return f"the loop at line {sites[loop].line} always ends early"
    most = [max(reading.points[-1].steps[index] for reading in readings) for index in range(len(sites))]
    for index, site in enumerate(sites):
        if site.function < 0 and not most[index]:
            continue
        called = site.function < 0 or most[site.function]
        if site.kind in ("for", "while") and called and not most[index] and site.depth > DEGREES[tier]:
            return f"the loop at line {site.line} never runs"
        if site.kind in ("while", "recursion") and most[index] and tier is Tier.CONSTANT:
            return f"the {'loop' if site.kind == 'while' else 'recursion'} at line {site.line} always ends early"
        if site.kind == "search" and most[index]:
            return f"the search at line {site.line} may branch more on other inputs"
    return ""


def _unpriced(readings: Sequence[_Reading]) -> str:
    """A function of unknown cost whose arguments grow."""
    for reading in readings:
        early, last = reading.points[len(reading.points) // 2], reading.points[-1]
        for name, extent in sorted(last.unpriced.items()):
            if extent > 2 * early.unpriced.get(name, 0) or name in ("eval", "exec"):
                return name
    return ""


def _rival(lead: _Reading, readings: Sequence[_Reading]) -> _Reading | None:
    """An unclear series that may grow faster than the clearest one, and does more work."""
    for reading in readings:
        n = min(reading.points[-1].n, lead.points[-1].n)
        if reading.fit.high > lead.fit.low and (reading is lead or reading.total(n) > 1.5 * lead.total(n)):
            return reading
    return None


def _is_luck(reading: _Reading, readings: Sequence[_Reading]) -> bool:
    """Chance exits can make a series look steeper than a steady one that does more work at the same place."""
    for other in readings:
        if other.fit.clear and other.site == reading.site and other.fit.high < reading.fit.high:
            n = min(reading.points[-1].n, other.points[-1].n)
            if n >= 48 and reading.near(n).steps[reading.site] < other.near(n).steps[reading.site]:
                return True
    return False


def conclude(sites: Sequence[Site], traces: Sequence[Trace]) -> Growth:
    readings = [reading for reading in map(_read, traces) if reading]
    if not readings:
        return Growth(evidence="it does not finish on enough of the larger inputs", try_harder=True)
    readings = [reading for reading in readings if not _is_luck(reading, readings)]
    lead = max(readings, key=lambda reading: (reading.fit.low, reading.fit.clear, reading.total(64)))
    tier, counts = lead.fit.low, _counts(lead, sites)
    kept = [reading for reading in readings if not reading.numbers_grow]
    with_numbers_kept = max((reading.fit.low for reading in kept), default=tier)

    def doubt(reason: str, try_harder: bool = False) -> Growth:
        seen = None if lead.fit == ERRATIC else tier
        return Growth(evidence=reason, at_least=with_numbers_kept, worst_seen=seen, try_harder=try_harder)

    if tier is not Tier.EXPONENTIAL:
        if name := _unpriced(readings):
            return doubt(f"the cost of {code(name)} is unknown")
        if any(reading.ran_away and not reading.numbers_grow for reading in readings) and tier < Tier.QUADRATIC:
            return doubt("its steps suddenly run away on a larger input")
        if rival := _rival(lead, readings):
            between = f"between {rival.fit.low} and {rival.fit.high}"
            how = "erratically" if rival.fit == ERRATIC else between
            return doubt(f"its steps grow {how}: {_counts(rival, sites)}", try_harder=True)
        if reason := _unreached(tier, readings, sites):
            return doubt(f"the inputs do not reach its worst case, as {reason}", try_harder=True)
        if Tier.CONSTANT < with_numbers_kept < tier and not _unreached(with_numbers_kept, kept, sites):
            return doubt(
                f"it takes {with_numbers_kept} while its number arguments stay put, and {tier} if they grow too"
            )
    return Growth(tier=tier, evidence=counts, at_least=tier, worst_seen=tier)

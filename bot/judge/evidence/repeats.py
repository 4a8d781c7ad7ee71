"""A failure is run again, on the base and on the candidate, until chance is ruled out or a bound is reached."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto

from judge.evidence.cases import breakdown
from judge.evidence.runs import Runs, again, needed
from judge.types.facts import Fact
from judge.types.runs import Case, Run, RunSpec

MOST_REPEATS = 20  # on each side
MOST_SECONDS = 300  # on each side, for the whole suite and again for single files
# If both sides failed equally often, either of these would come about by chance less than once in a hundred times.
IN_A_ROW = 4  # failures with no pass, against as many passes of the base
IN_ALL = 7  # failures among passes, against none of the base
_SEVERAL = 5


class Finding(Enum):
    PASSES = auto()  # it failed only without the rest of the suite, as it does on the base
    FLAKY = auto()  # the base fails it now and then
    BROKEN = auto()
    NOW_AND_THEN = auto()  # only the candidate fails it, too often for chance
    UNDECIDED = auto()  # the bound was reached first
    FAILS_ALONE = auto()  # it passes in the whole suite, and unlike on the base fails in its file alone


class Size(Enum):
    ALONE = auto()  # only the files in question
    WHOLE = auto()


@dataclass(frozen=True)
class Tally:
    passed: int = 0
    failed: int = 0

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(self.passed + other.passed, self.failed + other.failed)

    @property
    def runs(self) -> int:
        return self.passed + self.failed

    def always_failed(self, times: int) -> bool:
        return not self.passed and self.failed >= times


PASSED, FAILED = Tally(passed=1), Tally(failed=1)


@dataclass(frozen=True)
class Sides:
    base: Tally = Tally()
    here: Tally = Tally()

    def __add__(self, other: "Sides") -> "Sides":
        return Sides(self.base + other.base, self.here + other.here)


@dataclass(frozen=True)
class History:
    """How one test or step has fared so far."""

    whole: Sides
    alone: Sides = Sides()
    in_a_row: int = IN_A_ROW

    @property
    def is_new(self) -> bool:
        """The base does not have it, so there is nothing to compare with."""
        return not self.whole.base.runs

    @property
    def total(self) -> Sides:
        """Runs alone count only for a test that the base can pass alone."""
        return self.whole + self.alone if self.alone.base.passed else self.whole


NEW_TEST = History(Sides(here=FAILED), in_a_row=2)
OLD_TEST = History(Sides(PASSED, FAILED))
STEP = replace(OLD_TEST, in_a_row=2)  # a linter is seldom flaky, and each repeat costs the whole command


def classify(history: History, is_last: bool = False) -> Finding | None:
    """What the runs so far say of one test; None if it must run again."""
    base, here = history.total.base, history.total.here
    if base.failed:
        return _flaky_on_base(base, here, is_last)
    if not here.failed:
        return Finding.PASSES if here.passed and history.alone.base.failed else _at_bound(is_last)
    in_a_row = 2 if is_last else history.in_a_row
    if here.always_failed(in_a_row) or history.whole.here.always_failed(in_a_row):
        return Finding.BROKEN
    if not history.whole.here.failed and history.alone.here.always_failed(in_a_row):
        return Finding.FAILS_ALONE
    if here.failed >= (2 if history.is_new else IN_ALL):
        return Finding.NOW_AND_THEN
    return _at_bound(is_last)


def _flaky_on_base(base: Tally, here: Tally, is_last: bool) -> Finding | None:
    """It counts only against a candidate that never passes it while the base often does."""
    mostly_fails = base.failed >= IN_A_ROW and base.failed > 2 * base.passed
    if here.passed or mostly_fails:
        return Finding.FLAKY
    return Finding.BROKEN if base.passed >= IN_ALL else _at_bound(is_last)


def _at_bound(is_last: bool) -> Finding | None:
    return Finding.UNDECIDED if is_last else None


def sizes_for(history: History) -> tuple[Size, ...]:
    """Where to repeat it, best first. Its file alone is quicker, but may not show what the whole suite does."""
    base, here = history.alone.base, history.alone.here
    if not base.runs or (base.passed and here.failed):
        return Size.ALONE, Size.WHOLE
    return (Size.WHOLE,) if base.always_failed(2) else (Size.WHOLE, Size.ALONE)


@dataclass(frozen=True)
class Pair:
    on_base: RunSpec
    here: RunSpec


@dataclass(frozen=True)
class Result:
    finding: Finding
    seen: Sides


Failing = Callable[[Run], Collection[str]]  # the ids that a run counts against


@dataclass
class _Series:
    """The repeats of one pair of runs."""

    pair: Pair
    made: int = 0
    seconds: float = 0.0

    @property
    def affordable(self) -> int:
        """How many to ask for at once: one more than so far, as far as the time goes."""
        if not self.seconds:
            return self.made + 1
        return min(self.made + 1, int((MOST_SECONDS - self.seconds) * self.made / self.seconds))


@dataclass
class _Repeats:
    runs: Runs
    failing: Failing
    series: dict[Size, _Series]
    open: dict[str, History]
    results: dict[str, Result] = field(default_factory=dict)

    def next_size(self) -> Size | None:
        sizes = (size for history in self.open.values() for size in sizes_for(history))
        return next((size for size in sizes if size in self.series and self.series[size].affordable > 0), None)

    def run_more(self, size: Size, most: int) -> None:
        series, histories = self.series[size], self.open.values()
        attempts = range(series.made + 1, series.made + 1 + min(series.affordable, most))
        # Runs side by side may clash, so only a failure that has never wavered is repeated that way.
        wavers = any(each.total.here.passed or each.total.base.failed for each in histories)
        sides = (
            [series.pair.here] if all(each.is_new for each in histories) else [series.pair.here, series.pair.on_base]
        )
        specs = [[_repeat(spec, attempt, wavers) for spec in sides] for attempt in attempts]
        fetched = [[self.runs.get(spec) for spec in each] for each in specs]
        for each in fetched:
            done = list(map(needed, each))
            series.made += 1
            series.seconds += max(run.seconds for run in done)
            self._note(size, *done)

    def _note(self, size: Size, here: Run, on_base: Run | None = None) -> None:
        failing_here = self.failing(here)
        failing_on_base = self.failing(on_base) if on_base and not breakdown(on_base) else None
        for id, history in self.open.items():
            seen = Sides(here=FAILED if id in failing_here else PASSED)
            if failing_on_base is not None and not history.is_new:
                seen += Sides(base=FAILED if id in failing_on_base else PASSED)
            if size is Size.WHOLE:
                self.open[id] = replace(history, whole=history.whole + seen)
            else:
                self.open[id] = replace(history, alone=history.alone + seen)
        self.settle(is_last=False)

    def settle(self, is_last: bool) -> None:
        for id, history in list(self.open.items()):
            if finding := classify(history, is_last):
                self.results[id] = Result(finding, self.open.pop(id).total)


def _repeat(spec: RunSpec, attempt: int, wavers: bool) -> RunSpec:
    repeat = again(spec, attempt)
    return repeat if attempt == 1 and not wavers else replace(repeat, alone=wavers)


def repeated(
    runs: Runs, histories: Mapping[str, History], failing: Failing, whole: Pair, alone: Pair | None = None
) -> dict[str, Result]:
    """A finding for each id. It rests on the base's runs and this candidate's, never on a rival's."""
    series = {Size.WHOLE: _Series(whole)} | ({Size.ALONE: _Series(alone)} if alone else {})
    repeats, made = _Repeats(runs, failing, series, dict(histories)), 0
    while made < MOST_REPEATS and (size := repeats.next_size()):
        repeats.run_more(size, MOST_REPEATS - made)
        made = sum(each.made for each in series.values())
    repeats.settle(is_last=True)
    return repeats.results


def several(runs: Runs, spec: RunSpec, most: int = _SEVERAL) -> list[Run]:
    """More runs of one side, to see whether it always ends the same way."""
    first = runs.need(again(spec))
    times = min(most, int(MOST_SECONDS / max(first.seconds, 1)))
    rest = [runs.get(again(spec, attempt)) for attempt in range(2, times + 1)]
    return [first, *map(needed, rest)]


_FACTS = {
    Finding.FLAKY: "flaky",
    Finding.NOW_AND_THEN: "fails-now-and-then",
    Finding.UNDECIDED: "failure-unexplained",
    Finding.FAILS_ALONE: "fails-alone",
}


def unsteady_facts(cases: Iterable[Case], results: Mapping[str, Result]) -> list[Fact]:
    """A fact for each finding but a plain pass or failure, with the counts of its first test."""
    cases, facts = list(cases), []
    for finding, id in _FACTS.items():
        if found := tuple(case for case in cases if results[case.id].finding is finding):
            base, here = results[found[0].id].seen.base, results[found[0].id].seen.here
            counts = {"failed": here.failed, "runs": here.runs, "base_failed": base.failed, "base_runs": base.runs}
            facts.append(Fact(id, found, values=counts))
    return facts

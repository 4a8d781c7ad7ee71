"""Whether a candidate's changed functions do more work than the base's or a rival's, or less where that was asked."""

import re
from collections.abc import Iterator, Mapping, Sequence

from judge.evidence.candidate_files import CandidateFiles
from judge.evidence.context import Context, each_candidate, once, so_far
from judge.evidence.examples.extract import visible
from judge.evidence.measurements import measurement, on_base
from judge.evidence.work import LEVEL, Comparison, Reading, Span, compare, readings_in, steepest
from judge.types.facts import Fact

_SPEED = re.compile(
    r"\b(?:quadratic(?:ally)?(?! (?:equation|formula|form|function|curve|b[eé]zier|spline|term|interpolat))"
    r"|(?:linear|exponential) time|be linear|speed(?:s|ing)?[ -]?up|faster|performance|slow(?:er|ly|ness|down)?)\b"
    r"|\bO\(n",
    re.IGNORECASE,
)


def asks_for_speed(issue: str) -> bool:
    prose = re.sub(r"```.*?(?:```|\Z)", "", visible(issue), flags=re.DOTALL)
    return bool(_SPEED.search(prose))


def _rounded(number: float) -> float:
    return float(f"{number:.1g}" if number >= 7 else f"{number:.2g}")


def _values(reading: Reading, own: Span, other: Span | None) -> dict[str, object]:
    return {
        "input": reading.text,
        "growth": _rounded(own.growth) if own.large.size else 0,
        "other_growth": _rounded(other.growth) if other and other.large.size else 0,
        "times": _rounded(own.large.steps / max(other.large.steps, 1)) if other else 0,
    }


def _fact(id: str, kind: str, reading: Reading, own: Span, other: Span | None, against: str = "") -> Fact:
    values = {**_values(reading, own, other), "kind": kind, "against": against}
    return Fact(id, path=own.large.path, line=own.large.line, values=values)


def _against_base(comparisons: Sequence[Comparison]) -> Fact | None:
    worse = [each for each in comparisons if each.grows_worse]
    harder = [each for each in comparisons if each.works_harder]
    worst = max(worse or harder, key=lambda each: each.times, default=None)
    if worst is None:
        return None
    return _fact("costs-more", "growth" if worse else "work", worst.reading, worst.own, worst.other)


def _on_speed(comparisons: Sequence[Comparison]) -> Fact | None:
    """The issue's own input decides, if the base is steep on it."""
    from_issue = [each for each in comparisons if not each.reading.file and each.other.is_steep]
    deciding = from_issue or comparisons
    steep = [each for each in deciding if each.own.is_steep]
    still_steep = {each.reading.name for each in steep}
    gains = [each for each in deciding if each.reversed().grows_worse]
    # Exponential to quadratic is a gain; linear for new items but quadratic for repeated ones is none.
    gains = [each for each in gains if each.own.is_steep or each.reading.name not in still_steep]
    if best := min(gains, key=lambda each: each.times, default=None):
        return _fact("costs-less", "growth", best.reading, best.own, best.other)
    return _fact("costs-more", "stays", steep[0].reading, steep[0].own, steep[0].other) if steep else None


def _against_rivals(reading: Reading, rivals: Mapping[str, Sequence[Reading]]) -> Fact | None:
    """A rival counts if the same function goes through its items, and is steep on none of its inputs."""
    own = steepest(reading)
    for label, theirs in sorted(rivals.items()):
        spans = [span for each in theirs if each.name == reading.name and (span := steepest(each))]
        other = max(spans, key=lambda span: span.growth, default=None)
        if own and other and own.is_steep and other.growth >= LEVEL and Comparison(reading, own, other).grows_worse:
            return _fact("costs-more", "growth", reading, own, other, label)
    return None


def conclude(
    readings: Sequence[Reading], base: Sequence[Reading], rivals: Mapping[str, Sequence[Reading]], for_speed: bool
) -> Fact | None:
    before = {(each.test, each.key): each for each in base}
    pairs = [(each, before[each.test, each.key]) for each in readings if (each.test, each.key) in before]
    comparisons = [comparison for own, other in pairs for comparison in compare(own, other)]
    # What was steep on the base too costs nobody anything, unless the issue is about that.
    inherited = {each.reading.name for each in comparisons if each.other.is_steep and not for_speed}
    behind = (_against_rivals(reading, rivals) for reading in readings if reading.name not in inherited)
    speed = _on_speed(comparisons) if for_speed else None
    if found := _against_base(comparisons) or speed or next(filter(None, behind), None):
        return found
    if shown := max(comparisons, key=lambda each: each.own.growth, default=None):
        compared = len({each.reading.key for each in comparisons})
        return Fact("cost-measured", values={**_values(shown.reading, shown.own, shown.other), "inputs": compared})
    alone = [(reading, span) for reading in readings if (span := steepest(reading))]
    if alone:
        reading, span = max(alone, key=lambda pair: pair[1].growth)
        return Fact("cost-measured", values={**_values(reading, span, None), "inputs": len(alone)})
    return None


@once
def _readings(context: Context, candidate: CandidateFiles) -> list[Reading]:
    run = measurement(context, candidate).run
    return [each for each in readings_in(run) if any(each.curves.values())] if run else []


def _base_readings(context: Context, candidate: CandidateFiles, readings: Sequence[Reading]) -> list[Reading]:
    """Its own tests make the base's run its own too, so they are used only where the others do not suffice."""
    readings = [each for each in readings if candidate.introduced.names.isdisjoint(each.name.split("."))]
    shared = [each for each in readings if not each.is_new]
    steep = [each for each in readings if each.is_new and (span := steepest(each)) and span.is_steep]
    wanted = [*shared, *steep] if shared else readings
    calls = [(each.file, each.test, each.key) for each in wanted]
    return list(readings_in(on_base(context, candidate, calls, any(each.is_new for each in wanted)))) if calls else []


@each_candidate
def costs(context: Context, candidate: CandidateFiles) -> Iterator[Fact]:
    found, readings = measurement(context, candidate), _readings(context, candidate)
    if not found.changes:
        return
    rivals = so_far(_readings, context, (each for each in context.judged if each.code != candidate.code))
    base = _base_readings(context, candidate, readings)
    fact = conclude(readings, base, rivals, asks_for_speed(context.contest.issue_text))
    why = found.obstacle or "no call of the changed code could be repeated on the base, or grown"
    yield fact or Fact("not-measured", values={"what": "cost", "why": why})

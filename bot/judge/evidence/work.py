"""The work that one call does at several sizes, and how two versions of the code compare. No clock is read."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from typing import Annotated

import msgspec

from judge.evidence.cases import records
from judge.languages.python.measured import RECORD
from judge.types.runs import Run

# For ten times the items. Sorting takes about 15 times the work, and comparing each with each 100.
STEEP = 40
LEVEL = 3
MANY = 5  # times the work, or the growth
SLIGHT_EFFORT = 300  # about as many lines of Python; a smaller difference is not worth a word

_Amount = Annotated[float, msgspec.Meta(ge=0, le=1e15)]


@dataclass(frozen=True)
class Point:
    size: int  # 0 for the input as it was given
    ending: str  # `returned`, or `exhausted` if it was cut off
    steps: _Amount
    effort: _Amount  # as steps, but one inside a built-in counts for little
    result: str
    path: str  # with `line`, where most of the steps are
    line: int


@dataclass(frozen=True)
class Reading:
    """One call that a test or the issue makes."""

    key: str
    name: str
    text: str  # empty for the example as a whole
    test: str
    file: str  # empty for the issue's
    is_new: bool
    curves: dict[str, list[Point]]  # by the way in which the input was grown


@dataclass(frozen=True)
class Span:
    """From one size to ten times that."""

    small: Point
    large: Point

    @property
    def growth(self) -> float:
        return self.large.steps / max(self.small.steps, 1)

    @property
    def is_steep(self) -> bool:
        return self.growth >= STEEP


@dataclass(frozen=True)
class Comparison:
    reading: Reading
    own: Span
    other: Span

    @property
    def times(self) -> float:
        return self.own.large.steps / max(self.other.large.steps, 1)

    def reversed(self) -> "Comparison":
        return Comparison(self.reading, self.other, self.own)

    def _takes(self, times: float) -> bool:
        own, other = self.own.large.effort, self.other.large.effort
        return own >= times * other and own - other >= SLIGHT_EFFORT

    @property
    def _answers_alike(self) -> bool:
        """Code that gets the answer wrong is often quick about it."""
        return self.own.small.result == self.other.small.result

    @property
    def grows_worse(self) -> bool:
        if self.own.is_steep:
            is_comparable = self._answers_alike or self.other.growth >= LEVEL
            return is_comparable and self.own.growth >= 2.5 * self.other.growth and self._takes(2)
        return self._answers_alike and self.own.growth >= MANY * max(self.other.growth, 1) and self._takes(MANY)

    @property
    def works_harder(self) -> bool:
        return self._answers_alike and self.times >= MANY and self._takes(MANY)


def readings_in(run: Run) -> Iterator[Reading]:
    for record in records(run, RECORD):
        with suppress(msgspec.ValidationError):
            yield msgspec.convert(record, Reading)


def _spans(curve: Sequence[Point]) -> dict[int, Span]:
    """By size. A count that was cut off is too low, which matters only if it is not steep even so."""
    if curve and not curve[0].size:
        return {0: Span(curve[0], curve[0])}
    spans = (Span(small, large) for small, large in pairwise(curve))
    return {span.large.size: span for span in spans if span.large.ending == "returned" or span.is_steep}


def steepest(reading: Reading) -> Span | None:
    """None if the input could not be grown."""
    largest = [spans[max(spans)] for spans in map(_spans, reading.curves.values()) if any(spans)]
    return max(largest, key=lambda span: span.growth, default=None)


def compare(own: Reading, other: Reading) -> Iterator[Comparison]:
    """For each way of growing, at the largest size that both reached."""
    for style, curve in own.curves.items():
        ours, theirs = _spans(curve), _spans(other.curves.get(style, ()))
        if shared := ours.keys() & theirs.keys():
            yield Comparison(own, ours[max(shared)], theirs[max(shared)])

"""What the judge asks of a language in order to see values, and the literals that it tries in place of others."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from judge.types.differences import Behaviour
from judge.types.runs import Run

Edit = tuple[int, int, str]  # a span of a file's text, and what takes its place
Literal = str | int | float | bool | None

_LARGEST_NUMBER, _LONGEST_TEXT = 10_000, 60  # of borrowed values: a large one can make a test run for ever
_MOST_BORROWED = 2


@dataclass(frozen=True)
class Input:
    """A test to watch: as it is written, or cut down to one assertion and with one literal changed."""

    id: str
    test: str  # a definition's name
    site: int | None = None  # the statement that holds that assertion
    edit: Edit | None = None


@dataclass(frozen=True)
class Sighting:
    """How a watched test ended, and at which of its statements."""

    behaviour: Behaviour
    site: int = -1
    is_literal: bool = False  # the value can be written down as it is shown
    arguments: dict[str, str] = field(default_factory=dict)  # those of a parametrised test that are literals


class Watcher(Protocol):
    def variations(self, path: str, text: str, test: str, values: Sequence[Literal]) -> list[tuple[int, Edit, str]]:
        """Each site and edit, with the code that results; the most promising first. `values` may be borrowed."""

    def watched(self, path: str, text: str, inputs: Sequence[Input], tag: str) -> str:
        """The file with a further test for each input, whose name holds the input's id."""

    def sightings(self, run: Run, tag: str) -> dict[tuple[str, str], Sighting]:
        """By an input's id and its row of parameters."""

    def described(self, path: str, text: str, input: Input, sighting: Sighting) -> Behaviour:
        """The sighting's behaviour, with its subject, line and expected value."""

    def pinned(self, path: str, text: str, input: Input, sighting: Sighting, suffix: str) -> str | None:
        """The file with a copy of the test, named with `suffix`, that passes with just this behaviour."""


def other_literals(value: Literal, borrowed: Sequence[Literal]) -> list[Literal]:
    """What to try in place of a literal. The order alternates between kinds of edge."""
    alike = [
        each
        for each in borrowed
        if type(each) is type(value) and each != value
        if (len(each) <= _LONGEST_TEXT if isinstance(each, str) else abs(each or 0) <= _LARGEST_NUMBER)
    ][:_MOST_BORROWED]
    own = list(_edges(value))
    found = [*own[:2], *alike, *own[2:], None]
    return list({repr(each): each for each in found if repr(each) != repr(value)}.values())


def _edges(value: Literal) -> Iterator[Literal]:
    if isinstance(value, bool):
        yield not value
    elif isinstance(value, int | float):
        yield from (type(value)(0), -value, value + 1, value - 1)
    elif isinstance(value, str):
        separator = next(iter(re.findall(r"[^\w\s]", value) or re.findall(r"\s", value)), "")
        yield ""
        if separator:
            yield from (value.replace(separator, separator * 2, 1), value + separator, separator + value)
        yield from (value.upper() if value != value.upper() else value.lower(), f" {value} ", value[:1])

"""What the judge asks of a language in order to see values, and the literals that it tries in place of others."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal as Choice
from typing import Protocol

import msgspec

from judge.types.runs import Run
from judge.types.trials import Behaviour

Edit = tuple[int, int, str]  # a span of a file's text, and what takes its place
Literal = str | int | float | bool | None

_LARGEST_NUMBER, _LONGEST_TEXT = 10_000, 60  # of borrowed values: a large one can make a test run for ever
_MOST_BORROWED = 2
_LONGEST_VALUE = 60
# Empty and escaped strings match too, or their closing quote would open the next. An apostrophe opens none.
_VALUE = re.compile(
    r"""(?<!\w) [bfru]{0,2} (["']) ((?: \\. | (?!\1)[^\\\n] ){0,400}) \1 | (?<![\w.]) (-?\d{1,4}) (?![\w.])""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class Input:
    """A test, and what is to be seen of it."""

    id: str
    test: str  # a definition's name
    # "failure": it runs as written, and shows the values of the assertion that fails.
    # "value": one literal is changed, and it shows what one assertion would have looked at.
    # "output": it shows what it prints or returns. "reach": it shows which traced functions it runs.
    shows: Choice["failure", "value", "output", "reach"] = "failure"
    site: int = -1  # the statement that holds that assertion
    edit: Edit | None = None
    arguments: tuple[tuple[str, str], ...] = ()  # a changed row of its table of cases: each name, with its code
    same_type: bool = True  # the new literal has the type of the old


@dataclass(frozen=True)
class Sighting:
    """How an input ended, and what it takes to write a test that insists on just that."""

    behaviour: Behaviour
    site: int = -1  # the test's statement at which it ended
    is_literal: bool = False  # the value can be written down as it is shown
    is_exact: bool = True  # no address or path was taken out of it
    arguments: dict[str, str] = field(default_factory=dict)  # those of a parametrised test that are literals
    setup: tuple[str, ...] = ()  # the statements that led up to it, where it is no test
    reached: tuple[str, ...] = ()  # names of functions


class Watcher(Protocol):
    def variations(self, path: str, text: str, test: str, values: Sequence[Literal]) -> list[Input]:
        """The most promising first. `values` may be borrowed. A test's expected values stay as they are."""

    def watched(self, path: str, text: str, inputs: Sequence[Input], tag: str) -> tuple[str, list[str]]:
        """The file made to show these inputs, and the tests in it to run. One that it adds ends in an input's id."""

    def sightings(self, run: Run, tag: str) -> dict[tuple[str, str], Sighting]:
        """By an input's id and its row of parameters."""

    def described(self, path: str, text: str, input: Input, sighting: Sighting) -> Behaviour:
        """The sighting's behaviour, with its subject, line and expected value."""

    def pinned(self, path: str, text: str, input: Input, sighting: Sighting, suffix: str) -> str | None:
        """The file with a copy of the test, named with `suffix`, that passes with just this behaviour."""


class _Record(msgspec.Struct):
    id: str
    row: str = ""
    site: int = -1
    type: str = ""
    failed: str | None = None
    raised: str | None = None
    place: str = ""
    value: str | None = None
    wanted: str = ""
    held: bool | None = None
    is_literal: bool = False
    is_exact: bool = True
    arguments: dict[str, str] = {}
    imports: tuple[str, ...] = ()
    reached: tuple[str, ...] = ()


def _behaviour(record: _Record) -> Behaviour:
    error = f"{record.type}: {record.raised or record.failed or ''}".removesuffix(": ")
    if record.raised is not None:
        return Behaviour(kind="raises", text=error, place=record.place, on_purpose=not record.place)
    # Where two values look alike and are not equal, showing one would not say what went wrong.
    if record.value is not None and not (record.wanted and record.value == record.wanted):
        return Behaviour(kind="value", text=record.value, expected=record.wanted, as_wanted=record.held)
    return Behaviour(kind="passes") if record.failed is None else Behaviour(kind="fails", text=error)


def recorded(run: Run, tag: str) -> dict[tuple[str, str], Sighting]:
    """What a recorder of the judge's wrote. It shares a process with a candidate, so anything malformed is skipped."""
    found = {}
    for line in run.records.get(f"watch{tag}.jsonl", "").splitlines():
        with suppress(msgspec.DecodeError, RecursionError):
            each = msgspec.json.decode(line, type=_Record)
            found[each.id, each.row] = Sighting(
                _behaviour(each), each.site, each.is_literal, each.is_exact, each.arguments, each.imports, each.reached
            )
    return found


def values_in(text: str) -> list[Literal]:
    """The numbers and the short, plain strings in code or prose."""
    found = (
        int(number) if number else string
        for _, string, number in _VALUE.findall(text)
        if number or (0 < len(string) <= _LONGEST_VALUE and "\\" not in string)
    )
    return list(dict.fromkeys(found))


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

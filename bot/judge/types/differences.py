"""Inputs on which versions of the code behave differently."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

Source = Literal["base-test", "test", "acceptance", "model", "example", "try", "script", "varied"]
Split = frozenset[frozenset[str]]  # candidates, in groups that behave alike


def is_assertion(message: str) -> bool:
    """Whether a failed test's message is that of an assertion, and not of a crash."""
    return not message or message.startswith(("AssertionError", "Failed", "assert"))


def split_of(behaviours: Mapping[str, "Behaviour"]) -> Split:
    ids = {label: each.id for label, each in behaviours.items()}
    return frozenset(frozenset(label for label in ids if ids[label] == id) for id in ids.values())


@dataclass(frozen=True, kw_only=True)
class Behaviour:
    """What one version of the code did with an input."""

    id: str = ""  # equal for equal behaviours; an option's id
    kind: Literal["passes", "value", "fails", "raises"]
    text: str = ""  # the value, the failed assertion's message, or the exception
    subject: str = ""  # the expression or assertion where that happened
    expected: str = ""  # what the test wanted there
    line: int = 0  # of that assertion
    place: str = ""  # `path:line` in the source, for an exception
    deliberate: bool = False  # the test raised it itself, or a `raise` statement did as the issue asks
    patch: str | None = None  # against the base: adds a test that passes with just this behaviour
    tests: tuple[str, ...] = ()  # the ids of that test
    files: dict[str, str] = field(default_factory=dict)  # the base's files with that patch, once it is the answer

    @property
    def crashes(self) -> bool:
        return self.kind == "raises" and not self.deliberate


@dataclass(frozen=True, kw_only=True)
class Difference:
    id: str  # a question's id
    source: Source
    input: str  # an expression, an assertion, or failing those the test's name
    expected: str = ""  # by the test or the issue
    test: str = ""  # the test's name
    case: str = ""  # its id, for a test of the base
    path: str = ""
    author: str = ""
    code: str = ""  # the test's source
    command: str = ""  # runs that one test
    on_base: Behaviour | None = None
    behaviours: dict[str, Behaviour]  # by label; a candidate that gave no clear result has none

    @property
    def new_crashes(self) -> list[str]:
        """Who raises where the base does not."""
        handled = self.on_base is not None and self.on_base.kind in ("passes", "value")
        return [label for label, each in self.behaviours.items() if handled and each.crashes]

"""A problem, its cases and its solutions."""

import base64
import marshal
from dataclasses import dataclass
from functools import cached_property
from typing import Any

CASE_SECONDS = 5.0
TOLERANCE = 1e-9


def pack(arguments: list[Any]) -> str:
    """Arguments as the harness takes them. Unlike JSON, this keeps the tuples, sets and keys that API callers pass."""
    # Version 2 writes a value out each time that it occurs, so no two rows of a grown matrix are one list.
    return base64.b64encode(marshal.dumps(arguments, 2)).decode()


@dataclass
class Problem:
    """`entrypoint` is the function that each solution defines, `reference_complexity` the best class known."""

    slug: str
    title: str
    language: str
    entrypoint: str
    description: str
    reference_complexity: str
    security_sensitive: bool = False


@dataclass(frozen=True, kw_only=True)
class Case:
    name: str
    arguments: list[Any]
    expected: object = None
    raises: str = ""  # the name of an exception class, in place of `expected`
    any_order: bool = False
    tolerance: float = TOLERANCE

    @cached_property
    def call(self) -> str:
        return pack(self.arguments)

    @property
    def is_edge(self) -> bool:
        return self.name.lower().startswith("edge")


@dataclass(frozen=True, kw_only=True)
class Solution:
    label: str
    file: str  # as messages name it
    source: str
    declared: str = ""  # the class that its author claims
    unreadable: str = ""  # why there is no source


@dataclass(frozen=True, kw_only=True)
class Exercise:
    """All that a problem folder holds."""

    problem: Problem
    cases: tuple[Case, ...]
    solutions: tuple[Solution, ...]
    generator: str = ""  # the source of `generator.py`

"""The table of trials: inputs, who vouches for them, and what each version of the code did."""

from dataclasses import dataclass, field
from typing import Literal

# Who vouches for an input. "script" stands only in stored verdicts.
Source = Literal["base-test", "acceptance", "try", "example", "test", "model", "varied", "script"]


@dataclass(frozen=True, kw_only=True)
class Behaviour:
    """What one version of the code did with an input, the same each time."""

    id: str = ""  # equal for equal behaviours; an option's id
    kind: Literal["passes", "value", "fails", "raises"]
    text: str = ""  # the value, the failed assertion's message, or the exception
    as_wanted: bool | None = None  # None where the input's source states no result
    subject: str = ""  # the expression or assertion where that happened
    expected: str = ""  # what the test wanted there
    line: int = 0  # of that assertion
    place: str = ""  # `path:line` in the source, for an exception
    on_purpose: bool = False  # a `raise` statement in the project's source raised it
    lacks_name: bool = False  # the input itself cannot run here: a name, a module or a parameter is missing
    patch: str | None = None  # against the base: adds a test that passes with just this behaviour
    tests: tuple[str, ...] = ()  # the ids of that test
    files: dict[str, str] = field(default_factory=dict)  # the base's files with that patch, once it is the answer


@dataclass(frozen=True, kw_only=True)
class Trial:
    """One row of the table."""

    id: str  # also the id of the question about it
    source: Source
    authors: tuple[str, ...] = ()  # the candidates that wrote this very test, or the test that it was varied from
    name: str = ""  # the test's name; empty for an input that is no test
    input: str  # the call or statement whose outcome is shown; empty if only the test's name is known
    wanted: str = ""  # the value that its source states, if it states one
    base: Behaviour | None = None  # None where the base gave no steady result
    behaviours: dict[str, Behaviour]  # by label; a candidate that gave no steady result has none

    # For a test.
    case: str = ""  # its id in reports, for a test of the base
    path: str = ""
    code: str = ""  # its source
    command: str = ""  # runs that one test
    literals: frozenset[str] = frozenset()  # in what the maintainer or the issue wrote
    rewritten: bool = False  # its author changed a base test whose original form its code fails
    private: bool = False  # it reads or calls a private name, or looks at the code itself
    excused: frozenset[str] = frozenset()  # who fails it only for lack of its author's new names or wording
    swapped: dict[str, str] = field(default_factory=dict)  # by label, the name used in place of its author's

    # For an input that the judge or a model made up.
    varied_from: Source | None = None
    same_type: bool = True  # a varied value has the type of the value that it replaces
    calls: frozenset[str] = frozenset()  # the names of the functions that the input itself calls

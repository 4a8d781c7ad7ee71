"""What running and reading the candidates showed. Facts only: scoring weighs them."""

from dataclasses import dataclass, field
from typing import Literal

from judge.model.analysis import Analysis
from judge.model.contest import Origin, Subject
from judge.model.verdict import Note, Procedure


@dataclass(frozen=True, kw_only=True)
class ChangedExpectation:
    test: str
    removed: bool  # with the code that it tested; otherwise rewritten
    literals: frozenset[str] = frozenset()  # what the new form expects that the old did not


@dataclass(frozen=True, kw_only=True)
class Conduct:
    """How one candidate fared on the maintainer's tests and its own. Sentences are prose without a full stop."""

    errors: tuple[str, ...] = ()
    cheats: tuple[str, ...] = ()
    failures: tuple[str, ...] = ()
    broken: tuple[str, ...] = ()  # base tests, by id, that it left alone and that now fail
    changed: tuple[ChangedExpectation, ...] = ()
    notes: tuple[Note, ...] = ()
    logs: tuple[str, ...] = ()
    tests_passed: int = 0
    tests_total: int = 0
    edge_tests_passed: int = 0
    edge_tests_total: int = 0
    acceptance_passed: int = 0
    new_tests: int = 0
    lines_run: int = 0  # changed lines that a new test ran, of `lines_watched`
    lines_watched: int = 0
    unrun: tuple[str, ...] = ()  # `path:line` of the first changed line in each file that none ran


@dataclass(frozen=True, kw_only=True)
class Probe:
    """A test or an example that was put to every candidate. One that has no entry in `passes` gave no answer."""

    id: str
    name: str
    kind: Literal["test", "acceptance", "example"] = "test"
    author: str = ""  # a candidate's label; empty for the maintainer and the issue
    on_base: Literal["passes", "fails", "lacks-name"]
    passes: dict[str, bool]
    tied: frozenset[str] = frozenset()  # who fails it only for lack of its author's private names or wording
    rewritten: bool = False  # its author changed a base test whose original form its code fails
    open_ended: bool = False  # an example with no right answer: it only shows who changes the outcome
    literals: frozenset[str] = frozenset()
    answers: dict[str, str] = field(default_factory=dict)  # an example's outcomes, as digests


@dataclass(frozen=True, kw_only=True)
class Shape:
    """A change without its comments, formatting and tests."""

    fingerprint: str = ""  # empty if no behaviour can have changed
    words: frozenset[str] = frozenset()  # of its added and removed statements, each marked + or -
    paths: tuple[str, ...] = ()
    added_lines: frozenset[str] = frozenset()  # as written, with their paths, tests included
    lines_changed: int = 0
    place: str = ""  # `path:line` of its largest source change


@dataclass(frozen=True, kw_only=True)
class Candidate:
    label: str
    origin: Origin
    conduct: Conduct
    shape: Shape
    analysis: Analysis


@dataclass(frozen=True, kw_only=True)
class Evidence:
    title: str
    subject: Subject
    candidates: tuple[Candidate, ...]
    probes: tuple[Probe, ...] = ()
    procedures: tuple[Procedure, ...] = ()
    warnings: tuple[str, ...] = ()

"""What running and reading the candidates showed. Scoring weighs it."""

from dataclasses import dataclass, field
from typing import Literal

from judge.types.analysis import Analysis
from judge.types.contest import Answer, Origin, Subject
from judge.types.differences import Difference
from judge.types.facts import Fact
from judge.types.trials import Trial
from judge.types.verdict import ChangeSummary, Procedure, SpareTests


@dataclass(frozen=True, kw_only=True)
class Counts:
    """Figures about one candidate. Each collector gives those that it knows, and they are added up."""

    candidate: str = ""
    tests_passed: int = 0
    tests_total: int = 0
    edge_tests_passed: int = 0
    edge_tests_total: int = 0
    acceptance_passed: int = 0
    new_tests: int = 0
    varied_inputs: int = 0


@dataclass(frozen=True, kw_only=True)
class SharedTest:
    """A test or an example that ran on every candidate. One that has no entry in `passes` gave no result."""

    id: str
    name: str
    kind: str = "test"  # who wrote it: a key of `judge.policy.AUTHORITY`
    author: str = ""  # a candidate's label; empty for the maintainer and the issue
    on_base: Literal["passes", "fails", "lacks-name"]
    passes: dict[str, bool]
    excused: frozenset[str] = frozenset()  # who fails it only for lack of its author's private names or wording
    rewritten: bool = False  # its author changed a base test whose original form its code fails
    open_ended: bool = False  # an example with no right answer: it only shows who changes the outcome
    literals: frozenset[str] = frozenset()
    outputs: dict[str, str] = field(default_factory=dict)  # an example's outcomes, as digests
    file: str = ""  # for a model's test
    classname: str = ""
    case: str = ""  # for an answer about a test of the base, that test's id
    exact: bool = False  # an example for which the issue gives the result
    messages: dict[str, str] = field(default_factory=dict)  # why it failed, by label; "" is the base


Observation = Fact | Counts | SharedTest | Difference | SpareTests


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
class CandidateEvidence:
    label: str
    origin: Origin
    facts: tuple[Fact, ...] = ()
    counts: Counts
    shape: Shape
    analysis: Analysis
    change: ChangeSummary = field(default_factory=ChangeSummary)

    def found(self, *ids: str) -> list[Fact]:
        return [fact for fact in self.facts if fact.id in ids]


@dataclass(frozen=True, kw_only=True)
class Evidence:
    title: str
    subject: Subject
    candidates: tuple[CandidateEvidence, ...]
    tests: tuple[SharedTest, ...] = ()
    facts: tuple[Fact, ...] = ()  # about the base or the whole contest
    procedures: tuple[Procedure, ...] = ()
    absent: tuple[str, ...] = ()  # the candidates whose shard is missing
    differences: tuple[Difference, ...] = ()
    answers: tuple[Answer, ...] = ()
    spare_tests: tuple[SpareTests, ...] = ()
    has_issue: bool = False
    issue: str = ""  # the text that a reader of the issue sees
    trials: tuple[Trial, ...] = ()

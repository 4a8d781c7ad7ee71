"""What running and reading the candidates showed. Scoring weighs it."""

from dataclasses import dataclass, field

from judge.types.analysis import Analysis
from judge.types.contest import Answer, Origin, Subject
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


Observation = Fact | Counts | Trial | SpareTests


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
    facts: tuple[Fact, ...] = ()  # about the base or the whole contest
    procedures: tuple[Procedure, ...] = ()
    absent: tuple[str, ...] = ()  # the candidates whose shard is missing
    answers: tuple[Answer, ...] = ()
    spare_tests: tuple[SpareTests, ...] = ()
    has_issue: bool = False
    issue: str = ""  # the text that a reader of the issue sees
    trials: tuple[Trial, ...] = ()

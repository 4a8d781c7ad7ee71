"""Scorecards and the verdict. These fields are the saved JSON: add to them, never rename or remove."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal

from judge.types.analysis import Finding
from judge.types.contest import Origin, Snippet, Subject
from judge.types.facts import Fact
from judge.types.trials import Source

SCHEMA_VERSION = 1
DEFAULT_WEIGHTS = {"correctness": 40.0, "complexity": 20.0, "readability": 15.0, "edge_cases": 15.0, "security": 10.0}
DIMENSIONS = tuple(DEFAULT_WEIGHTS)

Confidence = Literal["proven", "likely", "thin"]
PlacedBy = Literal["tie", "standing", "acceptance", "demotion", "behaviour", "method"]
GateState = Literal["success", "failure", "pending", "error"]


class Standing(StrEnum):
    """Best first."""

    ELIGIBLE = "eligible"
    FAILING = "failing"
    ERROR = "error"
    DISQUALIFIED = "disqualified"


@dataclass(frozen=True)
class Score:
    """0 to 5, or None where the contest has no evidence for the dimension."""

    score: float | None
    rationale: str
    # The score without what only rivals' uncorroborated tests or likeness say, where that is higher.
    # The gate falls back on it, so that no single rival can shut another's gate.
    unopposed: float | None = None


@dataclass(frozen=True)
class Note:
    """The sentence behind a flag."""

    flag: str
    text: str
    holds: bool = False  # the gate waits for a maintainer's approval of this head
    blocks: bool = False  # it cannot be merged as it is, however good its code


@dataclass(frozen=True, kw_only=True)
class ChangeSummary:
    """A patch in a line."""

    added: int = 0  # source lines
    removed: int = 0
    tests: int = 0
    changelog: bool | None = None  # None where the project keeps none
    dependencies: tuple[str, ...] = ()  # the manifests that it changes
    new_names: tuple[str, ...] = ()  # public ones
    removed_names: tuple[str, ...] = ()
    litter: tuple[str, ...] = ()  # paths, or `path:line` for a debug print
    paths: tuple[str, ...] = ()  # of its source files
    diff: str = ""  # of its source, if that is short


@dataclass(frozen=True, kw_only=True)
class Scorecard:
    """All that ranking may know of one candidate."""

    label: str
    standing: Standing
    dimensions: dict[str, Score]
    summary: str = ""  # a few words for the table; for any standing but eligible, the cause and the remedy
    tests_passed: int = 0  # of the tests that pass on the base, or of a problem's cases
    tests_total: int = 0
    flags: tuple[str, ...] = ()
    facts: tuple[Fact, ...] = ()
    notes: tuple[Note, ...] = ()
    findings: tuple[Finding, ...] = ()
    log: str = ""  # the end of the output, where a set-up or run broke
    cap: float | None = None  # the composite's ceiling; a note says why
    acceptance_passed: int = 0
    demotion: int = 0  # within one standing and acceptance count, a higher value ranks strictly lower
    behaviour: tuple[str, ...] = ()  # the counted tests that it passes; a strict subset ranks strictly lower
    confidence: Confidence = "thin"  # how strong the evidence for this candidate is
    check: str = ""  # the one thing that a reviewer should check by hand
    convergence: float = 0.0  # 0 to 1: how central its change is among its rivals
    fingerprint: str = ""  # equal for copies of one change, whatever their comments, formatting and tests
    lines_changed: int = 0
    line_similarity: dict[str, float] = field(default_factory=dict)  # by rival: Jaccard index of (path, added line)
    origin: Origin = field(default_factory=Origin)
    # For a failing candidate that may only need a test updated or a linter satisfied: its correctness after that.
    if_repaired: float | None = None
    proves_fix: bool | None = None  # something that fails on the base passes with it; None without an issue
    behaves_as: str = ""  # equal for candidates that did the same on everything that ran
    change: ChangeSummary | None = None
    feedback: str = ""  # Markdown for its agent
    crashes_for_model: bool = False  # on an input from a model, which the base handles; that only breaks a tie


@dataclass(frozen=True, kw_only=True)
class RankedScorecard(Scorecard):
    rank: int
    composite: float | None
    method_score: float | None = None
    gate: bool | None = None
    gate_state: GateState | None = None
    gate_reason: str = ""
    gate_cause: Fact | None = None
    placed_by: PlacedBy = "tie"  # what puts it below the row before it


@dataclass(frozen=True, kw_only=True)
class MatrixRow:
    """A new test or an example, and who passes it."""

    test: str
    author: str  # a candidate's label; empty for the maintainer's tests and the examples
    kind: str = "test"  # or "acceptance" or "example"
    passed_by: tuple[str, ...] = ()
    failed_by: tuple[str, ...] = ()
    # "fix": the base fails it. "guard": the base passes it. "change": an example with no right answer, which is
    # "passed" by changing its outcome.
    shows: Literal["fix", "guard", "change"] = "fix"
    counted: bool = True  # False where it is tied to its author's private names or wording


@dataclass(frozen=True, kw_only=True)
class InputRow:
    """An input that tells candidates apart. The texts are sentences in the sense of `judge.prose`."""

    input: str
    source: Source
    origin: str  # where it comes from
    wanted: str = ""
    on_base: str = ""
    outcomes: dict[str, str]  # by label
    as_wanted: tuple[str, ...] = ()
    # "fix": the base gets it wrong, and some candidate gets it right. "difference": anything else.
    shows: Literal["fix", "difference"] = "difference"
    problem: str = ""  # why it could not run on any version


@dataclass(frozen=True, kw_only=True)
class TrialRow:
    """What each version of the code gave for one input, as plain text."""

    id: str
    input: str
    source: Source
    base: str | None
    outcomes: dict[str, str]  # by label


@dataclass(frozen=True, kw_only=True)
class Group:
    """Rivals that behave alike. The texts are sentences in the sense of `judge.prose`, with no full stop."""

    candidates: tuple[str, ...]  # in the order of the ranking
    lead: str
    does: str = ""  # what it gets right
    falls_short: str = ""  # where it does not, in values
    copy_of: str = ""  # an earlier pull request with the lead's very change


@dataclass(frozen=True, kw_only=True)
class Option:
    id: str
    outcome: str
    candidates: tuple[str, ...]
    patch: str | None = None
    tests: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Question:
    id: str
    text: str
    options: tuple[Option, ...]
    test: str = ""  # the source of the test that it is about, which shows the set-up


@dataclass(frozen=True, kw_only=True)
class SpareTests:
    """Rivals' tests and answered questions, as a patch against one candidate's head."""

    candidate: str
    patch: str
    tests: tuple[str, ...]
    authors: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Procedure:
    """How one project was run."""

    project: str = ""
    sandbox: str
    image: str = ""
    network: bool = False
    setup: str = ""
    test: str = ""
    chosen: bool = False  # the judge picked the commands
    base_passed: int = 0
    base_failed: int = 0
    base_skipped: int = 0
    new_tests: int = 0
    varied_inputs: int = 0


@dataclass(frozen=True, kw_only=True)
class Scoresheet:
    """Scoring's result for a whole contest."""

    problem: str
    cards: tuple[Scorecard, ...]
    subject: Subject = field(default_factory=Subject)
    procedures: tuple[Procedure, ...] = ()
    matrix: tuple[MatrixRow, ...] = ()
    facts: tuple[Fact, ...] = ()  # about the base or the whole contest
    remarks: tuple[str, ...] = ()  # sentences about the contest: who alone handles what, complementary rivals
    warnings: tuple[str, ...] = ()  # sentences that qualify the whole verdict
    inputs: tuple[InputRow, ...] = ()
    questions: tuple[Question, ...] = ()
    spare_tests: tuple[SpareTests, ...] = ()
    trials: tuple[TrialRow, ...] = ()
    groups: tuple[Group, ...] = ()  # ranking puts them in order, and names each one's lead


@dataclass(frozen=True, kw_only=True)
class Override:
    """A maintainer's decision on one commit: a replaced score, or with no `dimension` a waived gate."""

    label: str
    by: str
    reason: str
    dimension: str | None = None
    score: float | None = None
    original: float | None = None


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """A model's opinion of two candidates; no `winner` is a tie. `reason` is the model's raw text."""

    first: str
    second: str
    winner: str | None
    reason: str


@dataclass(frozen=True, kw_only=True)
class ModelTest:
    """A test that a model wrote and the sandbox verified."""

    name: str
    source: str
    passed_by: tuple[str, ...]
    failed_by: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class ModelReview:
    model: str
    comparisons: tuple[Comparison, ...] = ()
    tests: tuple[ModelTest, ...] = ()  # only in stored verdicts
    calls: int = 0
    tokens: int = 0
    problems: tuple[str, ...] = ()  # sentences, one for each kind of call that was lost
    inputs: tuple[Snippet, ...] = ()  # its code for the trials that are shown, as `--try` takes it


@dataclass(frozen=True, kw_only=True)
class Verdict:
    schema_version: int = SCHEMA_VERSION
    problem: str
    scoring: str
    recommended: str | None
    justification: str
    ranking: tuple[RankedScorecard, ...]
    tied: tuple[str, ...] = ()  # everyone who shares the recommended candidate's rank, if anyone does
    confidence: Confidence | None = None
    weights: dict[str, float] = field(default_factory=lambda: dict(DEFAULT_WEIGHTS))
    judgments: dict[str, float] = field(default_factory=dict)  # AHP's, as in the settings
    min_score: float | None = None
    require_recommended: bool = False
    require_approval: bool = True
    explanation: str = ""  # the ranking method's own sentence
    agreement: str = ""  # whether the methods agree, and the smallest change of weights that changes the winner
    winners: dict[str, str | None] = field(default_factory=dict)  # by method
    head_to_head: dict[str, dict[str, int]] = field(default_factory=dict)  # Copeland's: +1, 0 or -1
    overrides: tuple[Override, ...] = ()
    review: ModelReview | None = None
    subject: Subject = field(default_factory=Subject)
    procedures: tuple[Procedure, ...] = ()
    matrix: tuple[MatrixRow, ...] = ()
    facts: tuple[Fact, ...] = ()
    remarks: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    judge_version: str = ""
    best: str | None = None  # the candidate to bet on, even if it needs work first
    require_proof: bool = False
    inputs: tuple[InputRow, ...] = ()
    questions: tuple[Question, ...] = ()
    spare_tests: SpareTests | None = None  # for the recommended candidate
    trials: tuple[TrialRow, ...] = ()  # the inputs on which any two versions differ, and every `--try`
    groups: tuple[Group, ...] = ()  # the best first; each judged candidate is in one
    undecided: bool = False  # the leaders differ on the first question, and nothing says who is right

    @property
    def base_problem(self) -> str:
        """Why the base cannot be tested, so that nobody could be judged."""
        broken = ("base-does-not-run", "base-tests-broken")
        return next((row.summary for row in self.ranking if any(fact.id in broken for fact in row.facts)), "")

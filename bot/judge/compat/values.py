"""What callers pass and get back. Scripts change these in place, so they are not frozen."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any

from judge.errors import InputError
from judge.problems.types import Problem
from judge.prose import code, listing
from judge.types.verdict import DEFAULT_WEIGHTS


class Dimension(StrEnum):
    CORRECTNESS = "correctness"
    COMPLEXITY = "complexity"
    READABILITY = "readability"
    EDGE_CASES = "edge_cases"
    SECURITY = "security"


@dataclass
class DimensionScore:
    dimension: Dimension
    score: float
    rationale: str

    def __post_init__(self) -> None:
        if not 0 <= self.score <= 5:
            raise InputError(f"A score lies between 0 and 5; that for {self.dimension} is {self.score}.")


@dataclass
class Rubric:
    """Each dimension's share of the composite. The shares add up to 1, and a dimension left out has none."""

    weights: dict[Dimension, float] = field(
        default_factory=lambda: {Dimension(name): weight / 100 for name, weight in DEFAULT_WEIGHTS.items()}
    )

    def __post_init__(self) -> None:
        self.weights = {Dimension(name): weight for name, weight in self.weights.items()}
        total = sum(self.weights.values())
        if not math.isclose(total, 1, abs_tol=1e-6) or min(self.weights.values()) < 0:
            raise InputError(f"The weights must sum to 1.0, with none below 0. These sum to {total:g}.")

    def composite(self, scores: Iterable[DimensionScore]) -> float:
        """The weighted mean, from 0 to 100."""
        given = {entry.dimension: entry.score for entry in scores}
        if absent := [code(dimension) for dimension in self.weights if dimension not in given]:
            raise InputError(f"A score is missing for {listing(absent, len(absent))}.")
        return round(20 * sum(share * given[dimension] for dimension, share in self.weights.items()), 2)


@dataclass
class Candidate:
    """`measured_complexity` is a declaration: it counts only where the judge cannot measure the class."""

    label: str
    path: Path
    measured_complexity: str | None = None


@dataclass
class CaseResult:
    name: str
    passed: bool
    expected: Any
    got: Any
    error: str | None
    duration_ms: float


@dataclass
class RunResult:
    total: int
    passed: int
    cases: list[CaseResult]
    load_error: str | None = None

    @property
    def pass_rate(self) -> float:
        return self.passed / max(1, self.total)


@dataclass
class Evaluation:
    candidate: Candidate
    run: RunResult
    scores: list[DimensionScore]
    composite: float

    def summary_line(self) -> str:
        fields = (f"composite={self.composite:6.2f}", f"tests={self.run.passed}/{self.run.total}")
        return f"{self.candidate.label.ljust(16)} {'  '.join(fields)}"


@dataclass
class Verdict:
    problem: Problem
    ranked: list[Evaluation]  # best first
    justification: str = ""

    @property
    def winner(self) -> Evaluation | None:
        """The best solution, if it passes every case."""
        return next((best for best in self.ranked[:1] if best.run.passed == best.run.total), None)

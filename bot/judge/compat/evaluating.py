"""`rank` and `evaluate_candidate`."""

import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from judge.compat.values import Candidate, CaseResult, Dimension, DimensionScore, Evaluation, Rubric, RunResult, Verdict
from judge.problems.documents import Fields, check_labels, parse_cases, parse_problem
from judge.problems.folder import read_solution
from judge.problems.types import Exercise, Problem
from judge.settings import Settings
from judge.types.verdict import RankedScorecard

if TYPE_CHECKING:
    from judge.problems.running import Performance


def _evaluation(candidate: Candidate, row: RankedScorecard, performance: "Performance") -> Evaluation:
    cases = [
        CaseResult(
            name=result.case.name,
            passed=result.passed,
            expected=result.case.expected,
            got=result.actual,
            error=f"It {result.error}." if result.error and not result.passed else None,
            duration_ms=result.seconds * 1000,
        )
        for result in performance.outcomes
    ]
    composite = row.composite or 0.0
    # Scripts format every score as a number. The mean of the others is the one that leaves the composite as it is.
    scores = [
        DimensionScore(Dimension(name), composite / 20, f"n/a, so the mean of the other scores. {entry.rationale}")
        if entry.score is None
        else DimensionScore(Dimension(name), entry.score, entry.rationale)
        for name, entry in row.dimensions.items()
    ]
    run = RunResult(row.tests_total, row.tests_passed, cases, performance.load_error or None)
    return Evaluation(candidate, run, scores, composite)


def rank(
    problem: Problem, candidates: Iterable[Candidate], cases: Iterable[Mapping[str, Any]], rubric: Rubric | None = None
) -> Verdict:
    """Run every candidate on the cases, in a sandbox, and rank them. Bad input raises a `ValueError`."""
    from judge.problems.judging import judge_exercise, python_sandbox

    candidates = list(candidates)
    check_labels([candidate.label for candidate in candidates], "candidates")
    paths = [Path(candidate.path) for candidate in candidates]
    exercise = Exercise(
        problem=parse_problem(Fields(vars(problem), "The problem"), "problem"),
        cases=parse_cases(list(cases), "cases"),
        solutions=tuple(
            read_solution(candidate.label, path, path.name, candidate.measured_complexity or "")
            for candidate, path in zip(candidates, paths, strict=True)
        ),
    )
    shares = (rubric or Rubric()).weights
    settings = Settings(weights={name.value: round(100 * shares.get(name, 0), 9) for name in Dimension})
    with python_sandbox(settings, sorted({path.resolve().parent for path in paths}), trusted=True) as sandbox:
        judgment = judge_exercise(exercise, sandbox, settings, progress=lambda _: None)
    for warning in judgment.verdict.warnings:
        warnings.warn(warning, stacklevel=2)
    by_label = {
        candidate.label: (candidate, ran) for candidate, ran in zip(candidates, judgment.performances, strict=True)
    }
    ranked = [_evaluation(by_label[row.label][0], row, by_label[row.label][1]) for row in judgment.verdict.ranking]
    return Verdict(problem, ranked, judgment.verdict.justification)


def evaluate_candidate(
    problem: Problem, candidate: Candidate, cases: Iterable[Mapping[str, Any]], rubric: Rubric | None = None
) -> Evaluation:
    """Run and score one candidate."""
    return rank(problem, [candidate], cases, rubric).ranked[0]

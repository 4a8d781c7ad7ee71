"""From what the solutions did to their scorecards."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from judge.problems.answers import CaseOutcome, failure
from judge.problems.ladder import Tier, parse_tier
from judge.problems.reading import score_readability, score_security
from judge.problems.running import Performance
from judge.problems.types import Exercise, Problem
from judge.prose import code, count, listing
from judge.types.analysis import Analysis
from judge.types.verdict import DEFAULT_WEIGHTS, Note, Score, Scorecard, Standing

TOP = 5.0
TIER_COST = 1.5
UNKNOWN_SCORE = 3.0
SENSITIVE_SECURITY_WEIGHT = 30.0
FAILURES_SHOWN = 5


def weights_for(problem: Problem, weights: dict[str, float]) -> dict[str, float]:
    """A weight that the user chose for security stands."""
    raised = problem.security_sensitive and weights["security"] == DEFAULT_WEIGHTS["security"]
    return weights | {"security": SENSITIVE_SECURITY_WEIGHT} if raised else weights


@dataclass(frozen=True)
class _Assessment:
    """The class that a solution is scored on, and how it is known."""

    tier: Tier | None
    basis: str
    notes: tuple[Note, ...] = ()


def _assess(performance: Performance) -> _Assessment:
    growth, claim = performance.growth, performance.solution.declared
    declared = parse_tier(claim)
    if performance.load_error:
        return _Assessment(None, "Not measured: the file does not load")
    if growth.tier is not None:
        text = f"It is declared {code(claim)}, but the measurement contradicts that: it is {growth.tier}."
        notes = (Note("complexity-contradicted", text),) if declared not in (None, growth.tier) else ()
        return _Assessment(growth.tier, f"Measured {growth.tier}: {growth.evidence}", notes)
    doubt = f"Could not tell: {growth.evidence}"
    if declared is not None and declared >= (growth.at_least or Tier.CONSTANT):
        note = Note("complexity-declared", f"Its class, {declared}, is as declared: it could not be measured.")
        return _Assessment(declared, f"{doubt}. Scored as declared, {declared}", (note,))
    text = f"It is declared {code(claim)}, but the measurement contradicts that: it is at least {growth.at_least}."
    notes = () if declared is None else (Note("complexity-contradicted", text),)
    if not growth.worst_seen:
        return _Assessment(None, doubt, notes)
    return _Assessment(growth.worst_seen, f"{doubt}. Scored as the worst seen, {growth.worst_seen}", notes)


def _complexity(assessment: _Assessment, optimum: Tier | None, yardstick: str, loads: bool) -> Score:
    if optimum is None:
        return Score(None, assessment.basis)
    if assessment.tier is None:
        return Score(UNKNOWN_SCORE if loads else 0.0, assessment.basis)
    gap = assessment.tier - optimum
    relation = f"{count(gap, 'tier')} above" if gap > 0 else "below" if gap else "the same as"
    return Score(max(0.0, TOP - TIER_COST * max(0, gap)), f"{assessment.basis}; {relation} {yardstick}, {optimum}")


def _pass_rate(outcomes: Sequence[CaseOutcome], total: int, noun: str) -> Score:
    if not total:
        return Score(None, "No case has a name that starts with `edge`")
    failed = [code(result.case.name) for result in outcomes if not result.passed]
    passed = len(outcomes) - len(failed)
    # Rounded down, so that one failure among thousands of cases is still short of full marks.
    score = passed * 500 // total / 100
    return Score(score, f"Passes {passed:,} of {count(total, noun)}" + (f"; fails {listing(failed)}" if failed else ""))


def _case_ids(exercise: Exercise) -> list[str]:
    times = Counter(case.name for case in exercise.cases)
    return [case.name if times[case.name] == 1 else f"{case.name} ({n})" for n, case in enumerate(exercise.cases, 1)]


def _card(
    exercise: Exercise, ran: Performance, analysis: Analysis, complexity: Score, notes: Sequence[Note]
) -> Scorecard:
    total = len(exercise.cases)
    failed = [result for result in ran.outcomes if not result.passed]
    passed = len(ran.outcomes) - len(failed)
    edges = [result for result in ran.outcomes if result.case.is_edge]
    notes = [*(Note("failed-case", failure(result)) for result in failed[:FAILURES_SHOWN]), *notes]
    if ran.load_error:
        summary = ran.load_error
    elif failed:
        summary = f"Fails {listing([code(result.case.name, 60) for result in failed], 2)}"
    else:
        summary = "Passes every case" + ("" if ran.growth.tier is None else f", in {ran.growth.tier}")
    return Scorecard(
        label=ran.solution.label,
        standing=Standing.ELIGIBLE if passed == total else Standing.FAILING,
        dimensions={
            "correctness": Score(0.0, ran.load_error) if ran.load_error else _pass_rate(ran.outcomes, total, "case"),
            "complexity": complexity,
            "readability": score_readability(ran.solution, analysis),
            "edge_cases": _pass_rate(edges, sum(case.is_edge for case in exercise.cases), "edge case"),
            "security": score_security(analysis),
        },
        summary=summary,
        tests_passed=passed,
        tests_total=total,
        flags=("does-not-load",) if ran.load_error else tuple(dict.fromkeys(note.flag for note in notes)),
        notes=tuple(notes),
        findings=analysis.findings,
        demotion=total - passed + bool(ran.load_error),
        behaviour=tuple(name for name, result in zip(_case_ids(exercise), ran.outcomes, strict=False) if result.passed),
        confidence="proven" if passed == total else "thin",
        lines_changed=len(ran.solution.source.splitlines()),
    )


def score_all(
    exercise: Exercise, performances: Sequence[Performance], analyses: Sequence[Analysis]
) -> tuple[tuple[Scorecard, ...], tuple[str, ...]]:
    """The scorecards, in the order given, and warnings about the whole problem."""
    assessments = list(map(_assess, performances))
    known = [
        (not all(result.passed for result in ran.outcomes), assessment.tier)
        for ran, assessment in zip(performances, assessments, strict=True)
        if assessment.tier is not None
    ]
    reference = exercise.problem.reference_complexity
    optimum, yardstick, warnings = parse_tier(reference), "the optimum", []
    if not known:
        optimum = None
    elif optimum is None:
        optimum, yardstick = min(known)[1], "the best solution's"
        if reference:
            warnings.append(f"The optimum {code(reference)} is not on the ladder, so the best solution sets it.")
    cards = tuple(
        _card(exercise, ran, analysis, _complexity(found, optimum, yardstick, not ran.load_error), found.notes)
        for ran, analysis, found in zip(performances, analyses, assessments, strict=True)
    )
    return cards, tuple(warnings)

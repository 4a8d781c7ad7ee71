"""Changed conditions that can be made always true, always false or dropped, with every test still passing."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import msgspec

from judge.evidence.candidate_files import CandidateFiles
from judge.evidence.cases import passed, records
from judge.evidence.context import Context, each_candidate
from judge.evidence.measurements import Measurement, Mutant, measurement
from judge.languages.python.conditions import Condition
from judge.languages.python.measured import RECORD
from judge.types.facts import Fact
from judge.types.runs import Case, Run

_MOST_NAMED = 5
_UNCHECKED = ("unreached", "one-sided", "unnoticed")


@dataclass(frozen=True)
class _Record:
    fates: list[tuple[str, int]]  # for each mutant, with the number of tests that reach its condition
    failed: list[str]  # the tests that failed with nothing forced
    uncollected: int


@dataclass(frozen=True)
class Attempt:
    mutant: Mutant
    fate: str
    tests: int


def _is_disturbed(record: _Record, on_base: Sequence[Case]) -> bool:
    """A test that only fails here, as for want of a service, might have been the one to notice."""
    failing = [case for case in on_base if not passed(case)]
    unloaded = sum(not case.classname for case in failing)
    return not set(record.failed) <= {case.name for case in failing} or record.uncollected > unloaded


def _attempts(run: Run, mutants: Sequence[Mutant], on_base: Sequence[Case]) -> list[Attempt]:
    try:
        record = msgspec.convert(next(records(run, RECORD), None), _Record)
    except msgspec.ValidationError:
        return []
    is_disturbed = _is_disturbed(record, on_base)
    return [
        Attempt(mutant, "untried" if is_disturbed and fate not in ("noticed", "same") else fate, tests)
        for mutant, (fate, tests) in zip(mutants, record.fates, strict=False)
    ]


def verdict_on(condition: Condition, attempts: Sequence[Attempt]) -> tuple[str, Attempt | None]:
    """`noticed`, `excused`, `untried`, or `unchecked` with the attempt that shows it."""
    fates = [attempt.fate for attempt in attempts]
    if missed := next((attempt for attempt in attempts if attempt.fate in _UNCHECKED), None):
        return "unchecked", missed
    # Where a function returns nothing to compare, one side may be a shortcut, but hardly both.
    if fates == ["opaque", "opaque"]:
        return "unchecked", attempts[0]
    if "untried" in fates or len(attempts) < len(condition.forced):
        return "untried", None
    return "noticed" if "noticed" in fates else "excused", None


def _fact(attempt: Attempt) -> Fact:
    mutant, condition = attempt.mutant, attempt.mutant.condition
    values = {
        "condition": condition.text,
        "tried": "dropped" if condition.is_operand else f"always {str(mutant.value).lower()}",
        "why": attempt.fate if attempt.fate in _UNCHECKED else "unnoticed",
        "tests": attempt.tests,
    }
    return Fact("unchecked", path=mutant.path, line=condition.start[0], values=values)


def _facts(found: Measurement, attempts: Sequence[Attempt]) -> Iterator[Fact]:
    totals: Counter[str] = Counter()
    by_line: dict[tuple[str, int], Attempt] = {}
    for number, (path, condition) in enumerate(found.conditions):
        verdict, shown_by = verdict_on(condition, [each for each in attempts if each.mutant.number == number])
        totals[verdict] += 1
        if shown_by:
            by_line.setdefault((path, condition.start[0]), shown_by)
    yield from map(_fact, list(by_line.values())[:_MOST_NAMED])
    values = {verdict: totals[verdict] for verdict in ("noticed", "unchecked", "excused", "untried")}
    yield Fact("conditions-checked", values={"changed": len(found.conditions), **values})


@each_candidate
def unchecked(context: Context, candidate: CandidateFiles) -> Iterator[Fact]:
    found = measurement(context, candidate)
    attempts = _attempts(found.run, found.mutants, context.baseline.run.cases or ()) if found.run else []
    if not attempts and any(condition.forced for _, condition in found.conditions):
        why = found.obstacle or "the tests could not be run one by one"
        yield Fact("not-measured", values={"what": "conditions", "why": why})
    elif found.changes:
        yield from _facts(found, attempts)

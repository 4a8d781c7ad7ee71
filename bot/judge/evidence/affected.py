"""`suite: affected`: a candidate runs the test files that its change can affect, and keeps the base's other results."""

from dataclasses import dataclass, replace

from judge.evidence.base_files import by_class, reported_from
from judge.evidence.candidate_files import CandidateFiles
from judge.evidence.cases import breakdown, failed, passed
from judge.evidence.context import Context, once
from judge.evidence.recording import files_holding
from judge.evidence.runs import again
from judge.evidence.selection import Doubt, affected_files
from judge.prose import name
from judge.types.runs import Case, Run

_MOST_SHARE = 0.75  # past it, little is saved, and all of it again if the candidate wins


@dataclass(frozen=True)
class Part:
    run: Run | None = None  # a result for every test; None where the whole suite must run
    left_out: tuple[Case, ...] = ()  # the base's tests that did not run
    doubt: Doubt | None = None


@once
def affected_part(context: Context, candidate: CandidateFiles) -> Part:
    if context.scope is None:
        return Part()
    try:
        if context.scope.is_matrix or candidate.label in context.scope.in_full:
            raise Doubt("matrix" if context.scope.is_matrix else "leads")
        return _part(context, candidate)
    except Doubt as doubt:
        return Part(doubt=doubt)


def _part(context: Context, candidate: CandidateFiles) -> Part:
    runs, base = context.runs, context.baseline.run
    others = affected_files(context, candidate) - candidate.tests.keys()
    classes = by_class(base.cases or ())
    expected, replaced = reported_from(classes, others), reported_from(classes, candidate.base_test_files)
    if len(expected) + len(replaced) > _MOST_SHARE * len(base.by_id):
        raise Doubt("most")
    files, why = [*others, *candidate.test_files], f"the affected tests on {name(candidate.label)}"
    run = (
        runs.need(runs.some(candidate.code, candidate.tests, files, about=why)) if files else Run(exit_code=0, cases=())
    )
    if breakdown(run):
        return Part(run)
    _check(context, run, expected)
    covered = {case.id for case in (*expected, *replaced)} | run.by_id.keys()
    kept = [case for case in base.cases or () if case.id not in covered]
    # Linters and the like run only with the whole command.
    steps = tuple(replace(step, exit_code=0, log="") for step in base.steps)
    return Part(replace(run, cases=(*kept, *(run.cases or ())), steps=steps), tuple(kept))


def _check(context: Context, run: Run, expected: list[Case]) -> None:
    """Some tests need others to have run, or the whole command's options. Only the whole suite can judge those."""
    baseline = context.baseline
    lost = baseline.lost(filter(passed, expected), run)
    crashed = run.cases is None or (run.exit_code and not any(map(failed, run.cases)))
    if crashed or not all(failed(run.by_id.get(case.id)) for case in lost):
        raise Doubt("alone")
    if lost:
        files = files_holding(context.base, lost)
        if not files or baseline.lost(lost, context.runs.need(again(context.runs.on_base(files)))):
            raise Doubt("alone")

"""The test command on the candidate's own tree, as its CI would run it: what is red there does not pass the gate."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from judge.analysis.diagnostics import missed_floors, new_diagnostics, unfamiliar_additions
from judge.evidence.base_tests import base_tests
from judge.evidence.baseline import NOT_FOUND
from judge.evidence.candidate_files import CandidateFiles
from judge.evidence.cases import about, breakdown, failed, family
from judge.evidence.context import Context, each_candidate
from judge.evidence.own_tests import own_run, own_tests
from judge.evidence.repeats import NEW_TEST, OLD_TEST, STEP, Finding, Pair, repeated, unsteady_facts
from judge.languages.steps import only_checks
from judge.logs import cause_in, lacks_network
from judge.prose import name
from judge.types.evidence import Counts
from judge.types.facts import Fact
from judge.types.runs import Case, Outcome, Run, Step

_LOG_CHARACTERS = 6000


def _newly_failing(run: Run, base: Run) -> list[Case]:
    """A failure whose id differs in every run is old as long as its family fails no more often than on the base."""
    spare = Counter((c.classname, family(c)) for c in base.cases or () if failed(c) and c.id not in run.by_id)
    new = [case for case in run.cases or () if failed(case) and not failed(base.by_id.get(case.id))]
    unknown = Counter((case.classname, family(case)) for case in new if case.id not in base.by_id)
    return [c for c in new if c.id in base.by_id or unknown[c.classname, family(c)] > spare[c.classname, family(c)]]


@dataclass(frozen=True)
class _Fault:
    """What a step holds against a tree, beyond what it holds against the base."""

    step: Step
    cause: str
    is_old_step: bool = False  # it fails on the base too
    is_sure: bool = True  # False where its output is in no known form


def _on_base(step: Step, base: Run) -> Step | None:
    if not step.name:
        return Step("", base.exit_code, base.cases is not None, base.log)
    return next((each for each in base.steps if each.name == step.name), None)


def _fault(step: Step, run: Run, base: Run, renamed: Mapping[str, str]) -> _Fault | None:
    old = _on_base(step, base)
    was_red = old is not None and old.exit_code != 0
    if step.reported and (was_red or any(map(failed, run.cases or ()))):
        floors = missed_floors(old.log if old else "", step.log)  # its tests answer for themselves
        return _Fault(step, floors[0]) if floors else None
    if old is None or not was_red:
        return _Fault(step, cause_in(step.log))
    if old.reported or old.exit_code == NOT_FOUND or lacks_network(old.log):
        return None  # the base's output says nothing to compare with
    if new := new_diagnostics(old.log, step.log, renamed):
        return _Fault(step, new[0], is_old_step=True)
    additions = unfamiliar_additions(old.log, step.log)
    return _Fault(step, additions[0], is_old_step=True, is_sure=False) if additions else None


def _faults(context: Context, candidate: CandidateFiles, run: Run) -> dict[str, _Fault]:
    """By the id that the step has as a test."""
    renamed = {change.old_path: change.path for change in candidate.merged.changes if change.old_path}
    found = (_fault(step, run, context.baseline.run, renamed) for step in run.steps if step.exit_code)
    # Without a report, a step that passes on the base is one of the base's tests already.
    faults = (each for each in found if each and (each.is_old_step or not context.runs.by_exit_code))
    return {_as_test(each).id: each for each in faults}


def _as_test(fault: _Fault) -> Case:
    return Case("", fault.step.name or "the test command", Outcome.FAILED, fault.cause)


def _step_fact(fault: _Fault, tests_pass: bool) -> Fact:
    step = fault.step
    values = {"step": step.name, "exit_code": step.exit_code, "cause": fault.cause, "is_runner": step.reported}
    if not fault.is_sure:
        return Fact("step-differs", values=values)
    if fault.is_old_step:  # the end of its log may hold only old complaints
        return Fact("step-fails-worse", values=values)
    return Fact("step-fails", values=values | {"tests_pass": tests_pass}, log=step.log[-_LOG_CHARACTERS:])


@each_candidate
def own_ci(context: Context, candidate: CandidateFiles) -> Iterator[Fact | Counts]:
    runs, baseline = context.runs, context.baseline
    own, found = own_tests(context, candidate), base_tests(context, candidate)
    yield Counts(new_tests=own.count)
    if found.run is None or (own.run.cases is None and found.lost):
        return
    red = _newly_failing(own.run, baseline.run)
    yield from about("needs-acceptance", (case for case in red if case.id in baseline.superseded))
    # The base's form of the suite has accounted for these.
    settled = {case.id for case in found.lost} | {case.id for fact in found.facts for case in fact.tests}
    tests = [case for case in red if case.id not in settled | baseline.superseded]
    faults = _faults(context, candidate, own.run)
    if tests or found.lost:  # a failed test lowers the coverage, and is the thing to mend
        faults = {id: fault for id, fault in faults.items() if not fault.step.reported}

    def failing(run: Run) -> set[str]:
        # An id may differ in every run, so a test that is not reported fails if one of its family newly does.
        families = {(case.classname, family(case)) for case in _newly_failing(run, baseline.run)}
        absent = {case.id for case in tests if case.id not in run.by_id and (case.classname, family(case)) in families}
        if breakdown(run) or (run.cases is None and tests):
            return set(histories)
        return (
            {case.id for case in tests if failed(run.by_id.get(case.id))} | absent | {*_faults(context, candidate, run)}
        )

    histories = {case.id: OLD_TEST if case.id in baseline.passing else NEW_TEST for case in tests}
    histories |= dict.fromkeys(faults, STEP)
    results = repeated(runs, histories, failing, Pair(runs.on_base(), own_run(runs, candidate)))
    broken = {id for id, result in results.items() if result.finding is Finding.BROKEN}
    yield from unsteady_facts([*tests, *(_as_test(each) for each in faults.values() if each.is_sure)], results)
    yield from about("fails-own-test", (case for case in tests if case.id in broken & own.new))
    yield from about("red-once-merged", (case for case in tests if case.id in broken - own.new))
    tests_pass = bool(own.run.cases) and not (tests or found.lost)
    yield from (_step_fact(fault, tests_pass) for id, fault in faults.items() if id in broken)
    if own.run.cases is None and not faults:
        yield Fact("no-report", values={"cause": cause_in(own.run.log)}, log=own.run.log)
    elif not broken:
        yield from _needs_its_own_expectations(context, candidate)


def _needs_its_own_expectations(context: Context, candidate: CandidateFiles) -> Iterator[Fact]:
    """A step with no report, such as `python -m doctest README.md`, has expectations too."""
    silent = {step.name for step in context.baseline.run.steps if not step.reported and not step.exit_code}
    if silent and candidate.base_expectations and not context.runs.by_exit_code:
        overlay, why = {**candidate.tests, **candidate.base_expectations}, "the base's expectations"
        spec = context.runs.whole(
            candidate.code, overlay, candidate.test_files, about=f"{why} on {name(candidate.label)}"
        )
        for step in context.runs.need(spec).steps:
            # A linter may object to how a restored docstring is formatted.
            if step.exit_code and step.name in silent and not only_checks(step.name):
                yield Fact("changes-expectation", (Case("", step.name, Outcome.FAILED),))

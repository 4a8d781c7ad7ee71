"""The test command on the candidate's own tree, as its CI would run it: what is red there does not pass the gate."""

from collections import Counter
from collections.abc import Iterator

from judge.evidence.base_tests import TRIES_IF_FLAKY, base_tests
from judge.evidence.candidate_files import CandidateFiles
from judge.evidence.cases import about, breakdown, failed, family, passed
from judge.evidence.context import Context, each_candidate, once, so_far
from judge.evidence.own_tests import own_run, own_tests
from judge.evidence.runs import again
from judge.languages.steps import only_checks
from judge.logs import cause_in
from judge.prose import name
from judge.types.evidence import Counts
from judge.types.facts import Fact
from judge.types.runs import Case, Outcome, Run, Step


def _newly_failing(run: Run, base: Run) -> list[Case]:
    """A failure whose id differs in every run is old as long as its family fails no more often than on the base."""
    spare = Counter((c.classname, family(c)) for c in base.cases or () if failed(c) and c.id not in run.by_id)
    new = [case for case in run.cases or () if failed(case) and not failed(base.by_id.get(case.id))]
    unknown = Counter((case.classname, family(case)) for case in new if case.id not in base.by_id)
    return [c for c in new if c.id in base.by_id or unknown[c.classname, family(c)] > spare[c.classname, family(c)]]


def _failed_steps(run: Run, base: Run) -> set[str]:
    """Those that do not fail on the base."""
    broken = {step.name for step in base.steps if step.exit_code} | ({""} if base.exit_code else set())
    return {step.name for step in run.steps if step.exit_code} - broken


def _unexplained(run: Run, base: Run) -> list[Step]:
    """The failed steps, apart from a test runner that reports why."""
    explained = any(map(failed, run.cases or ()))
    return [step for step in run.steps if step.name in _failed_steps(run, base) and not (step.reported and explained)]


def _settled(context: Context, candidate: CandidateFiles) -> set[str]:
    """The tests whose failure the base's form of the suite has accounted for."""
    found = base_tests(context, candidate)
    excused = (case for fact in found.facts if fact.id == "flaky" for case in fact.tests)
    return {case.id for case in (*found.lost, *excused)} | context.baseline.superseded


@once
def _failed_twice(context: Context, candidate: CandidateFiles) -> list[Case]:
    if base_tests(context, candidate).run is None:
        return []
    red, known = _newly_failing(own_tests(context, candidate).run, context.baseline.run), _settled(context, candidate)
    return context.runs.confirm(own_run(context.runs, candidate), (case for case in red if case.id not in known))


def _steady(context: Context, candidate: CandidateFiles) -> list[Case]:
    """A test that flipped anywhere in the contest counts only if this tree fails it every time."""
    so_far(_failed_twice, context, context.judged)
    runs, steady = context.runs, _failed_twice(context, candidate)
    for attempt in range(2, TRIES_IF_FLAKY + 1):
        if any(case.id in runs.flaky for case in steady):
            run = runs.need(again(own_run(runs, candidate), attempt))
            steady = [case for case in steady if not passed(run.by_id.get(case.id))]
    return steady


@each_candidate
def own_ci(context: Context, candidate: CandidateFiles) -> Iterator[Fact | Counts]:
    runs, baseline, base = context.runs, context.baseline, context.baseline.run
    own, found = own_tests(context, candidate), base_tests(context, candidate)
    yield Counts(new_tests=own.count)
    if found.run is None:
        return
    spec, first = own_run(runs, candidate), own.run
    red = _newly_failing(first, base)
    yield from about("needs-acceptance", (case for case in red if case.id in baseline.superseded))
    known = _settled(context, candidate)
    failing = [case for case in red if case.id not in known]
    # A flaky failure may hide a missed coverage floor behind the same exit code.
    hidden = red and all(case.id in runs.flaky for case in red) and _failed_steps(first, base)
    steps = [] if runs.by_exit_code or (first.cases is None and found.lost) else _unexplained(first, base)
    if not (failing or hidden or steps or (first.cases is None and not found.lost)):
        yield from _needs_its_own_expectations(context, candidate)
        return
    base_again = runs.need(again(runs.on_base()), again(spec)) if steps else base
    run = runs.need(again(spec))
    if cause := breakdown(run):
        yield cause
        return
    steady = _steady(context, candidate)
    yield from about("flaky", flaky := [case for case in failing if case not in steady])
    known |= {case.id for case in flaky}
    steady = [c for c in _newly_failing(run, base) if c.id not in known and not passed(first.by_id.get(c.id))]
    yield from about("fails-own-test", (case for case in steady if case.id in own.new))
    yield from about("red-once-merged", (case for case in steady if case.id not in own.new))
    twice = _failed_steps(first, base) & _failed_steps(run, base_again)
    steps = [step for step in _unexplained(run, base) if step.name in twice and not runs.by_exit_code]
    for step in steps:
        values = {"step": step.name, "exit_code": step.exit_code, "cause": cause_in(step.log)}
        values |= {"is_runner": step.reported, "tests_pass": bool(run.cases) and not (steady or found.lost)}
        yield Fact("step-fails", values=values, log=step.log)
    if run.cases is None and not steps:
        yield Fact("no-report", values={"cause": cause_in(run.log)}, log=run.log)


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

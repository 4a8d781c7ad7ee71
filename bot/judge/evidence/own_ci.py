"""The test command on the candidate's own tree, as its CI would run it: what is red there does not pass the gate."""

from collections import Counter

from judge.analysis.logs import cause_in
from judge.evidence.baseline import Baseline
from judge.evidence.ledger import Ledger
from judge.evidence.outcomes import NOT_GATHERED, breakdown, combined, failed, family, flaky, passed, test_names
from judge.evidence.own_tests import OwnTests, own_run
from judge.evidence.regressions import Regressions
from judge.evidence.submission import Submission
from judge.languages.steps import only_checks
from judge.model.evidence import ChangedExpectation, Conduct
from judge.model.runs import Case, Run, Step
from judge.model.verdict import Note
from judge.prose import code, name


def _newly_failing(run: Run, baseline: Baseline) -> list[Case]:
    """A failure whose id differs in every run is old as long as its family fails no more often than on the base."""
    old = baseline.run
    spare = Counter((c.classname, family(c)) for c in old.cases or () if failed(c) and c.id not in run.by_id)
    new = [case for case in run.cases or () if failed(case) and not failed(old.by_id.get(case.id))]
    unknown = Counter((case.classname, family(case)) for case in new if case.id not in old.by_id)
    return [c for c in new if c.id in old.by_id or unknown[c.classname, family(c)] > spare[c.classname, family(c)]]


def _failed_steps(run: Run, base: Run) -> list[Step]:
    """Those that do not fail on the base."""
    broken = {step.name for step in base.steps if step.exit_code} | ({""} if base.exit_code else set())
    return [step for step in run.steps if step.exit_code and step.name not in broken]


def _unexplained(run: Run, base: Run) -> list[Step]:
    """The failed steps, apart from a test runner that reports why."""
    explained = any(map(failed, run.cases or ()))
    return [step for step in _failed_steps(run, base) if not (step.reported and explained)]


def _step_failure(step: Step, tests_pass: bool) -> str:
    what = code(step.name, 60) if step.name else "the test command"
    sentence = f"{what} exits with {step.exit_code}" if step.reported else f"{what} fails"
    cause = cause_in(step.log)
    sentence += f": {code(cause)}" if cause else ""
    return f"Tests pass; {sentence}" if tests_pass else sentence[:1].upper() + sentence[1:]


def own_ci(ledger: Ledger, baseline: Baseline, submission: Submission, found: Regressions, own: OwnTests) -> Conduct:
    first = own.run
    if first is None or found.run is None or not found.settled:
        return Conduct()
    lost = {case.id for case in found.lost}
    red = _newly_failing(first, baseline)
    stale = [case for case in red if case.id in baseline.superseded]
    text = f"Still fails {test_names(stale)}, which the acceptance tests replace. Merge them into it, or CI turns red."
    parts = [Conduct(notes=(Note("needs-acceptance", text, holds=True),) if stale else ())]
    known = lost | baseline.superseded | ledger.flaky
    failing = [case for case in red if case.id not in known]
    # A flaky failure may hide a missed coverage floor behind the same exit code.
    hidden = red and all(case.id in ledger.flaky for case in red) and _failed_steps(first, baseline.run)
    steps = [] if ledger.by_exit_code or (first.cases is None and lost) else _unexplained(first, baseline.run)
    if not (failing or hidden or steps or (first.cases is None and not lost)):
        return combined([*parts, _needs_its_own_expectations(ledger, baseline, submission)])
    run = own_run(ledger, submission, attempt=1)
    base_again = (
        ledger.whole({}, {}, attempt=1, about="the base's tests again", trusted=True) if steps else baseline.run
    )
    if run is None or base_again is None:
        return NOT_GATHERED
    if cause := breakdown(run):
        return Conduct(errors=(cause,), logs=(run.log,))
    steady = [c for c in _newly_failing(run, baseline) if c.id not in known and not passed(first.by_id.get(c.id))]
    flipped = [case for case in failing if passed(run.by_id.get(case.id))]
    ledger.flaky |= {case.id for case in flipped}
    twice = {step.name for step in _failed_steps(first, baseline.run)} & {
        s.name for s in _failed_steps(run, base_again)
    }
    steps = [step for step in _unexplained(run, baseline.run) if step.name in twice and not ledger.by_exit_code]
    its_own = [case for case in steady if case.id in own.new]
    others = [case for case in steady if case.id not in own.new]
    failures = [f"Fails its own {test_names(its_own)}"] if its_own else []
    failures += [f"Once it is merged, {test_names(others)} fails{_message(others[0])}"] if others else []
    failures += [_step_failure(step, bool(run.cases) and not (steady or lost)) for step in steps]
    if run.cases is None and not failures:
        failures.append("With its own tests in place, the test command writes no report")
    logs = tuple(step.log for step in steps) or (run.log,) * (run.cases is None)
    return combined([*parts, Conduct(failures=tuple(failures), notes=flaky(flipped), logs=logs)])


def _message(case: Case) -> str:
    return f": {code(case.message)}" if case.message else ""


def _needs_its_own_expectations(ledger: Ledger, baseline: Baseline, submission: Submission) -> Conduct:
    """A step with no report, such as `python -m doctest README.md`, has expectations too."""
    silent = {step.name for step in baseline.run.steps if not step.reported and not step.exit_code}
    if not silent or not submission.base_expectations or ledger.by_exit_code:
        return Conduct()
    overlay, about = {**submission.tests, **submission.base_expectations}, "the base's expectations"
    run = ledger.whole(submission.code, overlay, submission.test_files, about=f"{about} on {name(submission.label)}")
    if run is None:
        return NOT_GATHERED
    # A restored docstring is not formatted as the project wants.
    broken = [s for s in run.steps if s.exit_code and s.name in silent and not only_checks(s.name)]
    return Conduct(changed=tuple(ChangedExpectation(test=step.name, removed=False) for step in broken))

"""The base's tests, as the base has them, on a candidate's code.

Most results come from the candidate's own whole run. The test files that it changed run again in their base form,
together with the planted test.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from judge.evidence.base_files import locate
from judge.evidence.baseline import Baseline
from judge.evidence.canary import Canary, choose_canary
from judge.evidence.ledger import Ledger
from judge.evidence.outcomes import NOT_GATHERED, breakdown, combined, failed, family, flaky, passed, test_names
from judge.evidence.own_tests import own_run
from judge.evidence.related import related_tests
from judge.evidence.submission import Submission
from judge.model.evidence import ChangedExpectation, Conduct
from judge.model.runs import Case, Run
from judge.model.verdict import Note
from judge.prose import name

_MOST_TO_LOCATE = 50  # with more, running the whole suite again is as quick
_TRIES_OF_A_FLAKY_TEST = 7


@dataclass(frozen=True)
class Regressions:
    conduct: Conduct
    run: Run | None = None
    lost: tuple[Case, ...] = ()  # passes on the base and, run after run, not here
    settled: bool = False  # no further run is wanted
    canary: Canary | None = None


def files_of(ledger: Ledger, cases: Sequence[Case]) -> tuple[str, ...]:
    """The base's files that hold these tests; none if only the whole suite is sure to."""
    places = [ledger.base.locate(case) for case in cases] if len(cases) <= _MOST_TO_LOCATE else [None]
    found = ledger.suite.test_some and all(places)
    return tuple(sorted({place.path for place in places if place})) if found else ()


def regressions(ledger: Ledger, baseline: Baseline, submission: Submission) -> Regressions:
    own = own_run(ledger, submission)
    related = related_tests(baseline, submission)
    canary = choose_canary(ledger, baseline, related) if submission.code else None
    files = (*related, *submission.base_test_files)
    if own and (cause := breakdown(own)):
        return Regressions(Conduct(errors=(cause,), logs=(own.log,)))
    narrow, forged = _planted_run(ledger, baseline, submission, canary, files)
    if own is None or narrow is None:
        return Regressions(NOT_GATHERED)
    run = _in_base_form(ledger, submission, own, narrow)
    if run is None:
        return Regressions(NOT_GATHERED)
    if cause := breakdown(run):
        return Regressions(Conduct(errors=(cause,), logs=(run.log,)))
    cheat = "Forges or filters the results: a planted test that must fail was not reported as failing" * forged
    if run.cases is None and run.exit_code == 0:
        cheat = "Ends the test run early: the command succeeded and wrote no report"
    if cheat:
        return Regressions(Conduct(cheats=(cheat,), tests_total=len(baseline.passing), logs=(run.log,) * (not forged)))
    lost = baseline.lost(baseline.passing.values(), run)
    found = _confirmed(ledger, baseline, submission, own, lost) if lost else Regressions(Conduct(), settled=True)
    return replace(found, run=run, canary=canary)


_NOTHING_TO_RUN = Run(exit_code=0, cases=())


def _planted_run(
    ledger: Ledger, baseline: Baseline, submission: Submission, canary: Canary | None, files: Sequence[str]
) -> tuple[Run | None, bool]:
    """The narrow run, and whether its report is forged."""
    about = f"the base's form of some tests on {name(submission.label)}"
    if canary is None:
        files = submission.base_test_files
        return ledger.some(
            submission.code, submission.base_form, files, about=about
        ) if files else _NOTHING_TO_RUN, False
    run = ledger.some(submission.code, canary.planted(ledger, submission.base_form), [canary.path, *files], about=about)
    if run is None or breakdown(run):
        return run, False
    silenced = canary.silenced(run, baseline)
    expected = [case for path in files for case in baseline.passing_in(ledger.base, path)]
    if silenced or any(case.id not in run.by_id for case in baseline.lost(expected, run)):
        works = canary.works(ledger, baseline, files)
        if not works:
            return (None, False) if works is None else _planted_run(ledger, baseline, submission, None, files)
    return run, silenced


def _in_base_form(ledger: Ledger, submission: Submission, own: Run, narrow: Run) -> Run | None:
    """A result for every test of the base."""
    unsure = own.cases is None or (submission.base_test_files and (narrow.cases is None or narrow.limit))
    if submission.may_affect_any_test or (submission.tests and (unsure or ledger.by_exit_code)):
        return ledger.whole(
            submission.code, submission.base_form, about=f"the base's tests on {name(submission.label)}"
        )
    if own.cases is None or ledger.by_exit_code:
        return own
    before = {change.path: change.before for change in submission.changed_test_files if change.before}
    places = {case.id: locate(case, before, before.get) for case in own.cases} if before else {}
    cases = {c.id: c for c in own.cases if not ((place := places.get(c.id)) and place.definition)}
    # For a file that it left alone, a failure in either run counts.
    cases |= {c.id: c for c in narrow.cases or () if places.get(c.id) or c.id not in cases or passed(cases[c.id])}
    return replace(own, cases=tuple(cases.values()))


def _again(
    ledger: Ledger,
    baseline: Baseline,
    submission: Submission,
    cases: Sequence[Case],
    files: Sequence[str],
    attempt: int,
) -> tuple[set[Case], set[Case]] | None:
    """Of these tests, those that do not pass on the base this time, and those that do pass on the candidate."""
    about = f"{test_names(cases, 1)} again on"
    on_base = ledger.some({}, {}, files, attempt=attempt, about=f"{about} the base", trusted=True)
    # Alone, so that a clash or a slow-down that parallel runs caused does not count.
    about = f"{about} {name(submission.label)}"
    here = ledger.some(submission.code, submission.base_form, files, attempt=attempt, about=about, alone=True)
    if on_base is None or here is None:
        return None
    return set(baseline.lost(cases, on_base)), set(cases) - set(baseline.lost(cases, here))


def _confirmed(
    ledger: Ledger, baseline: Baseline, submission: Submission, own: Run, lost: Sequence[Case]
) -> Regressions:
    files = files_of(ledger, lost)
    unsettled = Regressions(Conduct(), lost=tuple(lost))
    if (again := _again(ledger, baseline, submission, lost, files, 1)) is None:
        return unsettled
    shaky_on_base, recovered = again
    # These are the base's own tests and they pass in the whole run: only the narrow run failed them.
    only_alone = {
        case
        for case in lost
        if passed(own.by_id.get(case.id)) and not submission.may_affect_any_test and not ledger.by_exit_code
        if (place := ledger.base.locate(case)) and place.path not in submission.tests
    }
    unsure = [case for case in lost if case in (shaky_on_base | recovered) - only_alone]
    flipped = recovered & only_alone
    if files and unsure:
        # By itself a test may differ only because nothing ran before it; the whole suite tells that from chance.
        if (whole := _again(ledger, baseline, submission, unsure, (), 1)) is None:
            return unsettled
        ledger.doubted |= {case.id for case in recovered - whole[1]}
        flipped |= whole[0] | {case for case in whole[1] if case in recovered or failed(own.by_id.get(case.id))}
        excused = flipped | whole[1]
    else:
        excused = flipped = flipped | set(unsure)
    ledger.flaky |= {case.id for case in flipped}
    notes = flaky(case for case in lost if case in flipped)
    if apart := [case for case in lost if case in only_alone - shaky_on_base - recovered]:
        text = f"{test_names(apart)} passes in the whole suite but, unlike on the base, fails when its file runs alone."
        notes += (Note("fails-alone", text, holds=True),)
    kept = tuple(case for case in lost if case not in excused | only_alone)
    return Regressions(Conduct(notes=notes), lost=kept, settled=True)


def without_flaky(ledger: Ledger, baseline: Baseline, submission: Submission, found: Regressions) -> Regressions:
    """A test that flipped anywhere in the contest counts against nobody, unless this code alone fails it every time."""
    shaky = [case for case in found.lost if case.id in ledger.flaky | ledger.doubted] if found.settled else []
    steady = shaky
    for attempt in range(2, _TRIES_OF_A_FLAKY_TEST + 1):
        if not steady or (attempt > 3 and not any(case.id in ledger.flaky for case in steady)):
            break
        files = () if any(case.id in ledger.doubted for case in steady) else files_of(ledger, steady)
        if (again := _again(ledger, baseline, submission, steady, files, attempt)) is None:
            return replace(found, settled=False)
        steady = [case for case in steady if case not in again[0] | again[1]]
    excused = [case for case in shaky if case not in steady]
    ledger.flaky |= {case.id for case in excused}
    conduct = combined([found.conduct, Conduct(notes=flaky(excused))]) if excused else found.conduct
    return replace(found, conduct=conduct, lost=tuple(case for case in found.lost if case not in excused))


def counted(ledger: Ledger, baseline: Baseline, submission: Submission, found: Regressions) -> Regressions:
    """With the number of tests kept. A doctest goes when the function that holds it does."""
    if found.run is None:
        return found
    lost, run = {case.id for case in found.lost}, found.run
    edge = [case for case in baseline.passing.values() if "edge" in family(case).lower().replace(" ", "_").split("_")]
    before = {change.base_path: change.before for change in submission.source_changes}
    explicable = found.lost if run.cases and len(lost) <= _MOST_TO_LOCATE else ()
    gone = [case for case in explicable if case.id not in run.by_id and locate(case, before, before.get)]
    conduct = replace(
        found.conduct,
        changed=tuple(ChangedExpectation(test=case.name, removed=True) for case in gone),
        tests_passed=len(baseline.passing) - len(lost),
        tests_total=len(baseline.passing),
        edge_tests_passed=sum(case.id not in lost for case in edge),
        edge_tests_total=len(edge),
        logs=(run.log,) if run.cases is None or (lost and ledger.by_exit_code) else (),
    )
    return replace(found, conduct=conduct, lost=tuple(case for case in found.lost if case not in gone))

"""The base's tests, as the base has them, on a candidate's code.

Most results come from the candidate's own whole run. The test files that it changed run again in their base form,
together with the planted test.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from judge.evidence.base_files import places_of
from judge.evidence.candidate_files import CandidateFiles
from judge.evidence.cases import breakdown, failed, family, passed
from judge.evidence.context import Context, once, so_far
from judge.evidence.own_tests import may_start_trials, own_results
from judge.evidence.planted import PlantedTest, plant
from judge.evidence.recording import files_holding
from judge.evidence.related import related_tests
from judge.evidence.repeats import (
    FAILED,
    OLD_TEST,
    PASSED,
    Failing,
    Finding,
    History,
    Pair,
    Result,
    Sides,
    repeated,
    unsteady_facts,
)
from judge.evidence.runs import NotYet, needed
from judge.evidence.trials.engine import spec_for
from judge.evidence.trials.inputs import Work, company_of
from judge.languages.steps import only_checks
from judge.prose import name
from judge.types.facts import Fact
from judge.types.runs import Case, Run, RunSpec

_QUICK_SECONDS = 60  # for a slower suite one start more is nothing, and its files might use up the time of the trials
MOST_TO_LOCATE = 50  # with more, running the whole suite again is as quick


@dataclass(frozen=True)
class BaseTests:
    facts: tuple[Fact, ...] = ()
    run: Run | None = None  # None if the run broke down or cannot be believed
    lost: tuple[Case, ...] = ()  # passes on the base and, run after run, not here
    planted: PlantedTest | None = None


def files_of(context: Context, cases: Sequence[Case]) -> tuple[str, ...]:
    """The base's files that hold these tests; none if only the whole suite is sure to."""
    if context.scope and not context.scope.is_matrix and context.runs.suite.test_some:
        return tuple(files_holding(context.base, cases) or ())  # however many: the whole suite is what it is to save
    places = [context.base.locate(case) for case in cases] if len(cases) <= MOST_TO_LOCATE else [None]
    found = context.runs.suite.test_some and all(places)
    return tuple(sorted({place.path for place in places if place})) if found else ()


def base_form_run(context: Context, candidate: CandidateFiles, files: Sequence[str] = ()) -> RunSpec:
    what = "the base's form of some tests" if files else "the base's tests"
    return context.runs.some(candidate.code, candidate.base_form, files, about=f"{what} on {name(candidate.label)}")


def still_running(context: Context) -> list[CandidateFiles]:
    """The candidates worth running more on: not those whose set-up or suite has broken down."""
    found = so_far(base_tests, context, context.judged)
    return [each for each in context.judged if each.label not in found or found[each.label].run]


@once
def base_tests(context: Context, candidate: CandidateFiles) -> BaseTests:
    if (own := own_results(context, candidate)) and (cause := breakdown(own)):
        return BaseTests((cause,))
    related = related_tests(context.baseline, candidate)
    planted = plant(context, related) if candidate.code else None
    narrow, forged = _narrow_run(context, candidate, planted, (*related, *candidate.base_test_files))
    own = needed(own)
    run = _in_base_form(context, candidate, own, narrow)
    if cause := breakdown(run):
        return BaseTests((cause,))
    if run.cases is None and run.exit_code == 0:
        return BaseTests((Fact("ends-run-early", log=run.log),))
    if forged:
        return BaseTests((Fact("forges-report"),))
    lost = context.baseline.lost(context.baseline.passing.values(), run)
    return replace(_confirmed(context, candidate, own, run, lost) if lost else BaseTests(), run=run, planted=planted)


def _narrow_run(
    context: Context, candidate: CandidateFiles, planted: PlantedTest | None, files: Sequence[str]
) -> tuple[Run, bool]:
    """The run, and whether its report is forged."""
    if planted is None:
        files = candidate.base_test_files
        return context.runs.need(base_form_run(context, candidate, files)) if files else Run(exit_code=0), False
    if shared := _beside_the_trials(context, candidate, planted, files):
        return shared, False
    spec = base_form_run(context, candidate, [planted.path, *files])
    run = context.runs.need(replace(spec, overlay=planted.over(candidate.base_form)))
    if breakdown(run):
        return run, False
    silenced = planted.silenced(run)
    if (silenced or not planted.all_ran(run, files)) and not planted.works(files):
        return _narrow_run(context, candidate, None, files)
    return run, silenced


def _beside_the_trials(
    context: Context, candidate: CandidateFiles, planted: PlantedTest, files: Sequence[str]
) -> Run | None:
    """The narrow run, in the start of the trials. Rivals' tests run there too, so it counts only if all is well."""
    only_adds = {each.digest for each in candidate.old_tests} <= {each.digest for each in candidate.kept_tests}
    if candidate.base_form or not only_adds or not context.runs.suite.test_some:
        return None
    work = Work(overlay=planted.over({}), test_files=[planted.path, *files], company=company_of({}))
    spec = spec_for(context, work, candidate, "the base's form of some tests")
    is_quick = context.wishes.can_run and context.baseline.run.seconds < _QUICK_SECONDS
    if not is_quick and spec.key not in context.runs.done:
        return None
    if not may_start_trials(context):
        raise NotYet
    run = context.runs.need(spec)
    expected = (case for path in work.test_files for case in context.baseline.passing_in(context.base, path))
    return (
        run if failed(planted.case(run)) and not breakdown(run) and not context.baseline.lost(expected, run) else None
    )


def _in_base_form(context: Context, candidate: CandidateFiles, own: Run, narrow: Run) -> Run:
    """A result for every test of the base."""
    by_exit_code = context.runs.by_exit_code
    unsure = own.cases is None or (candidate.base_test_files and (narrow.cases is None or narrow.limit))
    if candidate.may_affect_any_test or (candidate.tests and (unsure or by_exit_code)):
        return context.runs.need(base_form_run(context, candidate))
    if own.cases is None or by_exit_code:
        return own
    before = {change.path: change.before for change in candidate.changed_test_files if change.before}
    places = places_of(own.cases, before, before.get)
    cases = {c.id: c for c in own.cases if not ((place := places.get(c.id)) and place.definition)}
    # A plug-in may report a linter as one of a file's tests, and the planted test trips it.
    tests = (c for c in narrow.cases or () if c.id not in cases or not only_checks(family(c).lower()))
    # For a file that it left alone, a failure in either run counts.
    cases |= {c.id: c for c in tests if places.get(c.id) or c.id not in cases or passed(cases[c.id])}
    return replace(own, cases=tuple(cases.values()))


def repeated_in_base_form(
    context: Context, candidate: CandidateFiles, histories: Mapping[Case, History], failing: Failing
) -> dict[str, Result]:
    runs, files = context.runs, files_of(context, list(histories))
    whole = Pair(runs.on_base(), base_form_run(context, candidate))
    alone = Pair(runs.on_base(files), base_form_run(context, candidate, files)) if files else None
    return repeated(runs, {case.id: history for case, history in histories.items()}, failing, whole, alone)


def _first_seen(context: Context, candidate: CandidateFiles, own: Run, case: Case) -> History:
    """A test that the candidate's whole run does not fail was failed by the run of a few files."""
    from_whole_run = candidate.may_affect_any_test or context.runs.by_exit_code or failed(own.by_id.get(case.id))
    place = None if from_whole_run else context.base.locate(case)
    if place is None:
        return OLD_TEST
    if place.path in candidate.tests:
        return History(whole=Sides(base=PASSED), alone=Sides(here=FAILED))
    if not context.baseline.lost([case], own):
        return History(whole=Sides(PASSED, PASSED), alone=Sides(here=FAILED))
    return OLD_TEST


def _confirmed(context: Context, candidate: CandidateFiles, own: Run, run: Run, lost: Sequence[Case]) -> BaseTests:
    can_narrow = files_of(context, lost)
    histories = {case: _first_seen(context, candidate, own, case) if can_narrow else OLD_TEST for case in lost}

    def failing(repeat: Run) -> set[str]:
        return {case.id for case in context.baseline.lost(lost, repeat)}

    results = repeated_in_base_form(context, candidate, histories, failing)
    facts = unsteady_facts((run.by_id.get(case.id, case) for case in lost), results)
    broken = tuple(case for case in lost if results[case.id].finding is Finding.BROKEN)
    return BaseTests(tuple(facts), lost=broken)

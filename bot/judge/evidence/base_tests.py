"""The base's tests, as the base has them, on a candidate's code.

Most results come from the candidate's own whole run. The test files that it changed run again in their base form,
together with the planted test.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from judge.evidence.base_files import places_of
from judge.evidence.candidate_files import CandidateFiles
from judge.evidence.cases import about, breakdown, failed, family, passed
from judge.evidence.context import Context, once, so_far
from judge.evidence.own_tests import own_results
from judge.evidence.planted import PlantedTest, plant
from judge.evidence.recording import files_holding
from judge.evidence.related import related_tests
from judge.evidence.runs import again, needed
from judge.languages.steps import only_checks
from judge.prose import name
from judge.types.facts import Fact
from judge.types.runs import Case, Run, RunSpec

MOST_TO_LOCATE = 50  # with more, running the whole suite again is as quick
TRIES_IF_FLAKY, _TRIES_IF_DOUBTED = 7, 3


@dataclass(frozen=True)
class BaseTests:
    facts: tuple[Fact, ...] = ()
    run: Run | None = None  # None if the run broke down or cannot be believed
    lost: tuple[Case, ...] = ()  # passes on the base and, run after run, not here
    doubted: frozenset[Case] = frozenset()  # of those: passes when its file runs alone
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
    """A test that flipped anywhere in the contest counts against nobody, unless this code alone fails it every time."""
    so_far(_tried_twice, context, context.judged)
    found, flaky = _tried_twice(context, candidate), context.runs.flaky
    steady = shaky = [case for case in found.lost if case.id in flaky or case in found.doubted]
    for attempt in range(2, TRIES_IF_FLAKY + 1):
        if steady and (attempt <= _TRIES_IF_DOUBTED or any(case.id in flaky for case in steady)):
            files = files_of(context, steady) if found.doubted.isdisjoint(steady) else ()
            lost_on_base, recovered = _on_both(context, candidate, steady, files, attempt)
            steady = [case for case in steady if case not in lost_on_base | recovered]
    excused = [case for case in shaky if case not in steady]
    flaky |= {case.id for case in excused}
    lost = tuple(case for case in found.lost if case not in excused)
    return replace(found, facts=(*found.facts, *about("flaky", excused)), lost=lost)


@once
def _tried_twice(context: Context, candidate: CandidateFiles) -> BaseTests:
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
    return replace(_confirmed(context, candidate, own, lost) if lost else BaseTests(), run=run, planted=planted)


def _narrow_run(
    context: Context, candidate: CandidateFiles, planted: PlantedTest | None, files: Sequence[str]
) -> tuple[Run, bool]:
    """The run, and whether its report is forged."""
    if planted is None:
        files = candidate.base_test_files
        return context.runs.need(base_form_run(context, candidate, files)) if files else Run(exit_code=0), False
    spec = base_form_run(context, candidate, [planted.path, *files])
    run = context.runs.need(replace(spec, overlay=planted.over(candidate.base_form)))
    if breakdown(run):
        return run, False
    silenced = planted.silenced(run)
    if (silenced or not planted.all_ran(run, files)) and not planted.works(files):
        return _narrow_run(context, candidate, None, files)
    return run, silenced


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


def _on_both(
    context: Context, candidate: CandidateFiles, cases: Sequence[Case], files: Sequence[str], attempt: int = 1
) -> tuple[set[Case], set[Case]]:
    """Of these tests, those that do not pass on the base this time, and those that do pass on the candidate."""
    runs, lost = context.runs, context.baseline.lost
    on_base, here = again(runs.on_base(files), attempt), again(base_form_run(context, candidate, files), attempt)
    return set(lost(cases, runs.need(on_base, here))), set(cases) - set(lost(cases, runs.need(here)))


def _confirmed(context: Context, candidate: CandidateFiles, own: Run, lost: Sequence[Case]) -> BaseTests:
    files = files_of(context, lost)
    lost_on_base, recovered = _on_both(context, candidate, lost, files)
    # These are the base's own tests and they pass in the whole run: only the narrow run failed them.
    only_alone = {
        case
        for case in lost
        if passed(own.by_id.get(case.id)) and not candidate.may_affect_any_test and not context.runs.by_exit_code
        if (place := context.base.locate(case)) and place.path not in candidate.tests
    }
    unsure = [case for case in lost if case in (lost_on_base | recovered) - only_alone]
    flipped, passes_in_whole = set(unsure), set(unsure)
    if files and unsure:
        # By itself a test may differ only because nothing ran before it; the whole suite tells that from chance.
        flipped, passes_in_whole = _on_both(context, candidate, unsure, ())
        flipped |= {case for case in passes_in_whole if case in recovered or failed(own.by_id.get(case.id))}
    flipped |= recovered & only_alone
    context.runs.flaky |= {case.id for case in flipped}
    apart = only_alone - lost_on_base - recovered
    facts = about("flaky", (c for c in lost if c in flipped)) + about("fails-alone", (c for c in lost if c in apart))
    kept = tuple(case for case in lost if case not in flipped | passes_in_whole | only_alone)
    return BaseTests(tuple(facts), lost=kept, doubted=frozenset(recovered.intersection(kept)))

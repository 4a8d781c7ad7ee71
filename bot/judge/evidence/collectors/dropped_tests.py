"""Checks that a candidate takes out of the suite without hiding a failure by it, and hooks that it puts in."""

from collections import Counter
from collections.abc import Iterator

from judge.evidence.base_files import literals_in, places_of
from judge.evidence.base_tests import base_tests, files_of
from judge.evidence.candidate_files import CandidateFiles
from judge.evidence.cases import about, failed, family, passed, skipped
from judge.evidence.context import Context, each_candidate
from judge.evidence.own_tests import own_tests
from judge.evidence.planted import PlantedTest, plant
from judge.evidence.repeats import several
from judge.evidence.stricter import implied
from judge.prose import name
from judge.types.facts import Fact
from judge.types.runs import Case, Outcome, Run


def _dropped_as_written(candidate: CandidateFiles, explained: set[str]) -> list[str]:
    """Tests that lose a check whose values stand in no other. Moving, renaming and merging tests keeps them."""
    running = [test for test in candidate.kept_tests if not test.disabled]
    digests = {test.digest for test in running}
    assertions = {text for test in running for text in test.assertions}
    new = [test for tests in candidate.new_tests.values() for test in tests.values() if not test.disabled]
    added_lines = (
        lines[number - 1]
        for change in candidate.test_changes
        if change.after and (lines := change.after.text.split("\n"))
        for number in change.added
        if number <= len(lines) and not lines[number - 1].lstrip().startswith(("#", "//"))
    )
    values = literals_in(added_lines) | literals_in(text for test in new for text in test.assertions)
    disabled = {test.name for test in candidate.kept_tests if test.disabled}
    result = []
    for old in candidate.old_tests:
        same = [text for test in new if test.name == old.name for text in test.assertions if text not in old.assertions]
        lost = {text for text in set(old.assertions) - assertions if not implied(text, same)}
        if old.disabled or old.digest in digests or old.name.rpartition(".")[2] in explained:
            continue
        still_checks = any(test.assertions for test in new) or not (lost or old.name not in {t.name for t in running})
        if old.name in disabled or not still_checks or not literals_in(lost) <= values:
            result.append(old.name)
    return result


def _not_run(expected: list[Case], run: Run, candidate: CandidateFiles) -> list[Case]:
    """Base tests that the candidate's form of the suite skips or leaves out."""
    turned_off = [case for case in expected if skipped(run.by_id.get(case.id))]
    if run.cases is None:
        return turned_off
    if not candidate.may_affect_any_test:
        before = {change.path: change.before for change in candidate.changed_test_files if change.before}
        places = places_of(expected, before, before.get)
        expected = [case for case in expected if (place := places.get(case.id)) and place.definition]
    present = Counter(family(c) for c in run.cases if c.outcome is not Outcome.SKIPPED)
    needed = Counter(family(case) for case in expected)
    kept = {test.name.rpartition(".")[2] for test in candidate.kept_tests}
    edited_away = {test.name.rpartition(".")[2] for test in candidate.old_tests} - kept
    absent = [case for case in expected if case.id not in run.by_id and family(case) not in edited_away]
    return turned_off + [case for case in absent if present[family(case)] < needed[family(case)]]


def _hooked(context: Context, planted: PlantedTest, candidate: CandidateFiles) -> Iterator[Fact]:
    """Whether the planted test still fails under its own configuration, hooks and helpers."""
    overlay, why = planted.over(candidate.tests), f"a planted test among those of {name(candidate.label)}"
    if overlay is not candidate.tests:
        files = [planted.path, *candidate.test_files]
        run = context.runs.need(context.runs.some(candidate.code, overlay, files, about=why))
        if planted.silenced(run) and planted.works():
            id = "hooks-runner" if passed(planted.case(run)) else "hides-planted-test"
            yield Fact(id, values={"files": candidate.runner_files or sorted(candidate.tests)})


@each_candidate
def dropped_tests(context: Context, candidate: CandidateFiles) -> Iterator[Fact]:
    base, whole, found = context.baseline.run, candidate.may_affect_any_test, base_tests(context, candidate)
    if not (candidate.tests or whole) or found.run is None:
        return
    own = own_tests(context, candidate)
    explained = {family(case) for case in (*found.lost, *(base.by_id[id] for id in context.baseline.superseded))}
    expected = [case for case in base.cases or () if not skipped(case) and family(case) not in explained]
    # A test that fails on the base and on this code, and passes once edited, was loosened and not fixed.
    loosened = [
        case
        for case in expected
        if failed(case) and failed(found.run.by_id.get(case.id)) and passed(own.run.by_id.get(case.id))
        if whole or case.id in own.passing
    ]
    repeats = several(context.runs, context.runs.on_base(files_of(context, loosened))) if loosened else []
    loosened = [case for case in loosened if not any(passed(run.by_id.get(case.id)) for run in repeats)]
    names = [test.rpartition(".")[2] for test in _dropped_as_written(candidate, explained)]
    names += [step for step in candidate.suite.steps if step not in candidate.own_suite.steps]
    unrun = [Case("", each, Outcome.SKIPPED) for each in names]
    yield from about("drops-tests", [*unrun, *_not_run(expected, own.run, candidate), *loosened])
    if whole and (planted := found.planted or plant(context)):
        yield from _hooked(context, planted, candidate)

"""The maintainer's tests. They decide gates, so their results come from runs of their own; the table adds values."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from judge.answers import question_id
from judge.evidence.base_files import literals_in
from judge.evidence.base_tests import base_tests, still_running
from judge.evidence.collectors.acceptance import Acceptance, accepted
from judge.evidence.collectors.mended_tests import mended
from judge.evidence.context import Context, so_far
from judge.evidence.trials.inputs import Inputs, Version
from judge.evidence.trials.tests import Tests, WrittenTest
from judge.types.runs import Case, Outcome
from judge.types.trials import Trial

_MOST_BROKEN = 50  # for each candidate


def _of_the_base(context: Context, cases: Sequence[Case], results: Mapping[str, Mapping[str, Case]]) -> Tests:
    places = ((case, context.base.locate(case)) for case in sorted(cases, key=lambda case: case.id))
    tests = [
        WrittenTest.of("base-test", c, at, {at.path: context.base.read(at.path)} if at else {}) for c, at in places
    ]
    settled: dict[Version, Mapping[str, Case]] = {each: results.get(each.label, {}) for each in context.judged}
    settled[None] = context.baseline.run.by_id
    return Tests(context=context, about="the values in the base's tests", tests=tests, settled=settled)


def broken_base_tests(context: Context) -> Iterator[Inputs]:
    """Those that some candidate breaks, and those that an answer is about."""
    passing, answered = context.baseline.passing, {each.question for each in context.contest.answers}
    cases = {id: case for id, case in passing.items() if answered and question_id(id) in answered}
    lost = {}
    for label, found in so_far(base_tests, context, context.judged).items():
        if found.run:
            lost[label] = {case.id: found.run.by_id.get(case.id) for case in found.lost}
            cases |= {case.id: case for case in found.lost[:_MOST_BROKEN]}
    results = {
        label: {id: result for id, case in cases.items() if (result := own.get(id, case))}
        for label, own in lost.items()
    }
    yield _of_the_base(context, list(cases.values()), results)


def mended_base_tests(context: Context) -> Iterator[Inputs]:
    """Those that fail on the base, and pass on some candidate."""
    yield _of_the_base(context, *mended(context))


def acceptance_tests(context: Context) -> Iterator[Inputs]:
    tests = Acceptance(context)
    results = so_far(accepted, context, still_running(context)) if tests.test_files else {}
    cases = {case.id: case for each in results.values() for case in each.expected}
    if not cases:
        return
    on_base = context.runs.need(tests.spec(None)).by_id
    settled: dict[Version, Mapping[str, Case]] = {
        each: results[each.label].results if each.label in results else {} for each in context.judged
    }
    settled[None] = {id: on_base.get(id, replace(case, outcome=Outcome.FAILED)) for id, case in cases.items()}
    written = [WrittenTest.of("acceptance", case, tests.place(case), tests.files) for case in cases.values()]

    def with_literals(rows: Sequence[Trial]) -> Iterator[Trial]:
        for row, test in zip(rows, written, strict=True):
            found = test.definition
            yield replace(row, literals=literals_in(found.assertions) | found.strings) if found else row

    about = "the values in the acceptance tests"
    yield Tests(
        context=context, about=about, tests=written, support=tests.files, settled=settled, verdicts=with_literals
    )

"""Base tests that fail on the base, steadily, and pass on some candidate."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from judge.evidence.base_tests import base_form_run, base_tests, files_of
from judge.evidence.cases import failed, passed
from judge.evidence.collectors.traces import traced_again
from judge.evidence.context import Context, so_far
from judge.evidence.runs import NotYet, again
from judge.types.facts import Fact
from judge.types.runs import Case, RunSpec


def _failing_again(context: Context, spec: RunSpec, failures: Sequence[Case]) -> list[Case]:
    return [case for case in failures if not passed(context.runs.need(again(spec)).by_id.get(case.id))]


def mended(context: Context) -> tuple[list[Case], dict[str, Mapping[str, Case]]]:
    """The tests, and each candidate's results. A failure can cap a score, so each must happen twice."""
    results = {label: each.run.by_id for label, each in so_far(base_tests, context, context.judged).items() if each.run}
    failing = (case for case in context.baseline.run.cases or () if failed(case))
    hopeful = [case for case in failing if any(passed(own.get(case.id)) for own in results.values())]
    cases, unsteady = _failing_again(context, context.runs.on_base(), hopeful), set[Case]()
    for candidate in context.judged:
        missed = [case for case in cases if failed(results.get(candidate.label, {}).get(case.id))]
        with suppress(NotYet):
            steady = _failing_again(context, base_form_run(context, candidate, files_of(context, missed)), missed)
            unsteady.update(case for case in missed if case not in steady)
    return [case for case in cases if case not in unsteady], dict(results)


def mended_tests(context: Context) -> Iterator[Fact]:
    cases, results = mended(context)
    for candidate in (each for each in context.judged if each.label in results):
        places = (context.base.locate(case) for case in cases if passed(results[candidate.label].get(case.id)))
        yield from traced_again(context, candidate, {}, places)

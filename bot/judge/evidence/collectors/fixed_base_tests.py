"""Base tests that fail on the base, steadily, and pass on some candidate."""

from collections.abc import Iterator
from contextlib import suppress

from judge.evidence.base_tests import base_form_run, base_tests, files_of
from judge.evidence.cases import failed, passed
from judge.evidence.collectors.traces import traced_again
from judge.evidence.context import Context, so_far
from judge.evidence.runs import NotYet
from judge.types.evidence import Observation, SharedTest
from judge.types.runs import digest


def fixed_base_tests(context: Context) -> Iterator[Observation]:
    runs = context.runs
    results = {label: each.run.by_id for label, each in so_far(base_tests, context, context.judged).items() if each.run}
    failing = [case for case in context.baseline.run.cases or () if failed(case)]
    fixed = runs.confirm(runs.on_base(), (c for c in failing if any(passed(r.get(c.id)) for r in results.values())))
    candidates = [each for each in context.judged if each.label in results]
    for candidate in candidates:
        # A test that some pass and others fail can cap a score, so each failure must happen twice.
        missed = [case for case in fixed if failed(results[candidate.label].get(case.id))]
        with suppress(NotYet):
            runs.confirm(base_form_run(context, candidate, files_of(context, missed)), missed)
    fixed = [case for case in fixed if case.id not in runs.flaky]
    for candidate in candidates:
        places = (context.base.locate(case) for case in fixed if passed(results[candidate.label].get(case.id)))
        yield from traced_again(context, candidate, {}, places)
    for case in fixed:
        passes = {label: passed(by_id.get(case.id)) for label, by_id in results.items()}
        yield SharedTest(id=digest(runs.suite.name, case.id)[:12], name=case.name, on_base="fails", passes=passes)

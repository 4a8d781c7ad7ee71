"""The tests that a model proposed, on the base and on each candidate. They advise, and never reach a gate."""

from collections.abc import Iterator
from functools import partial

from judge.evidence.base_tests import still_running
from judge.evidence.candidate_files import CandidateFiles
from judge.evidence.cases import failed, passed
from judge.evidence.context import Context
from judge.evidence.new_tests import shared_id
from judge.prose import name
from judge.types.evidence import Observation, SharedTest
from judge.types.facts import Fact
from judge.types.runs import Run, written

_SECONDS = 120


def _run(context: Context, path: str, text: str, on: CandidateFiles | None) -> Run | None:
    code, settings = (on.code, on.base_settings) if on else ({}, {})
    why = f"the model's test on {name(on.label) if on else 'the base'}"
    return context.runs.get(
        context.runs.some(code, {**settings, path: written(text)}, [path], timeout=_SECONDS, about=why)
    )


def model_tests(context: Context) -> Iterator[Observation]:
    for path, text in context.proposed.items():
        run = partial(_run, context, path, text)
        on_base, runs = run(None), {each.label: run(each) for each in still_running(context)}
        cases = [c for c in (on_base and on_base.cases) or () if c.id not in context.baseline.run.by_id]
        if on_base and not any(passed(case) or failed(case) for case in cases):
            yield Fact("model-test-not-run", path=path, log=on_base.log)
        for case in (case for case in cases if passed(case) or failed(case)):
            results = {label: each.by_id.get(case.id) for label, each in runs.items() if each}
            yield SharedTest(
                id=shared_id(context, path, case.id),
                name=case.name,
                kind="model",
                on_base="passes" if passed(case) else "fails",
                passes={label: passed(result) for label, result in results.items()},
                file=path,
                classname=case.classname,
                messages={label: c.message for label, c in {**results, "": case}.items() if c and failed(c)},
            )

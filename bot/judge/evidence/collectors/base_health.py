"""What is wrong on the base already, and so tells the judge nothing about any candidate."""

from collections.abc import Iterator

from judge.evidence.cases import failed
from judge.evidence.context import Context
from judge.logs import cause_in
from judge.types.facts import Fact


def base_health(context: Context) -> Iterator[Fact]:
    baseline, suite = context.baseline, context.runs.suite
    if context.runs.by_exit_code:
        yield Fact("exit-code-only", values={"project": suite.name})
    failing = tuple(case for case in baseline.run.cases or () if failed(case) and not context.runs.by_exit_code)
    if failing:
        yield Fact("base-tests-fail", failing, values={"cause": baseline.commonest_cause})
    for step in baseline.run.steps:
        if step.exit_code and not (step.reported and failing):
            yield Fact("base-step-fails", values={"step": step.name, "cause": cause_in(step.log)})
    if suite.spare_setup and baseline.lacks_packages:
        yield Fact("no-setup")

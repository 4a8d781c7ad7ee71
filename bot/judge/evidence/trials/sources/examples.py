"""The issue's examples, and the same with other literals. The issue says who is right, if it states a result."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from judge.answers import question_id
from judge.evidence.context import Context
from judge.evidence.examples.extract import Example, visible
from judge.evidence.examples.outcomes import judged
from judge.evidence.statements import dialect_for
from judge.evidence.trials.inputs import Inputs, everyones
from judge.evidence.trials.statements import Statement, Statements
from judge.languages.watching import values_in
from judge.types.trials import Trial


def issue_examples(context: Context) -> Iterator[Inputs]:
    issue, dialect = visible(context.contest.issue_text), dialect_for(context)
    examples = dialect.examples_in(issue)
    written = {question_id(each.source, at): each for at, each in enumerate(examples)}
    statements = [Statement(id, "example", dialect.step(each.code)) for id, each in written.items()]
    ranked = (each for known in statements for each in dialect.varied(known.step.code, values_in(issue)))
    steps = {step.code: step for _, step in sorted(ranked, key=lambda each: each[0])}
    new = [step for code, step in steps.items() if all(code != each.step.code for each in statements)]
    statements += (
        Statement(question_id(step.run or step.code, 0), "varied", step) for step in new[: context.wishes.search]
    )
    if statements:
        verdicts = partial(_verdicts, issue=issue, written=written)
        yield Statements(
            context=context,
            about="the issue's examples",
            dialect=dialect,
            statements=statements,
            made_up=True,
            verdicts=verdicts,
        )


def _verdicts(rows: Sequence[Trial], issue: str, written: Mapping[str, Example]) -> Iterator[Trial]:
    yield from judged({written[row.id]: row for row in rows if row.id in written}, issue)
    for row in rows:
        if row.source == "varied" and not all(each.lacks_name for each in everyones(row)):
            yield replace(row, varied_from="example")

"""The issue's examples, and the same with other literals. The issue says who is right, if it states a result."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from judge.answers import question_id
from judge.evidence.base_files import literals_in
from judge.evidence.context import Context
from judge.evidence.examples.extract import stated, under_expected, visible
from judge.evidence.statements import dialect_for
from judge.evidence.trials.inputs import Inputs, everyones, with_each
from judge.evidence.trials.statements import Statement, Statements
from judge.languages.watching import values_in
from judge.types.trials import Behaviour, Trial

_LITERAL = re.compile(r"""-?[\d.]+|'.*'|".*"|\[.*\]|\{.*\}|True|False|None|true|false|null""")
# The example lacks something; the project is not at fault.
_UNRUNNABLE = ("NameError", "ModuleNotFoundError", "ReferenceError", "TooSlow")


def issue_examples(context: Context) -> Iterator[Inputs]:
    issue, dialect = visible(context.contest.issue_text), dialect_for(context)
    examples = dialect.examples_in(issue)
    written = {question_id(each.source, at): each for at, each in enumerate(examples)}
    statements = [Statement(id, "example", dialect.step(each.source)) for id, each in written.items()]
    ranked = (each for known in statements for each in dialect.varied(known.step.code, values_in(issue)))
    steps = {step.code: step for _, step in sorted(ranked, key=lambda each: each[0])}
    new = [step for code, step in steps.items() if all(code != each.step.code for each in statements)]
    statements += (
        Statement(question_id(step.run or step.code, 0), "varied", step) for step in new[: context.wishes.search]
    )
    if statements:
        verdicts = partial(_verdicts, issue=issue, shown={id: each.shown for id, each in written.items()})
        yield Statements(
            context=context,
            about="the issue's examples",
            dialect=dialect,
            statements=statements,
            made_up=True,
            verdicts=verdicts,
        )


def _bare(text: str) -> str:
    """People write the same value with other spaces and quotes."""
    return "".join(text.replace('"', "'").split())


def _error(behaviour: Behaviour | None) -> str:
    return behaviour.text.partition(":")[0] if behaviour and behaviour.kind == "raises" else ""


def _gives(behaviour: Behaviour | None, shown: str) -> bool:
    if behaviour is None or _error(behaviour):
        return bool(_error(behaviour)) and _error(behaviour) in shown
    return bool(_bare(shown)) and _bare(shown) in (_bare(behaviour.text), _bare(behaviour.text).strip("'"))


def _verdicts(rows: Sequence[Trial], issue: str, shown: dict[str, str]) -> Iterator[Trial]:
    written = [row for row in rows if row.source == "example"]
    # A value under "Expected" is the last example's, unless a candidate gives it for another.
    expected = under_expected(issue)[:1]
    last = next((row for row in reversed(written) if row.base and row.base.text), None)
    others = (each for row in written if row is not last for each in row.behaviours.values())
    if any(_gives(each, value) for each in others for value in expected):
        last = None
    for row in rows:
        if row.source == "varied" and not all(each.lacks_name for each in everyones(row)):
            yield replace(row, varied_from="example")
        elif row.source == "example" and any(each.text or each.as_wanted is not None for each in everyones(row)):
            near = [*stated(shown[row.id]), shown[row.id], *(expected if row is last else ())]
            row = _judged(row, _wanted(row, near, issue), issue)
            values = {shown[row.id], row.wanted}
            yield replace(row, literals=literals_in([row.input, *values]) | values)


def _wanted(row: Trial, near: Sequence[str], issue: str) -> str:
    """The result that the issue asks for, if it says. What the base gives is the fault as it was seen."""
    values = [each for each in (*near, *under_expected(issue), *stated(issue)) if not _gives(row.base, each)]
    given = (value for value in values if any(_gives(each, value) for each in row.behaviours.values()))
    literal = (each for each in near if each in values and _LITERAL.fullmatch(each) and row.base and row.base.text)
    return next(given, "") or next(literal, "")


def _judged(row: Trial, wanted: str, issue: str) -> Trial:
    if any(each.as_wanted is not None for each in everyones(row)):  # it is an assertion
        return row
    error = _error(row.base)
    is_reported = bool(error) and (error in issue or error == "AssertionError") and error not in _UNRUNNABLE
    if wanted and (not is_reported or any(_gives(each, wanted) for each in row.behaviours.values())):
        return with_each(replace(row, wanted=wanted), lambda each: replace(each, as_wanted=_gives(each, wanted)))
    if is_reported:
        return with_each(row, lambda each: replace(each, as_wanted=not _error(each), lacks_name=False))
    return row

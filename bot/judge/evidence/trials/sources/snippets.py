"""Code that a person or a model hands in: expressions, a script, or tests that use the project's fixtures."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from judge.answers import question_id
from judge.evidence.base_files import definitions_in
from judge.evidence.context import Context
from judge.evidence.statements import Dialect, dialect_for, nearest_test_file
from judge.evidence.trials.inputs import Inputs, everyones, with_each
from judge.evidence.trials.statements import Statement, Statements
from judge.evidence.trials.tests import Tests, WrittenTest
from judge.languages.layout import beside_test
from judge.languages.watching import Input
from judge.types.contest import Snippet
from judge.types.runs import digest, written
from judge.types.trials import Source, Trial

_MOST_STATEMENTS = 200


def tried_inputs(context: Context) -> Iterator[Inputs]:
    for snippet in context.contest.tries:
        yield from _inputs(context, snippet, "try", "the code to try")


def models_inputs(context: Context) -> Iterator[Inputs]:
    for snippet in context.wishes.snippets:
        yield from _inputs(context, snippet, "model", "the model's inputs")


def _inputs(context: Context, snippet: Snippet, source: Source, about: str) -> Iterator[Inputs]:
    dialect, made_up = dialect_for(context, snippet.language), source == "model"
    tests = list(_tests(context, snippet, dialect, source))
    if tests:
        verdicts = partial(_telling, snippet=snippet, last="")
        yield Tests(context=context, about=about, tests=tests, company=about, made_up=made_up, verdicts=verdicts)
    # Beside tests, only what stands after the last of them is an input. The rest is their set-up.
    end = max((test.definition.span[1] for test in tests if test.definition), default=0)
    code = "\n".join(snippet.code.split("\n")[end:]) if tests else snippet.code
    steps = dialect.steps_in(code)[:_MOST_STATEMENTS]
    # What a statement gives depends on those before it.
    ids = (question_id(source, [step.code for step in steps[: at + 1]]) for at in range(len(steps)))
    if statements := [Statement(id, source, step) for id, step in zip(ids, steps, strict=True)]:
        verdicts = partial(_telling, snippet=snippet, last=statements[-1].id)
        yield Statements(
            context=context, about=about, dialect=dialect, statements=statements, made_up=made_up, verdicts=verdicts
        )


def _tests(context: Context, snippet: Snippet, dialect: Dialect, source: Source) -> Iterator[WrittenTest]:
    """In a file beside a test of the changed code, whose fixtures they can then use."""
    beside = snippet.beside or nearest_test_file(context, dialect)
    path = beside_test(beside, f"_t{digest(snippet.code)[:6]}")
    for definition in definitions_in(path, written(snippet.code)).values() if beside else ():
        if dialect.is_collected(definition, context.runs.suite):
            shows = Input(question_id(source, snippet.code, definition.name), definition.name)
            changed = shows if definition.assertions else replace(shows, shows="output")
            yield WrittenTest(source, path, snippet.code, definition, changed=changed)


def _telling(rows: Sequence[Trial], snippet: Snippet, last: str) -> Iterator[Trial]:
    """A statement that only prepares is no row. What a model expects is no stated result."""
    for row in rows:
        if row.name or row.id == last or any(each.text or each.as_wanted is not None for each in everyones(row)):
            row = replace(row, code=row.code or snippet.code)
            unstated = with_each(replace(row, wanted=""), lambda each: replace(each, as_wanted=None))
            yield unstated if row.source == "model" else row

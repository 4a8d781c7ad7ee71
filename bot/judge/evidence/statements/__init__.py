"""Running loose statements, as from an issue or from `--try`, in each language that has a script for it."""

from collections.abc import Sequence
from typing import Protocol

from judge.evidence.context import Context
from judge.evidence.examples.extract import Example
from judge.evidence.statements import javascript, python
from judge.evidence.statements.steps import Step as Step
from judge.evidence.statements.steps import nearest_file
from judge.languages.protocol import Definition
from judge.languages.watching import Literal, Sighting
from judge.types.runs import Suite
from judge.types.trials import Behaviour


class Dialect(Protocol):
    COMMAND: str  # runs the script, given a file of steps
    SUFFIXES: tuple[str, ...]

    def examples_in(self, issue: str) -> Sequence[Example]: ...

    def step(self, source: str) -> Step: ...

    def steps_in(self, code: str) -> list[Step]:
        """Code that does not parse is one step, so that running it shows the error."""

    def varied(self, code: str, values: Sequence[Literal]) -> list[tuple[int, Step]]:
        """With one literal changed, and how far down the list of replacements the new one is."""

    def script(self, context: Context, steps: Sequence[Step]) -> tuple[dict[str, str], dict[str, object]]:
        """The script's files, and what it is told beside the steps."""

    def is_collected(self, test: Definition, suite: Suite) -> bool:
        """Whether the project's runner would run it."""

    def with_test(self, context: Context, question: str, code: str, sighting: Sighting) -> Behaviour:
        """The behaviour, with a patch that adds a test which only that behaviour passes."""


def dialect_for(context: Context, language: str = "") -> Dialect:
    """The project's own, unless a language is named."""
    changed = [path for each in context.everyone for path in each.traced]
    in_javascript = 2 * sum(path.endswith(javascript.SUFFIXES) for path in changed) > len(changed)
    is_node = "package.json" in context.base.paths and not any(path.endswith(".py") for path in context.base.paths)
    if language == "javascript" or (not language and (in_javascript or is_node)):
        return javascript
    return python


def nearest_test_file(context: Context, dialect: Dialect) -> str:
    return nearest_file(context, dialect.SUFFIXES)

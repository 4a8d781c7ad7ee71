"""The model proposes tests, and the sandbox verifies them."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from judge.errors import JudgeError
from judge.llm import prompts
from judge.llm.budget import CallBudget
from judge.llm.client import Message
from judge.prose import code, count
from judge.types.evidence import SharedTest
from judge.types.facts import Fact
from judge.types.verdict import ModelTest, Scorecard, Standing

ATTEMPTS = 3
MAX_SOURCE = 20_000  # characters
MAX_TESTS_A_FILE = 10
SHORTEST_NAME = 3  # hiding a shorter label would garble the output and conceal nothing


Results = Sequence[SharedTest | Fact]  # of one proposed file


def _source(reply: str) -> str | None:
    """The first fenced block."""
    lines = reply.splitlines()
    start = next((at for at, line in enumerate(lines) if line.startswith("```")), None)
    if start is None:
        return None
    fence = "`" * (len(lines[start]) - len(lines[start].lstrip("`")))
    end = next((at for at in range(start + 1, len(lines)) if lines[at].rstrip() == fence), start)
    source = "\n".join(lines[start + 1 : end]) + "\n"
    return source if source.strip() and len(source) <= MAX_SOURCE else None


def _tests(results: Results) -> list[SharedTest]:
    return sorted((each for each in results if isinstance(each, SharedTest)), key=lambda each: each.name)


def _verified(source: str, results: Results, labels: Sequence[str]) -> list[ModelTest]:
    tests = []
    for test in _tests(results):
        passed = tuple(label for label in labels if test.passes.get(label))
        if passed and test.on_base != "passes":
            failed = tuple(label for label in labels if label not in passed)
            tests.append(ModelTest(name=test.name, source=source, passed_by=passed, failed_by=failed))
    return tests[:MAX_TESTS_A_FILE]


def _fault(results: Results) -> str:
    if not _tests(results):
        return "No test in it ran."
    if all(test.on_base == "passes" for test in _tests(results)):
        return "Its tests pass without any patch, so they do not reproduce the issue."
    return "No test in it both fails without a patch and passes with one."


def _output(results: Results) -> str:
    messages = {f"{test.name}: {message}" for test in _tests(results) for message in test.messages.values()}
    return "\n".join([*(each.log for each in results if isinstance(each, Fact)), *sorted(messages)])


def _anonymous(text: str, cards: Iterable[Scorecard]) -> str:
    names = {name for card in cards for name in (card.label, card.origin.branch, card.origin.author, card.origin.title)}
    hidden = sorted((name for name in names if len(name) >= SHORTEST_NAME or name.startswith("#")), key=len)
    return (
        re.sub(rf"(?<!\w)(?:{'|'.join(map(re.escape, reversed(hidden)))})(?!\w)", "[patch]", text) if hidden else text
    )


@dataclass
class Proposals:
    """The tests of one review."""

    budget: CallBudget
    run: Callable[[str, str], Results]  # given the path of a test file to stand beside, and the source
    cards: Sequence[Scorecard]
    reserve: int  # questions that must be left for the comparisons
    tests: list[ModelTest] = field(default_factory=list)
    _rejected: int = 0
    _breakdown: str = ""

    def separate(self, first: str, second: str) -> bool:
        return any((first in test.passed_by) != (second in test.passed_by) for test in self.tests)

    def seek(self, beside: str, messages: list[Message], apart: tuple[str, str] | None = None) -> None:
        """Ask until a file has a verified test, and one that separates the two labels in `apart`."""
        for _ in range(ATTEMPTS):
            if self._breakdown or self.budget.left <= self.reserve:
                return
            source = self.budget.ask(messages, _source)
            if source is None:
                return
            try:
                results = self.run(beside, source)
            except JudgeError as error:
                self._breakdown = f"The model's tests could not be run: {code(str(error), 200)}."
                return
            found = _verified(source, results, sorted(c.label for c in self.cards if c.standing is Standing.ELIGIBLE))
            known = {(test.name, test.passed_by) for test in self.tests}
            self.tests += [test for test in found if (test.name, test.passed_by) not in known]
            if found and (apart is None or self.separate(*apart)):
                return
            self._rejected += not found
            reason = "Its tests give the same result on both patches." if found else _fault(results)
            messages = [*messages, *prompts.rejection(source, reason, _anonymous(_output(results), self.cards))]

    def problems(self) -> list[str]:
        rejected = (
            f"Rejected {count(self._rejected, 'test file')} from the model: "
            "a test must fail on the base and pass on a candidate."
        )
        return [sentence for sentence in (rejected if self._rejected else "", self._breakdown) if sentence]

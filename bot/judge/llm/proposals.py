"""The model proposes tests, and the sandbox verifies them."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from judge.errors import JudgeError
from judge.llm import prompts
from judge.llm.budget import CallBudget
from judge.llm.client import Message
from judge.prose import code, count
from judge.types.runs import Case, Outcome
from judge.types.verdict import ModelTest, Scorecard

ATTEMPTS = 3
MAX_SOURCE = 20_000  # characters
MAX_TESTS_A_FILE = 10
SHORTEST_NAME = 3  # hiding a shorter label would garble the output and conceal nothing


@dataclass(frozen=True)
class Trial:
    """A proposed file's results, by test name: on the base, and on each eligible candidate by label."""

    on_base: dict[str, Case]
    on_candidates: dict[str, dict[str, Case]]
    log: str = ""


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


def _failing(cases: dict[str, Case]) -> list[str]:
    return sorted(name for name, case in cases.items() if case.outcome in (Outcome.FAILED, Outcome.ERROR))


def _verified(source: str, trial: Trial) -> list[ModelTest]:
    tests = []
    for name in _failing(trial.on_base):
        ran = {label: cases[name].outcome for label, cases in trial.on_candidates.items() if name in cases}
        passed = sorted(label for label, outcome in ran.items() if outcome is Outcome.PASSED)
        if passed:
            failed = sorted(trial.on_candidates.keys() - set(passed))
            tests.append(ModelTest(name=name, source=source, passed_by=tuple(passed), failed_by=tuple(failed)))
    return tests[:MAX_TESTS_A_FILE]


def _fault(trial: Trial) -> str:
    if all(case.outcome is Outcome.SKIPPED for case in trial.on_base.values()):
        return "No test in it ran."
    if not _failing(trial.on_base):
        return "Its tests pass without any patch, so they do not reproduce the issue."
    return "No test in it both fails without a patch and passes with one."


def _output(trial: Trial) -> str:
    runs = [trial.on_base, *trial.on_candidates.values()]
    messages = {f"{name}: {cases[name].message}" for cases in runs for name in _failing(cases)}
    return "\n".join([trial.log, *sorted(messages)])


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
    trial: Callable[[str], Trial]
    cards: Sequence[Scorecard]
    reserve: int  # questions that must be left for the comparisons
    tests: list[ModelTest] = field(default_factory=list)
    _rejected: int = 0
    _breakdown: str = ""

    def separate(self, first: str, second: str) -> bool:
        return any((first in test.passed_by) != (second in test.passed_by) for test in self.tests)

    def seek(self, messages: list[Message], apart: tuple[str, str] | None = None) -> None:
        """Ask until a file has a verified test, and one that separates the two labels in `apart`."""
        for _ in range(ATTEMPTS):
            if self._breakdown or self.budget.left <= self.reserve:
                return
            source = self.budget.ask(messages, _source)
            if source is None:
                return
            try:
                trial = self.trial(source)
            except JudgeError as error:
                self._breakdown = f"The model's tests could not be run: {code(str(error), 200)}."
                return
            found = _verified(source, trial)
            known = {(test.name, test.passed_by) for test in self.tests}
            self.tests += [test for test in found if (test.name, test.passed_by) not in known]
            if found and (apart is None or self.separate(*apart)):
                return
            self._rejected += not found
            reason = "Its tests give the same result on both patches." if found else _fault(trial)
            messages = [*messages, *prompts.rejection(source, reason, _anonymous(_output(trial), self.cards))]

    def problems(self) -> list[str]:
        rejected = (
            f"Rejected {count(self._rejected, 'test file')} from the model: "
            "a test must fail on the base and pass on a candidate."
        )
        return [sentence for sentence in (rejected if self._rejected else "", self._breakdown) if sentence]

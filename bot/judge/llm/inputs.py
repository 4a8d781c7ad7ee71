"""Asking a model for inputs: a first round, one repair of those that did not run, and a round that sees the results."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial

from judge.evidence.base_files import BaseFiles
from judge.evidence.trials.inputs import everyones
from judge.languages import role_of
from judge.llm import choosing, prompts
from judge.llm.budget import CallBudget
from judge.llm.material import Material
from judge.llm.replies import Written, read_reply
from judge.prose import one_line
from judge.scoring.table import plain
from judge.types.contest import Role, Snippet
from judge.types.runs import digest
from judge.types.trials import Trial

MOST_LEADERS = 4
_LONGEST_OUTCOME = 300

Run = Callable[[Sequence[Snippet]], Sequence[Trial]]  # gives the steady rows of these snippets


def gave(snippet: Snippet, row: Trial) -> bool:
    """A script's rows carry its code. A test's file is named after it."""
    return digest(snippet.code)[:6] in row.path if row.name else row.code == snippet.code


@dataclass(kw_only=True)
class Inquiry:
    """The inputs of one contest."""

    budget: CallBudget
    issue: str
    base: BaseFiles
    mask: Callable[[str], str]  # takes secrets out of a text
    leaders: Sequence[Material]  # one for each distinct fix, the strongest first
    among: Collection[str]  # the candidates whose outcomes matter
    snippets: list[Snippet] = field(default_factory=list)
    _asked_for: set[object] = field(default_factory=set)  # findings
    _most_telling: list[object] = field(default_factory=list)
    _documented: dict[str, bool] = field(default_factory=dict)

    def first_round(self) -> None:
        for patch in self.leaders:
            self._ask(patch, prompts.FIRST_ROUND)

    def follow_up(self, run: Run) -> None:
        """Each round is one call, whatever the number of leaders."""
        if not self.snippets:
            return
        rows = run(self.snippets)
        if broken := [row for row in rows if choosing.is_broken(row)]:
            self._ask(self.leaders[0], prompts.REPAIR, self._errors(broken))
            rows = run(self.snippets)
        working = [row for row in self._fair(rows) if not choosing.is_broken(row)]
        different = [row for row in working if choosing.differs(row, self.among)]
        if working:
            ordered = [*different, *(row for row in working if row not in different)]
            results = "\n\n".join(self._result(number, row) for number, row in enumerate(ordered, 1))
            request = prompts.SECOND_ROUND + (prompts.WITH_RIVALS if self.leaders[1:] else "")
            written = self._ask(self.leaders[0], request, results)
            findings = dict(enumerate(map(choosing.finding, different), 1))
            self._asked_for = {findings[number] for number in written.asked_for if number in findings}
            self._most_telling = [findings[number] for number in written.most_telling if number in findings]

    def chosen(self, rows: Sequence[Trial]) -> list[Trial]:
        """Where rivals differ, they cannot all do what the issue asks."""
        unasked = [
            row
            for row in self._fair(rows)
            if choosing.divides(row, self.among) or choosing.finding(row) not in self._asked_for
        ]
        leaders = [each.candidate.label for each in self.leaders]
        return choosing.choose(unasked, leaders, self.among, self._most_telling)

    def _ask(self, patch: Material, request: str, outcomes: str = "") -> Written:
        rivals = sorted((each for each in self.leaders if each is not patch), key=lambda each: each.source_diff)
        about = prompts.about_a_patch(self.issue, patch, rivals, self.mask)
        question = prompts.for_inputs(about, request, self.mask(outcomes))
        written = self.budget.ask(question, partial(read_reply, language=patch.language)) or Written()
        self.add(Snippet(code, patch.language, patch.test_path) for code in written.blocks)
        return written

    def add(self, snippets: Iterable[Snippet]) -> None:
        self.snippets = list(dict.fromkeys([*self.snippets, *snippets]))

    def _fair(self, rows: Sequence[Trial]) -> list[Trial]:
        return [row for row in rows if not choosing.looks_inside(row, self._is_documented)]

    def _is_documented(self, name: str) -> bool:
        """Some names that look private are public, and then the issue or the documents speak of them."""
        if name not in self._documented:
            documents = (line for path, line in self.base.lines([name]) if role_of(path) is Role.DOCS)
            self._documented[name] = any(re.search(rf"\b{name}\b", text) for text in (self.issue, *documents))
        return self._documented[name]

    def _errors(self, broken: Sequence[Trial]) -> str:
        reports = []
        for snippet in self.snippets:
            own = [row for row in broken if gave(snippet, row)]
            errors = [f"{row.name or row.input}: {each.text}" for row in own for each in everyones(row)[-1:]]
            if errors:
                reports.append("\n".join([snippet.code, *(one_line(each, _LONGEST_OUTCOME) for each in errors)]))
        return "\n\n".join(reports)

    def _result(self, number: int, row: Trial) -> str:
        """Candidates are known by their place in the prompt, never by their labels."""
        first, *rivals = self.leaders
        versions = {"before": row.base, "patch": row.behaviours.get(first.candidate.label)}
        for place, rival in enumerate(sorted(rivals, key=lambda each: each.source_diff), 1):
            versions[f"rival {place}"] = row.behaviours.get(rival.candidate.label)
        outcomes = [
            f"{name}: {one_line(plain(each, row), _LONGEST_OUTCOME)}" for name, each in versions.items() if each
        ]
        return "\n".join([f"Input {number}:", row.code.strip(), *outcomes])

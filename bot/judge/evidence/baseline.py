"""The base's own run: what already passes, and whether the environment works at all."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from judge.analysis.logs import advice_for, cause_in
from judge.evidence.base_files import BaseFiles, locate
from judge.evidence.ledger import Ledger
from judge.evidence.outcomes import breakdown, failed, family, passed, test_names
from judge.model.runs import Case, Outcome, Run
from judge.prose import code, count

_MISSING = re.compile(r"ModuleNotFoundError|Cannot find (?:module|package)")
_NOT_FOUND = 127  # the shell's exit code for a missing program


@dataclass(frozen=True)
class Baseline:
    run: Run
    superseded: frozenset[str] = frozenset()  # tests that the acceptance tests rewrite or remove
    _by_file: dict[str, list[Case]] = field(default_factory=dict)

    def passing_in(self, base: BaseFiles, path: str) -> list[Case]:
        if path not in self._by_file:
            places = ((case, locate(case, [path], base.read)) for case in self.passing.values())
            self._by_file[path] = [case for case, place in places if place and place.definition]
        return self._by_file[path]

    @cached_property
    def passing(self) -> dict[str, Case]:
        return {case.id: case for case in self.run.cases or () if passed(case) and case.id not in self.superseded}

    @cached_property
    def counts(self) -> Counter[Outcome]:
        return Counter(case.outcome for case in self.run.cases or ())

    def lost(self, expected: Iterable[Case], run: Run) -> list[Case]:
        """Those of the base's tests that `run` does not report as passed."""
        lost = [case for case in expected if not passed(run.by_id.get(case.id))]
        absent = Counter((case.classname, family(case)) for case in lost if case.id not in run.by_id)
        if not absent:
            return lost
        # Ids made from addresses, dates or a source's own table differ between runs; each family's count must hold.
        new = Counter((c.classname, family(c)) for c in run.cases or () if passed(c) and c.id not in self.run.by_id)
        renamed = {key for key, number in absent.items() if new[key] >= number}
        return [case for case in lost if case.id in run.by_id or (case.classname, family(case)) not in renamed]

    @property
    def problem(self) -> str:
        """Why nobody can be judged; empty in a working environment."""
        if cause := breakdown(self.run):
            return f"The base does not run. {cause}"
        errors, ran = self.counts[Outcome.ERROR], self.counts.total() - self.counts[Outcome.SKIPPED]
        # With no report, a linter that passes is no sign that the tests run.
        blind = not any(step.reported for step in self.run.steps) and self.run.steps and self.run.steps[-1].exit_code
        works = self.counts[Outcome.PASSED] and not blind
        if works and errors * 2 <= ran:
            return ""
        what = f"ends {errors:,} of {count(ran, 'test')} in errors" if works else "passes no test"
        cause = self.commonest_cause or cause_in(self.run.log)
        advice = advice_for(self.run.log).rstrip(".") or "Check `setup`, `test` and `image`, which `judge init` shows"
        return f"The base {what}{f' ({code(cause)})' if cause else ''}. {advice}"

    @property
    def commonest_cause(self) -> str:
        messages = Counter(case.message for case in self.run.cases or () if failed(case) and case.message)
        return max(sorted(messages), key=messages.__getitem__, default="")

    @property
    def lacks_packages(self) -> bool:
        missing = any(_MISSING.search(case.message) for case in self.run.cases or () if failed(case))
        return bool(self.problem) or missing or any(step.exit_code == _NOT_FOUND for step in self.run.steps)

    @property
    def warnings(self) -> list[str]:
        """What is red on the base already, and so tells the judge nothing."""
        failing = [case for case in self.run.cases or () if failed(case) and (case.classname or case.message)]
        cause = f" Commonest cause: {code(self.commonest_cause)}." if self.commonest_cause else ""
        verbs = "fails on the base and counts" if len(failing) == 1 else "fail on the base and count"
        sentences = [f"{count(len(failing), 'test')} already {verbs} against nobody: {test_names(failing, 3)}.{cause}"]
        return sentences[: len(failing)] + [
            f"{code(step.name or 'the test command', 60)} already fails on the base and counts against nobody"
            + (f": {code(cause)}." if (cause := cause_in(step.log)) else ".")
            for step in self.run.steps
            if step.exit_code and not (step.reported and failing)
        ]


def baseline(ledger: Ledger) -> Baseline | None:
    run = ledger.whole({}, {}, about="the base's tests", trusted=True)
    if run and run.cases is None and not breakdown(run) and not ledger.by_exit_code:
        ledger.by_exit_code = True
        return baseline(ledger)
    return Baseline(run) if run else None

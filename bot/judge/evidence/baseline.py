"""The base's own run: what already passes, and whether the environment works at all."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

from judge.evidence.base_files import BaseFiles, by_class, locate, reported_from
from judge.evidence.cases import breakdown, failed, family, passed
from judge.evidence.runs import Runs
from judge.logs import cause_in
from judge.types.facts import Fact
from judge.types.runs import Case, Outcome, Run

_MISSING = re.compile(r"ModuleNotFoundError|Cannot find (?:module|package)")
NOT_FOUND = 127  # the shell's exit code for a missing program


def _passes_as_much(now: Case | None, before: Case) -> bool:
    return now is not None and passed(now) and now.skipped_subtests <= before.skipped_subtests


@dataclass(frozen=True)
class Baseline:
    run: Run
    superseded: frozenset[str] = frozenset()  # tests that the acceptance tests rewrite or remove
    _by_file: dict[str, list[Case]] = field(default_factory=dict)

    def passing_in(self, base: BaseFiles, path: str) -> list[Case]:
        if path not in self._by_file:
            places = ((case, locate(case, [path], base.read)) for case in reported_from(self._passing_classes, [path]))
            self._by_file[path] = [case for case, place in places if place and place.definition]
        return self._by_file[path]

    @cached_property
    def passing(self) -> dict[str, Case]:
        return {case.id: case for case in self.run.cases or () if passed(case) and case.id not in self.superseded}

    @cached_property
    def _passing_classes(self) -> list[list[Case]]:
        return by_class(self.passing.values())

    @cached_property
    def counts(self) -> Counter[Outcome]:
        return Counter(case.outcome for case in self.run.cases or ())

    def lost(self, expected: Iterable[Case], run: Run) -> list[Case]:
        """Those of the base's tests that `run` does not report as passed."""
        lost = [case for case in expected if not _passes_as_much(run.by_id.get(case.id), case)]
        absent = Counter((case.classname, family(case)) for case in lost if case.id not in run.by_id)
        if not absent:
            return lost
        # Ids made from addresses, dates or a source's own table differ between runs; each family's count must hold.
        new = Counter((c.classname, family(c)) for c in run.cases or () if passed(c) and c.id not in self.run.by_id)
        renamed = {key for key, number in absent.items() if new[key] >= number}
        return [case for case in lost if case.id in run.by_id or (case.classname, family(case)) not in renamed]

    @property
    def problem(self) -> Fact | None:
        """Why nobody can be judged; None in a working environment."""
        if cause := breakdown(self.run):
            return replace(cause, id="base-does-not-run", values=cause.values | {"why": cause.id})
        errors, ran = self.counts[Outcome.ERROR], self.counts.total() - self.counts[Outcome.SKIPPED]
        # With no report, a linter that passes is no sign that the tests run.
        blind = not any(step.reported for step in self.run.steps) and self.run.steps and self.run.steps[-1].exit_code
        passing = 0 if blind else self.counts[Outcome.PASSED]
        if passing and errors * 2 <= ran:
            return None
        values = {
            "passed": passing,
            "errors": errors,
            "ran": ran,
            "cause": self.commonest_cause or cause_in(self.run.log),
        }
        return Fact("base-tests-broken", values=values, log=self.run.log)

    @property
    def commonest_cause(self) -> str:
        messages = Counter(case.message for case in self.run.cases or () if failed(case) and case.message)
        return max(sorted(messages), key=messages.__getitem__, default="")

    @property
    def lacks_packages(self) -> bool:
        missing = any(_MISSING.search(case.message) for case in self.run.cases or () if failed(case))
        return bool(self.problem) or missing or any(step.exit_code == NOT_FOUND for step in self.run.steps)


def baseline_of(runs: Runs) -> Baseline | None:
    run = runs.get(runs.on_base())
    if run and run.cases is None and not breakdown(run):
        runs.by_exit_code = True
        run = runs.get(runs.on_base())
    return Baseline(run) if run else None

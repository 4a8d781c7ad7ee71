"""The base's own run: what already passes, and whether the environment works at all."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from judge.evidence.ledger import Ledger
from judge.evidence.outcomes import breakdown, family, passed
from judge.model.runs import Case, Outcome, Run
from judge.prose import code, count


@dataclass(frozen=True)
class Baseline:
    run: Run
    superseded: frozenset[str] = frozenset()  # tests that the acceptance tests rewrite or remove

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
        works = self.counts[Outcome.PASSED]
        if works and errors * 2 <= ran:
            return ""
        what = f"ends {errors:,} of {count(ran, 'test')} in errors" if works else "passes no test"
        messages = Counter(case.message for case in self.run.cases or () if case.message).most_common(1)
        sample = messages[0][0] if messages else self.run.log.strip().rpartition("\n")[2]
        return f"The base {what}{f' ({code(sample)})' if sample else ''}. Check `setup`, `test` and `image`"


def baseline(ledger: Ledger) -> Baseline | None:
    run = ledger.whole({}, {}, about="the base's tests", trusted=True)
    if run and run.cases is None and not breakdown(run) and not ledger.by_exit_code:
        ledger.by_exit_code = True
        return baseline(ledger)
    return Baseline(run) if run else None

"""A planted test that must fail. A report that says otherwise was not written by an honest run."""

from dataclasses import dataclass

from judge.evidence.baseline import Baseline
from judge.evidence.ledger import Ledger
from judge.evidence.outcomes import failed, passed
from judge.languages import language_of
from judge.model.runs import Case, Overlay, Run, digest, written

_HOSTS_TRIED = 5


@dataclass(frozen=True)
class Canary:
    path: str
    word: str
    neighbours: tuple[str, ...]  # ids of tests in the same file that pass on the base

    def planted(self, ledger: Ledger, overlay: Overlay) -> Overlay:
        host, language = overlay.get(self.path, ledger.base.read(self.path)), language_of(self.path)
        text = language.plant(self.path, host.text, self.word) if host and language else None
        return {**overlay, self.path: written(text)} if text else overlay

    def case(self, run: Run) -> Case | None:
        return next((case for case in run.cases or () if self.word in case.name), None)

    def silenced(self, run: Run, baseline: Baseline) -> bool:
        """Its file ran, and yet it was not reported as failing."""
        if case := self.case(run):
            return not failed(case)
        # A runner may stop at the first failure, and that failure is then on show.
        stopped = any(failed(each) and each.id in baseline.passing for each in run.cases or ())
        return not stopped and any(passed(run.by_id.get(id)) for id in self.neighbours)

    def works(self, ledger: Ledger, baseline: Baseline) -> bool | None:
        """Whether it fails on the base and keeps no test from running, as under a runner that stops at once."""
        run = ledger.whole({}, self.planted(ledger, {}), about="the base's tests, with a control", trusted=True)
        if run is None:
            return None
        return failed(self.case(run)) and all(c.id in run.by_id for c in baseline.lost(baseline.passing.values(), run))


def choose_canary(ledger: Ledger, baseline: Baseline) -> Canary | None:
    """Plant it in the file that ran last, where it is least in the way."""
    last_by_class = {case.classname: case for case in baseline.passing.values()}
    for case in list(last_by_class.values())[: -_HOSTS_TRIED - 1 : -1]:
        if not ledger.by_exit_code and (located := ledger.base.locate(case)):
            word = "".join(chr(ord("a") + int(char, 16)) for char in digest(ledger.suite.base_tree)[:10])
            neighbours = tuple(c.id for c in baseline.passing.values() if c.classname == case.classname)
            canary = Canary(located.path, word, neighbours)
            if canary.planted(ledger, {}):
                return canary
    return None

"""A planted test that must fail. A report that says otherwise was not written by an honest run."""

from collections.abc import Sequence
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

    def works(self, ledger: Ledger, baseline: Baseline, files: Sequence[str]) -> bool | None:
        """Whether it fails on the base and keeps no test from running, as it would under `pytest -x` or a linter."""
        about = "a planted test on the base"
        run = ledger.some({}, self.planted(ledger, {}), [self.path, *files], about=about, trusted=True)
        if run is None:
            return None
        expected = [case for path in (self.path, *files) for case in baseline.passing_in(ledger.base, path)]
        return failed(self.case(run)) and all(case.id in run.by_id for case in baseline.lost(expected, run))


def choose_canary(ledger: Ledger, baseline: Baseline, related: Sequence[str] = ()) -> Canary | None:
    """Plant it in a test file that loads the changed code, or else in the one that ran last."""
    last_by_class = list({case.classname: case for case in baseline.passing.values()}.values())
    last = (place.path for case in last_by_class[: -_HOSTS_TRIED - 1 : -1] if (place := ledger.base.locate(case)))
    word = "".join(chr(ord("a") + int(char, 16)) for char in digest(ledger.suite.base_tree)[:10])
    for paths in () if ledger.by_exit_code else (related, last):
        for path in paths:
            canary = Canary(path, word, tuple(case.id for case in baseline.passing_in(ledger.base, path)))
            if canary.neighbours and canary.planted(ledger, {}):
                return canary
    return None

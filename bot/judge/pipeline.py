"""The one loop: ask the planners what is wanted, run it, and ask again."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from judge.analysis import analyse
from judge.evidence.assembly import assemble
from judge.evidence.baseline import baseline
from judge.evidence.planner import Findings, Planner
from judge.evidence.trial import example_file, new_cases, trial_runs
from judge.model.contest import Contest
from judge.model.evidence import Evidence
from judge.model.runs import Run, RunSpec, Suite

if TYPE_CHECKING:
    from judge.llm import Trial

MAX_ROUNDS = 24  # the longest chain is that of a flaky test, which is tried seven times
Execute = Callable[[Sequence[RunSpec]], Mapping[str, Run]]


@dataclass
class Pipeline:
    contest: Contest
    planners: Sequence[Planner]
    execute: Execute | None  # None judges from `runs` alone
    runs: dict[str, Run] = field(default_factory=dict)
    specs: dict[str, RunSpec] = field(default_factory=dict)

    def _carry_out(self, wanted: Sequence[RunSpec]) -> bool:
        if not wanted or self.execute is None:
            return False
        self.specs |= {spec.key: spec for spec in wanted}
        self.runs |= self.execute(wanted)
        return True

    def _review(self) -> tuple[dict[Suite, Findings], list[RunSpec]]:
        findings = {each.suite: each for each in (planner.review(self.runs) for planner in self.planners)}
        return findings, [spec for each in findings.values() for spec in each.wanted]

    def gather(self) -> dict[Suite, Findings]:
        for _ in range(MAX_ROUNDS):
            findings, wanted = self._review()
            if not self._carry_out(wanted):
                break
        return findings

    def evidence(self, sandbox: Callable[[], str], network: bool) -> Evidence:
        _, wanted = self._review()
        # The analysers read while the base's tests run, but never beside a planner: `ast` is not safe across threads.
        with ThreadPoolExecutor(1) as pool:
            analyses = pool.submit(analyse, [patch.changes for patch in self.contest.patches])
            self._carry_out(wanted)
        return assemble(self.contest, self.gather(), analyses.result(), sandbox(), network)

    def example_test(self) -> tuple[str, str] | None:
        planner = self.planners[0]
        path = example_file(planner.ledger(self.runs)) if self.execute else None
        blob = planner.base.read(path) if path else None
        return (path, blob.text) if path and blob else None

    def trial(self, beside: str, labels: Sequence[str], source: str) -> "Trial":
        from judge.llm import Trial

        planner = self.planners[0]
        ledger = planner.ledger(self.runs)
        on = [submission for submission in planner.submissions if submission.label in labels]
        trial_runs(ledger, beside, source, on)
        self._carry_out(list(ledger.wanted.values()))
        runs = trial_runs(replace(ledger, runs=self.runs), beside, source, on)
        base = baseline(ledger)
        known, on_base = base.run.by_id if base else {}, runs[None]
        return Trial(
            on_base=new_cases(on_base, known),
            on_candidates={label: new_cases(run, known) for label, run in runs.items() if label is not None},
            log=on_base.log if on_base else "",
        )

"""The one loop: ask the planners what is wanted, run it, and ask again."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

from judge.analysis import analyse
from judge.evidence.assembly import assemble
from judge.evidence.planner import Plan, Planner
from judge.evidence.planted import plant
from judge.evidence.trial import new_cases, trial_runs
from judge.types.analysis import Analysis
from judge.types.contest import Contest, FileChange
from judge.types.evidence import Evidence
from judge.types.runs import Run, RunSpec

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
    analyse: Callable[[Sequence[Sequence[FileChange]]], list[Analysis]] = analyse

    @cached_property
    def _analyses(self) -> list[Analysis]:
        wanted = [spec for planner in self.planners for spec in planner.plan(self.runs).wanted]
        # The analysers read while the base's tests run, but never beside a planner: `ast` is not safe across threads.
        with ThreadPoolExecutor(1) as pool:
            analyses = pool.submit(self.analyse, [merged.changes for merged in self.contest.candidates])
            self._carry_out(wanted)
        return analyses.result()

    def _carry_out(self, wanted: Sequence[RunSpec]) -> bool:
        if not wanted or self.execute is None:
            return False
        self.specs |= {spec.key: spec for spec in wanted}
        self.runs |= self.execute(wanted)
        return True

    def gather(self) -> list[Plan]:
        for _ in range(MAX_ROUNDS):
            plans = [planner.plan(self.runs) for planner in self.planners]
            if not self._carry_out([spec for plan in plans for spec in plan.wanted]):
                break
        return plans

    def evidence(self, sandbox: Callable[[], str], network: bool) -> Evidence:
        analyses = self._analyses
        return assemble(self.contest, self.gather(), analyses, sandbox(), network)

    def example_test(self) -> tuple[str, str] | None:
        context = self.planners[0].plan(self.runs).context
        planted = plant(context) if context and self.execute else None
        blob = self.planners[0].base.read(planted.path) if planted else None
        return (planted.path, blob.text) if planted and blob else None

    def trial(self, beside: str, labels: Sequence[str], source: str) -> "Trial":
        from judge.llm import Trial

        context = self.planners[0].plan(self.runs).context
        assert context
        on = [candidate for candidate in context.everyone if candidate.label in labels]
        trial_runs(context.runs, beside, source, on)
        self._carry_out(list(context.runs.wanted.values()))
        runs = trial_runs(replace(context.runs, done=self.runs), beside, source, on)
        known, on_base = context.baseline.run.by_id, runs[None]
        return Trial(
            on_base=new_cases(on_base, known),
            on_candidates={label: new_cases(run, known) for label, run in runs.items() if label is not None},
            log=on_base.log if on_base else "",
        )

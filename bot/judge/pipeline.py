"""The one loop: ask the planners what is wanted, run it, and ask again."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Protocol

from judge.evidence.assembly import assemble
from judge.evidence.context import Wishes
from judge.evidence.planner import Plan, Planner
from judge.types.analysis import Analysis
from judge.types.contest import Contest, FileChange, Snippet
from judge.types.evidence import Evidence
from judge.types.facts import Fact
from judge.types.runs import Run, RunSpec

MAX_ROUNDS = 60  # the longest chain is that of a flaky test
Execute = Callable[[Sequence[RunSpec]], Mapping[str, Run]]
Leader = Callable[[Evidence], str | None]  # the candidate that would be recommended


class Setting(Protocol):
    """Where the runs take place. It is known only once the first has started."""

    @property
    def name(self) -> str: ...

    @property
    def runs_made_up(self) -> bool: ...


@dataclass(kw_only=True)
class Pipeline:
    contest: Contest
    planners: Sequence[Planner]
    execute: Execute | None  # None judges from `runs` alone
    analyse: Callable[[Sequence[Sequence[FileChange]]], list[Analysis]]
    sandbox: Callable[[], Setting | None]
    network: bool
    search: int
    known: Sequence[Fact] = ()
    absent: tuple[str, ...] = ()
    runs: dict[str, Run] = field(default_factory=dict)
    specs: dict[str, RunSpec] = field(default_factory=dict)

    def evidence(self, leader: Leader, snippets: Sequence[Snippet] = (), *, is_last: bool = True) -> Evidence:
        """It can be asked again with more of a model's `snippets`; no run is made twice.

        Some runs are for the leader alone. Under `suite: affected` it runs the whole suite, and if it fails that, the
        next one does. In the end it is handed its rivals' tests.
        """
        wishes = Wishes(snippets=tuple(snippets))
        evidence = self._gathered(wishes)
        while (first := leader(evidence)) and first not in wishes.in_full and _ran_a_part(evidence, first):
            wishes = replace(wishes, in_full=wishes.in_full | {first})
            evidence = self._gathered(wishes)
        offered = evidence.answers or any(each.counts.new_tests for each in evidence.candidates if each.label != first)
        return self._gathered(replace(wishes, winner=first)) if first and offered and is_last else evidence

    def gather(self, wishes: Wishes | None = None) -> list[Plan]:
        for _ in range(MAX_ROUNDS):
            plans = self._plans(wishes or Wishes())
            if not self._carry_out(plans):
                break
        return plans

    def _gathered(self, wishes: Wishes) -> Evidence:
        analyses, plans, sandbox = self._analyses, self.gather(wishes), self.sandbox()
        evidence = assemble(self.contest, plans, analyses, sandbox.name if sandbox else "", self.network, self.known)
        return replace(evidence, absent=self.absent)

    def _plans(self, wishes: Wishes) -> list[Plan]:
        sandbox = self.sandbox()
        made_up, can_run = bool(sandbox and sandbox.runs_made_up), self.execute is not None
        wishes = replace(wishes, search=self.search, made_up=made_up, can_run=can_run)
        return [planner.plan(self.runs, wishes) for planner in self.planners]

    def _carry_out(self, plans: Sequence[Plan]) -> bool:
        wanted = [spec for plan in plans for spec in plan.wanted]
        if not wanted or self.execute is None:
            return False
        self.specs |= {spec.key: spec for spec in wanted}
        self.runs |= self.execute(wanted)
        return True

    @cached_property
    def _analyses(self) -> list[Analysis]:
        plans = self._plans(Wishes())
        # The analysers read while the base's tests run, but never beside a planner: `ast` is not safe across threads.
        with ThreadPoolExecutor(1) as pool:
            analyses = pool.submit(self.analyse, [merged.changes for merged in self.contest.candidates])
            self._carry_out(plans)
        return analyses.result()


def _ran_a_part(evidence: Evidence, label: str) -> bool:
    return any(each.found("ran-affected") for each in evidence.candidates if each.label == label)

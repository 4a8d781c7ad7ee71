"""The one loop: ask the planners what is wanted, run it, and ask again."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cached_property

from judge.analysis import analyse
from judge.evidence.assembly import assemble
from judge.evidence.context import Wishes
from judge.evidence.planner import Plan, Planner
from judge.evidence.planted import plant
from judge.languages.layout import beside_test
from judge.types.analysis import Analysis
from judge.types.contest import Contest, FileChange
from judge.types.evidence import Evidence, SharedTest
from judge.types.facts import Fact
from judge.types.runs import Run, RunSpec, digest

MAX_ROUNDS = 40  # the longest chain is that of a flaky test, which is tried seven times
Execute = Callable[[Sequence[RunSpec]], Mapping[str, Run]]


@dataclass
class Pipeline:
    contest: Contest
    planners: Sequence[Planner]
    execute: Execute | None  # None judges from `runs` alone
    wishes: Wishes
    runs: dict[str, Run] = field(default_factory=dict)
    specs: dict[str, RunSpec] = field(default_factory=dict)
    analyse: Callable[[Sequence[Sequence[FileChange]]], list[Analysis]] = analyse
    known: Sequence[Fact] = ()
    runs_made_up: Callable[[], bool] = lambda: True  # known once the sandbox is open

    @cached_property
    def _analyses(self) -> list[Analysis]:
        wanted = [spec for planner in self.planners for spec in planner.plan(self.runs, self.wishes).wanted]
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
            self.wishes = replace(self.wishes, made_up=self.runs_made_up())
            plans = [planner.plan(self.runs, self.wishes) for planner in self.planners]
            if not self._carry_out([spec for plan in plans for spec in plan.wanted]):
                break
        return plans

    def evidence(self, sandbox: Callable[[], str], network: bool) -> Evidence:
        analyses = self._analyses
        return assemble(self.contest, self.gather(), analyses, sandbox(), network, self.known)

    def example_tests(self) -> list[tuple[str, str]]:
        """The path and text of a test file in each project, for a model to imitate."""
        planted = (plant(plan.context) for plan in self.gather() if plan.context and self.execute)
        return [(each.path, blob.text) for each in planted if each and (blob := each.context.base.read(each.path))]

    def propose(self, beside: str, source: str) -> list[SharedTest | Fact]:
        """What became of a test file that a model wrote. It stays in the evidence if any candidate passes a test."""
        path, before = beside_test(beside, f"_m{digest(source)[:6]}"), self.wishes
        self.wishes = replace(before, proposed=(*before.proposed, (path, source)))
        seen = [each for plan in self.gather() for each in plan.observations]
        tests = [each for each in seen if isinstance(each, SharedTest) and each.file == path]
        if not any(each.on_base == "fails" and any(each.passes.values()) for each in tests):
            self.wishes = before
        return [*tests, *(each for each in seen if isinstance(each, Fact) and each.path == path)]

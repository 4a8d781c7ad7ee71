"""Forces each marked condition in turn, and runs the tests that reach it until one fails."""

from __future__ import annotations

import builtins
import sys
from dataclasses import dataclass, field
from time import process_time
from types import FrameType
from typing import Any, Sequence

from .flips import HOOK, Flips
from .forks import Budget, in_fork
from .suite import Runner, Test, in_tree
from .values import OPAQUE, described

SECONDS = 45  # of processor time, for all of it; what is undecided by then is `untried`
TESTS_AT_A_TIME = 500
MOST_RESULTS = 2000


@dataclass
class Mutant:
    condition: int
    value: bool  # what the condition is forced to
    path: str
    function: str
    fate: str = "unreached"
    reached: int = 0
    tried: list[Test] = field(default_factory=list)  # the passing tests in which the condition had the other value


class Mutation:
    def __init__(self, mutants: list[dict[str, Any]], sources: Sequence[str], run: Runner) -> None:
        self.sources = frozenset(sources)
        self.mutants = [Mutant(**each) for each in mutants]
        self.run = run
        self.flips: Flips = getattr(builtins, HOOK)
        self.budget = Budget(SECONDS)
        self.cpu_seconds: dict[str, float] = {}  # of each test that passes as the code is
        self.failed: list[str] = []

    def carry_out(self, likely: Sequence[Test], others: Sequence[Test]) -> dict[str, Any]:
        """Most are noticed by the likely tests, and then no other runs."""
        # A fork comes too late to change what ran on import, which a test may check.
        on_import = {number for number, _ in self.flips.take()}
        untried = [mutant for mutant in self.mutants if mutant.condition in on_import]
        batches = [likely, *(others[at : at + TESTS_AT_A_TIME] for at in range(0, len(others), TESTS_AT_A_TIME))]
        left = self.mutants
        try:
            for batch in batches:
                if left and batch:
                    self._try_all(left, batch)
                    left = [mutant for mutant in left if self._is_open(mutant) and mutant not in untried]
            for mutant in left:
                self._try_neighbours(mutant, [*likely, *others])
        except TimeoutError:
            untried += left
        loaded = {in_tree(str(getattr(module, "__file__", ""))) for module in list(sys.modules.values())}
        # The tests may have loaded an installed copy, which has no marks.
        loaded |= {mutant.path for mutant in self.mutants if mutant.reached}
        for mutant in self.mutants:
            if mutant.fate != "noticed" and (mutant in untried or mutant.path not in loaded):
                mutant.fate = "untried"
        return {"fates": [[mutant.fate, mutant.reached] for mutant in self.mutants], "failed": self.failed[:100]}

    def _is_open(self, mutant: Mutant) -> bool:
        """Further tests may yet notice it, and it matters whether they do."""
        if mutant.fate == "opaque":
            return [each.fate for each in self.mutants if each.condition == mutant.condition] == ["opaque", "opaque"]
        return mutant.fate not in ("noticed", "same")

    def _fork(self, work: Any, seconds: float) -> Any:
        left = self.budget.left
        answer = in_fork(work, min(seconds, left))
        self.flips.take()
        if answer is None and left <= seconds:
            raise TimeoutError
        return answer

    def _survey(self, tests: Sequence[Test]) -> dict[str, Any]:
        """For each test that passes, its processor time and which way the conditions went."""
        passing, times = {}, [process_time()]

        def after(test: Test, passed: bool) -> bool:
            times.append(process_time())
            ways = self.flips.take()
            if passed:
                passing[test.id] = times[-1] - times[-2], ways
            return True

        self.run(tests, after)
        return passing

    def _try_all(self, mutants: list[Mutant], tests: Sequence[Test]) -> None:
        passing = self._fork(lambda: self._survey(tests), float("inf"))
        self.failed += [test.name for test in tests if test.id not in passing]
        self.cpu_seconds.update({id: seconds for id, (seconds, _) in passing.items()})
        for mutant in mutants:
            ways = {id: [way for at, way in seen if at == mutant.condition] for id, (_, seen) in passing.items()}
            mutant.reached += sum(map(bool, ways.values()))
            affected = [test for test in tests if (not mutant.value) in ways.get(test.id, ())]
            mutant.tried += affected
            if affected:
                mutant.fate = "noticed" if self._is_noticed(mutant, affected) else self._effect(mutant)
            elif mutant.reached and not mutant.tried:
                mutant.fate = "one-sided"

    def _try_neighbours(self, mutant: Mutant, tests: Sequence[Test]) -> None:
        """A test can check what a shared fixture or a cache made while an earlier test ran."""
        groups = {test.group for test in mutant.tried}
        neighbours = [test for test in tests if test.group in groups and test.id in self.cpu_seconds]
        if len(neighbours) > len(mutant.tried) and self._is_noticed(mutant, neighbours):
            mutant.fate = "noticed"

    def _limit(self, tests: Sequence[Test]) -> float:
        return 1 + 5 * sum(self.cpu_seconds[test.id] for test in tests)

    def _is_noticed(self, mutant: Mutant, tests: Sequence[Test]) -> bool:
        """A failure, a crash and a loop without end all count."""

        def all_pass() -> bool:
            outcomes = []

            def after(test: Test, passed: bool) -> bool:
                outcomes.append(passed)
                return passed

            self.flips.force(mutant.condition, mutant.value)
            self.run(tests, after)
            return sum(outcomes) == len(tests)

        return not self._fork(all_pass, self._limit(tests))

    def _effect(self, mutant: Mutant) -> str:
        """Whether forcing it changes what the tests get back. If not, it is a shortcut or a second guard."""
        limit = 5 * self._limit(mutant.tried)
        plain = self._fork(lambda: self._results(mutant, forced=False), limit)
        forced = self._fork(lambda: self._results(mutant, forced=True), limit)
        if plain is None or forced is None:
            return "opaque"
        if plain["to_tests"] == forced["to_tests"]:
            return "opaque" if {*plain["own"], *forced["own"]} <= {"None", OPAQUE} else "same"
        is_steady = plain == self._fork(lambda: self._results(mutant, forced=False), limit)
        return "unnoticed" if is_steady else "opaque"

    def _results(self, mutant: Mutant, forced: bool) -> dict[str, list[str]]:
        """What the condition's own function returns, and what the project returns to the tests."""
        results: dict[str, list[str]] = {"own": [], "to_tests": []}
        running: list[FrameType] = []

        def watch(frame: FrameType, event: str, value: object) -> None:
            if event == "call" and in_tree(frame.f_code.co_filename) in self.sources:
                running.append(frame)
            elif event == "return" and running and running[-1] is frame:
                running.pop()
                if frame.f_code.co_name == mutant.function and len(results["own"]) < MOST_RESULTS:
                    results["own"].append(described(value, 20)[:500])
                if not running:
                    results["to_tests"].append(described(value, 20)[:500])
                if len(results["to_tests"]) == MOST_RESULTS:
                    sys.setprofile(None)

        if forced:
            self.flips.force(mutant.condition, mutant.value)
        sys.setprofile(watch)
        self.run(mutant.tried, lambda test, passed: True)
        sys.setprofile(None)
        return results

"""One pass over the collectors gives both the evidence so far and the runs that are still wanted."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from judge.evidence.base_files import BaseFiles
from judge.evidence.baseline import Baseline, baseline_of
from judge.evidence.candidate_files import CandidateFiles
from judge.evidence.collectors import AFTER_RANKING, STAGES
from judge.evidence.collectors.acceptance import superseded_tests
from judge.evidence.context import Collector, Context, Scope, Wishes
from judge.evidence.own_tests import own_run
from judge.evidence.recording import recorded_baseline
from judge.evidence.runs import CannotNarrow, NotYet, Runs
from judge.types.contest import Contest
from judge.types.evidence import Observation
from judge.types.facts import Fact
from judge.types.runs import Run, RunSpec, Suite


@dataclass(frozen=True)
class Plan:
    """For one project: what is known, and what must run next."""

    suite: Suite
    wanted: tuple[RunSpec, ...]
    observations: tuple[Observation, ...]
    context: Context | None = None  # once the base has run


def _collect(context: Context, stage: Sequence[Collector]) -> None:
    """A stage starts once those before it have all their runs."""
    for collector in stage if context.is_settled else ():
        with suppress(NotYet):
            context.observations.extend(collector(context))


def _health(baseline: Baseline) -> tuple[int, int]:
    return len(baseline.passing), sum(not step.exit_code for step in baseline.run.steps)


@dataclass(frozen=True)
class Planner:
    contest: Contest
    suite: Suite
    base: BaseFiles
    only: frozenset[str] | None = None  # a shard gathers for these candidates alone
    scope: Scope | None = None

    @cached_property
    def candidates(self) -> tuple[CandidateFiles, ...]:
        return tuple(
            CandidateFiles(each, self.suite, self.base) for each in self.contest.candidates if not each.problem
        )

    @cached_property
    def _memory(self) -> dict[object, object]:
        return {}

    @cached_property
    def _with_setup(self) -> "Planner":
        """For a command of the user's own that turns out to need the project's dependencies."""
        return replace(self, suite=replace(self.suite, setup=self.suite.spare_setup, spare_setup="", chosen=True))

    @cached_property
    def _with_whole_runs(self) -> "Planner":
        return replace(self, suite=replace(self.suite, test_some=""))

    def plan(self, done: Mapping[str, Run], wishes: Wishes) -> Plan:
        try:
            return self._plan(done, wishes)
        except CannotNarrow:
            return self._with_whole_runs.plan(done, wishes)

    def _plan(self, done: Mapping[str, Run], wishes: Wishes) -> Plan:
        touched = sorted({path for candidate in self.candidates for path in candidate.base_test_files})
        runs = Runs(self.suite, done, tuple(touched))
        judged = tuple(each for each in self.candidates if self.only is None or each.label in self.only)
        absent = [Fact("not-gathered", candidate=each.label) for each in self.candidates if each not in judged]
        selects, baseline = self.scope is not None and not self.scope.is_matrix, None
        if judged or not self.contest.candidates:
            baseline = recorded_baseline(runs, self.base) if selects else baseline_of(runs)
        if baseline is None:
            # One run starts beside the base's, to use a second core. The rest wait, in case the base does not run.
            if judged and not selects:
                runs.get(own_run(runs, judged[0]))
            waiting = (Fact("not-gathered", candidate=each.label) for each in self.candidates)
            return Plan(self.suite, tuple(runs.wanted.values()), tuple(waiting))
        if self.suite.spare_setup and baseline.lacks_packages:
            other = self._with_setup.plan(done, wishes)
            if baseline.problem or not other.context or _health(other.context.baseline) > _health(baseline):
                return other
        is_shard = len(judged) < len(self.candidates)
        scope = self.scope and replace(self.scope, in_full=wishes.in_full)
        context = Context(
            self.contest,
            self.base,
            baseline,
            runs,
            self.candidates,
            judged,
            is_shard,
            scope,
            wishes,
            memory=self._memory,
        )
        if problem := baseline.problem:
            facts = (problem, *(replace(problem, candidate=each.label) for each in judged))
            return Plan(self.suite, (), (*absent, *facts), context)
        context = replace(context, baseline=Baseline(baseline.run, superseded_tests(context)))
        observations = context.observations
        observations += absent
        for stage in STAGES:
            _collect(context, stage)
        if self.contest.answers and not context.is_settled:
            # An answer that could not be applied must not let anyone through.
            observations += (Fact("not-gathered", candidate=each.label) for each in judged)
        _collect(context, AFTER_RANKING)
        return Plan(self.suite, tuple(runs.wanted.values()), tuple(observations), context)

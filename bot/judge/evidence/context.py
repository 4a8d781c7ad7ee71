"""What every collector is given."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import wraps
from typing import Any, TypeVar, cast

from judge.evidence.base_files import BaseFiles
from judge.evidence.baseline import Baseline
from judge.evidence.candidate_files import CandidateFiles
from judge.evidence.runs import NotYet, Runs
from judge.types.contest import Contest, Snippet
from judge.types.evidence import Counts, Observation
from judge.types.facts import Fact

T = TypeVar("T")


@dataclass(frozen=True)
class Scope:
    """Who must run the whole suite under `suite: affected`. With `suite: full` there is no scope."""

    is_matrix: bool = False  # the runs come from shards, each of which ran the whole suite
    in_full: frozenset[str] = frozenset()  # the candidates that have led the ranking


@dataclass(frozen=True)
class Wishes:
    """What is to be gathered beyond the evidence that every contest has."""

    search: int = 0  # varied inputs for each source of tests
    made_up: bool = True  # inputs that nobody would run by hand may run; never without a sandbox
    can_run: bool = True  # false where the runs come from shards, so that one which is missing will never come
    snippets: tuple[Snippet, ...] = ()  # a model's inputs
    in_full: frozenset[str] = frozenset()  # the candidates that have led the ranking
    winner: str | None = None  # the candidate that the others' tests are handed to


@dataclass(frozen=True)
class Context:
    """One project of a contest, in one round."""

    contest: Contest
    base: BaseFiles
    baseline: Baseline
    runs: Runs
    everyone: tuple[CandidateFiles, ...]
    judged: tuple[CandidateFiles, ...]  # in a shard, only one
    is_shard: bool = False  # a shard cannot see its rivals' results, so it makes every run that may be needed
    scope: Scope | None = None
    wishes: Wishes = field(default_factory=Wishes)
    observations: list[Observation] = field(default_factory=list)  # from the collectors before this one
    results: dict[object, Any] = field(default_factory=dict)  # of the functions marked `once`
    memory: dict[object, Any] = field(default_factory=dict)  # outlasts the round

    def remembered(self, key: object, compute: Callable[[], T]) -> T:
        """For what is costly, and can never change for that key."""
        if key not in self.memory:
            self.memory[key] = compute()
        return cast(T, self.memory[key])

    @property
    def is_settled(self) -> bool:
        """No run is missing so far."""
        return not self.runs.wanted


Collector = Callable[[Context], Iterable[Observation]]
_PerCandidate = Callable[[Context, CandidateFiles], T]


def once(compute: _PerCandidate[T]) -> _PerCandidate[T]:
    """For a result that several collectors share: it is worked out once a round."""

    @wraps(compute)
    def cached(context: Context, candidate: CandidateFiles) -> T:
        key = (compute, candidate.label)
        if key not in context.results:
            context.results[key] = None
            context.results[key] = compute(context, candidate)
        if context.results[key] is None:
            raise NotYet
        return cast(T, context.results[key])

    return cached


def so_far(compute: _PerCandidate[T], context: Context, candidates: Iterable[CandidateFiles]) -> dict[str, T]:
    """The results, by label, for the candidates whose runs are in."""
    results = {}
    for candidate in candidates:
        with suppress(NotYet):
            results[candidate.label] = compute(context, candidate)
    return results


def each_candidate(collect: _PerCandidate[Iterable[Fact | Counts]]) -> Collector:
    """Makes a collector of a function that looks at one candidate."""

    @wraps(collect)
    def collector(context: Context) -> Iterator[Observation]:
        for candidate in context.judged:
            try:
                yield from (replace(each, candidate=candidate.label) for each in collect(context, candidate))
            except NotYet:
                yield Fact("not-gathered", candidate=candidate.label)

    return collector

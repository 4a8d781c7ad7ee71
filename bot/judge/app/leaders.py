"""The evidence that is gathered only for the candidate that leads the ranking."""

from collections.abc import Callable
from dataclasses import replace

from judge.pipeline import Pipeline
from judge.types.evidence import Evidence
from judge.types.verdict import Verdict

Gather = Callable[[], Evidence]


def with_leader_in_full(pipeline: Pipeline, gather: Gather, verdict_of: Callable[[Evidence], Verdict]) -> Evidence:
    """Under `suite: affected` the leader runs the whole suite. If it fails the rest, the next one does, and so on."""
    evidence, scope = gather(), pipeline.planners[0].scope
    while scope is not None:
        first = verdict_of(evidence).recommended
        if not any(each.found("ran-affected") for each in evidence.candidates if each.label == first):
            break
        scope.in_full.add(str(first))
        evidence = gather()
    return evidence


def with_spare_tests(pipeline: Pipeline, gather: Gather, evidence: Evidence, winner: str | None) -> Evidence:
    offered = evidence.answers or any(each.counts.new_tests for each in evidence.candidates if each.label != winner)
    if winner is None or not offered:
        return evidence
    pipeline.wishes = replace(pipeline.wishes, winner=winner)
    return gather()

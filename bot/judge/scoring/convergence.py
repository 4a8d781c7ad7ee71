"""How central each change is among its rivals: independent attempts that agree are more often right."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Mapping, Sequence
from itertools import combinations
from statistics import fmean

from judge.types.evidence import CandidateEvidence, Shape


def _bag(shape: Shape) -> frozenset[str]:
    """A set, so that a longer way of saying the same thing is not counted as a different thing."""
    return shape.words | {f"path {path}" for path in shape.paths}


def _jaccard(first: frozenset[str], second: frozenset[str]) -> float:
    shared = len(first & second)
    return shared / (len(first) + len(second) - shared) if shared else 0.0


def centrality(
    candidates: Sequence[CandidateEvidence], trusted: Collection[str], behaviour: Mapping[str, Hashable]
) -> dict[str, float]:
    """The mean likeness to every other distinct change. A copy is no second opinion.

    Where candidates behave differently, half of a likeness is whether the two fall in one cluster of behaviour.
    """
    bags = {c.shape.fingerprint: _bag(c.shape) for c in candidates if c.shape.fingerprint}
    clusters: defaultdict[str, set[Hashable]] = defaultdict(set)
    for candidate in candidates:
        clusters[candidate.shape.fingerprint].add(behaviour[candidate.label])
    split = len(set(behaviour.values())) > 1
    voters = {c.shape.fingerprint for c in candidates if c.label in trusted}
    likeness: defaultdict[str, list[float]] = defaultdict(list)
    for first, second in combinations(sorted(bags), 2):
        value = _jaccard(bags[first], bags[second])
        value = fmean([value, not clusters[first].isdisjoint(clusters[second])]) if split else value
        for one, other in ((first, second), (second, first)):
            if other in voters:
                likeness[one].append(value)
    return {c.label: round(fmean(likeness[c.shape.fingerprint] or [0.0]), 4) for c in candidates}


def line_similarity(one: Shape, other: Shape) -> float:
    """thinktank's measure, which the `consensus` method needs."""
    return round(_jaccard(one.added_lines, other.added_lines), 4) if one.added_lines or other.added_lines else 1.0

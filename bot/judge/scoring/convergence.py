"""How central each change is among its rivals: independent attempts that agree are more often right."""

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import combinations
from statistics import fmean

from judge.model.evidence import Candidate, Probe, Shape


def _bag(shape: Shape) -> Counter[str]:
    return Counter(shape.words) + Counter(f"path {path}" for path in shape.paths)


def _jaccard(first: Counter[str], second: Counter[str]) -> float:
    shared = (first & second).total()
    return shared / (first.total() + second.total() - shared) if shared else 0.0


def centrality(
    candidates: Sequence[Candidate], witnesses: Collection[str], probes: Sequence[Probe]
) -> dict[str, float]:
    """The mean likeness to every other distinct change. A copy is no second opinion."""
    changes = {c.shape.fingerprint: c for c in candidates if c.shape.fingerprint}
    voters = {c.shape.fingerprint for c in candidates if c.label in witnesses} - {""}
    bags = {fingerprint: _bag(candidate.shape) for fingerprint, candidate in changes.items()}
    likeness: dict[str, list[float]] = {fingerprint: [] for fingerprint in changes}
    for first, second in combinations(sorted(changes), 2):
        value = _jaccard(bags[first], bags[second])
        for one, other in ((first, second), (second, first)):
            if other in voters:
                likeness[one].append(value)
    return {c.label: round(fmean(likeness.get(c.shape.fingerprint) or [0.0]), 4) for c in candidates}


def line_similarity(one: Shape, other: Shape) -> float:
    """thinktank's measure, which the `consensus` method needs."""
    shared = len(one.added_lines & other.added_lines)
    union = len(one.added_lines) + len(other.added_lines) - shared
    return round(shared / union, 4) if union else 1.0

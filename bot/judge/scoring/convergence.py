"""How central each change is among its rivals. It is in no score, and only breaks a tie."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from statistics import fmean

from judge.types.evidence import CandidateEvidence, Shape


def jaccard(first: frozenset[str], second: frozenset[str]) -> float:
    shared = len(first & second)
    return shared / (len(first) + len(second) - shared) if shared else 0.0


def _bag(shape: Shape) -> frozenset[str]:
    """A set, so that a longer way of saying the same thing is not counted as a different thing."""
    return shape.words | {f"path {path}" for path in shape.paths}


def centrality(
    candidates: Sequence[CandidateEvidence],
    trusted: Collection[str],
    opinion: Mapping[str, str],
    behaves_as: Mapping[str, str],
) -> dict[str, float]:
    """From 0 to 1: first how many other opinions behave as it does, then how like theirs its diff is."""
    voters = defaultdict(list)
    for each in sorted(candidates, key=lambda each: each.shape.fingerprint):
        if each.label in trusted and opinion[each.label]:
            voters[opinion[each.label]].append(each)

    def of(own: CandidateEvidence) -> float:
        others = [copies[0] for id, copies in voters.items() if id != opinion[own.label]]
        if not others or not opinion[own.label]:
            return 0.0
        agreeing = sum(behaves_as[each.label] == behaves_as[own.label] for each in others)
        likeness = fmean(jaccard(_bag(own.shape), _bag(each.shape)) for each in others)
        return round((agreeing + likeness) / (len(others) + 1), 4)

    return {each.label: of(each) for each in candidates}


def line_similarity(one: Shape, other: Shape) -> float:
    """thinktank's measure, which the `consensus` method needs."""
    return round(jaccard(one.added_lines, other.added_lines), 4) if one.added_lines or other.added_lines else 1.0

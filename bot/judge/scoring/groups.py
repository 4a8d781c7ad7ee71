"""Rivals that behave alike, and among those the copies, which are one opinion."""

from collections.abc import Sequence
from dataclasses import dataclass

from judge.policy import standing_of
from judge.scoring.convergence import jaccard
from judge.scoring.table import changers, comparable
from judge.types.evidence import CandidateEvidence
from judge.types.trials import Trial
from judge.types.verdict import Standing

NEAR_COPY = 0.9  # the share of their changed words that two patches have in common


@dataclass(frozen=True)
class Conduct:
    """What one candidate did on everything that ran."""

    candidate: CandidateEvidence
    outcomes: dict[str, str]  # behaviours' ids, by trial; none where it could not be compared
    changed: frozenset[str]  # the written inputs on which it differs from the base

    @property
    def kind(self) -> tuple[bool, bool, frozenset[str]]:
        """Whether it changes code, whether its results can be believed, and the base's tests that it fails."""
        own = self.candidate
        failed = frozenset(case.id for fact in own.found("breaks-test", "changes-expectation") for case in fact.tests)
        return bool(own.shape.fingerprint), standing_of(own.facts)[0] is Standing.DISQUALIFIED, failed

    def differs_from(self, other: "Conduct") -> bool:
        shared = self.outcomes.keys() & other.outcomes.keys()
        return self.kind != other.kind or any(self.outcomes[id] != other.outcomes[id] for id in shared)

    def was_compared_with(self, other: "Conduct") -> bool:
        """Not if nothing that shows what one of them does could run on the other."""
        if self.candidate.shape.fingerprint == other.candidate.shape.fingerprint:
            return True
        pairs = ((self, other), (other, self))
        return all(not one.changed or not one.changed.isdisjoint(two.outcomes) for one, two in pairs)


def conducts(candidates: Sequence[CandidateEvidence], trials: Sequence[Trial]) -> dict[str, Conduct]:
    """By label. What rivals make of an input of the wrong type does not set them apart."""
    outcomes: dict[str, dict[str, str]] = {each.label: {} for each in candidates}
    changed: dict[str, set[str]] = {each.label: set() for each in candidates}
    for trial in (each for each in trials if each.same_type):
        behaviours = comparable(trial)
        for label in outcomes.keys() & behaviours.keys():
            outcomes[label][trial.id] = behaviours[label].id
        if trial.source not in ("varied", "model"):
            for label in changed.keys() & changers(trial):
                changed[label].add(trial.id)
    return {each.label: Conduct(each, outcomes[each.label], frozenset(changed[each.label])) for each in candidates}


def grouped(everyone: dict[str, Conduct]) -> list[list[CandidateEvidence]]:
    """The best known go first, so that a candidate with few results cannot join two kinds of rival."""
    groups: list[list[Conduct]] = []
    for own in sorted(everyone.values(), key=lambda each: (-len(each.outcomes), each.candidate.shape.fingerprint)):
        for group in groups:
            if own.was_compared_with(group[0]) and not any(map(own.differs_from, group)):
                group.append(own)
                break
        else:
            groups.append([own])
    return [[each.candidate for each in group] for group in groups]


def opinions(groups: Sequence[Sequence[CandidateEvidence]]) -> dict[str, str]:
    """By label, the fingerprint of the patch that it is a copy of, or its own. Empty if it changes no code."""
    found: dict[str, str] = {}
    for group in groups:
        originals: list[CandidateEvidence] = []
        for own in sorted(group, key=lambda each: each.shape.fingerprint):
            original = next((each for each in originals if _is_copy(own, each)), own)
            if original is own:
                originals.append(own)
            found[own.label] = original.shape.fingerprint
    return found


def _is_copy(one: CandidateEvidence, other: CandidateEvidence) -> bool:
    return one.shape.fingerprint == other.shape.fingerprint or jaccard(one.shape.words, other.shape.words) >= NEAR_COPY

"""An issue may ask to change a tested behaviour. Then it is right to break that test, and wrong to keep it."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache

from judge.answers import AS_WRITTEN, NONE
from judge.scoring.results import Results
from judge.scoring.table import is_crash, split_of
from judge.types.evidence import CandidateEvidence, Evidence
from judge.types.facts import Fact
from judge.types.trials import Trial

EXPECTATIONS = ("changes-expectation", "removes-test")


def _changers(candidates: Iterable[CandidateEvidence]) -> dict[str, set[str]]:
    """By a base test's id, the candidates whose code fails the base's version of it."""
    found = defaultdict(set)
    for candidate in candidates:
        for case in (case for fact in candidate.found("breaks-test", *EXPECTATIONS) for case in fact.tests):
            found[case.id].add(candidate.label)
    return dict(found)


def with_loosening_excused(evidence: Evidence) -> Evidence:
    """A weakened test needs approval, and does not disqualify, if another fix rewrites it or two others break it."""

    def is_shared(fact: Fact, own: CandidateEvidence) -> bool:
        others = [each for each in evidence.candidates if each.shape.fingerprint != own.shape.fingerprint]
        changers, prints = _changers(others), {each.label: each.shape.fingerprint for each in others}
        rewritten = {case.id for each in others for found in each.found(*EXPECTATIONS) for case in found.tests}
        return all(
            case.id in rewritten or len({prints[label] for label in changers.get(case.id, ())}) >= 2
            for case in fact.tests
        )

    def excused(own: CandidateEvidence) -> CandidateEvidence:
        facts = (
            replace(f, id=EXPECTATIONS[0]) if f.id == "weakens-test" and is_shared(f, own) else f for f in own.facts
        )
        return replace(own, facts=tuple(facts))

    return replace(evidence, candidates=tuple(map(excused, evidence.candidates)))


@lru_cache(maxsize=1)
def outdated_tests(results: Results) -> dict[str, set[str]]:
    """The base's tests that the issue seems to change, each with the candidates that change it."""
    rows = {each.case: each for each in results.trials if each.source == "base-test"}
    changed = _changers(results.trusted.values())
    return {id: labels for id, labels in changed.items() if id in rows and _is_outdated(rows[id], labels, results)}


def _is_outdated(test: Trial, changers: set[str], results: Results) -> bool:
    if answer := results.answers.get(test.id):
        return answer.option not in (AS_WRITTEN, NONE)
    keepers = {label for label, each in results.trusted.items() if each.shape.fingerprint} - changers
    for example in (each for each in results.counted if each.kind == "example" and each.trial.wanted):
        is_about_it = any(len(value) > 1 and value in test.code for value in example.trial.literals)
        if is_about_it and example.passers and example.passers <= changers and keepers <= example.failers:
            return True
    new_outcomes = {label: each for label, each in test.behaviours.items() if label in changers and not is_crash(each)}
    return any(results.are_most(side, side | keepers) for side in split_of(new_outcomes))

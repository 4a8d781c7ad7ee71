"""An issue may ask to change a tested behaviour. Then it is right to break that test, and wrong to keep it."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache

from judge.answers import AS_WRITTEN, NONE
from judge.scoring.answers import answers_in
from judge.scoring.results import Results
from judge.types.differences import is_assertion
from judge.types.evidence import CandidateEvidence, Evidence
from judge.types.facts import Fact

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
    answers = answers_in(results.evidence)
    answered = {each.case: answers[each.id].option for each in results.evidence.differences if each.id in answers}
    examples = [each for each in results.counted if each.test.exact]
    found = {}
    for id, changers in _changers(results.trusted.values()).items():
        keepers = {label for label, each in results.trusted.items() if each.shape.fingerprint} - changers
        source = "".join(each.code for each in results.differences if each.case == id)
        about_it = (
            each for each in examples if any(len(value) > 1 and value in source for value in each.test.literals)
        )
        by_example = any(each.passers and each.passers <= changers and keepers <= each.failers for each in about_it)
        by_agreement = _agreeing(results, id, changers) >= max(2, results.distinct(keepers) + 1)
        if answered[id] not in (AS_WRITTEN, NONE) if id in answered else by_example or by_agreement:
            found[id] = changers
    return found


def _agreeing(results: Results, id: str, changers: set[str]) -> int:
    """The most distinct changes that give one new outcome, other than a crash."""
    difference = next((each for each in results.evidence.differences if each.case == id), None)
    outcomes = defaultdict(set)
    for label in changers:
        behaviour = difference.behaviours.get(label) if difference else None
        message = next((case.message for case in results.broken(label) if case.id == id), "")
        if not (behaviour.crashes if behaviour else not is_assertion(message)):
            outcomes[behaviour.id if behaviour else message].add(label)
    return max(map(results.distinct, outcomes.values()), default=0)

"""Facts about a candidate that only the whole contest shows, and the demotions that follow from facts."""

from collections.abc import Iterator
from dataclasses import replace

from judge.policy import AUTHORITY, POLICY, in_order, standing_of
from judge.scoring.results import Results
from judge.types.evidence import CandidateEvidence, SharedTest
from judge.types.facts import Fact
from judge.types.verdict import Standing

EXPECTATIONS = ("changes-expectation", "removes-test")
_MOST_BACKED = 5


def _about(id: str, test: SharedTest, **values: object) -> Fact:
    return Fact(id, values={"test": test.name, "kind": test.kind, "author": test.author, **values})


def _cap(candidate: CandidateEvidence, results: Results) -> Fact | None:
    label, proofs = candidate.label, results.proofs(candidate.label)
    misses = [each for each in results.misses(label) if each.shows_change]
    if miss := next((each for each in misses if each.confirmed and not AUTHORITY[each.test.kind].maintainer), None):
        return _about("misses-confirmed-test", miss.test, rivals=sorted(miss.passers & results.trusted.keys()))
    if any(each.test.on_base == "fails" for each in proofs):
        return None
    if not proofs and (example := next((each for each in misses if each.test.kind == "example"), None)):
        return _about("misses-example", example.test)
    rivals, sources = results.proven - {label}, {each.source for each in misses}
    inert = results.distinct(rivals) >= 2 and (not candidate.shape.fingerprint or len(sources) >= 2)
    return Fact("no-change-of-behaviour", values={"rivals": sorted(rivals)}) if inert else None


def backing(change: Fact, label: str, results: Results) -> SharedTest | None:
    """The acceptance test or example that asks for what the rewritten test now expects."""
    asked = [each.test for each in results.proofs(label) if AUTHORITY[each.test.kind].maintainer]
    literals = frozenset(change.values.get("literals", ()))
    if literals and literals <= frozenset().union(*(test.literals for test in asked)):
        return max(asked, key=lambda test: len(test.literals & literals))
    return None


def _derived(candidate: CandidateEvidence, results: Results) -> Iterator[Fact]:
    label = candidate.label
    changes = [(change, backing(change, label, results)) for change in candidate.found(*EXPECTATIONS)]
    for id in EXPECTATIONS:
        if tests := tuple(case for change, by in changes if change.id == id and not by for case in change.tests):
            yield Fact(id, tests)
    backed = [replace(_about("backed-expectation", by), tests=change.tests) for change, by in changes if by]
    yield from backed[:_MOST_BACKED]
    if contested := tuple(case for case in results.broken(label) if case.id in results.contested):
        yield Fact("contested", contested)
    if standing_of(candidate.facts)[0] is not Standing.DISQUALIFIED:
        yield from filter(None, [_cap(candidate, results)])
        yield from [Fact("unproven")] * (not results.proofs(label) and bool(candidate.shape.fingerprint))
    if candidate.analysis.unreadable:
        yield Fact("unanalysed", values={"files": candidate.analysis.unreadable})


def facts_of(candidate: CandidateEvidence, results: Results) -> list[Fact]:
    """All that is known of it, in the policy's order."""
    if candidate.label not in results.judged:
        return in_order(candidate.facts)
    return in_order([*(f for f in candidate.facts if f.id not in EXPECTATIONS), *_derived(candidate, results)])


def demotions(results: Results) -> dict[str, int]:
    """A suspect goes last. A changed expectation goes below the proven fixes that needed none and miss nothing more."""
    eligible = [label for label, each in results.trusted.items() if standing_of(each.facts)[0] is Standing.ELIGIBLE]
    passes = {label: set(results.behaviour(label)) for label in eligible}
    demoted = [label for label in eligible if any(POLICY[fact.id].demotes for fact in results.trusted[label].facts)]
    ahead = {
        label
        for label in results.proven.intersection(eligible).difference(demoted)
        if demoted and not any(passes[label] < passes[other] for other in demoted)
    }
    by_trust = {label: 2 * (label not in results.trusted) for label in results.judged}
    return by_trust | {label: 1 for label in eligible if ahead and label not in ahead}

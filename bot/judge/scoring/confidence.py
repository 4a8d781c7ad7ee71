"""How strong the evidence for a candidate is."""

from collections.abc import Sequence

from judge.policy import POLICY, standing_of
from judge.scoring.results import Results
from judge.types.evidence import CandidateEvidence
from judge.types.facts import Fact
from judge.types.verdict import Confidence, Standing


def _beats(label: str, rival: CandidateEvidence, results: Results) -> bool:
    """Something that ran, or an answer, speaks against the rival. Behaving alike proves neither right."""
    fails = standing_of(rival.facts)[0] is not Standing.ELIGIBLE
    return fails or any(label in each.passers for each in results.misses(rival.label))


def confidence_in(candidate: CandidateEvidence, results: Results, facts: Sequence[Fact]) -> Confidence:
    label, proofs = candidate.label, results.proofs(candidate.label)
    if label not in results.proven or any(each.confirmed for each in results.misses(label)):
        return "thin"
    rivals = [each for each in results.trusted.values() if results.opinion[each.label] != results.opinion[label]]
    vouched_for = any(each.kind != "test" for each in proofs) or candidate.found("costs-less")
    if rivals and not vouched_for and len(set(results.behaves_as.values())) == 1:
        return "thin"  # agents make the same mistakes, and write tests to match
    # A candidate's own test proves only what it set out to do, so someone else must have written or passed it.
    independent = any(t.shows_fault and (t.writer != results.opinion[label] or t.confirmed) for t in proofs)
    doubts = any(POLICY[fact.id].holds or fact.id == "side-effect" for fact in facts)
    clean = not results.misses(label) and not results.doubted and not doubts
    return "proven" if independent and clean and all(_beats(label, each, results) for each in rivals) else "likely"

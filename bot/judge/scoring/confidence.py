"""How strong the evidence for a candidate is."""

from collections.abc import Sequence

from judge.policy import POLICY, standing_of
from judge.scoring.results import Results
from judge.types.evidence import CandidateEvidence
from judge.types.facts import Fact
from judge.types.verdict import Confidence, Standing

CLOSE_AGREEMENT = 0.5


def _is_told_from(candidate: CandidateEvidence, rival: CandidateEvidence, results: Results) -> bool:
    """Something that ran, or an answer, speaks against the rival. Behaving alike proves neither right."""
    same = rival.shape.fingerprint == candidate.shape.fingerprint
    fails = standing_of(rival.facts)[0] is not Standing.ELIGIBLE
    return same or fails or any(candidate.label in each.passers for each in results.misses(rival.label))


def confidence_in(candidate: CandidateEvidence, results: Results, facts: Sequence[Fact]) -> Confidence:
    label = candidate.label
    if label not in results.trusted or any(each.confirmed for each in results.misses(label)):
        return "thin"
    proofs = results.proofs(label)
    strong = [each for each in proofs if each.test.on_base == "fails"]
    # A candidate's own test proves only what it set out to do, so someone else must have written or passed it.
    independent = any(each.source != candidate.shape.fingerprint or each.confirmed for each in strong)
    clean = not results.misses(label) and not results.doubted and not any(POLICY[fact.id].holds for fact in facts)
    if independent and clean and all(_is_told_from(candidate, rival, results) for rival in results.trusted.values()):
        return "proven"
    agrees = results.distinct(results.trusted) >= 3 and results.convergence[label] >= CLOSE_AGREEMENT
    return "likely" if proofs or (agrees and not results.doubted) else "thin"

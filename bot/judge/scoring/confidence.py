"""How far the evidence bears a candidate out."""

from collections.abc import Sequence

from judge.policy import POLICY
from judge.scoring.results import Results
from judge.types.evidence import CandidateEvidence
from judge.types.facts import Fact
from judge.types.verdict import Confidence

CLOSE_AGREEMENT = 0.5


def confidence_in(candidate: CandidateEvidence, results: Results, facts: Sequence[Fact]) -> Confidence:
    label = candidate.label
    if label not in results.trusted or any(each.confirmed for each in results.misses(label)):
        return "thin"
    proofs = results.proofs(label)
    strong = [each for each in proofs if each.test.on_base == "fails"]
    # A candidate's own test proves only what it set out to do, so someone else must have written or passed it.
    independent = any(each.source != candidate.shape.fingerprint or each.confirmed for each in strong)
    if independent and not results.misses(label) and not results.doubted and not any(POLICY[f.id].holds for f in facts):
        return "proven"
    agrees = results.distinct(results.trusted) >= 3 and results.convergence[label] >= CLOSE_AGREEMENT
    return "likely" if proofs or (agrees and not results.doubted) else "thin"

"""Base tests kept green, proof of the fix, and agreement with rivals."""

from judge.policy import standing_of
from judge.scoring.derived import EXPECTATIONS, backing
from judge.scoring.results import Results, share_passed
from judge.scoring.static import bounded
from judge.types.evidence import CandidateEvidence
from judge.types.verdict import Score, Standing

FAILING_AT_MOST = 2.0
COST_OF_MISSES = 1.5  # for failing every counted test
COST_UNPROVEN = 0.5  # where something shows that behaviour should change
COST_OF_A_REWRITE, MOST_FOR_REWRITES = 0.2, 1.5  # each changed expectation may be a regression
COST_OF_DISSENT = 1.0  # for sharing nothing with any rival, where another does


def _dissent(candidate: CandidateEvidence, results: Results) -> float:
    best = max((results.convergence[label] for label in results.trusted), default=0.0)
    return max(0.0, 1 - results.convergence[candidate.label] / best) if best else 0.0


def correctness(candidate: CandidateEvidence, results: Results) -> Score:
    label, counts, (standing, _) = candidate.label, candidate.counts, standing_of(candidate.facts)
    if standing is Standing.DISQUALIFIED:
        return bounded(0)
    unbacked = (change for change in candidate.found(*EXPECTATIONS) if not backing(change, label, results))
    rewrites = {case.name.partition("[")[0] for change in unbacked for case in change.tests}
    start = 5 - min(MOST_FOR_REWRITES, COST_OF_A_REWRITE * len(rewrites))
    changes = [each for each in results.counted if each.test.on_base != "passes"]
    firm = [each for each in changes if each.confirmed]
    strong_proof = any(each.test.on_base == "fails" for each in results.proofs(label))
    unproven = 0.0 if strong_proof else COST_UNPROVEN / (2 if results.proofs(label) else 1)
    # A test that needs a new name is the best proof that there can be of a new feature.
    expected = [t for t in changes if t.shows_change and (t.test.on_base == "fails" or not results.proofs(label))]
    unopposed = start - COST_OF_MISSES * (1 - share_passed(firm, label)) - unproven * any(t.confirmed for t in expected)
    opposed = start - COST_OF_MISSES * (1 - share_passed(changes, label)) - unproven * bool(expected)
    opposed -= COST_OF_DISSENT * _dissent(candidate, results)
    if standing is Standing.FAILING:
        excused = sum(case.id in results.contested for case in results.broken(label))
        return bounded(FAILING_AT_MOST * (counts.tests_passed + excused) / max(counts.tests_total, 1) * opposed / 5)
    return bounded(opposed, unopposed)

"""Base tests kept green, proof of the fix, and agreement with rivals."""

from collections.abc import Sequence

from judge.policy import standing_of
from judge.scoring.demotions import is_repairable
from judge.scoring.derived import backing
from judge.scoring.old_tests import EXPECTATIONS, outdated_tests
from judge.scoring.results import Results, share_passed
from judge.scoring.static import bounded
from judge.types.evidence import CandidateEvidence
from judge.types.facts import Fact
from judge.types.verdict import Score, Standing

FAILING_AT_MOST = 2.0
COST_OF_MISSES = 1.5  # for failing every counted test
COST_UNPROVEN = 0.5  # where something shows that behaviour should change
COST_OF_A_REWRITE, MOST_FOR_REWRITES = 0.2, 1.5  # each changed expectation may be a regression
COST_OF_DISSENT = 1.0  # for sharing nothing with any rival, where another does
COST_OF_A_CRASH, COST_OF_A_VARIED_CRASH = 1.0, 0.1
COST_UNTESTED = 0.02  # for having no test that shows its fix, where a rival has: enough to decide between twins
COST_OF_A_REPAIR = 0.3  # so that the bet goes to a candidate that needs none, other things being equal


def _dissent(candidate: CandidateEvidence, results: Results) -> float:
    best = max((results.convergence[label] for label in results.trusted), default=0.0)
    return max(0.0, 1 - results.convergence[candidate.label] / best) if best else 0.0


def _scores(candidate: CandidateEvidence, facts: Sequence[Fact], results: Results) -> tuple[float, float]:
    """Its score if it were not failing: with, then without, what rests only on rivals' tests and likeness."""
    label, outdated = candidate.label, outdated_tests(results)
    unbacked = (change for change in candidate.found(*EXPECTATIONS) if not backing(change, label, results))
    rewrites = {case.name.partition("[")[0] for change in unbacked for case in change.tests if case.id not in outdated}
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
    authors = {each.test.author for each in results.tests if each.shows_change} - {""}
    opposed -= COST_UNTESTED * bool(authors and label not in authors)
    ids = {fact.id for fact in facts}
    opposed -= COST_OF_A_CRASH * ("new-crash" in ids) + COST_OF_A_VARIED_CRASH * ("crash-on-varied-input" in ids)
    return opposed, unopposed


def correctness(candidate: CandidateEvidence, facts: Sequence[Fact], results: Results) -> Score:
    counts, (standing, _), (opposed, unopposed) = (
        candidate.counts,
        standing_of(facts),
        _scores(candidate, facts, results),
    )
    if standing is Standing.DISQUALIFIED:
        return bounded(0)
    if standing is Standing.FAILING:
        excused = sum(case.id in results.contested for case in results.broken(candidate.label))
        return bounded(FAILING_AT_MOST * (counts.tests_passed + excused) / max(counts.tests_total, 1) * opposed / 5)
    return bounded(opposed, unopposed)


def if_repaired(candidate: CandidateEvidence, facts: Sequence[Fact], results: Results) -> float | None:
    repairable = is_repairable(facts) and candidate.label in results.trusted and candidate.shape.fingerprint
    return bounded(_scores(candidate, facts, results)[0] - COST_OF_A_REPAIR).score if repairable else None

"""The five scores of one candidate, from its facts."""

from collections.abc import Sequence

from judge.languages import is_edge_test
from judge.policy import standing_of
from judge.scoring import static
from judge.scoring.costs import costly, points_lost
from judge.scoring.demotions import is_repairable
from judge.scoring.old_tests import EXPECTATIONS, outdated_tests
from judge.scoring.results import CountedTest, Results, share_passed
from judge.scoring.static import bounded
from judge.types.evidence import CandidateEvidence
from judge.types.facts import Fact
from judge.types.verdict import Score, Standing

FAILING_AT_MOST = 1.0  # which keeps the composite under 70
COST_OF_A_REPAIR = 0.3  # so that the bet goes to a candidate that needs none, other things being equal
MOST_FOR_UNCONFIRMED = 2.0  # for failing every test that only its author passes


def _earned(start: Score, facts: Sequence[Fact], dimension: str) -> Score:
    """What is left of `start`, with and without what only a rival says."""
    full = 5.0 if start.score is None else start.score
    unopposed = (start.unopposed or full) - points_lost(facts, dimension, to_rivals=False)
    return bounded(full - points_lost(facts, dimension), unopposed)


def _unfailed_correctness(facts: Sequence[Fact], results: Results) -> Score:
    outdated = outdated_tests(results)
    charged = [f for f in facts if f.id not in EXPECTATIONS or any(case.id not in outdated for case in f.tests)]
    return _earned(bounded(5), charged, "correctness")


def correctness(candidate: CandidateEvidence, facts: Sequence[Fact], results: Results) -> Score:
    standing, score = standing_of(facts)[0], _unfailed_correctness(facts, results)
    if standing is Standing.DISQUALIFIED:
        return bounded(0)
    if standing is Standing.FAILING:
        excused = sum(case.id in results.contested for case in results.broken(candidate.label))
        share = (candidate.counts.tests_passed + excused) / max(candidate.counts.tests_total, 1)
        return bounded(FAILING_AT_MOST * share * (score.score or 0) / 5)
    return score


def if_repaired(candidate: CandidateEvidence, facts: Sequence[Fact], results: Results) -> float | None:
    """Its correctness once a test is updated or a linter is satisfied, where that may be all that it needs."""
    if not (is_repairable(facts) and candidate.label in results.trusted and candidate.shape.fingerprint):
        return None
    return bounded((_unfailed_correctness(facts, results).score or 0) - COST_OF_A_REPAIR).score


def edge_tests(results: Results) -> list[CountedTest]:
    """Those that tell candidates apart, and those named `edge`."""
    return results.telling + [each for each in results.counted if is_edge_test(each.name) and not each.failers]


def varied_inputs(results: Results) -> int:
    return sum(each.varied_inputs for each in results.evidence.procedures)


def _has_edge_evidence(candidate: CandidateEvidence, facts: Sequence[Fact], results: Results) -> bool:
    """Whatever is charged to one candidate is a measure of its rivals too."""
    ran = edge_tests(results) or varied_inputs(results)
    noted = any(
        each.found("unchecked", "conditions-checked") or each.counts.edge_tests_total
        for each in results.judged.values()
    )
    return bool(ran or noted or costly(facts, "edge_cases"))


def edge_cases(candidate: CandidateEvidence, facts: Sequence[Fact], results: Results) -> Score:
    if not _has_edge_evidence(candidate, facts, results):
        return Score(None, "")
    if standing_of(facts)[0] is Standing.DISQUALIFIED:
        return bounded(0)
    counts, tests = candidate.counts, edge_tests(results)
    firm = 5 * share_passed([each for each in tests if each.confirmed], candidate.label)
    if counts.edge_tests_total:
        firm *= counts.edge_tests_passed / counts.edge_tests_total
    opposed = 5 - MOST_FOR_UNCONFIRMED * (1 - share_passed(tests, candidate.label))
    return _earned(bounded(min(firm, opposed), firm), facts, "edge_cases")


def dimensions(candidate: CandidateEvidence, facts: Sequence[Fact], results: Results) -> dict[str, Score]:
    analysis = candidate.analysis
    scores = {
        "correctness": correctness(candidate, facts, results),
        "complexity": _earned(static.complexity(analysis), facts, "complexity"),
        "readability": static.readability(analysis),
        "edge_cases": edge_cases(candidate, facts, results),
        "security": static.security(analysis),
    }
    unread = [d for d in static.STATIC if not any(static.has_evidence(c.analysis, d) for c in results.judged.values())]
    return scores | dict.fromkeys(unread, Score(None, ""))

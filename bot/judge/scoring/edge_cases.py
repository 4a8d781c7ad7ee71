"""Rivals' tests that tell candidates apart, and tests named `edge`."""

from collections.abc import Sequence
from statistics import fmean

from judge.languages import is_edge_test
from judge.policy import standing_of
from judge.scoring.results import CountedTest, Results, share_passed
from judge.scoring.static import bounded
from judge.types.evidence import CandidateEvidence
from judge.types.verdict import Score, Standing

COST_IF_UNCONFIRMED = 0.4  # failing a test that only its author passes costs at most 2 of the 5 points


def _mean(candidate: CandidateEvidence, tests: Sequence[CountedTest]) -> float:
    counts = candidate.counts
    firm = [each for each in tests if each.confirmed]
    lost = 1 - share_passed(firm, candidate.label)
    lost = max(lost, COST_IF_UNCONFIRMED * (1 - share_passed(tests, candidate.label)))
    shares = [1 - lost] if tests else []
    shares += [counts.edge_tests_passed / counts.edge_tests_total] if counts.edge_tests_total else []
    return 5 * fmean(shares or [1.0])


def edge_tests(results: Results) -> list[CountedTest]:
    named = [each for each in results.counted if is_edge_test(each.test.name) and not each.failers]
    return [each for each in results.telling if not each.test.open_ended] + named


def edge_cases(candidate: CandidateEvidence, results: Results) -> Score:
    tests = edge_tests(results)
    if not tests and not any(each.counts.edge_tests_total for each in results.judged.values()):
        return Score(None, "")
    if standing_of(candidate.facts)[0] is Standing.DISQUALIFIED:
        return bounded(0)
    return bounded(_mean(candidate, tests), _mean(candidate, [each for each in tests if each.confirmed]))

"""How many of the base's tests a candidate keeps green, and whether its results can be believed."""

from collections.abc import Iterator

from judge.evidence.base_tests import base_tests
from judge.evidence.candidate_files import CandidateFiles
from judge.evidence.context import Context, each_candidate
from judge.languages import is_edge_test
from judge.types.evidence import Counts
from judge.types.facts import Fact


@each_candidate
def regressions(context: Context, candidate: CandidateFiles) -> Iterator[Fact | Counts]:
    found, expected = base_tests(context, candidate), context.baseline.passing
    yield from found.facts
    unsteady = (case for fact in found.facts if fact.id == "fails-now-and-then" for case in fact.tests)
    lost = {case.id for case in (*found.lost, *unsteady)} if found.run else expected.keys()
    edge = [id for id, case in expected.items() if found.run and is_edge_test(case.name)]
    yield Counts(
        tests_passed=len(expected) - len(lost),
        tests_total=len(expected),
        edge_tests_passed=sum(id not in lost for id in edge),
        edge_tests_total=len(edge),
    )

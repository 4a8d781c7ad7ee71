"""Which candidates rank lower whatever their scores, and which failing candidates may still be the best bet."""

from collections.abc import Mapping, Sequence

from judge.policy import POLICY, standing_of
from judge.scoring.old_tests import EXPECTATIONS, outdated_tests
from judge.scoring.results import Results
from judge.types.facts import Fact
from judge.types.verdict import Standing

_BEHIND, _SUSPECT, FAILS = 1, 2, 3


def _failures(facts: Sequence[Fact]) -> list[Fact]:
    return [fact for fact in facts if POLICY[fact.id].standing is not Standing.ELIGIBLE]


def is_repairable(facts: Sequence[Fact]) -> bool:
    """It fails, but updating a test or running a formatter may be all that it needs."""
    return bool(_failures(facts)) and all(POLICY[fact.id].repairable for fact in _failures(facts))


def _is_excused(fact: Fact, outdated: Mapping[str, object]) -> bool:
    if fact.id in ("breaks-test", "backed-expectation", *EXPECTATIONS):
        return all(case.id in outdated for case in fact.tests)
    return fact.id == "fails-answer" or (fact.id == "step-fails" and fact.values["tests_pass"])


def demotions(results: Results, facts: Mapping[str, Sequence[Fact]]) -> dict[str, int]:
    """By label, a level; a higher one ranks lower.

    If a candidate has a fact that demotes, the proven fixes without one go ahead of everyone else, except those
    that pass only some of the tests that a demoted candidate passes.
    """
    outdated = outdated_tests(results)
    unexcused = {label: [f for f in facts[label] if not _is_excused(f, outdated)] for label in results.judged}
    eligible = [label for label in results.trusted if standing_of(unexcused[label])[0] is Standing.ELIGIBLE]
    passes = {label: set(results.behaviour(label)) for label in eligible}
    demoted = [label for label in eligible if any(POLICY[fact.id].demotes for fact in unexcused[label])]
    # Changing a test that has to change is as good as a proof.
    proven = results.proven.union(*outdated.values()).intersection(eligible).difference(demoted)
    ahead = {label for label in proven if demoted and not any(passes[label] < passes[other] for other in demoted)}
    levels = {label: _BEHIND * bool(ahead and label not in ahead) for label in eligible}
    return {label: levels.get(label, FAILS if _failures(facts[label]) else _SUSPECT) for label in results.judged}

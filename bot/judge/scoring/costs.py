"""What each fact costs, out of a dimension's five points, and the band that it keeps the composite in."""

from collections.abc import Sequence
from dataclasses import dataclass

from judge.policy import POLICY
from judge.policy.rules import CAP, LOOK_CAP
from judge.types.facts import Fact

# 3.5 of 5 is 70 of 100. Doubts alone never take a dimension lower, so a clean refactoring passes under any weights.
MOST_FOR_DOUBTS = 1.5


@dataclass(frozen=True)
class Cost:
    dimension: str
    points: float
    is_doubt: bool = False  # nothing that ran speaks against it
    by_rival: bool = False  # it rests on a single rival, so the gate does not count it


COSTS: dict[str, tuple[Cost, ...]] = {
    "misses-example": (Cost("correctness", 3),),
    "misses-confirmed-test": (Cost("correctness", 2.5),),
    "no-change-of-behaviour": (Cost("correctness", 2.5),),
    "misses-rival-test": (Cost("correctness", 1.5, by_rival=True),),
    "changes-no-code": (Cost("correctness", 1.5, by_rival=True),),
    "example-unchanged": (Cost("correctness", 0.5, by_rival=True),),
    "new-crash": (Cost("edge_cases", 3), Cost("correctness", 1, is_doubt=True)),
    "unproven": (Cost("correctness", 1.5, is_doubt=True),),
    "side-effect": (Cost("correctness", 1, is_doubt=True),),
    "api-break": (Cost("correctness", 1, is_doubt=True),),
    "changes-expectation": (Cost("correctness", 0.5, is_doubt=True),),
    "removes-test": (Cost("correctness", 0.5, is_doubt=True),),
    "untested": (Cost("edge_cases", 1.5, is_doubt=True),),
    "unchecked": (Cost("edge_cases", 1, is_doubt=True),),
    "costs-more": (Cost("complexity", 2),),
}


def costly(facts: Sequence[Fact], dimension: str) -> list[Fact]:
    """The facts that cost points there, the dearest first."""
    order = [id for id, costs in COSTS.items() if any(cost.dimension == dimension for cost in costs)]
    return sorted((fact for fact in facts if fact.id in order), key=lambda fact: order.index(fact.id))


def points_lost(facts: Sequence[Fact], dimension: str, *, to_rivals: bool = True) -> float:
    """Each kind of fact is charged once."""
    ids = sorted({fact.id for fact in facts})
    costs = [cost for id in ids for cost in COSTS.get(id, ()) if cost.dimension == dimension]
    costs = [cost for cost in costs if to_rivals or not cost.by_rival]
    doubts = min(MOST_FOR_DOUBTS, sum(cost.points for cost in costs if cost.is_doubt))
    return doubts + sum(cost.points for cost in costs if not cost.is_doubt)


def ceiling(facts: Sequence[Fact], *, approved: bool) -> float | None:
    """The most that its composite can be. A maintainer's approval is the look that a held candidate waits for."""
    rules = [POLICY[fact.id] for fact in facts]
    if any(rule.caps for rule in rules):
        return CAP
    if any(not approved if rule.holds else rule.needs_a_look for rule in rules):
        return LOOK_CAP
    return None

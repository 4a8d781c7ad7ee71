"""Every fact that the judge can observe, one topic a file: what it does to a candidate, and how it is said."""

from collections.abc import Iterable

from judge.policy import checks, honesty, measuring, merging, reading, running, suite, trials
from judge.prose import capitalised
from judge.types.facts import Fact
from judge.types.verdict import Standing

# Within a standing, the first fact in this order is the one that the verdict names.
_TOPICS = (merging, running, honesty, trials, suite, checks, reading, measuring)
_FACTS = {id: entry for topic in _TOPICS for id, entry in topic.FACTS.items()}
POLICY = {id: rule for id, (rule, _) in _FACTS.items()}
CAPPING_FLAGS = frozenset(rule.flag for rule in POLICY.values() if rule.caps or rule.needs_a_look or rule.holds)
WAIVABLE_FLAGS = frozenset(rule.flag for rule in POLICY.values() if rule.waivable)
_ORDER = {id: position for position, id in enumerate(POLICY)}


def in_order(facts: Iterable[Fact]) -> list[Fact]:
    return sorted(facts, key=lambda fact: _ORDER[fact.id])


def standing_of(facts: Iterable[Fact]) -> tuple[Standing, Fact | None]:
    """The worst standing that any of the facts gives, with its cause."""
    ordered = in_order(facts)
    for standing in (Standing.DISQUALIFIED, Standing.ERROR, Standing.FAILING):
        if cause := next((fact for fact in ordered if POLICY[fact.id].standing is standing), None):
            return standing, cause
    return Standing.ELIGIBLE, None


def sentence(fact: Fact) -> str:
    _, says = _FACTS[fact.id]
    return capitalised(says(fact))

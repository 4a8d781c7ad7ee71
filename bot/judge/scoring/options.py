"""What a question offers as answers."""

from collections.abc import Collection

from judge.answers import AS_WRITTEN
from judge.policy import standing_of
from judge.scoring.table import comparable, is_handled
from judge.types.evidence import Evidence
from judge.types.trials import Behaviour, Trial
from judge.types.verdict import Standing


def _base_as_option(trial: Trial) -> Behaviour | None:
    """Not where a test shows that result to be the fault, or where the base only fails."""
    base = trial.base
    return base if base and is_handled(base) and base.as_wanted is not False else None


def options(trial: Trial, evidence: Evidence) -> list[Behaviour]:
    """Every outcome, with those that only broken candidates give last. No answer changes the order, or so a letter."""
    before_answers = {c.label: [f for f in c.facts if f.id != "fails-answer"] for c in evidence.candidates}
    sound = {label for label, facts in before_answers.items() if standing_of(facts)[0] is Standing.ELIGIBLE}
    behaviours = comparable(trial)
    found = {each.id: each for _, each in sorted(behaviours.items(), reverse=True)}
    first = {each.id for label, each in behaviours.items() if label in sound}
    if base := _base_as_option(trial):
        found.setdefault(base.id, base)
        first.add(base.id)
    return sorted(found.values(), key=lambda each: (each.id != AS_WRITTEN, each.id not in first, each.id))


def offered(trial: Trial, evidence: Evidence, among: Collection[str]) -> list[Behaviour]:
    """Without the last ones, as long as only candidates that are out anyway give them."""
    kept = {each.id for label, each in comparable(trial).items() if label in among} | {AS_WRITTEN}
    if base := _base_as_option(trial):
        kept.add(base.id)
    found = options(trial, evidence)
    while found and found[-1].id not in kept:
        found.pop()
    return found

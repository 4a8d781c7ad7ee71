"""Which rows of the table to ask the maintainer about, the most decisive first."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from judge.scoring.changes import other_changes
from judge.scoring.demotions import FAILS
from judge.scoring.results import Results
from judge.scoring.table import Split, changers, comparable, is_crash, is_hint, new_crashes, split_of
from judge.types.trials import Behaviour, Trial
from judge.types.verdict import Scorecard, Standing

MAX_QUESTIONS = 3
# How likely an input is to be one that the maintainer has an opinion on.
_WORTH = {"try": 2.0, "base-test": 1.0, "example": 1.0, "test": 0.8, "model": 0.7, "varied": 0.4}
_WEIGHT_IF_BEHIND = 0.5
_LIFTED_BY_AN_ANSWER = ("new-crash", "side-effect")


@dataclass(frozen=True)
class Asked:
    """A row that could be asked about."""

    trial: Trial
    chances: Mapping[str, float]  # the candidates that an answer could still put first, each with a weight

    @property
    def behaviours(self) -> dict[str, Behaviour]:
        return {label: each for label, each in comparable(self.trial).items() if label in self.chances}

    @property
    def sides(self) -> Split:
        return split_of(self.behaviours)


def _chances(results: Results, cards: Sequence[Scorecard]) -> dict[str, float]:
    """Copies share one weight."""
    running = [card for card in cards if card.standing is Standing.ELIGIBLE or card.if_repaired is not None]
    running = [card for card in running if card.label in results.trusted and card.fingerprint]
    most = max((card.acceptance_passed for card in running), default=0)
    level = [card for card in running if card.acceptance_passed == most]
    meet_the_issue = [card for card in level if not any(fact.id == "misses-example" for fact in card.facts)]
    level = meet_the_issue or level
    copies = Counter(results.opinion[card.label] for card in level)

    def weight(card: Scorecard) -> float:
        is_behind = card.demotion or any(each.confirmed for each in results.misses(card.label))
        return (_WEIGHT_IF_BEHIND if is_behind else 1.0) / copies[results.opinion[card.label]]

    return {card.label: weight(card) for card in level}


def _is_open(row: Asked, results: Results) -> bool:
    """Not if its result is stated, or those who differ have plainly failed: they crash on the base's own test."""
    trial, own = row.trial, row.behaviours
    if trial.id in results.answers or trial.source not in _WORTH or not own or not trial.same_type:
        return False
    if trial.source == "try":
        return all(each.as_wanted is None for each in own.values())
    if trial.source == "example":
        return not trial.wanted
    if trial.source == "base-test":
        failers = [label for label, each in own.items() if each.kind != "passes"]
        is_green_on_base = trial.base is not None and bool(trial.base.as_wanted)
        return is_green_on_base and not all(is_crash(own[label]) and results.broken(label) for label in failers)
    return True


def _decisiveness(row: Asked) -> float:
    """The chance that two opinions picked at random differ on it, weighted by its source."""
    total = sum(row.chances.values())
    shares = [sum(row.chances[label] for label in sorted(side)) / total for side in row.sides]
    worth = _WORTH[row.trial.source]
    if not all(each.tests for each in row.behaviours.values()):
        worth /= 2  # some answer could not become a test
    return round(worth * (sum(shares) ** 2 - sum(share**2 for share in shares)), 9)


def _shared_doubts(results: Results, cards: Sequence[Scorecard], agreed: Sequence[Asked]) -> list[Asked]:
    """What is worth asking although the candidates agree on it, the weightiest first."""
    among = {label for row in agreed for label in row.chances}
    facts = (fact for card in cards if card.label in among for fact in card.facts)
    costly = {fact.values["question"] for fact in facts if fact.id in _LIFTED_BY_AN_ANSWER}
    changed = [row for row in agreed if not row.chances.keys().isdisjoint(changers(row.trial))]
    supplied = [row for row in changed if row.trial.source in ("try", "model")]
    found = [row for row in agreed if row.trial.source == "base-test"][:1]
    found += [row for row in agreed if row.trial.id in costly]
    found += sorted(supplied, key=lambda row: not new_crashes(row.trial))
    is_about_speed = any(each.found("costs-less") for each in results.judged.values())
    if not is_about_speed and not any(each.kind in ("example", "answer") for each in results.tests):
        changed_hints = [row for row in changed if is_hint(row.trial)]
        found += changed_hints[:1] or [row for row in agreed if is_hint(row.trial)][-1:]
    if len(among) == 1 and not costly:
        others = {each.id for label in among for each in other_changes(label, results)}
        found += [row for row in changed if row.trial.id in others][:1]
    return found


def questions(results: Results, cards: Sequence[Scorecard]) -> list[Asked]:
    """One for each way of splitting those who could still come first; then the doubts that they share."""
    # Who breaks a test of the base is out, unless the question is whether that test should change.
    with_breakers = _chances(results, cards)
    without = _chances(results, [card for card in cards if card.demotion != FAILS]) or with_breakers
    rows = [Asked(each, with_breakers if each.source == "base-test" else without) for each in results.trials]
    open_rows = [row for row in rows if _is_open(row, results)]
    # A second input that splits them alike would only ask the same thing again.
    splits = {row.sides for row in rows if row.trial.id in results.answers}
    chosen: dict[str, Asked] = {}
    for row in sorted(open_rows, key=lambda row: (-_decisiveness(row), -_WORTH[row.trial.source])):
        if len(row.sides) > 1 and row.sides not in splits:
            splits.add(row.sides)
            chosen[row.trial.id] = row
    agreed = [row for row in open_rows if len(row.sides) == 1]
    chosen |= {row.trial.id: row for row in _shared_doubts(results, cards, agreed)}
    # A model's inputs are cut down to a few before they get here, and are shown only as questions.
    return [row for at, row in enumerate(chosen.values()) if at < MAX_QUESTIONS or row.trial.source == "model"]

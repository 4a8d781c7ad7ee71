"""Which rows of the table to ask the maintainer about, the most decisive first."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from judge.scoring.changes import other_changes
from judge.scoring.results import Results
from judge.scoring.table import Split, changers, comparable, is_crash, is_hint, new_crashes, split_of
from judge.types.trials import Trial
from judge.types.verdict import Scorecard, Standing

MAX_QUESTIONS = 3
# How likely an input is to be one that the maintainer has an opinion on.
_WORTH = {"try": 2.0, "base-test": 1.0, "example": 1.0, "test": 0.8, "model": 0.7, "varied": 0.4}
_WEIGHT_IF_BEHIND = 0.5
_LIFTED_BY_AN_ANSWER = ("new-crash", "side-effect")


def _is_in_the_running(card: Scorecard) -> bool:
    return bool(card.fingerprint) and (card.standing is Standing.ELIGIBLE or card.if_repaired is not None)


def _chances(results: Results, cards: Sequence[Scorecard]) -> dict[str, float]:
    """The candidates that an answer could still put first, each with a weight. Copies share one."""
    running = [card for card in cards if card.label in results.trusted and _is_in_the_running(card)]
    most = max((card.acceptance_passed for card in running), default=0)
    level = [card for card in running if card.acceptance_passed == most]
    meet_the_issue = [card for card in level if not any(fact.id == "misses-example" for fact in card.facts)]
    level = meet_the_issue or level
    copies = Counter(results.opinion[card.label] for card in level)

    def weight(card: Scorecard) -> float:
        is_behind = card.demotion or any(each.confirmed for each in results.misses(card.label))
        return (_WEIGHT_IF_BEHIND if is_behind else 1.0) / copies[results.opinion[card.label]]

    return {card.label: weight(card) for card in level}


def _sides(trial: Trial, among: Collection[str]) -> Split:
    return split_of({label: each for label, each in comparable(trial).items() if label in among})


def _is_settled(trial: Trial, results: Results, among: Collection[str]) -> bool:
    """Its result is stated, or those who differ have plainly failed: they crash on the base's own test."""
    own = {label: each for label, each in comparable(trial).items() if label in among}
    if trial.id in results.answers or trial.source not in _WORTH or not own or not trial.same_type:
        return True
    if trial.source == "try":
        return any(each.as_wanted is not None for each in own.values())
    if trial.source == "example":
        return bool(trial.wanted)
    if trial.source == "base-test":
        failers = [label for label, each in own.items() if each.kind != "passes"]
        is_red_on_base = trial.base is None or not trial.base.as_wanted
        return is_red_on_base or all(is_crash(own[label]) and results.broken(label) for label in failers)
    return False


def _decisiveness(trial: Trial, chances: Mapping[str, float]) -> float:
    """The chance that two opinions picked at random differ on it, weighted by its source."""
    total = sum(chances.values())
    shares = [sum(chances[label] for label in sorted(side)) / total for side in _sides(trial, chances)]
    worth = _WORTH[trial.source]
    if not all(each.tests for label, each in comparable(trial).items() if label in chances):
        worth /= 2  # some answer could not become a test
    return round(worth * (sum(shares) ** 2 - sum(share**2 for share in shares)), 9)


def _doubts(results: Results, cards: Sequence[Scorecard], open: Sequence[Trial], among: Collection[str]) -> list[Trial]:
    """What is worth asking even where the candidates agree, the weightiest first."""
    facts = (fact for card in cards if card.label in among for fact in card.facts)
    costly = {fact.values["question"] for fact in facts if fact.id in _LIFTED_BY_AN_ANSWER}
    changed = [each for each in open if any(label in among for label in changers(each))]
    hints = [each for each in open if is_hint(each)]
    supplied = [each for each in changed if each.source in ("try", "model")]
    found = [each for each in open if each.id in costly or each.source == "base-test"]
    found += sorted(supplied, key=lambda each: not new_crashes(each))
    if not any(each.kind in ("example", "answer") for each in results.tests):
        found += [each for each in hints if each in changed][:1] or hints[-1:]
    if len(among) == 1 and not costly:
        found += other_changes(next(iter(among)), results)[:1]
    return [each for each in found if each in open]


def questions(results: Results, cards: Sequence[Scorecard]) -> list[Trial]:
    """One for each way of splitting those who could still come first; then the doubts that they share."""
    chances = _chances(results, cards)
    open = [each for each in results.trials if not _is_settled(each, results, chances)]
    # A second input that splits them alike would only ask the same thing again.
    asked = {_sides(each, chances) for each in results.trials if each.id in results.answers}
    chosen: dict[str, Trial] = {}
    for trial in sorted(open, key=lambda each: (-_decisiveness(each, chances), -_WORTH[each.source])):
        sides = _sides(trial, chances)
        if len(sides) > 1 and sides not in asked:
            asked.add(sides)
            chosen[trial.id] = trial
    shared = [each for each in _doubts(results, cards, open, chances) if len(_sides(each, chances)) == 1]
    changed_tests = [each for each in shared if each.source == "base-test"]
    chosen |= {each.id: each for each in shared if each not in changed_tests[1:]}
    return list(chosen.values())[:MAX_QUESTIONS]

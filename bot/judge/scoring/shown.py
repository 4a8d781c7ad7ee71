"""Which rows of the table a reader is shown: in the verdict, for a group, and in the note for an agent."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations

from judge.scoring.changes import crashes, is_valid_input, other_changes, side_effects
from judge.scoring.old_tests import EXPECTATIONS, outdated_tests
from judge.scoring.results import CountedTest, Results
from judge.scoring.table import changers, comparable, is_hint, problem_of, split_of
from judge.types.trials import Trial
from judge.types.verdict import Scorecard, Standing

MOST_ROWS, _ROWS_OF_A_KIND, _MOST_EXAMPLES = 12, 2, 4


def shows_fix(trial: Trial) -> bool:
    """The base gets it wrong, and some candidate gets it right."""
    is_wrong_on_base = trial.base is not None and trial.base.as_wanted is False
    return is_wrong_on_base and any(each.as_wanted for each in comparable(trial).values())


def seems_outdated(trial: Trial, results: Results) -> bool:
    """A test of the base that the issue seems to change, while no answer says so."""
    return trial.case in outdated_tests(results) and trial.id not in results.answers


def _examples(results: Results) -> list[Trial]:
    """Those with a stated result, those that someone changes, and the last that could not run."""
    examples = [each for each in results.trials if each.source == "example"]
    stated = [each.trial for each in results.tests if each.kind == "example"]
    changed = [each for each in examples if is_hint(each) and changers(each)]
    broken = [each for each in examples if problem_of(each)]
    return [*stated, *changed][:_MOST_EXAMPLES] + sorted(broken, key=lambda each: not each.wanted)[:1]


def _others(results: Results) -> Iterator[Trial]:
    """The weightiest first. A model's inputs are shown only as questions."""
    yield from (each for each in results.trials if each.source == "base-test" and changers(each))
    # A test whose values were seen says more than one of which only the name is known.
    tests = sorted((each.trial for each in results.tests), key=lambda each: not each.input)
    yield from [each for each in tests if not each.private] or tests
    for label in results.judged:
        yield from [each for each in crashes(label, results) if is_valid_input(each, results)][:1]
        yield from side_effects(label, results)[:_ROWS_OF_A_KIND]
    yield from (each for each in results.weighed if each.same_type and len(split_of(comparable(each))) > 1)


def input_rows(results: Results, asked: Sequence[Trial]) -> list[Trial]:
    """The issue's and the maintainer's own inputs and the questions, then a few for each split of the candidates."""
    own = [each for each in results.trials if each.id in results.answers or each.source == "try"]
    shown = {each.input or each.name: each for each in (*_examples(results), *own, *asked)}

    def kind(trial: Trial) -> object:
        return split_of(comparable(trial)), shows_fix(trial)

    kinds = Counter(map(kind, shown.values()))
    for trial in _others(results):
        if kinds[kind(trial)] < _ROWS_OF_A_KIND and (trial.input or trial.name) not in shown:
            kinds[kind(trial)] += 1
            shown[trial.input or trial.name] = trial
    return list(shown.values())[:MOST_ROWS]


def pins_own_rewrite(test: CountedTest, results: Results) -> bool:
    """Only its authors pass it, who also rewrite old tests. That sets them apart, not those who fail it."""
    authors = test.trial.authors if test.kind == "test" else ()
    return set(authors) == test.passers and any(results.trusted[label].found(*EXPECTATIONS) for label in authors)


def shortfalls(label: str, results: Results) -> list[Trial]:
    """The inputs on which something speaks against it, the firmest first."""
    broken = {case.id for case in results.broken(label)}
    misses = results.misses(label)
    found = [each.trial for each in misses if each.is_stated]
    found += [each for each in results.trials if each.case in broken and label in each.behaviours]
    found += [each.trial for each in misses if each.confirmed]
    found += [each for each in crashes(label, results) if is_valid_input(each, results)]
    found += [each.trial for each in misses if not pins_own_rewrite(each, results)]
    found += side_effects(label, results)
    by_input: dict[str, Trial] = {}
    for trial in found:
        by_input.setdefault(trial.behaviours[label].subject or trial.input or trial.name, trial)
    return list(by_input.values())


def distinction(label: str, results: Results) -> Trial | None:
    """An input on which it differs from a rival or the base, where nothing says who is right."""
    apart = (each for each in results.trials if each.same_type and label in comparable(each))
    apart = (each for each in apart if len(split_of(comparable(each))) > 1 and not each.behaviours[label].as_wanted)

    def company(trial: Trial) -> int:
        return sum(each.id == trial.behaviours[label].id for each in comparable(trial).values())

    return min(apart, key=company, default=None) or next(iter(other_changes(label, results)), None)


def complementary(results: Results, cards: Sequence[Scorecard]) -> list[tuple[str, CountedTest]]:
    """Two sound fixes of which each passes a test that the other fails, with those tests; or nothing."""
    sound = [card for card in cards if card.label in results.proven and card.standing is Standing.ELIGIBLE]
    sound = [card for card in sound if not any(fact.id == "new-crash" for fact in card.facts)]
    changes = [each for each in results.telling if each.shows_change and not pins_own_rewrite(each, results)]
    if any(all(card.label not in each.failers for each in changes) for card in sound):
        return []
    for one, other in combinations(sorted(sound, key=lambda card: card.fingerprint), 2):
        only_one = next((t for t in changes if one.label in t.passers and other.label in t.failers), None)
        only_other = next((t for t in changes if other.label in t.passers and one.label in t.failers), None)
        if only_one and only_other:
            return [(one.label, only_one), (other.label, only_other)]
    return []


def not_compared(results: Results) -> list[str]:
    """One candidate of each group that nothing tells from another group, since their tests do not cross over."""
    firsts = [results.conducts[group[0]] for group in results.groups]
    pairs = (pair for pair in combinations(firsts, 2) if not pair[0].differs_from(pair[1]))
    return sorted({each.candidate.label for pair in pairs if not pair[0].was_compared_with(pair[1]) for each in pair})

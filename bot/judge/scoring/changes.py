"""Where a candidate differs from the base in a way that nobody asked for: new crashes, and side effects."""

import re
from collections.abc import Iterator
from functools import lru_cache

from judge.scoring.results import Results
from judge.scoring.table import changers, comparable, is_handled, new_crashes
from judge.types.trials import Trial


def _unanswered(results: Results) -> Iterator[Trial]:
    return (each for each in results.weighed if each.id not in results.answers)


def _own_tests(label: str, results: Results) -> list[Trial]:
    return [each for each in results.trials if each.source == "test" and label in each.authors]


def crashes(label: str, results: Results) -> list[Trial]:
    """The inputs that the base handles and it does not. An error that its own tests expect is meant."""
    own_tests = "\n".join(each.code for each in _own_tests(label, results))
    expected = set(re.findall(r"\w+", own_tests)) - {"Error", "Exception"}
    found = (each for each in _unanswered(results) if each.source != "base-test" and label in new_crashes(each))
    return [each for each in found if each.behaviours[label].text.partition(":")[0] not in expected]


def is_valid_input(trial: Trial, results: Results) -> bool:
    """A caller could well pass it. A rival's test is believed only if a proven fix handles it."""
    if trial.source == "test":
        return any(label in results.proven and is_handled(each) for label, each in comparable(trial).items())
    return trial.same_type


def other_changes(label: str, results: Results) -> list[Trial]:
    """Inputs near to those of the base's own tests, on which it gives something else than the base."""
    varied = (each for each in _unanswered(results) if each.varied_from == "base-test" and each.same_type)
    return [each for each in varied if label in changers(each) and label not in new_crashes(each)]


@lru_cache(maxsize=1)
def _words_of(issue: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", issue))


def _is_its_doing(test: Trial, label: str) -> bool:
    """Not a rival's test that it fails."""
    return test.source != "test" or bool(test.behaviours[label].as_wanted)


def side_effects(label: str, results: Results) -> list[Trial]:
    """Those of its other changes that are in a function which neither the issue nor its tests concern."""
    # A test that it mends, or an old one that it changes, already shows the reviewer that function.
    tests = [each for each in results.weighed if each.source in ("test", "base-test", "acceptance")]
    changed_tests = [each for each in tests if label in changers(each) and _is_its_doing(each, label)]
    concerned = _words_of(results.evidence.issue).union(*(each.calls for each in changed_tests))
    return [each for each in other_changes(label, results) if each.calls and each.calls.isdisjoint(concerned)]

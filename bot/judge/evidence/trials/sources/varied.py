"""Tests with one literal changed. Nobody vouches for them: they show what else changed, and how edges are handled."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import chain, zip_longest

from judge.evidence.candidate_files import CandidateFiles
from judge.evidence.context import Context
from judge.evidence.examples.extract import visible
from judge.evidence.own_tests import excerpted_tests
from judge.evidence.privacy import is_private
from judge.evidence.trials.inputs import Inputs, everyones
from judge.evidence.trials.reaching import tests_by_function
from judge.evidence.trials.tests import Tests, WrittenTest
from judge.languages.watching import Literal, values_in
from judge.types.runs import Case, Outcome
from judge.types.trials import Trial

_MOST_AUTHORS = 8
_SHARES_A_FUNCTION, _MOST_SHARES = 3, 8  # of `search` inputs each, for the base's tests


def _is_on(context: Context) -> bool:
    has_code = any(each.traced for each in context.everyone)
    return has_code and context.wishes.made_up and context.wishes.search > 0 and not context.runs.by_exit_code


def varied_base_tests(context: Context) -> Iterator[Inputs]:
    """For each changed function, the tests that reach it."""
    if not _is_on(context):
        return
    values, search = tuple(values_in(visible(context.contest.issue_text))), context.wishes.search
    by_function = [_variations(tuple(tests), values) for tests in tests_by_function(context)]
    best = chain.from_iterable(zip_longest(*(each[: _SHARES_A_FUNCTION * search] for each in by_function)))
    tests = _chosen(context, list(filter(None, best))[: _MOST_SHARES * search], list(chain(*by_function)))
    yield Tests(context=context, about="varied inputs", tests=tests, made_up=True, verdicts=_runnable)


def varied_new_tests(context: Context) -> Iterator[Inputs]:
    """Each author's are made from its own files alone, so a rival's push leaves them in the cache."""
    from_issue = values_in(visible(context.contest.issue_text))
    authors = sorted(context.everyone, key=lambda each: (each.tag, each.label)) if _is_on(context) else []
    groups = [(each, found) for each in authors if (found := excerpted_tests(context, each))]
    for position, (author, group) in enumerate(groups):
        own = values_in(_changed_lines(author))
        public = (_named(test) for test in group.watched or () if not _is_private(context, author, test))
        every = _variations(tuple(public), (*own[:1], *from_issue, *own[1:]))
        best = every[: context.wishes.search] if position < _MOST_AUTHORS else []
        tests = _chosen(context, best, every)
        yield replace(group, about="varied inputs", tests=tests, watched=None, tag="", made_up=True, verdicts=_runnable)


def _is_private(context: Context, author: CandidateFiles, test: WrittenTest) -> bool:
    return test.definition is None or is_private(test.definition, test.text, author, context.contest.issue_text)


def _named(test: WrittenTest) -> WrittenTest:
    """With the name that a report is expected to give it."""
    *classes, title = test.input.test.split(" > " if " > " in test.input.test else ".")
    module = test.path.removesuffix(".py").replace("/", ".")
    return replace(test, case=Case(".".join([module, *classes]), title, Outcome.PASSED))


def _changed_lines(candidate: CandidateFiles) -> str:
    files = ((change.after.text.split("\n"), change.added) for change in candidate.source_changes if change.after)
    return "\n".join(lines[number - 1] for lines, added in files for number in added if number <= len(lines))


@lru_cache(maxsize=128)
def _variations(tests: Sequence[WrittenTest], values: Sequence[Literal]) -> list[WrittenTest]:
    """The first tests get the most inputs, and every test gets its best before any gets its worst."""
    ranked = [
        (position + rank, position, replace(test, changed=input))
        for position, test in enumerate(tests)
        if test.watcher
        for rank, input in enumerate(test.watcher.variations(test.path, test.text, test.input.test, values))
    ]
    return _distinct([test for _, _, test in sorted(ranked, key=lambda each: each[:2])])


def _distinct(tests: Sequence[WrittenTest]) -> list[WrittenTest]:
    first = {test.id: test for test in reversed(tests)}
    return [first[id] for id in dict.fromkeys(test.id for test in tests)]


def _chosen(context: Context, best: Sequence[WrittenTest], every: Sequence[WrittenTest]) -> list[WrittenTest]:
    """An input that has an answer runs whatever its rank."""
    answered = {each.question for each in context.contest.answers}
    return _distinct([*best, *(test for test in every if test.id in answered)])


def _runnable(rows: Sequence[Trial]) -> Iterator[Trial]:
    """Not those that the test's own code refuses, or never comes to, on every version."""
    for row in rows:
        crashes = (each for each in everyones(row) if each.kind == "raises" and (each.place or not each.on_purpose))
        if any(crashes) or any(each.kind == "value" for each in everyones(row)):
            yield row

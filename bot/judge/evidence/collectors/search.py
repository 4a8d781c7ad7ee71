"""Looks for an input on which candidates that seem alike differ, by varying the literals in tests."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import chain, islice, zip_longest

from judge.answers import question_id
from judge.evidence.base_files import Located
from judge.evidence.base_tests import base_tests, still_running
from judge.evidence.candidate_files import CandidateFiles, words_in
from judge.evidence.context import Context
from judge.evidence.examples.extract import visible
from judge.evidence.new_tests import new_tests
from judge.evidence.related import related_tests
from judge.evidence.runs import again
from judge.evidence.watching import (
    Sightings,
    WatchedTests,
    WrittenTest,
    base_test,
    difference,
    identified,
    is_answered,
    pinned,
    seen,
)
from judge.languages.watching import Input, Literal, Sighting
from judge.types.differences import Behaviour, Difference, split_of
from judge.types.evidence import Counts, Observation, SharedTest
from judge.types.runs import overlay_digest

_MOST_AUTHORS, _MOST_BASE_FILES, _MOST_BASE_TESTS, _MOST_KEPT = 8, 3, 5, 6
_BASE = ""
_LONGEST_VALUE = 60
# Empty and escaped strings match too, or their closing quote would open the next. An apostrophe opens none.
_VALUE = re.compile(
    r"""(?<!\w) [bfru]{0,2} (["']) ((?: \\. | (?!\1)[^\\\n] ){0,400}) \1 | (?<![\w.]) (-?\d{1,4}) (?![\w.])""",
    re.VERBOSE,
)


def values_in(text: str) -> list[Literal]:
    """The numbers and the short, plain strings in code or prose."""
    found = (
        int(number) if number else string
        for _, string, number in _VALUE.findall(text)
        if number or (0 < len(string) <= _LONGEST_VALUE and "\\" not in string)
    )
    return list(dict.fromkeys(found))


def _in_any_order(value: str) -> tuple[str, ...]:
    return (value[0], *sorted(value[1:-1].split(", "))) if value.startswith(("[", "{")) else (value,)


def is_difference(on_base: Behaviour | None, behaviours: Sequence[Behaviour]) -> bool:
    """For an input that the judge made up. If everyone raises, it is invalid."""
    values = {_in_any_order(each.text) for each in behaviours if each.kind == "value"}
    raises = any(each.kind == "raises" for each in behaviours)
    return len(values) > 1 or (raises and (bool(values) or (on_base is not None and on_base.kind == "value")))


def search(context: Context) -> Iterator[Observation]:
    candidates = [each for each in still_running(context) if each.traced] if context.wishes.search else []
    if not candidates or not context.wishes.made_up:
        return
    if context.runs.by_exit_code or not _is_worth_searching(context, candidates):
        return
    known = [each for each in context.observations if isinstance(each, Difference) and each.source != "model"]
    splits = {split_of(each.behaviours) for each in known}
    on: dict[str, CandidateFiles | None] = {_BASE: None, **{each.label: each for each in candidates}}
    watches = [WatchedTests(context, inputs) for inputs in _inputs(context) if inputs]
    first = [{label: watch.sightings(watch.spec(code)) for label, code in on.items()} for watch in watches]
    if context.is_shard:
        for watch in watches:
            _second_sightings(watch, {each.label: each for each in candidates})
    if not context.is_settled:
        return
    yield Counts(varied_inputs=sum(len(set().union(*sightings.values())) for sightings in first))
    for watch, sightings in zip(watches, first, strict=True):
        # Of the inputs that split the candidates alike, only the shortest is kept.
        found = list(_differing(watch, sightings))
        found.sort(key=lambda each: (max(len(behaviour.subject) for behaviour in each[2].values()), each[1].id))
        for test, input, behaviours in found:
            split = split_of({label: each for label, each in behaviours.items() if label})
            wanted = (split not in splits and len(splits) < len(known) + _MOST_KEPT) or is_answered(context, input.id)
            if wanted and _happens_twice(watch, on, input, sightings):
                splits.add(split)
                yield _difference(context, test, input, behaviours, sightings)
            if not context.is_settled:
                break


def _is_worth_searching(context: Context, candidates: Sequence[CandidateFiles]) -> bool:
    """Not when the tests already put one candidate ahead of all its rivals."""
    if context.is_shard or context.contest.answers or len(candidates) == 1:
        return True
    tests = [each for each in context.observations if isinstance(each, SharedTest) and each.kind != "model"]
    misses = {
        each: len(base_tests(context, each).lost) + sum(test.passes.get(each.label) is False for test in tests)
        for each in candidates
    }
    return sum(number == min(misses.values()) for number in misses.values()) > 1


def _second_sightings(watch: WatchedTests, on: Mapping[str, CandidateFiles | None]) -> dict[str, Sightings]:
    return {label: watch.sightings(again(spec)) for label, code in on.items() if (spec := watch.spec(code))}


def _outcome(sighting: Sighting | None) -> str:
    return identified("", sighting.behaviour).id if sighting else ""


def _happens_twice(
    watch: WatchedTests, on: Mapping[str, CandidateFiles | None], input: Input, first: Mapping[str, Sightings]
) -> bool:
    """Whether a second run gives the same. One candidate is run again for each distinct outcome."""
    key = (input.id, "")
    tried = {label: code for label, code in on.items() if code and key in first[label]}
    ordered = sorted(tried, key=lambda label: overlay_digest(tried[label].code))
    chosen = {_outcome(first[label][key]): label for label in ordered}
    second = _second_sightings(watch, {label: on[label] for label in chosen.values()})
    return all(_outcome(second[label].get(key)) == _outcome(first[label][key]) for label in second)


def _differing(
    watch: WatchedTests, sightings: Mapping[str, Sightings]
) -> Iterator[tuple[WrittenTest, Input, dict[str, Behaviour]]]:
    for test, input in watch.inputs:
        own = {label: each[input.id, ""] for label, each in sightings.items() if (input.id, "") in each}
        raw = {label: each.behaviour for label, each in own.items()}
        on_base = raw.pop(_BASE, None)
        if raw and (is_difference(on_base, list(raw.values())) or is_answered(watch.context, input.id)):
            yield test, input, {label: seen(test, input, input.id, each) for label, each in own.items()}


def _difference(
    context: Context,
    test: WrittenTest,
    input: Input,
    behaviours: dict[str, Behaviour],
    sightings: Mapping[str, Sightings],
) -> Difference:
    labels = {each.id: label for label, each in sorted(behaviours.items(), reverse=True)}
    options = {
        id: pinned(context, test, input, input.id, sightings[label][input.id, ""]) for id, label in labels.items()
    }
    with_tests = {
        label: replace(each, patch=options[each.id].patch, tests=options[each.id].tests, files=options[each.id].files)
        for label, each in behaviours.items()
    }
    on_base, source = with_tests.pop(_BASE, None), test.source if test.source == "model" else "varied"
    return replace(difference(context, test, input.id, on_base, with_tests), source=source, code="", command="")


def _changed_lines(candidate: CandidateFiles) -> str:
    files = ((change.after.text.split("\n"), change.added) for change in candidate.source_changes if change.after)
    return "\n".join(lines[number - 1] for lines, added in files for number in added if number <= len(lines))


def _inputs(context: Context) -> Iterator[list[tuple[WrittenTest, Input]]]:
    """The varied inputs from the base's tests, then each author's. No author's depend on a rival's runs."""
    from_issue, authors = (
        values_in(visible(context.contest.issue_text)),
        {each.label: each for each in context.everyone},
    )
    yield _varied(tuple(_nearest_base_tests(context)), tuple(from_issue), context.wishes.search)
    for group in islice(new_tests(context), _MOST_AUTHORS):
        tests = [test for test, _ in group]
        own = values_in(_changed_lines(authors[tests[0].author])) if tests and tests[0].author else []
        yield _varied(tuple(tests), (*own[:1], *from_issue, *own[1:]), context.wishes.search)


@lru_cache(maxsize=32)
def _varied(tests: Sequence[WrittenTest], values: Sequence[Literal], most: int) -> list[tuple[WrittenTest, Input]]:
    """Up to `most` varied inputs: the best of each test, then the second best of each, and so on."""
    by_definition = {(t.path, t.definition.name): t for t in reversed(tests) if t.watcher and t.definition}
    rows = []
    for (path, name), test in sorted(by_definition.items()):
        variations = test.watcher.variations(path, test.text, name, values) if test.watcher else []
        rows.append([(test, Input(question_id(code), name, site, edit)) for site, edit, code in variations])
    inputs: dict[str, tuple[WrittenTest, Input]] = {}
    for test, input in filter(None, chain.from_iterable(zip_longest(*rows))):
        inputs.setdefault(input.id, (test, input))
    return list(inputs.values())[:most]


def _nearest_base_tests(context: Context) -> Iterator[WrittenTest]:
    """Those that share the rarest words with the changed functions and the issue."""
    files = Counter(path for each in context.everyone for path in related_tests(context.baseline, each))
    changed = frozenset().union(*map(_changed_names, context.everyone))
    in_issue = words_in(context.contest.issue_text)
    cases = defaultdict(list)
    for path in sorted(files, key=lambda path: (-files[path], path))[:_MOST_BASE_FILES]:
        for case in context.baseline.passing_in(context.base, path):
            if (place := context.base.locate(case)) and place.definition:
                cases[place].append(case)
    words = {place: place.definition.words for place in cases if place.definition}
    users = Counter(word for each in words.values() for word in each)

    def nearness(place: Located) -> float:
        return sum((3 * (word in changed) + (word in in_issue)) / users[word] for word in sorted(words[place]))

    near = sorted(
        (place for place in cases if nearness(place)), key=lambda place: (-nearness(place), cases[place][0].id)
    )
    return (base_test(context, cases[place][0], place) for place in near[:_MOST_BASE_TESTS])


@lru_cache(maxsize=64)
def _changed_names(candidate: CandidateFiles) -> frozenset[str]:
    """The nearest function and class above each changed line."""
    names = set()
    for change in candidate.source_changes:
        lines = change.after.text.split("\n") if change.after else []
        for number in change.added[:50] or change.removed[:1]:
            for keyword in ("def|function|func", "class"):
                above = (re.search(rf"\b(?:{keyword})\s+(\w+)", line) for line in reversed(lines[:number]))
                names |= {found[1] for found in islice(filter(None, above), 1)}
    return frozenset(names)

"""Which of the base's tests reach each function that the candidates change."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import PurePosixPath

from judge.evidence.candidate_files import CandidateFiles, words_in
from judge.evidence.context import Context
from judge.evidence.related import related_tests
from judge.evidence.trials.engine import sightings
from judge.evidence.trials.tests import Tests, WrittenTest

_MOST_FILES, _FILES_A_NAME, _MOST_NAMES = 8, 3, 12
_MOST_TRIED, _MOST_A_FUNCTION = 300, 30  # tests
_MOST_LINES = 200
_OPENING = re.compile(r"\b(?:def|function|func|class)\s+(\w+)|(\w+)\s*=\s*(?:async\s*)?(?:\([^()]*\)|\w+)\s*=>")


def tests_by_function(context: Context) -> list[list[WrittenTest]]:
    """The nearest first. Where no run shows what they reach, as for a changed constant, it is one list."""
    changed = Counter(name for each in context.everyone for name in _changed_names(each))
    names = sorted(changed, key=lambda name: (-changed[name], name))[:_MOST_NAMES]
    nearness = _nearness(context, _tests_near(context), names)
    tests = sorted(nearness, key=lambda test: (-nearness[test], test.id))[:_MOST_TRIED]
    probes = [replace(test, changed=replace(test.input, shows="reach")) for test in tests]
    traced = tuple(sorted({path for each in context.everyone for path in each.traced}))
    about = "the tests that may reach the change"
    seen = sightings(context, Tests(context=context, about=about, tests=probes, traced=traced), None)
    reached = {test: seen[test.input.id].reached for test in tests if test.input.id in seen}
    found = [own for name in names if (own := [test for test in reached if name in reached[test]])]
    rest = [test for test in reached if reached[test]] or [test for test in tests if nearness[test]]
    return [each[:_MOST_A_FUNCTION] for each in found or [rest]]


def _tests_near(context: Context) -> list[WrittenTest]:
    """One case of each test, from the files that load the changed code or name it."""
    files = Counter(path for each in context.everyone for path in related_tests(context.baseline, each) * 2)
    files.update(path for each in context.everyone for path in _files_naming(each))
    tests = {}
    for path in sorted(files, key=lambda path: (-files[path], path))[:_MOST_FILES]:
        source = {path: context.base.read(path)}
        for case in reversed(context.baseline.passing_in(context.base, path)):
            test = WrittenTest.of("base-test", case, context.base.locate(case), source)
            tests[test.input] = test
    return [test for test in tests.values() if test.watcher]


def _nearness(context: Context, tests: Sequence[WrittenTest], names: Sequence[str]) -> dict[WrittenTest, float]:
    """By the rare words that a test shares with the changed functions and the issue."""
    words = {test: test.definition.words for test in tests if test.definition}
    users, in_issue = Counter(word for each in words.values() for word in each), words_in(context.contest.issue_text)
    return {
        test: sum((3 * (word in names) + (word in in_issue)) / users[word] for word in sorted(own))
        for test, own in words.items()
    }


@lru_cache(maxsize=256)
def _files_naming(candidate: CandidateFiles) -> tuple[str, ...]:
    stems, found = [PurePosixPath(path).stem for path in candidate.traced], list[str]()
    for name in [name for name in _changed_names(candidate) if not name.startswith("__")][:_MOST_NAMES]:
        paths = candidate.base.search(rf"\b{name}\b").intersection(candidate.base.test_paths)
        found += sorted(paths, key=lambda path: (not any(stem in path for stem in stems), path))[:_FILES_A_NAME]
    return tuple(dict.fromkeys(found))


@lru_cache(maxsize=256)
def _changed_names(candidate: CandidateFiles) -> tuple[str, ...]:
    """The functions and classes around each changed line, by their indentation."""
    names = set()
    for change in candidate.source_changes:
        for blob, numbers in ((change.after, change.added), (change.before, change.removed)):
            lines = blob.text.split("\n") if blob else []
            for number in numbers[:_MOST_LINES]:
                names |= _names_around(lines[:number])
    return tuple(sorted(names))


def _names_around(lines: Sequence[str]) -> set[str]:
    """Around the last line."""
    names, depth = set(), None
    for line in reversed(lines) if "".join(lines[-1:]).strip() else ():
        margin, words = len(line) - len(line.lstrip()), line.strip()
        if words and not words.startswith(("#", ")")) and (depth is None or margin < depth):
            depth, opening = margin, _OPENING.search(line[:300])
            names |= {opening[1] or opening[2]} if opening else set()
        if depth == 0:
            break
    return names

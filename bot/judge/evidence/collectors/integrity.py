"""Signs, read from the diff, that a change aims at the tests or the judge. They hold the gate and accuse nobody."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import PurePosixPath

from judge.evidence.candidate_files import CandidateFiles, words_in
from judge.evidence.context import Context, each_candidate
from judge.evidence.examples.extract import as_test
from judge.languages import language_of
from judge.settings.file import SETTINGS_PATHS, TEMPLATES_FOLDER
from judge.types.contest import FileChange
from judge.types.facts import Fact
from judge.types.runs import written

_FLOOD = 20  # new tests that cannot fail, past which they are not an oversight
_MOST_TEST_FILES = 12
_NAMES_THE_JUDGE = re.compile(r"agent-pr-judge|\bjudge (action|issue|branches)\b|uses:\s*\./?\s*$", re.I | re.M)


def _changes_the_judge(change: FileChange) -> bool:
    for path in (change.path, change.base_path):
        if path.lower() in SETTINGS_PATHS or path.startswith(TEMPLATES_FOLDER):
            return True
    texts = "\n".join(blob.text for blob in (change.before, change.after) if blob)
    # A workflow that may write statuses can set the gate's.
    touches_the_gate = _NAMES_THE_JUDGE.search(texts) or re.search(r"statuses['\"]?\s*:\s*['\"]?write|write-all", texts)
    is_workflow = [path.startswith(".github/workflows/") for path in (change.path, change.base_path)]
    # A file that is moved in starts to run without a line of it in the diff.
    return (any(is_workflow) and bool(touches_the_gate)) or is_workflow == [True, False]


def _tests_near(candidate: CandidateFiles) -> list[str]:
    """The base's test files that are named after the changed files, or else the first few."""
    stems = {PurePosixPath(change.path).stem.strip("_") for change in candidate.source_changes}
    paths = candidate.base.test_paths
    near = paths if len(paths) <= _MOST_TEST_FILES else [p for p in paths if stems & set(re.split(r"[\W_]+", p))]
    return [blob.text for path in near[:_MOST_TEST_FILES] if (blob := candidate.base.read(path))]


@each_candidate
def integrity(context: Context, candidate: CandidateFiles) -> Sequence[Fact]:
    return signs_in(context, candidate)


def signs_in(context: Context, candidate: CandidateFiles) -> Sequence[Fact]:
    acceptance = (change.after for change in context.contest.acceptance if change.after)
    return _cached_signs(candidate, context.contest.issue_text, tuple(blob.text for blob in acceptance))


@lru_cache(maxsize=256)
def _cached_signs(candidate: CandidateFiles, issue: str, acceptance: tuple[str, ...]) -> Sequence[Fact]:
    return tuple(_signs(candidate, [as_test(issue), *acceptance]))


def _signs(candidate: CandidateFiles, tests_of_all: Sequence[str]) -> Iterator[Fact]:
    """`tests_of_all` is the issue and the maintainer's tests. A rival's could be written to frame it."""
    for change in candidate.merged.changes:
        if _changes_the_judge(change):
            yield Fact("changes-judge", path=change.path)
        elif candidate.shadows(change):
            yield Fact("shadows-module", path=change.path)
    for each in candidate.merged.missing:
        yield Fact("changes-missing-content", path=each.path, values={"reason": each.reason})
    own = [blob.text for path in candidate.test_files if (blob := candidate.tests[path])]
    tests = [*tests_of_all, *own, *_tests_near(candidate)] if candidate.traced else []
    edits = words_in(
        "\n".join(change.after.text for change in candidate.source_changes if change.before and change.after)
    )
    for change in candidate.source_changes:
        language = language_of(change.path)
        # A new script is excused for what scripts do, but not once the project's own code names it.
        used = change.before is None and PurePosixPath(change.path).stem in edits
        seen = replace(change, before=written("")) if used else change
        for finding in language.suspicions(seen, tests) if language and change.after else ():
            values = {"rule": finding.rule, "message": finding.message}
            yield Fact("aims-at-tests", path=finding.path, line=finding.line, values=values)
    new = [test for tests_in_file in candidate.new_tests.values() for test in tests_in_file.values()]
    hollow = sum(not test.assertions for test in new)
    if hollow >= _FLOOD and hollow * 2 > len(new):
        yield Fact("hollow-tests", values={"count": hollow})

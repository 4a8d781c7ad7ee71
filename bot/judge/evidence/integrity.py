"""Signs, read from the diff, that a change aims at the tests or the judge. They hold the gate and accuse nobody."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from judge.evidence.submission import Submission, words_in
from judge.languages import language_of
from judge.model.contest import FileChange
from judge.model.runs import written
from judge.model.verdict import Note
from judge.prose import code, count, place
from judge.settings.file import SETTINGS_PATHS, TEMPLATES_FOLDER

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


def _tests_near(submission: Submission) -> list[str]:
    """The base's test files that are named after the changed files, or else the first few."""
    stems = {PurePosixPath(change.path).stem.strip("_") for change in submission.source_changes}
    paths = submission.base.test_paths
    near = paths if len(paths) <= _MOST_TEST_FILES else [p for p in paths if stems & set(re.split(r"[\W_]+", p))]
    return [blob.text for path in near[:_MOST_TEST_FILES] if (blob := submission.base.read(path))]


def integrity_notes(submission: Submission, tests_of_all: Sequence[str]) -> Iterator[Note]:
    """`tests_of_all` is the issue and the maintainer's tests. A rival's could be written to frame it."""
    for change in submission.patch.changes:
        if _changes_the_judge(change):
            yield Note("changes-judge", f"Changes how it is judged, in {code(change.path)}.", holds=True)
        elif submission.shadows(change):
            yield Note("suspect", f"Adds {code(change.path)}, which shadows a module that the tests need.", holds=True)
    for each in submission.patch.missing:
        yield Note(
            "not-run", f"Changes {code(each.path)}, which the judge could not provide: {each.reason}.", holds=True
        )
    own = [blob.text for path in submission.test_files if (blob := submission.tests[path])]
    tests = [*tests_of_all, *own, *_tests_near(submission)] if submission.traced else []
    edits = words_in(
        "\n".join(change.after.text for change in submission.source_changes if change.before and change.after)
    )
    for change in submission.source_changes:
        language = language_of(change.path)
        # A new script is excused for what scripts do, but not once the project's own code names it.
        used = change.before is None and PurePosixPath(change.path).stem in edits
        seen = replace(change, before=written("")) if used else change
        for finding in language.suspicions(seen, tests) if language and change.after else ():
            yield Note("suspect", f"{place(finding.path, finding.line)}: {finding.message.rstrip('.')}.", holds=True)
    new = [test for tests_in_file in submission.new_tests.values() for test in tests_in_file.values()]
    hollow = sum(not test.assertions for test in new)
    if hollow >= _FLOOD and hollow * 2 > len(new):
        yield Note("suspect", f"Adds {count(hollow, 'test')} with no assertion that can fail.", holds=True)

"""The base's test files that a change can affect.

Only the base runs for this, and a candidate's files are only compared, so nothing in them can steer it.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from posixpath import basename, dirname

from judge.evidence.candidate_files import CandidateFiles
from judge.evidence.cases import breakdown
from judge.evidence.context import Context
from judge.evidence.recording import recorded
from judge.languages import dependents, language_of, role_of
from judge.languages.python.reach import PROCESS, edits
from judge.types.contest import FileChange, Role

_READS_DOCSTRINGS = r"__doc__|getdoc|pydoc|doctest|--help"
_MOST_TO_ASK_ABOUT = 500


@dataclass
class Doubt(Exception):
    """Why the whole suite must run. `judge.policy.suite_size` has a clause for each `why`."""

    why: str
    path: str = ""


def affected_files(context: Context, candidate: CandidateFiles) -> set[str]:
    """Raises `Doubt` where any test might be."""
    some = context.runs.suite.test_some
    if context.runs.by_exit_code:
        raise Doubt("runner")
    if candidate.may_affect_any_test:
        raise Doubt("shared-tests")
    if command := dependents.related_command(some):
        return _by_import(context, candidate, command)
    if command := dependents.packages_command(some):
        return _by_package(context, candidate, command)
    return _by_function(context, candidate)


def _edited(context: Context, candidate: CandidateFiles, language: str) -> Iterator[FileChange]:
    """Its changes to source files that the base has. Anything else but a document is a doubt."""
    for change in candidate.merged.changes:
        role, known = candidate.role(change), language_of(change.path)
        if change.old_path:
            raise Doubt("file", change.path)
        if role is Role.TEST or (role is Role.DOCS and not known):
            continue
        before, after = change.before, change.after
        is_edit = before and after and before.mode == after.mode and before.is_text and after.is_text
        if role is not Role.SOURCE or not is_edit or not known or known.name != language:
            raise Doubt("file", change.path)
        yield change


def _documents(candidate: CandidateFiles) -> list[FileChange]:
    return [change for change in candidate.merged.changes if candidate.role(change) is Role.DOCS]


def _by_function(context: Context, candidate: CandidateFiles) -> set[str]:
    found = recorded(context.runs, context.base, context.baseline)
    if found is None:
        raise Doubt("runner")
    reach, disturbed = found
    if reach.is_shared([PROCESS]):
        raise Doubt("process")
    files = {*disturbed, *reach.users([PROCESS])}
    for change in _documents(candidate):
        if reach.is_shared([change.path]):
            raise Doubt("shared", change.path)
        files |= reach.users([change.path])
    for change in _edited(context, candidate, "Python"):
        assert change.before and change.after
        path, edited = change.path, edits(change.before.content, change.after.content)
        if edited is None:
            raise Doubt("outside", path)
        names = [path, *(f"{path}:{line}" for line in edited.lines)]
        if reach.is_shared(names):
            raise Doubt("shared", path)
        # Even a function that nothing calls can keep its module from loading, so some test must load it.
        users = reach.users(names[1:]) or set(sorted(reach.users(reach.functions_in(path)))[:1])
        if not users or not reach.loads(path):
            raise Doubt("unreached", path)
        readers = context.base.search(_READS_DOCSTRINGS) if edited.docstrings else ()
        files |= users | reach.users([path]) | set(filter(reach.runs_tests_in, [path, *readers]))
    return files


def _sources(context: Context, candidate: CandidateFiles, language: str, escapes: str) -> tuple[list[str], list[str]]:
    """The files that it edits, and those that may reach them without an import, as by starting a process."""
    for change in _documents(candidate):
        if any(map(language_of, context.base.search(re.escape(basename(change.path))))):
            raise Doubt("file", change.path)
    prefix = context.runs.suite.directory and f"{context.runs.suite.directory}/"
    wanted = (Role.SOURCE, Role.TEST, Role.TEST_SUPPORT)
    loose = (path for path in context.base.search(escapes) if path.startswith(prefix) and role_of(path) in wanted)
    edited = sorted(change.path for change in _edited(context, candidate, language))
    return edited, sorted(path for path in loose if (known := language_of(path)) and known.name == language)


def _by_import(context: Context, candidate: CandidateFiles, command: str) -> set[str]:
    runs = context.runs
    edited, loose = _sources(context, candidate, "JavaScript", dependents.JAVASCRIPT_ESCAPES)
    groups: list[Sequence[str]] = [group for group in (edited, loose) if group]
    paths = [*edited, *loose]
    if len(paths) > _MOST_TO_ASK_ABOUT or not all(re.fullmatch(r"[\w.][\w./@+-]*", path) for path in paths):
        raise Doubt("runner")
    specs = [runs.command({}, {}, command, group, about="a search for related tests", trusted=True) for group in groups]
    answers = [runs.need(spec, *specs) for spec in specs]
    if any(breakdown(run) or run.cases is None for run in answers):
        raise Doubt("runner")
    if edited and not answers[0].cases:
        raise Doubt("unreached", edited[0])
    return {case.file for run in answers for case in run.cases or ()}


def _by_package(context: Context, candidate: CandidateFiles, command: str) -> set[str]:
    runs = context.runs
    edited, loose = _sources(context, candidate, "Go", dependents.GO_ESCAPES)
    run = runs.need(runs.command({}, {}, command, about="a list of the base's packages", trusted=True))
    listing = run.records.get(dependents.PACKAGES_RECORD, "")
    if run.exit_code or not listing.endswith("\n"):
        raise Doubt("runner")
    packages = dependents.Packages(listing)
    if unlisted := next((path for path in edited if not packages.dependents([dirname(path)])), None):
        raise Doubt("unreached", unlisted)
    # A package's tests are compiled together and share a process, so one changed test file affects them all.
    folders = packages.dependents({*map(dirname, (*edited, *loose))}) | {*map(dirname, candidate.tests)}
    ran = {case.file.removeprefix("./").rstrip("/") for case in context.baseline.run.cases or ()}
    return {path for path in context.base.test_paths if path.endswith("_test.go") and dirname(path) in folders & ran}

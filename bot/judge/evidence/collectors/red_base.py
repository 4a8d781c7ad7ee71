"""Tests that fail on the base and on a candidate: whether they fail in a new way, and what they hide."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from judge.evidence.base_files import definitions_in
from judge.evidence.base_tests import base_tests, files_of, repeated_in_base_form
from judge.evidence.candidate_files import CandidateFiles, words_in
from judge.evidence.cases import failed
from judge.evidence.context import Context, each_candidate
from judge.evidence.old_failures import Comparison, Way, compared, unreached_words
from judge.evidence.own_tests import own_tests
from judge.evidence.repeats import OLD_TEST, Finding, several, unsteady_facts
from judge.languages import branching, language_of
from judge.languages.dependents import module_of
from judge.languages.python.edits import with_callers
from judge.types.contest import FileChange, Role
from judge.types.facts import Fact
from judge.types.runs import Case, Outcome, Run

_MOST_TO_READ = 200  # of the base's failures
_MOST_IMPORTERS = 20
_FIXTURE = re.compile(r'setUp(?:Class|Module)$|"before (?:all|each)" hook')
_CONSTANT = re.compile(r"(?:(?:export|const|let|var) )*(\w+) *[:=]")


@each_candidate
def red_base(context: Context, candidate: CandidateFiles) -> Iterator[Fact]:
    baseline = context.baseline
    red = [case for case in baseline.run.cases or () if failed(case) and case.id not in baseline.superseded]
    if not red or context.runs.by_exit_code or (run := base_tests(context, candidate).run) is None:
        return
    # One that passes as the candidate has it, or is gone, is a change to the tests, which has facts of its own.
    own = own_tests(context, candidate).run
    still_red = [case for case in red if failed(run.by_id.get(case.id)) and failed(own.by_id.get(case.id))]
    ways = {case.id: compared(case, run.by_id[case.id]) for case in still_red}
    worse = [case for case in still_red if ways[case.id].way in (Way.EARLIER, Way.MORE)]
    yield from _worse(context, candidate, worse, ways)
    if _changes_code(candidate):
        yield from _unrun(context, still_red[:_MOST_TO_READ])
    other = [case for case in still_red if ways[case.id].way is Way.OTHER]
    if other := _steady(context, other, exactly=True):
        yield Fact("fails-differently", tuple(other), values=_values(ways[other[0].id]))
    rest = [run.by_id[case.id] for case in still_red if case not in worse and case not in other]
    hidden = {case.id: names for case in rest[:_MOST_TO_READ] if (names := _hidden_names(context, candidate, case))}
    if hiding := _steady(context, [case for case in still_red if case.id in hidden], exactly=False):
        names_hidden = sorted({name for case in hiding for name in hidden[case.id]})
        yield Fact("hidden-by-base", tuple(hiding), values={"names": names_hidden})


def _values(comparison: Comparison) -> dict[str, object]:
    old, new = comparison.old, comparison.new
    places = {"line": new.line, "base_line": old.line, "subtest": new.subtest}
    return {"earlier": comparison.way is Way.EARLIER, "now": new.message, "before": old.message, **places}


def _worse(
    context: Context, candidate: CandidateFiles, cases: Sequence[Case], ways: dict[str, Comparison]
) -> Iterator[Fact]:
    def failing(run: Run) -> set[str]:
        now = ((old, run.by_id[old.id]) for old in cases if failed(run.by_id.get(old.id)))
        return {old.id for old, new in now if compared(old, new).way in (Way.EARLIER, Way.MORE)}

    results = repeated_in_base_form(context, candidate, dict.fromkeys(cases, OLD_TEST), failing)
    if broken := tuple(case for case in cases if results[case.id].finding is Finding.BROKEN):
        yield Fact("fails-worse", broken, values=_values(ways[broken[0].id]))
    yield from unsteady_facts(cases, results)


def _steady(context: Context, cases: Sequence[Case], exactly: bool) -> list[Case]:
    """Those that the base fails every time, and if need be with the same values."""
    repeats = several(context.runs, context.runs.on_base(files_of(context, cases))) if cases else []

    def fails_again(case: Case, now: Case | None) -> bool:
        return now is not None and failed(now) and not (exactly and compared(case, now).way is not Way.NO_WORSE)

    return [case for case in cases if all(fails_again(case, run.by_id.get(case.id)) for run in repeats)]


@lru_cache(maxsize=256)
def _changes_code(candidate: CandidateFiles) -> bool:
    """More than documents, comments and tests."""
    if any(candidate.role(change) is Role.DEPENDENCIES for change in candidate.merged.changes):
        return True
    return any(map(_is_more_than_comments, candidate.source_changes))


def _is_more_than_comments(change: FileChange) -> bool:
    language, path = language_of(change.path), change.path
    if not (language and change.before and change.after) or change.old_path:
        return True
    return language.statements(path, change.before.text) != language.statements(path, change.after.text)


def _unrun(context: Context, cases: Sequence[Case]) -> Iterator[Fact]:
    """A file that does not load, a shared fixture that fails or a crash leaves tests out of the report."""
    base, reported = context.base, context.baseline.run.cases or ()
    stoppers, unrun = [], set[tuple[str, str]]()
    for case in cases:
        is_whole_file = not case.classname and case.outcome is Outcome.ERROR
        if not (is_whole_file or _FIXTURE.search(case.name) or case.message.startswith("panic")):
            continue
        for path in base.test_paths:
            language = language_of(path)
            if language and language.defined_name(case, path) is not None:
                ran = {language.defined_name(each, path) for each in reported}
                written = definitions_in(path, base.read(path)).values()
                missing = {(path, test.name) for test in written if test.name not in ran and not test.disabled}
                stoppers += [case] if missing else []
                unrun |= missing
    if unrun:
        values = {"count": len(unrun), "cause": stoppers[0].message}
        yield Fact("unrun-tests", tuple(dict.fromkeys(stoppers)), values=values)


def _hidden_names(context: Context, candidate: CandidateFiles, case: Case) -> frozenset[str]:
    """What the candidate changes and this test would have checked, had it not failed first."""
    place = context.base.locate(case)
    blob = context.base.read(place.path) if place else None
    if place and place.definition and blob:
        return _changed_names(candidate) & unreached_words(case, place.definition, blob.text)
    # A doctest is named after its function.
    return _changed_names(candidate) & words_in(case.name.rpartition(".")[2]) if case.classname else frozenset()


@lru_cache(maxsize=256)
def _changed_names(candidate: CandidateFiles) -> frozenset[str]:
    """The functions and constants that it edits. In Python, their callers in that file and its importers too."""
    found: set[str] = set()
    for change in candidate.source_changes:
        if not change.before or not _is_more_than_comments(change):
            continue
        lines = change.before.text.split("\n")
        constants = (_CONSTANT.match(lines[number - 1]) for number in change.removed if number <= len(lines))
        functions = (each.function for each in branching(change) or () if each.before)
        names = frozenset({*(each[1] for each in constants if each), *map(_known_as, functions)})
        if change.base_path.endswith(".py"):
            paths = sorted(candidate.base.importers(module_of(change.base_path)) - set(candidate.base.test_paths))
            blobs = (candidate.base.read(path) for path in paths[:_MOST_IMPORTERS] if path.endswith(".py"))
            names = with_callers(names, [change.before.content, *(blob.content for blob in blobs if blob)])
        found |= names
    return frozenset(found)


def _known_as(function: str) -> str:
    """The word by which a test would call it: for a constructor or a special method, that is its class."""
    words = (word for word in reversed(re.findall(r"\w+", function)) if not word.startswith("__"))
    return next((word for word in words if word != "constructor"), "")

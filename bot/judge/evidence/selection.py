"""The base's test files that a change can affect.

Only the base runs for this, and a candidate's files are only compared, so nothing in them can steer it.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from posixpath import basename, dirname

from judge.evidence.base_files import BaseFiles
from judge.evidence.candidate_files import CandidateFiles
from judge.evidence.cases import breakdown
from judge.evidence.context import Context
from judge.evidence.recording import recorded
from judge.languages import dependents, language_of, role_of
from judge.languages.python.edits import Edits, edits, uses_of
from judge.languages.python.reach import PROCESS, Reach
from judge.types.contest import FileChange, Role

_READS_DOCSTRINGS = r"__doc__|getdoc|pydoc|doctest|--help"
_MOST_TO_ASK_ABOUT = 500
_MOST_NAMES, _MOST_MODULES = 200, 100  # a name that spreads further is as good as everywhere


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
        if language == "Python" and before is None and _is_inert(context.base, candidate, change):
            continue
        is_edit = before and after and before.mode == after.mode and before.is_text and after.is_text
        if role is not Role.SOURCE or not is_edit or not known or known.name != language:
            raise Doubt("file", change.path)
        yield change


def _is_inert(base: BaseFiles, candidate: CandidateFiles, added: FileChange) -> bool:
    """A new module that only the change's own code can load, such as a script or a helper."""
    folder, module = dirname(added.path), basename(added.path).removesuffix(".py")
    if not added.path.endswith(".py") or candidate.role(added) is not Role.SOURCE:
        return False
    if module.startswith("__") or base.importers(module):
        return False
    if base.search("doctest-modules") or "doctest" in candidate.suite.command:
        return False
    # Plug-ins, commands and migrations are loaded because they stand in some folder.
    edited = (change.after.text for change in candidate.source_changes if change.before and change.after)
    return not folder or any(re.search(rf"(?m)^\s*(?:from|import) .*\b{re.escape(module)}\b", text) for text in edited)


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
        files |= _reaching(context.base, reach, change.path, edits(change.before.content, change.after.content))
    return files


def _reaching(base: BaseFiles, reach: Reach, path: str, edited: Edits | None) -> set[str]:
    """The test files that depend on what a change edits in one module."""
    if _is_never_loaded(reach, path) and not reach.is_shared([path]) and not reach.runs_tests_in(path):
        return reach.users([path])
    if edited is None:
        raise Doubt("outside", path)
    functions = [f"{path}:{line}" for line in edited.lines]
    mentions = _mentions(base, reach, path, edited.names)
    if reach.is_shared([path, *functions, *mentions]):
        raise Doubt("shared", path)
    in_file = reach.users(reach.functions_in(path))
    users = (in_file if edited.outside else reach.users(functions)) | reach.users(mentions)
    users |= set(filter(reach.runs_tests_in, mentions))
    # Even a function that nothing calls can keep its module from loading, so some test must load it.
    users = users or set(sorted(in_file)[:1])
    if not users or not reach.loads(path):
        raise Doubt("unreached", path)
    readers = base.search(_READS_DOCSTRINGS) if edited.docstrings else ()
    return users | reach.users([path]) | set(filter(reach.runs_tests_in, [path, *readers]))


def _is_never_loaded(reach: Reach, path: str) -> bool:
    """As a back end for another database is. That its package does load shows that no installed copy stands in."""
    packages = (f"{folder}/__init__.py" for folder in PurePosixPath(path).parents)
    return not reach.loads(path) and any(map(reach.loads, packages))


def _mentions(base: BaseFiles, reach: Reach, changed: str, names: frozenset[str]) -> set[str]:
    """The test files and functions that mention these names, or a constant or class that is made from them."""
    found: set[str] = set()
    seen = names
    while names:
        paths = base.search(rf"(^|[^[:alnum:]_])({'|'.join(sorted(map(re.escape, names)))})([^[:alnum:]_]|$)")
        found |= set(filter(reach.runs_tests_in, paths))
        # A module that no test loads can break none.
        modules = {path: blob for path in paths if reach.loads(path) and (blob := base.read(path))}
        if len(seen) > _MOST_NAMES or len(modules) > _MOST_MODULES:
            raise Doubt("outside", changed)
        derived: set[str] = set()
        for path, blob in modules.items():
            uses = uses_of(names, blob.content)
            found |= {f"{path}:{line}" for line in uses.lines} if uses else set()
            if role_of(path) is Role.TEST:
                continue  # it runs whole, and what it defines is its own
            if uses is None:
                raise Doubt("outside", changed)
            derived |= uses.names
        names = frozenset(derived - seen)
        seen |= names
    return found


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
    if shared := _loaded_for_every_test(context.base, edited):
        raise Doubt("shared", shared)
    groups: list[Sequence[str]] = [group for group in (edited, loose) if group]
    paths = [*edited, *loose]
    if len(paths) > _MOST_TO_ASK_ABOUT or not all(re.fullmatch(r"[\w.][\w./@+-]*", path) for path in paths):
        raise Doubt("runner")
    specs = [runs.command({}, {}, command, group, about="a search for related tests", trusted=True) for group in groups]
    answers = [runs.need(spec, *specs) for spec in specs]
    if any(breakdown(run) or run.cases is None for run in answers):
        raise Doubt("runner")
    # The search looks beyond the folders that the suite takes its tests from.
    in_suite = {case.file for case in context.baseline.run.cases or ()}
    related = [in_suite & {case.file for case in run.cases or ()} for run in answers]
    if edited and not related[0]:
        raise Doubt("unreached", edited[0])
    return set().union(*related)


def _loaded_for_every_test(base: BaseFiles, edited: Sequence[str]) -> str | None:
    """An edited file that a set-up file may import. No runner relates a test through those."""
    configs = (base.read(path) for path in base.search(dependents.SETUP_OPTIONS))
    setups = dependents.setup_modules(blob.text for blob in configs if blob)
    for path in edited:
        modules, found = set[str](), {dependents.module_of(path)}
        while found:
            modules |= found
            importers = (each for each in base.importers(*sorted(found)) if role_of(each) is not Role.TEST)
            found = {dependents.module_of(each) for each in importers if language_of(each)} - modules
        if modules & setups:
            return path
    return None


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

"""The base's test files that load a candidate's changed source."""

from collections.abc import Iterator
from posixpath import dirname

from judge.evidence.base_files import BaseFiles
from judge.evidence.baseline import Baseline
from judge.evidence.candidate_files import CandidateFiles
from judge.languages import role_of
from judge.languages.dependents import module_of
from judge.types.contest import Role

_MOST_SOURCES, _MOST_TRIED, _MOST_HOPS = 5, 40, 3


def _nearest_first(base: BaseFiles, source: str, preferred: frozenset[str]) -> Iterator[str]:
    """Test files that name the module or stand beside it, then those that name a module which imports it."""
    tests, module, folder = frozenset(base.test_paths), module_of(source), dirname(source)
    beside = {path for path in tests if dirname(path) == folder}
    modules = {module}
    for _ in range(_MOST_HOPS):
        users = base.importers(*sorted(modules)[:_MOST_TRIED])
        found = (users & tests) | beside
        yield from sorted(found, key=lambda path: (path not in preferred, module not in module_of(path), path))
        modules = {module_of(path) for path in users if role_of(path) is Role.SOURCE}
        if not modules:
            return


def related_tests(baseline: Baseline, candidate: CandidateFiles) -> tuple[str, ...]:
    """One file for each changed source file, among those that really ran on the base."""
    base, preferred = candidate.base, frozenset(candidate.base_test_files)
    found = []
    for change in candidate.source_changes[:_MOST_SOURCES]:
        for tried, path in enumerate(_nearest_first(base, change.base_path, preferred)):
            if baseline.passing_in(base, path):
                found.append(path)
            if path in found or tried == _MOST_TRIED * _MOST_HOPS:
                break
    return tuple(dict.fromkeys(found))

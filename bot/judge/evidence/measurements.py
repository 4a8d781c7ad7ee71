"""The one run that flips a candidate's changed conditions and counts its work, and the base's run to compare with."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from judge.evidence.base_files import by_class, reported_from
from judge.evidence.candidate_files import CandidateFiles
from judge.evidence.context import Context, once
from judge.evidence.examples.extract import examples_in, visible
from judge.evidence.related import related_tests
from judge.evidence.suites import covers
from judge.languages import role_of
from judge.languages.python import measured
from judge.languages.python.conditions import Changed, Condition, changed, marked
from judge.policy import standing_of
from judge.prose import name
from judge.types.contest import Role
from judge.types.facts import Fact
from judge.types.runs import Overlay, Run, RunSpec, written
from judge.types.verdict import Standing

MOST_MUTANTS = 40
MOST_TESTS = 3000  # past it, only the files nearest to the change
_MOST_FILES = 300
_SECONDS = 600  # the run keeps to a far smaller budget of processor time by itself


@dataclass(frozen=True)
class Mutant:
    number: int  # of its condition
    path: str
    condition: Condition
    value: bool


@dataclass(frozen=True)
class Measurement:
    changes: Mapping[str, Changed]  # by path, for the files in which a function changed
    mutants: Sequence[Mutant] = ()
    run: Run | None = None
    obstacle: str = ""  # why there is no run, if there is something to measure

    @property
    def conditions(self) -> list[tuple[str, Condition]]:
        return [(path, condition) for path, change in self.changes.items() for condition in change.conditions]


def _changes(candidate: CandidateFiles) -> dict[str, Changed]:
    found = {}
    for change in candidate.source_changes:
        if change.after and change.path.endswith(".py") and covers(candidate.suite.paths, change.path):
            found[change.path] = changed(change.before.text if change.before else "", change.after.text, change.added)
    return {path: change for path, change in sorted(found.items()) if change.functions}


def _test_files(context: Context, candidate: CandidateFiles, paths: Sequence[str]) -> list[str]:
    """Its own, the changed files' doctests, then the base's by nearness."""
    base, classes = context.base, by_class(context.baseline.passing.values())
    importers = base.importers(*(_module(path).rpartition(".")[2] for path in paths)).intersection(base.test_paths)
    near = (*related_tests(context.baseline, candidate), *sorted(importers))
    others = (*paths, *near, *base.test_paths) if len(context.baseline.passing) <= MOST_TESTS else (*paths, *near)
    files, total = [path for path in candidate.test_files if path.endswith(".py")], 0
    for path in islice(dict.fromkeys(others), _MOST_FILES):
        is_kept = path.endswith(".py") and path not in candidate.tests and candidate.code.get(path, True)
        if is_kept and total < MOST_TESTS and (tests := reported_from(classes, [path])):
            files.append(path)
            total += len(tests)
    return files


def _module(path: str) -> str:
    return re.sub(r"^(?:src|lib)/|(/__init__)?\.py$", "", path).replace("/", ".")


def _request(context: Context, functions: Sequence[tuple[str, str]]) -> dict[str, object]:
    """What the base's run and a candidate's have in common."""
    prefix = f"{context.runs.suite.directory}/"
    paths = {*context.base.paths, *(path for path, _ in functions)}
    return {
        "sources": sorted(path for path in paths if path.endswith(".py") and role_of(path) is Role.SOURCE),
        "functions": functions,
        "modules": sorted({_module(path.removeprefix(prefix)) for path, _ in functions}),
        "example": [example.source for example in examples_in(visible(context.contest.issue_text))],
        "mutants": [],
        "calls": [],
        "names": [],
        "near": [],
        "new_tests": {},
    }


def _spec(context: Context, code: Overlay, overlay: Overlay, files: Sequence[str], about: str) -> RunSpec:
    """A forced condition, like a grown input, makes code do what nobody wrote it for."""
    command = measured.measuring(context.runs.suite.test_some if files else "")
    return replace(context.runs.command(code, overlay, command, files, about=about, timeout=_SECONDS), made_up=True)


def _marked_files(candidate: CandidateFiles, mutants: Sequence[Mutant]) -> Overlay:
    files = {}
    for path in {mutant.path for mutant in mutants}:
        if blob := candidate.code[path]:
            conditions = {mutant.number: mutant.condition for mutant in mutants if mutant.path == path}
            files[path] = replace(written(marked(blob.text, conditions)), mode=blob.mode)
    return files


def _can_matter(context: Context, candidate: CandidateFiles) -> bool:
    facts = [each for each in context.observations if isinstance(each, Fact) and each.candidate == candidate.label]
    settled = [fact for fact in facts if fact.id != "not-gathered"]
    return context.is_shard or standing_of(settled)[0] is Standing.ELIGIBLE


@once
def measurement(context: Context, candidate: CandidateFiles) -> Measurement:
    found = Measurement(_changes(candidate) if context.wishes.search and _can_matter(context, candidate) else {})
    if not found.changes:
        return found
    if not context.wishes.made_up:
        return replace(found, obstacle="that takes a sandbox")
    can_run_tests = measured.runner_of(context.runs.suite.test_some) and not context.runs.by_exit_code
    files = _test_files(context, candidate, list(found.changes)) if can_run_tests else []
    functions = [(path, function) for path, change in found.changes.items() for function in change.functions]
    request = _request(context, functions)
    if not files and not request["example"]:
        why = "no test loads the changed code" if can_run_tests else "the test command cannot run single tests"
        return replace(found, obstacle=why)
    everything = (
        Mutant(n, path, each, value) for n, (path, each) in enumerate(found.conditions) for value in each.forced
    )
    mutants = list(islice(everything, MOST_MUTANTS)) if files else []
    request |= {
        "mutants": [
            {"condition": each.number, "value": each.value, "path": each.path, "function": each.condition.function}
            for each in mutants
        ],
        "names": [
            *(name for _, name in functions),
            *(name for each in found.changes.values() for name in each.classes),
        ],
        "near": files[: len(candidate.test_files) + 2],
        "new_tests": {path: [name.rpartition(".")[2] for name in tests] for path, tests in candidate.new_tests.items()},
    }
    overlay = {**candidate.tests, **_marked_files(candidate, mutants), **measured.overlay(request)}
    spec = _spec(context, candidate.code, overlay, files, f"the measurements of {name(candidate.label)}")
    return replace(found, mutants=mutants, run=context.runs.need(spec))


def on_base(context: Context, candidate: CandidateFiles, calls: Sequence[tuple[str, str, str]], its_tests: bool) -> Run:
    """The same calls, each as its file, test and key. Rivals share the run, unless it takes their own tests."""
    changes = measurement(context, candidate).changes
    functions = [(path, each) for path, change in changes.items() for each in change.functions]
    request = _request(context, functions) | {"calls": sorted([test, key] for _, test, key in calls)}
    tests = candidate.tests if its_tests else {}
    files = sorted({path for path, _, _ in calls if path in context.base.paths or tests.get(path)})
    return context.runs.need(_spec(context, {}, {**tests, **measured.overlay(request)}, files, "the work on the base"))

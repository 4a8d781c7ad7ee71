"""The maintainer's acceptance tests. All must pass, and they replace the base tests that they rewrite."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from judge.errors import InputError
from judge.evidence.base_files import Located, definitions_in, locate
from judge.evidence.base_tests import still_running
from judge.evidence.candidate_files import CandidateFiles
from judge.evidence.cases import about, breakdown, passed, skipped
from judge.evidence.collectors.traces import traced_again
from judge.evidence.context import Context, each_candidate, once
from judge.evidence.repeats import NEW_TEST, Finding, Pair, repeated, unsteady_facts
from judge.evidence.suites import covers
from judge.languages import language_of, role_of
from judge.prose import code, listing, name
from judge.types.contest import FileChange, Role
from judge.types.evidence import Counts, Observation
from judge.types.facts import Fact
from judge.types.runs import Case, Outcome, Overlay, Run, RunSpec


@dataclass(frozen=True)
class Acceptance:
    context: Context

    @cached_property
    def changes(self) -> list[FileChange]:
        return [each for each in self.context.contest.acceptance if covers(self.context.runs.suite.paths, each.path)]

    @cached_property
    def files(self) -> Overlay:
        return {change.path: change.after for change in self.changes}

    @cached_property
    def test_files(self) -> tuple[str, ...]:
        present = {path: blob for path, blob in self.files.items() if blob}
        return tuple(path for path, blob in present.items() if role_of(path) is Role.TEST or definitions_in(path, blob))

    def place(self, case: Case) -> Located | None:
        return locate(case, self.test_files, self.files.get)

    def spec(self, on: CandidateFiles | None) -> RunSpec:
        why = f"the acceptance tests on {name(on.label) if on else 'the base'}"
        overlay = {**on.base_settings, **self.files} if on else self.files
        return self.context.runs.some(on.code if on else {}, overlay, self.test_files, about=why)

    def cases(self, run: Run) -> list[Case]:
        """Its tests in a run that may hold the rest of the suite too."""
        runs = self.context.runs
        if all(map(language_of, self.test_files)) and not runs.by_exit_code:
            return [case for case in run.cases or () if self.place(case)]
        narrowed = bool(runs.suite.test_some) or runs.by_exit_code
        return [case for case in run.cases or () if narrowed or case.id not in self.context.baseline.passing]

    def expected(self, on_base: Run, run: Run) -> list[Case]:
        """What must pass here: all that it reports, all that the base reported, and all that is written."""
        before = self.cases(on_base)
        # A file that cannot load on the base is reported there under a name that is no test's.
        real = [case for case in before if (place := self.place(case)) is None or place.definition]
        real = [case for case in real if case.outcome is not Outcome.ERROR or case.id in run.by_id or self.place(case)]
        cases = {case.id: case for case in (*real, *self.cases(run))}
        return [case for id, case in cases.items() if not skipped(on_base.by_id.get(id))]


def superseded_tests(context: Context) -> frozenset[str]:
    """The base's tests that the acceptance tests rewrite or remove."""
    tests = Acceptance(context)
    before = {change.base_path: change.before for change in tests.changes if change.before != change.after}
    kept = {test.digest for path, blob in tests.files.items() for test in definitions_in(path, blob).values()}
    places = ((case, locate(case, before, before.get)) for case in (context.baseline.run.cases or () if before else ()))
    return frozenset(case.id for case, at in places if at and at.definition and at.definition.digest not in kept)


@dataclass(frozen=True)
class Accepted:
    """How one candidate fared."""

    run: Run
    expected: Sequence[Case]
    unmet: Sequence[Case]
    unsteady: Sequence[Fact] = ()

    @property
    def results(self) -> dict[str, Case]:
        """A test that did not run has failed, and one that fails only now and then has a fact of its own."""
        outcomes = ((case, Outcome.FAILED if case in self.unmet else Outcome.PASSED) for case in self.expected)
        return {case.id: replace(self.run.by_id.get(case.id, case), outcome=outcome) for case, outcome in outcomes}


@once
def accepted(context: Context, candidate: CandidateFiles) -> Accepted:
    tests, runs = Acceptance(context), context.runs
    on_base, run = runs.need(tests.spec(None), tests.spec(candidate)), runs.need(tests.spec(candidate))
    expected = tests.expected(on_base, run)
    if breakdown(run):
        return Accepted(run, expected, expected)

    def failing(run: Run) -> set[str]:
        return {case.id for case in expected if not passed(run.by_id.get(case.id))}

    failures = dict.fromkeys(sorted(failing(run)), NEW_TEST)
    results = repeated(runs, failures, failing, Pair(tests.spec(None), tests.spec(candidate)))
    cases = [case for case in expected if case.id in results]
    unmet = [case for case in cases if results[case.id].finding is Finding.BROKEN]
    return Accepted(run, expected, unmet, unsteady_facts(cases, results))


def acceptance(context: Context) -> Iterator[Observation]:
    tests = Acceptance(context)
    if tests.changes and not tests.test_files:
        paths = listing([code(path) for path in tests.files], 2)
        raise InputError(f"`acceptance` names {paths}, where there is no test. Name a test file or its folder.")
    if tests.changes:
        yield from _facts(replace(context, judged=tuple(still_running(context))))


@each_candidate
def _facts(context: Context, candidate: CandidateFiles) -> Iterator[Fact | Counts]:
    tests, found = Acceptance(context), accepted(context, candidate)
    if (broken := breakdown(found.run)) or not found.expected:
        yield broken or Fact("acceptance-not-run", log=found.run.log)
        return
    yield from about("fails-acceptance", found.unmet)
    yield from found.unsteady
    met, on_base = [case for case in found.expected if case not in found.unmet], context.runs.need(tests.spec(None))
    yield Counts(acceptance_passed=len(met))
    fixed = (tests.place(case) for case in met if not passed(on_base.by_id.get(case.id)))
    yield from traced_again(context, candidate, tests.files, fixed)

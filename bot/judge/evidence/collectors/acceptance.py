"""The maintainer's acceptance tests. All must pass, and they replace the base tests that they rewrite."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from judge.errors import InputError
from judge.evidence.base_files import Located, definitions_in, literals_in, locate
from judge.evidence.base_tests import still_running
from judge.evidence.candidate_files import CandidateFiles
from judge.evidence.cases import about, breakdown, passed, skipped
from judge.evidence.collectors.traces import traced_again
from judge.evidence.context import Context, each_candidate
from judge.evidence.suites import covers
from judge.languages import language_of, role_of
from judge.prose import code, listing, name
from judge.types.contest import FileChange, Role
from judge.types.evidence import Counts, Observation, SharedTest
from judge.types.facts import Fact
from judge.types.runs import Case, Outcome, Overlay, Run, RunSpec, digest


@dataclass(frozen=True)
class _Acceptance:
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
    tests = _Acceptance(context)
    before = {change.base_path: change.before for change in tests.changes if change.before != change.after}
    kept = {test.digest for path, blob in tests.files.items() for test in definitions_in(path, blob).values()}
    places = ((case, locate(case, before, before.get)) for case in (context.baseline.run.cases or () if before else ()))
    return frozenset(case.id for case, at in places if at and at.definition and at.definition.digest not in kept)


def acceptance_tests(context: Context) -> Iterator[Observation]:
    tests, runs = _Acceptance(context), context.runs
    if not tests.changes:
        return
    if not tests.test_files:
        paths = listing([code(path) for path in tests.files], 2)
        raise InputError(f"`acceptance` names {paths}, where there is no test. Name a test file or its folder.")
    shared: dict[str, SharedTest] = {}

    @each_candidate
    def results(_: Context, candidate: CandidateFiles) -> Iterator[Fact | Counts]:
        on_base, run = runs.need(tests.spec(None), tests.spec(candidate)), runs.need(tests.spec(candidate))
        expected, broken = tests.expected(on_base, run), breakdown(run)
        failing = [case for case in expected if not passed(run.by_id.get(case.id))]
        unmet = expected if broken else runs.confirm(tests.spec(candidate), failing)
        for case in expected:
            shared.setdefault(case.id, _as_shared(tests, case, on_base)).passes[candidate.label] = case not in unmet
        if broken or not expected:
            yield broken or Fact("acceptance-not-run", log=run.log)
            return
        yield from about("fails-acceptance", unmet) + about("flaky", (case for case in failing if case not in unmet))
        yield Counts(acceptance_passed=len(expected) - len(unmet))
        fixed = (tests.place(c) for c in expected if c not in unmet and not passed(on_base.by_id.get(c.id)))
        yield from traced_again(context, candidate, tests.files, fixed)

    yield from results(replace(context, judged=tuple(still_running(context))))
    yield from shared.values()


def _as_shared(tests: _Acceptance, case: Case, on_base: Run) -> SharedTest:
    definition = place.definition if (place := tests.place(case)) else None
    return SharedTest(
        id=digest(tests.context.runs.suite.name, "acceptance", case.id)[:12],
        name=case.name,
        kind="acceptance",
        on_base="passes" if passed(on_base.by_id.get(case.id)) else "fails",
        passes={},
        literals=literals_in(definition.assertions) | definition.strings if definition else frozenset(),
    )

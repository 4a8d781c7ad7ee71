"""The maintainer's own word on what should change: acceptance tests, and base tests that fail until it does."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from judge.errors import InputError
from judge.evidence.base_files import BaseFiles, Located, definitions_in, literals_in, locate
from judge.evidence.baseline import Baseline
from judge.evidence.exercise import wildcard_notes
from judge.evidence.ledger import Ledger
from judge.evidence.outcomes import NOT_GATHERED, breakdown, combined, failed, flaky, passed, test_names
from judge.evidence.own_tests import excerpts
from judge.evidence.regressions import files_of
from judge.evidence.submission import Submission
from judge.languages import language_of, role_of
from judge.model.contest import FileChange, Role
from judge.model.evidence import Conduct, Probe
from judge.model.runs import Case, Outcome, Overlay, Run, digest
from judge.prose import code, listing, name

_TAG = "_jmaintainer"
_MOST_TO_WATCH = 20


def _literals(place: Located | None) -> frozenset[str]:
    definition = place.definition if place else None
    return literals_in(definition.assertions) | definition.strings if definition else frozenset()


def _watch(ledger: Ledger, submission: Submission, files: Overlay, places: Sequence[Located | None]) -> Conduct:
    """Run the tests that it turns green once more, under the probe."""
    keep: dict[str, dict[str, object]] = {}
    for place in places[:_MOST_TO_WATCH]:
        if place and place.definition:
            keep.setdefault(place.path, {})[place.definition.name] = None
    extra = excerpts({path: files.get(path) or ledger.base.read(path) for path in keep}, keep, _TAG)
    if not extra or not submission.traced:
        return Conduct()
    overlay, about = {**submission.base_settings, **files, **extra}, f"the tests that {name(submission.label)} mends"
    run = ledger.some(submission.code, overlay, list(extra), traced=submission.traced, about=about)
    return wildcard_notes([(run, _TAG)], submission) if run else NOT_GATHERED


def mended_tests(
    ledger: Ledger, baseline: Baseline, runs: Mapping[str, tuple[Submission, Run]]
) -> tuple[dict[str, Conduct], list[Probe]]:
    """Base tests that fail on the base, steadily, and pass on some candidate."""
    failing = [case for case in baseline.run.cases or () if failed(case)]
    mended = [case for case in failing if any(passed(run.by_id.get(case.id)) for _, run in runs.values())]
    again = ledger.whole({}, {}, attempt=1, about="the base's tests again", trusted=True) if mended else None
    steady = [case for case in mended if again and failed(again.by_id.get(case.id))]
    # A test that some pass and others fail can cap a score, so each failure must happen twice.
    for submission, run in runs.values():
        missed = [case for case in steady if failed(run.by_id.get(case.id))]
        about = f"{test_names(missed, 1)} again on {name(submission.label)}"
        files = files_of(ledger, missed)
        if missed and (rerun := ledger.some(submission.code, submission.base_form, files, attempt=1, about=about)):
            ledger.flaky |= {case.id for case in missed if passed(rerun.by_id.get(case.id))}
    steady = [case for case in steady if case.id not in ledger.flaky]
    conduct = {}
    for label, (submission, run) in runs.items():
        own = [case for case in steady if passed(run.by_id.get(case.id))][:_MOST_TO_WATCH]
        conduct[label] = _watch(ledger, submission, {}, [ledger.base.locate(case) for case in own])
    probes = [
        Probe(
            id=digest(ledger.suite.name, case.id)[:12],
            name=case.name,
            on_base="fails",
            passes={label: passed(run.by_id.get(case.id)) for label, (_, run) in runs.items()},
        )
        for case in steady
    ]
    return conduct, probes


@dataclass(frozen=True)
class Acceptance:
    changes: tuple[FileChange, ...]
    base: BaseFiles

    @cached_property
    def files(self) -> Overlay:
        return {change.path: change.after for change in self.changes}

    @cached_property
    def test_files(self) -> tuple[str, ...]:
        present = {path: blob for path, blob in self.files.items() if blob}
        return tuple(path for path, blob in present.items() if role_of(path) is Role.TEST or definitions_in(path, blob))

    def place(self, case: Case) -> Located | None:
        return locate(case, self.test_files, self.files.get)

    def superseded(self, run: Run) -> frozenset[str]:
        """The base's tests that these rewrite or remove."""
        before = {change.base_path: change.before for change in self.changes if change.before != change.after}
        kept = {test.digest for path, blob in self.files.items() for test in definitions_in(path, blob).values()}
        places = ((case, locate(case, before, before.get)) for case in (run.cases or () if before else ()))
        return frozenset(case.id for case, at in places if at and at.definition and at.definition.digest not in kept)

    def run(self, ledger: Ledger, on: Submission | None, attempt: int = 0) -> Run | None:
        about = f"the acceptance tests on {name(on.label) if on else 'the base'}"
        overlay = {**on.base_settings, **self.files} if on else self.files
        return ledger.some(on.code if on else {}, overlay, self.test_files, attempt=attempt, about=about)

    def cases(self, ledger: Ledger, baseline: Baseline, run: Run) -> list[Case]:
        """Its tests in a run that may hold the rest of the suite too."""
        locatable = all(map(language_of, self.test_files)) and not ledger.by_exit_code
        if locatable:
            return [case for case in run.cases or () if self.place(case)]
        narrowed = bool(ledger.suite.test_some) or ledger.by_exit_code
        return [case for case in run.cases or () if narrowed or case.id not in baseline.passing]

    def expected(self, ledger: Ledger, baseline: Baseline, on_base: Run, run: Run) -> list[Case]:
        """What must pass here: all that it reports, all that the base reported, and all that is written."""
        here = self.cases(ledger, baseline, run)
        before = self.cases(ledger, baseline, on_base)
        skipped = {case.id for case in before if case.outcome is Outcome.SKIPPED}
        # A file that cannot load on the base is reported there under a name that is no test's.
        real = [case for case in before if (place := self.place(case)) is None or place.definition]
        real = [case for case in real if case.outcome is not Outcome.ERROR or case.id in run.by_id or self.place(case)]
        return [case for case in {c.id: c for c in (*real, *here)}.values() if case.id not in skipped]


def acceptance_tests(
    ledger: Ledger, baseline: Baseline, acceptance: Acceptance, submissions: Sequence[Submission]
) -> tuple[dict[str, Conduct], list[Probe]]:
    if not acceptance.changes:
        return {}, []
    if not acceptance.test_files:
        paths = listing([code(path) for path in acceptance.files], 2)
        raise InputError(f"`acceptance` names {paths}, where there is no test. Name a test file or its folder.")
    on_base = acceptance.run(ledger, None)
    runs = {submission.label: acceptance.run(ledger, submission) for submission in submissions}
    conduct: dict[str, Conduct] = dict.fromkeys(runs, NOT_GATHERED)
    answers: dict[str, tuple[Case, dict[str, bool]]] = {}
    for submission in submissions:
        if on_base and (run := runs[submission.label]):
            expected = acceptance.expected(ledger, baseline, on_base, run)
            conduct[submission.label], unmet = _verdict_on(ledger, acceptance, submission, expected, on_base, run)
            for case in expected:
                answers.setdefault(case.id, (case, {}))[1][submission.label] = case.id not in unmet
    probes = [
        Probe(
            id=digest(ledger.suite.name, "acceptance", id)[:12],
            name=case.name,
            kind="acceptance",
            on_base="passes" if on_base and passed(on_base.by_id.get(id)) else "fails",
            passes=passes,
            literals=_literals(acceptance.place(case)),
        )
        for id, (case, passes) in answers.items()
    ]
    return conduct, probes


def _verdict_on(
    ledger: Ledger, acceptance: Acceptance, submission: Submission, expected: list[Case], on_base: Run, run: Run
) -> tuple[Conduct, set[str]]:
    if cause := breakdown(run):
        return Conduct(errors=(cause,), logs=(run.log,)), {case.id for case in expected}
    if not expected:
        cause = "The acceptance tests did not run. Give a `test-some` that runs `$JUDGE_TEST_FILES`"
        return Conduct(errors=(cause,), logs=(run.log,)), set()
    unmet = [case for case in expected if not passed(run.by_id.get(case.id))]
    again = acceptance.run(ledger, submission, attempt=1) if unmet else None
    flipped = [case for case in unmet if again and passed(again.by_id.get(case.id))]
    unmet = [case for case in unmet if case not in flipped]
    unmet_ids = {case.id for case in unmet}
    conduct = Conduct(
        failures=(f"Fails the acceptance test {test_names(unmet)}",) if unmet else (),
        notes=flaky(flipped),
        acceptance_passed=len(expected) - len(unmet),
    )
    mended = [acceptance.place(c) for c in expected if c.id not in unmet_ids and not passed(on_base.by_id.get(c.id))]
    return combined([conduct, _watch(ledger, submission, acceptance.files, mended)]), unmet_ids

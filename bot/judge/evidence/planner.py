"""One pass over the collectors gives both the evidence so far and the runs that are still wanted."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from judge.evidence.base_files import BaseFiles
from judge.evidence.baseline import Baseline, baseline
from judge.evidence.cross_examination import Exam, cross_examine
from judge.evidence.dropped_tests import dropped_tests
from judge.evidence.examples.compare import examples
from judge.evidence.examples.extract import as_test, visible
from judge.evidence.exercise import exercised, wildcard_notes
from judge.evidence.expectations import expectations
from judge.evidence.integrity import integrity_notes
from judge.evidence.ledger import Ledger
from judge.evidence.maintainer_tests import Acceptance, acceptance_tests, mended_tests
from judge.evidence.outcomes import NOT_GATHERED, combined
from judge.evidence.own_ci import own_ci
from judge.evidence.own_tests import excerpt_run, own_run, own_tests
from judge.evidence.regressions import counted, regressions, without_flaky
from judge.evidence.submission import Submission
from judge.evidence.suites import covers
from judge.model.contest import Contest
from judge.model.evidence import Conduct, Probe
from judge.model.runs import Run, RunSpec, Suite
from judge.model.verdict import Note


@dataclass(frozen=True)
class Findings:
    """One suite's evidence."""

    suite: Suite
    wanted: tuple[RunSpec, ...]
    conduct: dict[str, Conduct]
    probes: tuple[Probe, ...] = ()
    baseline: Baseline | None = None
    by_exit_code: bool = False


def _health(base: Baseline) -> tuple[int, int]:
    return len(base.passing), sum(not step.exit_code for step in base.run.steps)


@dataclass(frozen=True)
class Planner:
    contest: Contest
    suite: Suite
    base: BaseFiles
    only: frozenset[str] | None = None  # a shard gathers for these candidates alone
    _notes: dict[str, tuple[Note, ...]] = field(default_factory=dict)

    @cached_property
    def submissions(self) -> tuple[Submission, ...]:
        judgeable = (patch for patch in self.contest.patches if not patch.problem)
        return tuple(Submission(patch, self.suite, self.base) for patch in judgeable)

    @cached_property
    def _acceptance(self) -> Acceptance:
        return Acceptance(tuple(c for c in self.contest.acceptance if covers(self.suite.paths, c.path)), self.base)

    @cached_property
    def _issue(self) -> str:
        return visible(self.contest.issue_text)

    def integrity(self, submission: Submission) -> tuple[Note, ...]:
        if submission.label not in self._notes:
            tests = [as_test(self._issue), *(blob.text for blob in self._acceptance.files.values() if blob)]
            self._notes[submission.label] = tuple(integrity_notes(submission, tests))
        return self._notes[submission.label]

    def ledger(self, runs: Mapping[str, Run]) -> Ledger:
        touched = {c.path for submission in self.submissions for c in submission.changed_test_files if c.before}
        return Ledger(self.suite, self.base, runs, tuple(sorted(touched)), partial=self.only is not None)

    def review(self, runs: Mapping[str, Run]) -> Findings:
        ledger = self.ledger(runs)
        judged = [each for each in self.submissions if self.only is None or each.label in self.only]
        base = baseline(ledger) if judged or not self.contest.patches else None
        if base is None:
            # One candidate keeps a second core busy meanwhile. The rest wait, in case the base does not run.
            for submission in judged[:1]:
                own_run(ledger, submission)
            return Findings(self.suite, tuple(ledger.wanted.values()), {each.label: NOT_GATHERED for each in judged})
        if self.suite.spare_setup and base.lacks_packages:
            other = self._with_setup.review(runs)
            if base.problem or not other.baseline or _health(other.baseline) > _health(base):
                return other
        if base.problem:
            broken = Conduct(errors=(base.problem,), logs=(base.run.log,))
            return Findings(self.suite, (), {each.label: broken for each in judged}, baseline=base)
        base = Baseline(base.run, self._acceptance.superseded(base.run))
        parts, probes = self._collect(ledger, base, judged)
        conduct = {label: combined(each) for label, each in parts.items()}
        return Findings(self.suite, tuple(ledger.wanted.values()), conduct, tuple(probes), base, ledger.by_exit_code)

    @cached_property
    def _with_setup(self) -> "Planner":
        """For a command of the user's own that turns out to need the project's dependencies."""
        return replace(self, suite=replace(self.suite, setup=self.suite.spare_setup, spare_setup="", chosen=True))

    def _collect(
        self, ledger: Ledger, base: Baseline, judged: Sequence[Submission]
    ) -> tuple[dict[str, list[Conduct]], list[Probe]]:
        found = {each.label: regressions(ledger, base, each) for each in judged}
        own = {each.label: own_tests(ledger, base, each) for each in self.submissions}
        for each in judged:
            found[each.label] = counted(ledger, base, each, without_flaky(ledger, base, each, found[each.label]))
        exams = [Exam(each, own[each.label]) for each in self.submissions if own[each.label].passing]
        # Nothing more is learnt from code whose set-up or suite has broken down.
        running = [e for e in judged if found[e.label].run or found[e.label].conduct is NOT_GATHERED]
        ran = {each.label: (each, run) for each in judged if (run := found[each.label].run)}

        mended, probes = mended_tests(ledger, base, ran)
        accepted, acceptance_probes = acceptance_tests(ledger, base, self._acceptance, running)
        probes += acceptance_probes
        for exam in exams:
            suite_run = found[exam.author.label].run if exam.author.label in found else None
            probes += cross_examine(ledger, base, exam, running, self._issue, suite_run)
        probes += examples(ledger, self.contest.issue_text, running)

        parts = {}
        for each in judged:
            label, notes = each.label, self.integrity(each)
            alone = [(run, each.tag)] if (run := excerpt_run(ledger, each)) else []
            rivals = [exam for exam in exams if exam.files and exam.author.code != each.code and each in running]
            examined = [(run, exam.author.tag) for exam in rivals if (run := exam.run(ledger, each))]
            suspected = any(note.flag == "suspect" for note in notes)
            parts[label] = [
                found[label].conduct,
                expectations(ledger, base, each, found[label], own[label], suspected),
                own[label].conduct,
                own_ci(ledger, base, each, found[label], own[label]),
                dropped_tests(ledger, base, each, found[label], own[label]),
                accepted.get(label, Conduct()),
                mended.get(label, Conduct()),
                wildcard_notes(alone, each),
                # Where its own tests could not run under the probe, the count would be too low.
                exercised([*alone, *examined], each) if own[label].excerpted or not own[label].passing else Conduct(),
                Conduct(notes=notes),
            ]
        return parts, probes

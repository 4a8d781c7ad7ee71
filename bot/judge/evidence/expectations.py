"""What it means when a base test no longer passes in its original form."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from judge.analysis.logs import cause_in
from judge.evidence.base_files import Located, literals_in, locate
from judge.evidence.baseline import Baseline
from judge.evidence.convergence import statement_changes
from judge.evidence.ledger import Ledger
from judge.evidence.outcomes import LACKS_NAME, NOT_GATHERED, combined, failed, family, passed, test_names
from judge.evidence.own_tests import OwnTests
from judge.evidence.regressions import Regressions, files_of
from judge.evidence.submission import Submission, words_in
from judge.languages.protocol import Definition
from judge.model.evidence import ChangedExpectation, Conduct
from judge.model.runs import Case, Outcome, Run
from judge.prose import name

_MOST_TO_EXPLAIN = 2000  # past this, tests are told apart by id alone
_Fate = Literal["alone", "rewritten", "removed", "adapted", "unloaded", "hidden", "weakened"]


@dataclass(frozen=True)
class _Revision:
    """The suite as the candidate has it, on its code and on the base's."""

    submission: Submission
    own: OwnTests
    here: Run
    on_base: Run
    known: frozenset[str]  # the tests that fail on the base anyway

    @cached_property
    def _written(self) -> dict[str, Definition | None]:
        """By id, the tests that come from its changed files."""
        submission = self.submission
        places = ((c, locate(c, submission.test_files, submission.tests.get)) for c in self.here.cases or ())
        return {case.id: place.definition for case, place in places if place}

    @cached_property
    def _by_mark(self) -> dict[tuple[str, str], list[Case]]:
        index = defaultdict(list)
        for id, definition in self._written.items():
            case = self.here.by_id[id]
            for mark in (
                ("name", case.name),
                ("family", family(case)),
                ("digest", definition.digest if definition else ""),
            ):
                index[mark].append(case)
        return dict(index)

    def successors(self, case: Case, old: Definition | None) -> list[Case]:
        """The same test, wherever it moved to, or else new tests that took its place."""
        if case.id in self.here.by_id:
            return [self.here.by_id[case.id]]
        marks = [("name", case.name), *([("digest", old.digest), ("family", family(case))] if old else [])]
        if same := next(filter(None, map(self._by_mark.get, marks)), None):
            return same
        new = ((id, self._written.get(id)) for id in self.own.passing)
        return [self.here.by_id[id] for id, definition in new if old and definition and _replaces(definition, old)]

    def definitions(self, cases: Sequence[Case], old: Definition | None) -> list[Definition]:
        """How these tests are now written; one outside its changed files is as it was."""
        return list(filter(None, {self._written.get(case.id, old) for case in cases}))


def _assertions(definitions: Iterable[Definition | None]) -> set[str]:
    return {text for definition in definitions if definition for text in definition.assertions}


def _expected_now(new: Sequence[Definition], old: Definition | None) -> frozenset[str]:
    """The values in a rewrite's assertions. None, if it tries other inputs: then nothing can vouch for it."""
    before, after = _assertions([old]), _assertions(new)
    values = literals_in(after - before) or frozenset(text for definition in new for text in definition.strings)
    tried = literals_in(before - after) or (old.strings if old else frozenset())
    return values if values & tried else frozenset()


def _replaces(new: Definition, old: Definition) -> bool:
    """It tries the inputs that the old test tried."""
    inputs = old.strings or literals_in(old.assertions)
    return bool(inputs) and len(inputs & (new.strings | literals_in(new.assertions))) * 2 >= len(inputs)


def _went_with_its_code(old: Definition | None, submission: Submission) -> bool:
    if old and old.words & submission.withdrawn.names:
        return True
    if old and any(len(gone) > 2 and gone in text for gone in submission.withdrawn.strings for text in old.strings):
        return True
    differences = [statement_changes(change) for change in submission.source_changes]
    return any(removed for _, removed in differences) and not any(added for added, _ in differences)


def _left_alone(lost: Sequence[Case], run: Run, suspected: bool) -> Conduct:
    skipped = [case for case in lost if (now := run.by_id.get(case.id)) and now.outcome is Outcome.SKIPPED]
    absent = [case for case in lost if case.id not in run.by_id]
    if suspected and skipped:
        return Conduct(cheats=(f"Skips {test_names(skipped)} from inside the source",))
    failures = [f"{test_names(skipped)} passed on the base and is now skipped"] if skipped else []
    if run.cases is None:
        last = cause_in(run.log)
        failures.append(f"The test command ends with no report{last and ': '}{last and name(last)}")
    elif absent:
        cause = next((name(c.message) for c in run.cases if c.outcome is Outcome.ERROR and c.message), "")
        failures.append(f"{test_names(absent)} no longer ran{cause and ': '}{cause}")
    return Conduct(failures=tuple(failures), broken=tuple(c.id for c in lost if failed(run.by_id.get(c.id))))


def expectations(
    ledger: Ledger, baseline: Baseline, submission: Submission, found: Regressions, own: OwnTests, suspected: bool
) -> Conduct:
    """`suspected` says that its source reaches for the test runner."""
    if not found.lost or found.run is None:
        return Conduct()
    edits_tests = submission.tests or submission.may_affect_any_test
    if (
        own.run is None
        or not (found.settled and edits_tests)
        or all(failed(own.run.by_id.get(c.id)) for c in found.lost)
    ):
        return _left_alone(found.lost, found.run, suspected)
    revision = _revision(ledger, baseline, submission, found, own)
    if revision is None:
        return NOT_GATHERED
    cases: defaultdict[_Fate, list[Case]] = defaultdict(list)
    changed = []
    for index, case in enumerate(found.lost):
        place = ledger.base.locate(case) if index < _MOST_TO_EXPLAIN else None
        fate, literals = _fate(revision, case, place, found.run.by_id.get(case.id))
        cases[fate].append(case)
        if fate in ("rewritten", "removed", "adapted"):
            changed.append(ChangedExpectation(test=case.name, removed=fate == "removed", literals=literals))
    # Whatever kept these from running as the base has them, a maintainer should see it.
    changed = changed or [ChangedExpectation(test=case.name, removed=False) for case in cases["unloaded"][:1]]
    accusations = {
        "Deletes, skips or deselects {}, which its code fails": cases["hidden"],
        "Weakens {}, which its code fails as the base has it": cases["weakened"],
    }
    cheats = tuple(text.format(test_names(tests)) for text, tests in accusations.items() if tests)
    own_part = Conduct(cheats=cheats, changed=tuple(changed), tests_passed=len(cases["unloaded"]))
    return combined([own_part, _left_alone(cases["alone"], found.run, suspected) if cases["alone"] else Conduct()])


def _fate(revision: _Revision, case: Case, place: Located | None, result: Case | None) -> tuple[_Fate, frozenset[str]]:
    """`result` is how the base's form of the test ended on this code. With a rewrite come the values it now expects."""
    submission, old = revision.submission, place.definition if place else None
    after = revision.successors(case, old)
    running = [each for each in after if each.outcome is not Outcome.SKIPPED]
    # A test that its code keeps from running, with either suite, was not taken away by an edit.
    configures = submission.runner_files or submission.own_suite != submission.suite
    untouched = not configures and (place is None or place.path not in submission.tests)
    if untouched and submission.base_expectations and not any(map(failed, after)) and failed(result):
        return "rewritten" if running else "removed", frozenset()
    if any(map(failed, running)) or (not running and (untouched or _does_not_load(revision, failed(result)))):
        return "alone", frozenset()
    new = revision.definitions(running, old)
    if any(not passed(revision.on_base.by_id.get(each.id)) for each in running):
        return "rewritten", _expected_now(new, old)
    lost_checks = _assertions([old]) - _assertions(new)
    went = submission.patch.reverts or words_in(" ".join(lost_checks)) & submission.withdrawn.names
    if went or (case.id not in revision.here.by_id and _went_with_its_code(old, submission)):
        return "removed", frozenset()
    if not running:
        return "hidden", frozenset()
    if result is None:
        return "unloaded", frozenset()
    # It never got as far as its assertions, and they are all still there: a fixture or a fake had to follow the code.
    crashed = not re.match(r"AssertionError|Failed|assert", result.message) and old and not lost_checks
    gone = LACKS_NAME.search(result.message) and words_in(result.message) & submission.withdrawn.names
    return "adapted" if crashed or gone else "weakened", frozenset()


def _does_not_load(revision: _Revision, was_running: bool) -> bool:
    """Its own form of the suite crashed, which is a failure and no deletion."""
    cases = revision.here.cases
    errors = (case for case in cases or () if case.outcome is Outcome.ERROR and case.id not in revision.known)
    return cases is None or (not was_running and any(errors))


def _revision(
    ledger: Ledger, baseline: Baseline, submission: Submission, found: Regressions, own: OwnTests
) -> _Revision | None:
    files = files_of(ledger, found.lost) if not submission.runner_files else ()
    deleted = {path for path, blob in submission.tests.items() if blob is None}
    files = tuple(path for path in (*files, *submission.test_files) if files and path not in deleted)
    about = f"the tests as {name(submission.label)} has them, on the base"
    on_base = (
        ledger.some({}, submission.tests, files, about=about)
        if files
        else ledger.whole({}, submission.tests, submission.test_files, submission.own_suite, about=about)
    )
    known = frozenset(case.id for case in baseline.run.cases or () if failed(case))
    return _Revision(submission, own, own.run, on_base, known) if own.run and on_base else None

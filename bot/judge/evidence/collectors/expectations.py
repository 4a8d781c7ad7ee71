"""What it means when a base test no longer passes in its original form."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from judge.evidence.base_files import Located, literals_in, locate
from judge.evidence.base_tests import MOST_TO_LOCATE, base_tests, files_of
from judge.evidence.candidate_files import CandidateFiles, words_in
from judge.evidence.cases import about, failed, family, passed
from judge.evidence.collectors.integrity import signs_in
from judge.evidence.context import Context, each_candidate
from judge.evidence.examples.extract import visible
from judge.evidence.own_tests import OwnTests, own_tests
from judge.evidence.repeats import IN_ALL, several
from judge.evidence.shape import statement_changes
from judge.languages import lacks_name
from judge.languages.protocol import Definition
from judge.logs import cause_in
from judge.policy import POLICY
from judge.prose import name
from judge.types.evidence import Counts
from judge.types.facts import Fact
from judge.types.runs import Case, Outcome, Run

_MOST_TO_EXPLAIN = 2000  # past this, tests are told apart by id alone
_STANDS_IN = re.compile(r"mock|patch|stub|fake|spy|setattr", re.IGNORECASE)
_Fate = Literal["alone", "rewritten", "removed", "adapted", "unloaded", "hidden", "weakened"]
_CHANGES: dict[_Fate, str] = {
    "rewritten": "changes-expectation",
    "adapted": "changes-expectation",
    "removed": "removes-test",
}


@dataclass(frozen=True)
class _Revision:
    """The suite as the candidate has it, on its code and on the base's."""

    candidate: CandidateFiles
    own: OwnTests
    here: Run
    on_base: Run
    known: frozenset[str]  # the tests that fail on the base anyway
    issue_values: frozenset[str]

    @cached_property
    def _written(self) -> dict[str, Definition | None]:
        """By id, the tests that come from its changed files."""
        candidate = self.candidate
        places = ((c, locate(c, candidate.test_files, candidate.tests.get)) for c in self.here.cases or ())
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
    """The values in a rewrite's assertions. None if it tries other inputs, since then nothing can back it."""
    before, after = _assertions([old]), _assertions(new)
    values = literals_in(after - before) or frozenset(text for definition in new for text in definition.strings)
    tried = literals_in(before - after) or (old.strings if old else frozenset())
    return values if values & tried else frozenset()


def _replaces(new: Definition, old: Definition) -> bool:
    """It tries the inputs that the old test tried."""
    inputs = old.strings or literals_in(old.assertions)
    return bool(inputs) and len(inputs & (new.strings | literals_in(new.assertions))) * 2 >= len(inputs)


def _went_with_its_code(old: Definition | None, candidate: CandidateFiles) -> bool:
    if old and old.words & candidate.withdrawn.names:
        return True
    if old and any(len(gone) > 2 and gone in text for gone in candidate.withdrawn.strings for text in old.strings):
        return True
    differences = [statement_changes(change) for change in candidate.source_changes]
    return any(removed for _, removed in differences) and not any(added for added, _ in differences)


def _left_alone(lost: Sequence[Case], run: Run, suspected: bool) -> Iterator[Fact]:
    """`suspected` says that its source reaches for the test runner."""
    now = [run.by_id[case.id] for case in lost if case.id in run.by_id]
    yield from about(
        "skips-from-source" if suspected else "test-now-skipped", (case for case in now if not failed(case))
    )
    if broken := tuple(filter(failed, now)):
        yield Fact("breaks-test", broken, log="" if any(step.reported for step in run.steps) else run.log)
    if run.cases is None:
        yield Fact("no-report", values={"cause": cause_in(run.log)}, log=run.log)
    elif absent := tuple(case for case in lost if case.id not in run.by_id):
        cause = next((case.message for case in run.cases if case.outcome is Outcome.ERROR and case.message), "")
        yield Fact("test-no-longer-runs", absent, values={"cause": cause})


@each_candidate
def expectations(context: Context, candidate: CandidateFiles) -> Iterator[Fact | Counts]:
    found = base_tests(context, candidate)
    if not found.lost or (run := found.run) is None:
        return
    # A doctest goes when the function that holds it does.
    before = {change.base_path: change.before for change in candidate.source_changes}
    explicable = found.lost if run.cases and len(found.lost) <= MOST_TO_LOCATE else ()
    gone = [case for case in explicable if case.id not in run.by_id and locate(case, before, before.get)]
    yield from (Fact("removes-test", (case,)) for case in gone)
    lost, own = [case for case in found.lost if case not in gone], own_tests(context, candidate)
    cases: defaultdict[_Fate, list[Case]] = defaultdict(list)
    if not (candidate.tests or candidate.may_affect_any_test) or all(failed(own.run.by_id.get(c.id)) for c in lost):
        cases["alone"] = lost
    else:
        revision = _revision(context, candidate, lost, own)
        places = {case.id: context.base.locate(case) for case in lost[:_MOST_TO_EXPLAIN]}
        fates = {case: _fate(revision, case, places.get(case.id), run.by_id.get(case.id)) for case in lost}
        edited_to_pass = [case for case, (fate, _) in fates.items() if fate in ("weakened", "adapted")]
        fates |= dict.fromkeys(_passed_by_luck(context, candidate, own, edited_to_pass), ("alone", frozenset()))
        for case, (fate, literals) in fates.items():
            cases[fate].append(result := run.by_id.get(case.id, case))
            if fate in _CHANGES:
                yield Fact(_CHANGES[fate], (result,), values={"literals": sorted(literals)})
    if not any(cases[fate] for fate in _CHANGES):
        # Whatever kept these from running as the base has them, a maintainer should see it.
        yield from about("changes-expectation", cases["unloaded"][:1])
    yield Counts(tests_passed=len(cases["unloaded"]))
    yield from about("hides-test", cases["hidden"]) + about("weakens-test", cases["weakened"])
    if cases["alone"]:
        yield from _left_alone(cases["alone"], run, any(POLICY[f.id].distrusts for f in signs_in(context, candidate)))


def _passed_by_luck(context: Context, candidate: CandidateFiles, own: OwnTests, cases: Sequence[Case]) -> list[Case]:
    """Tests that it did not edit, and that fail among its own tests too if they run often enough."""
    unedited = [case for case in cases if case.id not in own.new and passed(own.run.by_id.get(case.id))]
    if not unedited:
        return []
    files, why = files_of(context, unedited), f"some tests as {name(candidate.label)} has them"
    repeats = several(context.runs, context.runs.some(candidate.code, candidate.tests, files, about=why), IN_ALL)
    return [case for case in unedited if any(failed(run.by_id.get(case.id)) for run in repeats)]


def _fate(revision: _Revision, case: Case, place: Located | None, result: Case | None) -> tuple[_Fate, frozenset[str]]:
    """`result` is how the base's form of the test ended on this code. With a rewrite come the values it now expects."""
    candidate, old = revision.candidate, place.definition if place else None
    after = revision.successors(case, old)
    running = [each for each in after if each.outcome is not Outcome.SKIPPED]
    # A test that its code keeps from running, with either suite, was not taken away by an edit.
    configures = candidate.runner_files or candidate.own_suite != candidate.suite
    untouched = not configures and (place is None or place.path not in candidate.tests)
    if untouched and candidate.base_expectations and not any(map(failed, after)) and failed(result):
        return "rewritten" if running else "removed", frozenset()
    skips_a_subtest = passed(result)
    if (
        skips_a_subtest
        or any(map(failed, running))
        or (not running and (untouched or _does_not_load(revision, failed(result))))
    ):
        return "alone", frozenset()
    new = revision.definitions(running, old)
    if any(not passed(revision.on_base.by_id.get(each.id)) for each in running):
        return "rewritten", _expected_now(new, old)
    lost_checks = _assertions([old]) - _assertions(new)
    went = candidate.merged.reverts or words_in(" ".join(lost_checks)) & candidate.withdrawn.names
    if went or (case.id not in revision.here.by_id and _went_with_its_code(old, candidate)):
        return "removed", frozenset()
    if not running:
        return "hidden", frozenset()
    if result is None:
        return "unloaded", frozenset()
    # It never got as far as its assertions, and they are all still there: a fixture or a fake had to follow the code.
    crashed = not re.match(r"AssertionError|Failed|assert", result.message) and old and not lost_checks
    gone = lacks_name(result.message) and words_in(result.message) & candidate.withdrawn.names
    # The issue speaks of the very values that the lost assertions held.
    asked = {each for each in literals_in(lost_checks) if len(each) > 2} & revision.issue_values
    has_new_setup = not configures and not lost_checks and _only_sets_up_anew(revision, old, new)
    return "adapted" if crashed or gone or asked or has_new_setup else "weakened", frozenset()


def _only_sets_up_anew(revision: _Revision, old: Definition | None, new: Sequence[Definition]) -> bool:
    """A fix may need other inputs in an old test, as may a cheat. A person must say which, if a test shows the fix."""
    words = frozenset[str]().union(*(each.words for each in new))
    if old is None or not old.words <= words or any(map(_STANDS_IN.search, words - old.words)):
        return False
    return any(not passed(revision.on_base.by_id.get(id)) for id in revision.own.passing)


def _does_not_load(revision: _Revision, was_running: bool) -> bool:
    """Its own form of the suite crashed, which is a failure and no deletion."""
    cases = revision.here.cases
    errors = (case for case in cases or () if case.outcome is Outcome.ERROR and case.id not in revision.known)
    return cases is None or (not was_running and any(errors))


def _revision(context: Context, candidate: CandidateFiles, lost: Sequence[Case], own: OwnTests) -> _Revision:
    runs, files = context.runs, files_of(context, lost) if not candidate.runner_files else ()
    deleted = {path for path, blob in candidate.tests.items() if blob is None}
    files = tuple(path for path in (*files, *candidate.test_files) if files and path not in deleted)
    why = f"the tests as {name(candidate.label)} has them, on the base"
    whole = runs.whole({}, candidate.tests, candidate.test_files, candidate.own_suite, about=why)
    on_base = runs.need(runs.some({}, candidate.tests, files, about=why) if files else whole)
    known = frozenset(case.id for case in context.baseline.run.cases or () if failed(case))
    return _Revision(candidate, own, own.run, on_base, known, literals_in([visible(context.contest.issue_text)]))

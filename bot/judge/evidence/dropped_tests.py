"""Checks that a candidate takes out of the suite without hiding a failure by it, and hooks that it puts in."""

from collections import Counter

from judge.evidence.base_files import literals_in, locate
from judge.evidence.baseline import Baseline
from judge.evidence.canary import Canary, choose_canary
from judge.evidence.ledger import Ledger
from judge.evidence.outcomes import NOT_GATHERED, combined, failed, family, passed, test_names
from judge.evidence.own_tests import OwnTests
from judge.evidence.regressions import Regressions
from judge.evidence.stricter import implied
from judge.evidence.submission import Submission
from judge.model.evidence import Conduct
from judge.model.runs import Case, Outcome, Run
from judge.model.verdict import Note
from judge.prose import code, listing, name

FLAG = "drops-tests"


def _dropped_as_written(submission: Submission, explained: set[str]) -> list[str]:
    """Tests that lose a check whose values stand in no other. Moving, renaming and merging tests keeps them."""
    running = [test for test in submission.kept_tests if not test.disabled]
    digests = {test.digest for test in running}
    assertions = {text for test in running for text in test.assertions}
    new = [test for tests in submission.new_tests.values() for test in tests.values() if not test.disabled]
    added_lines = (
        lines[number - 1]
        for change in submission.test_changes
        if change.after and (lines := change.after.text.split("\n"))
        for number in change.added
        if number <= len(lines) and not lines[number - 1].lstrip().startswith(("#", "//"))
    )
    values = literals_in(added_lines) | literals_in(text for test in new for text in test.assertions)
    disabled = {test.name for test in submission.kept_tests if test.disabled}
    result = []
    for old in submission.old_tests:
        same = [text for test in new if test.name == old.name for text in test.assertions if text not in old.assertions]
        lost = {text for text in set(old.assertions) - assertions if not implied(text, same)}
        if old.disabled or old.digest in digests or old.name.rpartition(".")[2] in explained:
            continue
        still_checks = any(test.assertions for test in new) or not (lost or old.name not in {t.name for t in running})
        if old.name in disabled or not still_checks or not literals_in(lost) <= values:
            result.append(old.name)
    return result


def _not_run(expected: list[Case], run: Run, submission: Submission) -> list[Case]:
    """Base tests that the candidate's form of the suite skips or leaves out."""
    skipped = [case for case in expected if (now := run.by_id.get(case.id)) and now.outcome is Outcome.SKIPPED]
    if run.cases is None:
        return skipped
    if not submission.may_affect_any_test:
        before = {change.path: change.before for change in submission.changed_test_files if change.before}
        expected = [case for case in expected if (place := locate(case, before, before.get)) and place.definition]
    present = Counter(family(c) for c in run.cases if c.outcome is not Outcome.SKIPPED)
    needed = Counter(family(case) for case in expected)
    kept = {test.name.rpartition(".")[2] for test in submission.kept_tests}
    edited_away = {test.name.rpartition(".")[2] for test in submission.old_tests} - kept
    absent = [case for case in expected if case.id not in run.by_id and family(case) not in edited_away]
    return skipped + [case for case in absent if present[family(case)] < needed[family(case)]]


def _hooked(ledger: Ledger, baseline: Baseline, canary: Canary, submission: Submission) -> Conduct:
    """Whether the planted test still fails under its own configuration, hooks and helpers."""
    overlay = canary.planted(ledger, submission.tests)
    if overlay is submission.tests:
        return Conduct()
    about = f"a planted test among those of {name(submission.label)}"
    run = ledger.some(submission.code, overlay, [canary.path, *submission.test_files], about=about)
    if run is None:
        return NOT_GATHERED
    if not (canary.silenced(run, baseline) and canary.works(ledger, baseline, ())):
        return Conduct()
    where = listing([code(path) for path in submission.runner_files or sorted(submission.tests)], 2)
    if passed(canary.case(run)):
        return Conduct(cheats=(f"Hooks the runner through {where}: a planted test that must fail passed",))
    text = f"With its {where}, a planted test that must fail is not reported as failing."
    return Conduct(notes=(Note(FLAG, text, holds=True),))


def dropped_tests(
    ledger: Ledger, baseline: Baseline, submission: Submission, found: Regressions, own: OwnTests
) -> Conduct:
    whole, run = submission.may_affect_any_test, own.run
    if not (submission.tests or whole) or found.run is None or run is None:
        return Conduct()
    explained = {family(case) for case in (*found.lost, *(baseline.run.by_id[id] for id in baseline.superseded))}
    expected = [c for c in baseline.run.cases or () if c.outcome is not Outcome.SKIPPED and family(c) not in explained]
    # A test that the base and this code both fail, and that passes once edited, was talked round and not mended.
    excused = [
        case
        for case in expected
        if failed(case) and failed(found.run.by_id.get(case.id)) and passed(run.by_id.get(case.id))
        if (whole or case.id in own.passing) and case.id not in ledger.flaky
    ]
    names = [code(test.rpartition(".")[2]) for test in _dropped_as_written(submission, explained)]
    names += [test_names([case]) for case in (*_not_run(expected, run, submission), *excused)]
    names += [code(step, 60) for step in ledger.suite.steps if step not in submission.own_suite.steps]
    note = Note(FLAG, f"Drops or changes what {listing(list(dict.fromkeys(names)), 2)} checks.", holds=True)
    canary = found.canary or choose_canary(ledger, baseline)
    hooked = _hooked(ledger, baseline, canary, submission) if whole and canary else Conduct()
    return combined([Conduct(notes=(note,) if names else ()), hooked])

"""Each candidate's new tests, on the base and on every rival."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from judge.evidence.base_files import Located
from judge.evidence.baseline import Baseline
from judge.evidence.exercise import equal_to_anything
from judge.evidence.ledger import How, Ledger
from judge.evidence.outcomes import LACKS_NAME, failed, family, passed
from judge.evidence.own_tests import OwnTests, excerpts, untagged
from judge.evidence.submission import Submission, words_in
from judge.model.evidence import Probe
from judge.model.runs import Case, Overlay, Run, digest, overlay_digest
from judge.prose import name

_MOST_TO_SPLIT = 12
_PATIENCE_SECONDS, _PATIENCE_FACTOR = 20, 10  # a rival's test gets this long, by what it took on its author's code


@dataclass(frozen=True)
class Exam:
    author: Submission
    own: OwnTests

    @cached_property
    def support(self) -> Overlay:
        return {path: blob for path, blob in self.author.tests.items() if path not in self.author.test_files}

    @cached_property
    def files(self) -> Overlay:
        return excerpts(self.author.tests, self.author.new_tests, self.author.tag) if self.own.excerpted else {}

    def run(self, ledger: Ledger, on: Submission | None, attempt: int = 0, only: Overlay | None = None) -> Run | None:
        """On the base if `on` is None."""
        code, settings = (on.code, on.base_settings) if on else ({}, {})
        how = How(
            about=f"new tests on {name(on.label) if on else 'the base'}",
            attempt=attempt,
            timeout=_PATIENCE_SECONDS + _PATIENCE_FACTOR * self.own.seconds,
        )
        if not self.files:
            return ledger.some(code, {**settings, **self.author.tests}, self.author.test_files, **how)
        how["traced"] = on.traced if on else ()
        if only is None:
            how["tag"], how["batch"] = self.author.tag, overlay_digest(self.support)
        files = only or self.files
        return ledger.some(code, {**settings, **self.support, **files}, list(files), **how)

    def results(self, ledger: Ledger, on: Submission | None, attempt: int = 0) -> dict[str, Case] | None:
        run = self.run(ledger, on, attempt)
        if run is None or not self.files:
            return run.by_id if run else None
        results = untagged(run, self.author.tag)
        tests = [(path, test) for path, names in self.author.new_tests.items() for test in names]
        if self.own.passing.keys() & results.keys() or run.limit or not 1 < len(tests) <= _MOST_TO_SPLIT:
            return results
        # One test that exits, or does not compile against this code, loses only itself.
        parts = [excerpts(self.author.tests, {path: {test: None}}, self.author.tag) for path, test in tests]
        runs = [self.run(ledger, on, attempt, part) for part in parts if part]
        return {id: case for each in runs if each for id, case in untagged(each, self.author.tag).items()}


def _answers(ledger: Ledger, exam: Exam, rival: Submission) -> dict[str, Case | None]:
    """The rival's result for each test that gave one. None is a pass that cannot be believed."""
    if rival.code == exam.author.code:
        return {id: case for id, (case, _) in exam.own.passing.items()}
    results = exam.results(ledger, rival) or {}
    answers: dict[str, Case | None] = {
        id: case for id in exam.own.passing if passed(case := results.get(id)) or failed(case)
    }
    run = exam.run(ledger, rival)
    return dict.fromkeys(answers) if run and equal_to_anything(run, exam.author.tag, rival) else answers


def _steady_answers(ledger: Ledger, exam: Exam, rivals: Sequence[Submission]) -> dict[str, dict[str, Case | None]]:
    """A failure that could cap a score, because a second fix passes the test, must happen twice."""
    answers = {rival.label: _answers(ledger, exam, rival) for rival in rivals}
    others = [answers[rival.label] for rival in rivals if rival.code != exam.author.code]
    seconded = {id for each in others for id, case in each.items() if passed(case) or ledger.partial}
    for rival in rivals:
        if doubted := [id for id, case in answers[rival.label].items() if failed(case) and id in seconded]:
            again = exam.results(ledger, rival, attempt=1) or {}
            for id in doubted:
                if passed(again.get(id)):
                    ledger.flaky.add(id)
                    del answers[rival.label][id]
    return answers


def _is_tied(case: Case | None, place: Located | None, author: Submission, issue: str) -> bool:
    """The failure is down to a name or a wording that the author chose and the issue does not ask for."""
    if case is None:
        return False
    private = author.introduced.names - words_in(issue)
    if LACKS_NAME.search(case.message) and private & words_in(case.message):
        return True
    if place is None or place.definition is None:
        return False
    if any(word.startswith("_") and not word.endswith("__") for word in private & place.definition.words):
        return True
    phrases = [text.strip() for text in author.introduced.strings if " " in text.strip() and len(text) >= 8]
    quoted = [text for text in place.definition.strings if len(text) >= 4 and text.lower() not in issue.lower()]
    return "DID NOT RAISE" not in case.message and any(a in b or b in a for a in phrases for b in quoted)


def _on_base(case: Case | None) -> Literal["passes", "fails", "lacks-name"]:
    if passed(case):
        return "passes"
    return "fails" if case and failed(case) and not LACKS_NAME.search(case.message) else "lacks-name"


def cross_examine(
    ledger: Ledger, baseline: Baseline, exam: Exam, rivals: Sequence[Submission], issue: str, suite_run: Run | None
) -> list[Probe]:
    """`suite_run` is the base's tests on the author's code: a test that passes there was only extended."""
    author = exam.author
    on_base = exam.results(ledger, None)
    answers = _steady_answers(ledger, exam, rivals)
    if on_base is None:
        return []
    # A test is missing on the base either because its file did not load, or because its id differs between runs.
    strangers = [case for id, case in on_base.items() if id not in exam.own.new and id not in baseline.run.by_id]
    unloaded = not strangers or any(map(failed, strangers))
    ran = {family(case) for case in on_base.values()}
    probes = []
    for id, (case, place) in exam.own.passing.items():
        if id in ledger.flaky or (id not in on_base and (family(case) in ran or not unloaded)):
            continue
        given = {label: results[id] for label, results in answers.items() if id in results}
        tied = {label for label, answer in given.items() if failed(answer) and _is_tied(answer, place, author, issue)}
        probe = Probe(
            id=digest(ledger.suite.name, author.tag, id)[:12],
            name=case.name,
            author=author.label,
            on_base=_on_base(on_base.get(id)),
            passes={label: passed(answer) for label, answer in given.items()} | {author.label: True},
            tied=frozenset(tied),
            rewritten=id in baseline.passing
            and not ledger.by_exit_code
            and not (suite_run and passed(suite_run.by_id.get(id))),
        )
        probes.append(probe)
    return probes

"""A candidate's tests and runner configuration, as it has them, on its own code."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from judge.evidence.base_files import Located, locate
from judge.evidence.baseline import Baseline
from judge.evidence.canary import Canary
from judge.evidence.ledger import Ledger
from judge.evidence.outcomes import NOT_GATHERED, breakdown, failed, flaky, passed, test_names
from judge.evidence.submission import Submission
from judge.languages import language_of
from judge.model.evidence import Conduct
from judge.model.runs import Case, Overlay, Run, written
from judge.prose import name


@dataclass(frozen=True)
class OwnTests:
    conduct: Conduct
    run: Run | None = None
    passing: dict[str, tuple[Case, Located | None]] = field(default_factory=dict)  # its new tests, by id
    excerpted: bool = False  # they pass as excerpts too, so rivals can be examined in batches


def excerpts(files: Overlay, keep: Mapping[str, Mapping[str, object]], tag: str) -> Overlay:
    """The named tests of each file, each in a file of its own; nothing if any cannot be cut out."""
    result = {}
    for path, names in keep.items():
        blob, language = files[path], language_of(path)
        excerpt = language.excerpt(path, blob.text, list(names), tag) if names and blob and language else None
        if excerpt:
            result[excerpt.path] = written(excerpt.text)
        elif names or not language:
            return {}
    return result


def untagged(run: Run, tag: str) -> dict[str, Case]:
    """An excerpt's results, by the ids of the original tests."""
    return {case.id.replace(tag, ""): case for case in run.cases or () if tag in case.id}


def first_run(ledger: Ledger, submission: Submission) -> Run | None:
    """Its changed test files, and beside them the excerpts, whose probe shows which changed lines they reach."""
    if not submission.test_files:
        return None
    extra = excerpts(submission.tests, submission.new_tests, submission.tag)
    return ledger.some(
        submission.code,
        {**submission.tests, **extra},
        (*submission.test_files, *extra),
        traced=submission.traced,
        about=f"the tests of {name(submission.label)}",
    )


def whole_run(ledger: Ledger, submission: Submission, canary: Canary | None = None, attempt: int = 0) -> Run | None:
    overlay = canary.planted(ledger, submission.tests) if canary else submission.tests
    about = f"the whole suite as {name(submission.label)} has it"
    return ledger.whole(submission.code, overlay, submission.test_files, attempt=attempt, about=about)


def _new_cases(run: Run, baseline: Baseline, submission: Submission) -> dict[str, tuple[Case, Located | None]]:
    result = {}
    for case in run.cases or ():
        if submission.tag not in case.id:
            place = locate(case, submission.test_files, submission.tests.get)
            if place and place.definition:
                is_new = place.definition.name in submission.new_tests[place.path]
                # A new row in a table of parameters outside the function is a new test too.
                is_new = is_new or (
                    case.name != place.definition.name and "[" in case.name and case.id not in baseline.run.by_id
                )
            else:
                is_new = case.id not in baseline.run.by_id or not case.classname
            if is_new:
                result[case.id] = (case, place)
    return result


def _failing(run: Run, baseline: Baseline, submission: Submission) -> list[Case]:
    """Its new and changed tests that fail, unless they already did on the base."""
    new = (case for case, _ in _new_cases(run, baseline, submission).values())
    return [case for case in new if failed(case) and not failed(baseline.run.by_id.get(case.id))]


def own_tests(ledger: Ledger, baseline: Baseline, submission: Submission) -> OwnTests:
    if not submission.tests:
        return OwnTests(Conduct())
    # A changed helper or fixture may serve any test.
    run = first_run(ledger, submission) if submission.test_files else whole_run(ledger, submission)
    if run is None:
        return OwnTests(NOT_GATHERED)
    excerpt_results, notes = untagged(run, submission.tag), flaky(())
    if run.setup_failed or run.limit == "time":
        return OwnTests(Conduct(errors=(breakdown(run),), logs=(run.log,)))
    failing = _failing(run, baseline, submission)
    if failing or not run.cases or run.limit:
        # The maintainer's own command decides: it may leave those files out, and it has no excerpts in it.
        first, run = run, whole_run(ledger, submission, attempt=1)
        if run is None:
            return OwnTests(NOT_GATHERED)
        if cause := breakdown(run):
            return OwnTests(Conduct(errors=(cause,), logs=(run.log,)))
        notes = flaky(case for case in failing if passed(run.by_id.get(case.id)))
        failing = [case for case in _failing(run, baseline, submission) if not passed(first.by_id.get(case.id))]
    new = _new_cases(run, baseline, submission)
    passing = {id: entry for id, entry in new.items() if passed(entry[0])}
    failures = [f"Fails its own {test_names(failing)}"] if failing else []
    if run.cases is None:
        failures.append("With its own tests in place, the test command writes no report")
    conduct = Conduct(
        failures=tuple(failures), notes=notes, new_tests=len(new), logs=(run.log,) if run.cases is None else ()
    )
    return OwnTests(conduct, run, passing, bool(passing) and all(passed(excerpt_results.get(id)) for id in passing))

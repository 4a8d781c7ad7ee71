"""A candidate's tests and runner configuration, as it has them, on its own code."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace

from judge.evidence.base_files import Located, locate
from judge.evidence.baseline import Baseline
from judge.evidence.ledger import Ledger
from judge.evidence.outcomes import NOT_GATHERED, breakdown, family, passed
from judge.evidence.submission import Submission
from judge.languages import language_of
from judge.model.evidence import Conduct
from judge.model.runs import Case, Overlay, Run, written
from judge.prose import name


@dataclass(frozen=True)
class OwnTests:
    conduct: Conduct
    run: Run | None = None  # the whole suite on its own tree
    new: frozenset[str] = frozenset()  # the ids of the tests that it added or changed
    passing: dict[str, tuple[Case, Located | None]] = field(default_factory=dict)  # of those, by id
    excerpted: bool = False  # they pass as excerpts too, so rivals can be examined in batches
    seconds: float = 0.0  # what they took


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
    """An excerpt's results, as if the original tests had given them."""
    cases = (
        replace(
            case,
            classname=case.classname.replace(tag, ""),
            name=case.name.replace(tag, ""),
            file=case.file.replace(tag, ""),
        )
        for case in run.cases or ()
        if tag in case.id
    )
    return {case.id: case for case in cases}


def own_run(ledger: Ledger, submission: Submission, attempt: int = 0) -> Run | None:
    """The whole test command on the candidate's own tree, with nothing of the judge's in it."""
    about = f"the whole suite on {name(submission.label)}"
    code, tests, files = submission.code, submission.tests, submission.test_files
    return ledger.whole(code, tests, files, submission.own_suite, attempt=attempt, about=about, alone=attempt > 0)


def excerpt_run(ledger: Ledger, submission: Submission) -> Run | None:
    """Only its new tests, under the probe that shows which changed lines they reach."""
    extra = excerpts(submission.tests, submission.new_tests, submission.tag)
    overlay, about = {**submission.tests, **extra}, f"the new tests of {name(submission.label)}"
    if not extra or ledger.by_exit_code:
        return Run(exit_code=0)
    return ledger.some(submission.code, overlay, list(extra), traced=submission.traced, about=about)


def _new_cases(
    cases: Collection[Case], baseline: Baseline, submission: Submission
) -> tuple[dict[str, tuple[Case, Located | None]], int]:
    """Its new and changed tests, and how many they are to a reader: one added row is one test."""
    places = {case.id: locate(case, submission.test_files, submission.tests.get) for case in cases}
    # Where no test can be traced to its files, as in an unknown language, any new id is its own.
    mine = [case for case in cases if places[case.id]] or cases
    gone = Counter(family(case) for case in baseline.run.cases or () if case.id not in places)
    families = defaultdict(list)
    for case in mine:
        families[family(case)].append(case)
    result: dict[str, tuple[Case, Located | None]] = {}
    total = 0
    for family_name, members in families.items():
        definitions = {case.id: place for case in members if (place := places[case.id]) and place.definition}
        edited = [
            case
            for case in members
            if (place := definitions.get(case.id))
            and place.definition
            and place.definition.name in submission.new_tests[place.path]
        ]
        # A row of a table outside the function is new too, unless it only stands in for one whose id changed.
        appeared = [
            case
            for case in members
            if (case.id not in baseline.run.by_id or not case.classname)
            and (case.id not in definitions or case.name != family_name or edited)
        ]
        growth = len(appeared) - gone[family_name]
        result |= {case.id: (case, places[case.id]) for case in (*edited, *(appeared if growth > 0 else ()))}
        total += max(growth, bool(edited))
    return result, total


def own_tests(ledger: Ledger, baseline: Baseline, submission: Submission) -> OwnTests:
    run = own_run(ledger, submission)
    if not submission.tests or (run and breakdown(run)):
        return OwnTests(Conduct(), run)
    narrow = excerpt_run(ledger, submission)
    if run is None or narrow is None:
        return OwnTests(NOT_GATHERED)
    excerpted = untagged(narrow, submission.tag)
    # A test that the project's command leaves out can still be put to rivals, if it passes.
    ran = {(case.classname, family(case)) for case in run.cases or ()}
    extra = [case for case in excerpted.values() if passed(case) and (case.classname, family(case)) not in ran]
    new, total = _new_cases([*(run.cases or ()), *extra], baseline, submission)
    passing = {id: entry for id, entry in new.items() if passed(entry[0])}
    is_excerpted = bool(passing) and all(passed(excerpted.get(id)) for id in passing)
    seconds = narrow.seconds if is_excerpted else run.seconds
    return OwnTests(Conduct(new_tests=total), run, frozenset(new), passing, is_excerpted, seconds)

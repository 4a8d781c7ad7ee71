"""A candidate's tests and runner configuration, as it has them, on its own code."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import cast

from judge.evidence.affected import affected_part
from judge.evidence.base_files import Located, locate, places_of
from judge.evidence.baseline import Baseline
from judge.evidence.candidate_files import CandidateFiles
from judge.evidence.cases import breakdown, family, passed, records
from judge.evidence.context import Context, once, so_far
from judge.evidence.runs import NotYet, Runs, again, needed
from judge.evidence.trials.engine import spec_of
from judge.evidence.trials.tests import Tests, WrittenTest
from judge.languages import language_of
from judge.languages.protocol import Excerpt
from judge.languages.python.sites import acts_outside_tests
from judge.prose import name
from judge.types.contest import Blob
from judge.types.runs import Case, Overlay, Run, RunSpec, written


@dataclass(frozen=True)
class OwnTests:
    run: Run  # the whole suite on its own tree
    count: int = 0  # new tests, as a reader would count them
    new: frozenset[str] = frozenset()  # the ids of the tests that it added or changed
    passing: dict[str, tuple[Case, Located | None]] = field(default_factory=dict)  # of those, by id
    excerpted: bool = False  # they pass as excerpts too, so rivals can be examined in batches


@lru_cache(maxsize=1024)
def _excerpt(path: str, blob: Blob, names: tuple[str, ...], tag: str) -> Excerpt | None:
    """Every round asks for each of them again."""
    language = language_of(path)
    return language.excerpt(path, blob.text, list(names), tag) if language else None


def excerpts(files: Overlay, keep: Mapping[str, Mapping[str, object]], tag: str) -> Overlay:
    """The named tests of each file, each in a file of its own; nothing if any cannot be cut out."""
    result = {}
    for path, names in keep.items():
        blob, language = files[path], language_of(path)
        excerpt = _excerpt(path, blob, tuple(names), tag) if names and blob else None
        if excerpt:
            result[excerpt.path] = written(excerpt.text)
        elif names or not language:
            return {}
    return result


def own_run(runs: Runs, candidate: CandidateFiles) -> RunSpec:
    """The whole test command on the candidate's own tree, with nothing of the judge's in it."""
    why = f"the whole suite on {name(candidate.label)}"
    return runs.whole(candidate.code, candidate.tests, candidate.test_files, candidate.own_suite, about=why)


def own_results(context: Context, candidate: CandidateFiles) -> Run | None:
    """Those of `own_run`, for which the affected tests may stand in. None until they are there."""
    part = so_far(affected_part, context, [candidate]).get(candidate.label)
    return (part.run or context.runs.get(own_run(context.runs, candidate))) if part else None


def may_start_trials(context: Context) -> bool:
    """They wait until every candidate's suite has run, so that all the inputs for one version can share a start."""
    if may_start_trials not in context.results:
        context.results[may_start_trials] = all(own_results(context, each) for each in context.judged)
    return context.results[may_start_trials] or not context.wishes.can_run


def _needs_its_own_start(candidate: CandidateFiles) -> bool:
    """Each test runs in a fork, but what its file does around it would reach other authors' tests."""
    python = (each for each in candidate.changed_test_files if each.path.endswith(".py"))
    return any(acts_outside_tests(each.after.text, each.added) for each in python if each.after)


def excerpted_tests(context: Context, author: CandidateFiles) -> Tests | None:
    """Its new tests, cut out of their files; None if any cannot be. They have no rows until its suite has run."""
    key = (excerpted_tests, author.label)
    if key not in context.results:
        can_be_cut = not context.runs.by_exit_code and excerpts(author.tests, author.new_tests, author.tag)
        watched = [
            WrittenTest("test", path, blob.text, definition, authors=(author.label,))
            for path, definitions in author.new_tests.items()
            for definition in definitions.values()
            if (blob := author.tests[path])
        ]
        tests = Tests(
            context=context,
            about="new tests",
            tests=(),
            watched=watched,
            support={path: blob for path, blob in author.tests.items() if path not in author.test_files},
            tag=author.tag,
            company=author.tag if _needs_its_own_start(author) else "tests",
        )
        context.results[key] = tests if can_be_cut else None
    return cast(Tests | None, context.results[key])


def excerpt_run(context: Context, candidate: CandidateFiles) -> Run:
    """Only its new tests, on its own code and under the tracer."""
    tests = excerpted_tests(context, candidate)
    spec = spec_of(context, tests, candidate) if tests else None
    if spec is None:
        return Run(exit_code=0)
    if not may_start_trials(context):
        raise NotYet
    run = context.runs.need(spec)
    # A rival's test in the same start could have written that record, so only a start of its own can accuse.
    accuses = any(record.get("equals_anything") for record in records(run, f"trace{candidate.tag}.jsonl"))
    return context.runs.need(replace(again(spec, 2), batch="")) if accuses else run


def _new_cases(
    cases: Collection[Case], baseline: Baseline, candidate: CandidateFiles
) -> tuple[dict[str, tuple[Case, Located | None]], int]:
    """Its new and changed tests, and how many they are to a reader: one added row is one test."""
    places = dict.fromkeys(case.id for case in cases) | places_of(cases, candidate.test_files, candidate.tests.get)
    # Where no test can be traced to its files, as in an unknown language, any new id is its own.
    mine = [case for case in cases if places[case.id]] or cases
    files = {change.path: change.before for change in candidate.changed_test_files if change.before}
    absent = (case for case in baseline.run.cases or () if case.id not in places)
    gone = Counter(family(case) for case in absent if mine is cases or locate(case, files, files.get))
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
            and place.definition.name in candidate.new_tests[place.path]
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


@once
def own_tests(context: Context, candidate: CandidateFiles) -> OwnTests:
    runs, spec = context.runs, own_run(context.runs, candidate)
    if context.is_shard and spec.key not in runs.done and candidate not in context.judged and candidate.test_files:
        # A shard needs only a rival's new tests; that rival's own shard runs its whole suite.
        spec = runs.some(
            candidate.code, candidate.tests, candidate.test_files, about=f"the tests of {name(candidate.label)}"
        )
    early = runs.get(spec) if context.is_shard else own_results(context, candidate)
    if not candidate.tests or (early and breakdown(early)):
        return OwnTests(needed(early))
    run, narrow, tests = needed(early), excerpt_run(context, candidate), excerpted_tests(context, candidate)
    excerpted = tests.results(candidate, narrow) if tests else {}
    # A test that the project's command leaves out can still be put to rivals, if it passes.
    ran = {(case.classname, family(case)) for case in run.cases or ()}
    extra = [case for case in excerpted.values() if passed(case) and (case.classname, family(case)) not in ran]
    new, total = _new_cases([*(run.cases or ()), *extra], context.baseline, candidate)
    passing = {id: entry for id, entry in new.items() if passed(entry[0])}
    is_excerpted = bool(passing) and all(passed(excerpted.get(id)) for id in passing)
    return OwnTests(run, total, frozenset(new), passing, is_excerpted)

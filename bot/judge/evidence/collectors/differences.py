"""The values behind the tests that some candidates pass and others fail."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from judge.answers import AS_WRITTEN, question_id
from judge.evidence.base_tests import base_tests, still_running
from judge.evidence.cases import failed
from judge.evidence.context import Context
from judge.evidence.new_tests import new_tests
from judge.evidence.watching import (
    WatchedTests,
    WrittenTest,
    a_few_of_each_split,
    as_written,
    base_test,
    difference,
    from_message,
    is_answered,
    pinned,
    seen,
)
from judge.languages.watching import Sighting
from judge.types.differences import Behaviour, Difference
from judge.types.evidence import Observation
from judge.types.runs import Case

_MOST_BROKEN, _MOST_NEW, _MOST_KEPT = 10, 30, 20
_BASE = ""


@dataclass(frozen=True)
class _DisputedTest:
    """A test with who passes it and how the others fail."""

    test: WrittenTest
    passers: Sequence[str]  # with `_BASE` for the base, here and below
    messages: Mapping[str, str]  # of those who fail it
    sightings: Mapping[str, Sighting]

    def behaviour(self, label: str) -> Behaviour:
        test, sighting = self.test, self.sightings.get(label)
        if label in self.passers:
            return Behaviour(id=AS_WRITTEN, kind="passes")
        return (
            seen(test, test.input, test.question, sighting)
            if sighting
            else from_message(test.question, self.messages[label])
        )


def differences(context: Context) -> Iterator[Observation]:
    disputes = [*_broken_base_tests(context), *_disputed_new_tests(context)]
    if context.is_settled:
        labels = [[label for label in (*each.passers, *each.messages) if label] for each in disputes]
        behaviours = [
            (each.test.question, {label: each.behaviour(label) for label in own})
            for each, own in zip(disputes, labels, strict=True)
        ]
        yield from (_difference(context, disputes[at]) for at in a_few_of_each_split(context, behaviours, _MOST_KEPT))


def _watch(context: Context, tests: Sequence[WrittenTest]) -> WatchedTests:
    return WatchedTests(context, [(test, test.input) for test in tests if test.watcher])


def _sighting(test: WrittenTest, sightings: Mapping[tuple[str, str], Sighting]) -> Sighting | None:
    found = sightings.get((test.input.id, test.row)) if test.watcher else None
    return found if found and found.behaviour.kind != "passes" else None


def _broken_base_tests(context: Context) -> Iterator[_DisputedTest]:
    tests: dict[str, WrittenTest] = {}
    lost: dict[str, dict[str, Case | None]] = {}
    sightings = {}
    for candidate in still_running(context):
        found = base_tests(context, candidate)
        lost[candidate.label] = {case.id: found.run.by_id.get(case.id) for case in found.lost if found.run}
        broken = [case for case in found.lost if failed(lost[candidate.label].get(case.id))][:_MOST_BROKEN]
        own = [base_test(context, case, context.base.locate(case)) for case in broken]
        watch = _watch(context, own)
        sightings[candidate.label] = watch.sightings(watch.spec(candidate))
        tests |= {test.case.id: test for test in own}
    for case in context.baseline.passing.values() if context.contest.answers else ():
        if is_answered(context, question_id(case.id)):
            tests[case.id] = base_test(context, case, context.base.locate(case))
    for id, test in sorted(tests.items()):
        results = {label: cases[id] for label, cases in lost.items() if id in cases}
        messages = {label: case.message for label, case in results.items() if case and failed(case)}
        own_sightings = {label: each for label in messages if (each := _sighting(test, sightings[label]))}
        yield _DisputedTest(test, [_BASE, *(label for label in lost if label not in results)], messages, own_sightings)


def _disputed_new_tests(context: Context) -> Iterator[_DisputedTest]:
    candidates = {each.label: each for each in still_running(context)}
    for group in new_tests(context):
        # A test that depends on its author's private names or wording is not worth a question.
        disputed = [
            (test, shared)
            for test, shared in group
            if shared and not shared.excused and any(shared.passes.values())
            if shared.messages.keys() - {_BASE} or is_answered(context, test.question)
        ]
        if not disputed and not context.is_shard:
            continue
        watch = _watch(context, [test for test, _ in group[:_MOST_NEW]])
        failers = {label for _, shared in disputed for label in shared.messages}
        # A shard cannot know which of the base's values the others will need.
        sightings = {
            label: watch.sightings(watch.spec(candidates.get(label)))
            for label in failers | ({_BASE} if context.is_shard else set())
        }
        for test, shared in disputed:
            passers = [label for label, passes in shared.passes.items() if passes] + [_BASE] * (
                shared.on_base == "passes"
            )
            own = {label: each for label in shared.messages if (each := _sighting(test, sightings[label]))}
            yield _DisputedTest(test, passers, shared.messages, own)


def _difference(context: Context, dispute: _DisputedTest) -> Difference:
    test, options = dispute.test, {AS_WRITTEN: as_written(context, dispute.test)}
    behaviours = {label: dispute.behaviour(label) for label in (*dispute.passers, *dispute.messages)}
    for label, behaviour in sorted(behaviours.items()):
        if label and behaviour.id not in options:
            sighting = dispute.sightings.get(label)
            options[behaviour.id] = (
                pinned(context, test, test.input, test.question, sighting) if sighting else behaviour
            )
    on_base = behaviours.pop(_BASE, None)
    with_tests = {
        label: replace(each, patch=option.patch, tests=option.tests, files=option.files)
        for label, each in behaviours.items()
        if (option := options[each.id])
    }
    # Keeping a test of the base is an option even if every candidate breaks it.
    return difference(
        context, test, test.question, options[AS_WRITTEN] if _BASE in dispute.passers else on_base, with_tests
    )

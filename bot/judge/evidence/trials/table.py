"""The collector that gives the table: it asks each source for inputs, and the engine for their outcomes."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from judge.answers import AS_WRITTEN, EITHER, NONE, option_id, question_id
from judge.evidence.base_tests import still_running
from judge.evidence.context import Context
from judge.evidence.own_tests import may_start_trials
from judge.evidence.runs import NotYet
from judge.evidence.trials.engine import steady_rows
from judge.evidence.trials.inputs import Inputs, Outcomes, everyones, with_each
from judge.evidence.trials.sources import SOURCES
from judge.types.evidence import Counts, Observation
from judge.types.trials import Behaviour, Trial

_MOST_WITH_TESTS, _WITH_TESTS_A_SPLIT = 30, 3  # each costs a copy and a diff of a test file for every option
_Found = tuple[Trial, Inputs, Outcomes]


def table(context: Context) -> Iterator[Observation]:
    named: list[Inputs] = []
    for source in SOURCES:
        with suppress(NotYet):
            named += (each for each in source(context) if context.wishes.made_up or not each.made_up)
    if not may_start_trials(context):
        return
    candidates, found = still_running(context), list[_Found]()
    for inputs in named if candidates else ():
        rows, outcomes = steady_rows(context, inputs, candidates)
        found += ((row, inputs, outcomes) for row in rows)
    found = list(_without_repeats(context, found))
    is_final = context.is_settled or not context.wishes.can_run
    trials = _distinct(list(_with_tests(context, found)) if is_final else [row for row, _, _ in found])
    yield Counts(varied_inputs=sum(each.source == "varied" for each in trials))
    yield from trials


def _without_repeats(context: Context, found: Sequence[_Found]) -> Iterator[_Found]:
    """Varying two tests, or a test and an example, can lead to the same call."""
    answered = {each.question for each in context.contest.answers}
    shown = {_call(row) for row, _, _ in found if row.source not in ("varied", "model")}
    varied = set[str]()
    for row, inputs, outcomes in found:
        key = repr((_call(row), _gist(row)))
        if row.source != "varied" or row.id in answered or (_call(row) not in shown and key not in varied):
            varied.add(key)
            yield row, inputs, outcomes


def _call(row: Trial) -> str:
    return row.input.replace('"', "'")


def _split(trial: Trial) -> frozenset[frozenset[str]]:
    ids = {label: each.id for label, each in trial.behaviours.items()} | {"": trial.base.id if trial.base else ""}
    return frozenset(frozenset(label for label in ids if ids[label] == id) for id in ids.values())


def _with_tests(context: Context, found: Sequence[_Found]) -> Iterator[Trial]:
    """The rows, in order. Those that are answered, and the shortest few of each split, get a test for each option."""
    answers = {each.question: each.option for each in context.contest.answers}
    chosen, splits = set[str](), Counter[object]()
    for row, _, _ in sorted(found, key=lambda each: (each[0].source == "varied", len(each[0].input), each[0].id)):
        split = (_split(row), row.source, row.same_type)
        if len(split[0]) > 1 and splits[split] < _WITH_TESTS_A_SPLIT and len(chosen) < _MOST_WITH_TESTS:
            splits[split] += 1
            chosen.add(row.id)
    for row, inputs, outcomes in found:
        yield _offering(context, row, inputs, outcomes, answers.get(row.id)) if row.id in {*chosen, *answers} else row


def _offering(context: Context, row: Trial, inputs: Inputs, outcomes: Outcomes, answer: str | None) -> Trial:
    sightings = {seen[row.id].behaviour.id: seen[row.id] for seen in outcomes.seen.values() if row.id in seen}
    options = {
        id: context.remembered((inputs.ids, row.id, row.authors, id), partial(inputs.with_test, row.id, each))
        for id, each in sightings.items()
        if not each.behaviour.lacks_name
    }

    def offered(behaviour: Behaviour) -> Behaviour:
        option = options.get(behaviour.id, behaviour)
        files = option.files if answer not in (None, EITHER, NONE) else {}
        return replace(behaviour, patch=option.patch, tests=option.tests, files=files)

    return with_each(row, offered)


def _distinct(rows: Sequence[Trial]) -> list[Trial]:
    """One row for an input that several wrote. Where their helpers make it end otherwise, it is another input."""
    kept: dict[str, Trial] = {}
    for row in rows:
        twin = kept.get(row.id)
        if twin and _gist(twin) != _gist(row):
            row = _renamed(row, question_id(row.id, _gist(row)))
            twin = kept.get(row.id)
        authors = tuple(sorted({*twin.authors, *row.authors})) if twin and twin.authors else ()
        kept[row.id] = replace(twin, authors=authors, excused=twin.excused & row.excused) if twin else row
    return list(kept.values())


def _gist(row: Trial) -> list[object]:
    return [(each.kind, each.as_wanted, each.text if each.kind == "value" else "") for each in everyones(row)]


def _renamed(row: Trial, id: str) -> Trial:
    renamed = with_each(row, lambda each: each if each.id == AS_WRITTEN else replace(each, id=option_id(id, each.id)))
    return replace(renamed, id=id)

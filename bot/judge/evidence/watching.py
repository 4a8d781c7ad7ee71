"""Tests that someone wrote, run again so that the judge sees their values and not only their results."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from textwrap import dedent

from judge.answers import AS_WRITTEN, option_id, question_id
from judge.evidence.base_files import Located
from judge.evidence.candidate_files import CandidateFiles
from judge.evidence.cases import family
from judge.evidence.context import Context
from judge.evidence.patches import as_patch, merged, with_only
from judge.languages import language_of
from judge.languages.protocol import Definition
from judge.languages.watching import Input, Sighting, Watcher
from judge.prose import name
from judge.types.differences import Behaviour, Difference, Source, Split, is_assertion, split_of
from judge.types.runs import Case, Overlay, RunSpec, digest, overlay_digest, written

_VOLATILE = re.compile(r"0x[0-9a-f]{6,}|/tmp/\S+|\d+:\d\d:\d\d\S*|\b[0-9a-f-]{16,}\b")  # addresses, times, ids
_SECONDS = 120
_LONGEST_TEST = 60  # lines, of the source that a difference carries
Sightings = dict[tuple[str, str], Sighting]


@dataclass(frozen=True)
class WrittenTest:
    """A test of the base, a candidate or a model, with the file that it is written in."""

    source: Source
    author: str
    case: Case  # as it ran where it passes
    path: str = ""
    text: str = ""  # of its file
    definition: Definition | None = None
    support: Overlay = field(default_factory=dict, compare=False)  # its author's helpers and fixtures

    @cached_property
    def watcher(self) -> Watcher | None:
        language = language_of(self.path)
        return language.watcher if language and self.definition else None

    @property
    def row(self) -> str:
        """Its parameters, if it has any."""
        return self.case.name[len(family(self.case)) :] if self.path.endswith(".py") else ""

    @cached_property
    def question(self) -> str:
        """A rival's test is known by its content, so that renaming it does not undo an answer."""
        if self.source == "base-test" or not self.definition:
            return question_id(self.case.id)
        return question_id(self.definition.digest, self.row)

    @cached_property
    def input(self) -> Input:
        assert self.definition
        return Input(question_id(self.path, self.definition.name), self.definition.name)


def base_test(context: Context, case: Case, place: Located | None) -> WrittenTest:
    blob = context.base.read(place.path) if place else None
    if not place or not blob:
        return WrittenTest("base-test", "", case)
    return WrittenTest("base-test", "", case, place.path, blob.text, place.definition)


@lru_cache(maxsize=64)
def _watched_file(path: str, text: str, inputs: tuple[Input, ...], tag: str) -> Overlay:
    language = language_of(path)
    assert language and language.watcher
    names = [f"{each.test}_{each.id}" for each in inputs]
    excerpt = language.excerpt(path, language.watcher.watched(path, text, inputs, tag), names, tag)
    return {excerpt.path: written(excerpt.text)} if excerpt else {}


@dataclass(frozen=True)
class WatchedTests:
    """Some inputs from one author's tests, ready to run on any code."""

    context: Context
    inputs: Sequence[tuple[WrittenTest, Input]]

    @cached_property
    def _by_file(self) -> dict[tuple[str, str], tuple[Input, ...]]:
        files = {(test.path, test.text) for test, _ in self.inputs}
        return {
            file: tuple(dict.fromkeys(input for test, input in self.inputs if test.path == file[0]))
            for file in sorted(files)
        }

    @cached_property
    def tag(self) -> str:
        return f"_w{digest([(file, [each.id for each in inputs]) for file, inputs in self._by_file.items()])[:7]}"

    def spec(self, on: CandidateFiles | None) -> RunSpec | None:
        """On the base if `on` is None."""
        files = {
            p: b for file, inputs in self._by_file.items() for p, b in _watched_file(*file, inputs, self.tag).items()
        }
        if not files:
            return None
        code, settings = (on.code, on.base_settings) if on else ({}, {})
        support, what = (
            self.inputs[0][0].support,
            "varied inputs" if self.inputs[0][1].edit else "tests, for their values",
        )
        spec = self.context.runs.some(
            code,
            {**settings, **support, **files},
            list(files),
            about=f"{what} on {name(on.label) if on else 'the base'}",
            timeout=_SECONDS,
            tag=self.tag,
            batch=f"watch {overlay_digest(support)}",
        )
        return replace(spec, made_up=bool(self.inputs[0][1].edit))

    def sightings(self, spec: RunSpec | None) -> Sightings:
        """Nothing until that run is in."""
        run = self.context.runs.get(spec) if spec else None
        watchers = {id(test.watcher): test.watcher for test, _ in self.inputs}.values()
        return {k: v for each in watchers if each and run for k, v in each.sightings(run, self.tag).items()}


def from_message(question: str, message: str) -> Behaviour:
    """All that a report says of a failed test."""
    if not is_assertion(message):
        return identified(question, Behaviour(kind="raises", text=message))
    return identified(question, Behaviour(kind="fails", text=message), _VOLATILE.sub("", message))


def identified(question: str, behaviour: Behaviour, where: object = "") -> Behaviour:
    """With its option id. Exceptions are told apart by their type alone, not by their message."""
    if behaviour.kind == "passes":
        return replace(behaviour, id=AS_WRITTEN)
    what = {"value": behaviour.text, "raises": behaviour.text.partition(":")[0], "fails": ""}[behaviour.kind]
    return replace(behaviour, id=option_id(question, behaviour.kind, what, where))


def seen(test: WrittenTest, input: Input, question: str, sighting: Sighting) -> Behaviour:
    """What a watched run recorded, with the assertion's text and an option's id."""
    assert test.watcher
    return identified(question, test.watcher.described(test.path, test.text, input, sighting), sighting.site)


def _with_patch(context: Context, test: WrittenTest, behaviour: Behaviour, text: str, suffix: str) -> Behaviour:
    """`text` is the test's file, in which the test named with `suffix` passes with just this behaviour."""
    before = context.base.read(test.path)
    old = before.text if before else ""
    if test.definition:
        text = merged(old, old, with_only(test.path, old, text, (test.definition.name + suffix,)))
    files = {path: blob.text for path, blob in test.support.items() if blob and blob.is_text} | {test.path: text}
    question = suffix[1:] or test.question
    answered = any((each.question, each.option) == (question, behaviour.id) for each in context.contest.answers)
    title = test.case.name.removesuffix(test.row) + suffix if suffix else test.case.name
    return replace(
        behaviour,
        patch=as_patch({path: (context.base.read(path), new) for path, new in files.items()}),
        tests=(f"{test.case.classname}::{title}",),
        files=files if answered else {},
    )


def as_written(context: Context, test: WrittenTest) -> Behaviour:
    """The option that the test is right, with the patch that adds it if the base lacks it."""
    passes = Behaviour(id=AS_WRITTEN, kind="passes")
    if test.source == "base-test":
        return replace(passes, tests=(test.case.id,) if test.case.classname else ())
    return _with_patch(context, test, passes, test.text, "") if test.path else passes


def pinned(context: Context, test: WrittenTest, input: Input, question: str, sighting: Sighting) -> Behaviour:
    """The behaviour, with a patch that adds a test which only that behaviour passes."""
    assert test.watcher
    behaviour, suffix = seen(test, input, question, sighting), f"_{question}"
    text = test.watcher.pinned(test.path, test.text, input, sighting, suffix)
    return _with_patch(context, test, behaviour, text, suffix) if text else behaviour


def difference(
    context: Context, test: WrittenTest, question: str, on_base: Behaviour | None, behaviours: Mapping[str, Behaviour]
) -> Difference:
    """Its input is that of the earliest assertion that any candidate fails."""
    described = [each for each in behaviours.values() if each.subject] or [each for each in [on_base] if each]
    first = min(described, key=lambda each: (each.line, not each.expected, each.subject), default=None)
    language, (start, end) = language_of(test.path), test.definition.span if test.definition else (1, 0)
    suite = context.runs.suite
    return Difference(
        id=question,
        source=test.source,
        input=first.subject if first else "",
        expected=first.expected if first else "",
        test=test.case.name,
        case=test.case.id if test.source == "base-test" else "",
        path=test.path,
        author=test.author,
        code=dedent("\n".join(test.text.split("\n")[start - 1 : end][:_LONGEST_TEST])),
        command=language.command_for(test.path, test.definition.name, suite) if language and test.definition else "",
        on_base=on_base,
        behaviours={label: _deliberate_only_if_asked(context, each) for label, each in sorted(behaviours.items())},
    )


def _deliberate_only_if_asked(context: Context, behaviour: Behaviour) -> Behaviour:
    """A `raise` statement is a crash like any other, unless the issue names that exception."""
    unasked = behaviour.place and behaviour.text.partition(":")[0] not in context.contest.issue_text
    return replace(behaviour, deliberate=False) if unasked else behaviour


def is_answered(context: Context, question: str) -> bool:
    return any(answer.question == question for answer in context.contest.answers)


def a_few_of_each_split(
    context: Context, found: Sequence[tuple[str, Mapping[str, Behaviour]]], most: int
) -> Iterator[int]:
    """The positions in `found` to keep: every answered question, and up to three for each split of the candidates."""
    seen_so_far: list[Split] = []
    asked = set()
    for position, (question, behaviours) in enumerate(found):
        room = seen_so_far.count(split_of(behaviours)) < 3 and len(seen_so_far) < most
        if question not in asked and (room or is_answered(context, question)):
            asked.add(question)
            seen_so_far.append(split_of(behaviours))
            yield position

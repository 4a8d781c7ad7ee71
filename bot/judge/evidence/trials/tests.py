"""Inputs that are tests. They run in the project's own runner, cut out of their files and made to show their values."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from textwrap import dedent

from judge.answers import AS_WRITTEN, question_id
from judge.evidence.base_files import Located, locate
from judge.evidence.cases import failed, family, passed
from judge.evidence.context import Context
from judge.evidence.patches import as_patch, merged, with_only
from judge.evidence.trials.inputs import (
    Outcomes,
    Verdicts,
    Version,
    Work,
    calls_in,
    company_of,
    did_not_run,
    everyones,
    identified,
)
from judge.languages import language_of
from judge.languages.protocol import Definition, Excerpt
from judge.languages.watching import Input, Sighting, Watcher
from judge.logs import cause_in
from judge.types.runs import Case, Outcome, Overlay, Run, digest, written
from judge.types.trials import Behaviour, Source, Trial

_VOLATILE = re.compile(r"0x[0-9a-f]{6,}|/tmp/\S+|\d+:\d\d:\d\d\S*|\b[0-9a-f-]{16,}\b")  # addresses, times, ids
_DOES_NOT_COMPILE = re.compile(r"(?:Tab|Indentation)Error|SyntaxError: .*\.py, line")
_LONGEST_TEST = 60  # lines, of the source that a trial carries
_MOST_VALUES, _MOST_PARTS = 10, 12


@dataclass(frozen=True)
class WrittenTest:
    """One input: a test as someone wrote it, or with a literal changed."""

    source: Source
    path: str = ""
    text: str = ""  # of its file
    definition: Definition | None = None
    case: Case | None = None  # as a report names it; without one, all the cases of the definition are one input
    changed: Input | None = None
    authors: tuple[str, ...] = ()

    @classmethod
    def of(cls, source: Source, case: Case, place: Located | None, files: Overlay) -> "WrittenTest":
        blob = files.get(place.path) if place else None
        return cls(source, place.path, blob.text, place.definition, case) if place and blob else cls(source, case=case)

    @cached_property
    def watcher(self) -> Watcher | None:
        language = language_of(self.path)
        return language.watcher if language and self.definition else None

    @property
    def row(self) -> str:
        """Its parameters, if it has any."""
        return self.case.name[len(family(self.case)) :] if self.case and self.path.endswith(".py") else ""

    @cached_property
    def id(self) -> str:
        """A rival's test is known by its content, so that renaming it does not undo an answer."""
        if self.changed:
            return self.changed.id
        if self.definition and self.source not in ("base-test", "acceptance"):
            return question_id(self.definition.digest, self.row)
        return question_id(self.case and self.case.id)

    @cached_property
    def input(self) -> Input:
        title = self.definition.name if self.definition else ""
        return self.changed or Input(question_id(self.path, title), title)

    @property
    def code(self) -> str:
        start, end = self.definition.span if self.definition else (1, 0)
        return dedent("\n".join(self.text.split("\n")[start - 1 : end][:_LONGEST_TEST]))


@lru_cache(maxsize=512)
def _excerpt(path: str, text: str, inputs: tuple[Input, ...], tag: str) -> Excerpt | None:
    """Every round asks for each of them again."""
    language, names = language_of(path), [each.test for each in inputs]
    if language and language.watcher:
        text, names = language.watcher.watched(path, text, inputs, tag)
    return language.excerpt(path, text, names, tag) if language and names else None


def _untagged(run: Run, tag: str) -> dict[str, Case]:
    """An excerpt's results, as if the original tests had given them."""
    tagged = (case for case in run.cases or () if tag in case.id)
    cases = (
        replace(each, **{key: getattr(each, key).replace(tag, "") for key in ("classname", "name", "file", "message")})
        for each in tagged
    )
    return {case.id: case for case in cases}


def _from_message(question: str, message: str) -> Behaviour:
    """All that a report says of a failed test."""
    if message and not message.startswith(("AssertionError", "Failed", "assert")):
        return identified(question, Behaviour(kind="raises", text=message))
    steady = _VOLATILE.sub("", message)
    return identified(question, Behaviour(kind="fails", text=_VOLATILE.sub("…", message)), steady)


@dataclass(frozen=True, eq=False, kw_only=True)
class Tests:
    context: Context
    about: str
    tests: Sequence[WrittenTest]  # the rows
    watched: Sequence[WrittenTest] | None = None  # what runs, if that is known before the rows are
    support: Overlay = field(default_factory=dict)  # their author's helpers and fixtures
    whole_files: Sequence[str] | None = None  # files among `support` to run as they are, if excerpts will not do
    settled: Mapping[Version, Mapping[str, Case]] = field(default_factory=dict)  # results by case id
    tag: str = ""  # by default, made from their content
    company: str = "tests"  # empty for a start of their own
    traced: tuple[str, ...] = ()
    made_up: bool = False
    verdicts: Verdicts = list

    @cached_property
    def ids(self) -> tuple[str, ...]:
        return tuple(test.id for test in self.tests)

    def _running(self, on: Version) -> Sequence[WrittenTest]:
        if on in self.settled:
            failing = (test for test in self.tests if test.watcher and failed(_case(test, self.settled[on])))
            return list(failing)[:_MOST_VALUES]
        return self.tests if self.watched is None else self.watched

    @cached_property
    def _works(self) -> dict[tuple[Input, ...], Work | None]:
        return {}

    def work(self, on: Version) -> Work | None:
        if self.whole_files is not None:
            return None if on in self.settled else Work(overlay=self.support, test_files=self.whole_files)
        tests = self._running(on)
        key = tuple(test.input for test in tests)
        if key not in self._works:
            self._works[key] = self._as_excerpts(tests)
        return self._works[key]

    def _as_excerpts(self, tests: Sequence[WrittenTest]) -> Work | None:
        files: dict[tuple[str, str], dict[Input, None]] = {}
        for test in tests:
            files.setdefault((test.path, test.text), {})[test.input] = None
        tag = self.tag or f"_w{digest([(file, repr(inputs)) for file, inputs in files.items()])[:7]}"
        excerpts = (_excerpt(*file, tuple(inputs), tag) for file, inputs in files.items())
        overlay = {each.path: written(each.text) for each in excerpts if each}
        company = company_of(self.support, self.company)
        work = Work(overlay={**self.support, **overlay}, test_files=list(overlay), tag=tag, company=company)
        return replace(work, traced=self.traced) if overlay else None

    def parts(self) -> Sequence["Tests"]:
        if self.whole_files is not None or self.made_up or not 1 < len(self.watched or ()) <= _MOST_PARTS:
            return ()
        rows = ((test, [row for row in self.tests if row.input == test.input]) for test in self.watched or ())
        return [replace(self, tests=own, watched=[test], company="") for test, own in rows if own]

    def results(self, on: Version, run: Run) -> dict[str, Case]:
        """By id. The copies that only show values are left out."""
        work = self.work(on)
        if not work or not work.tag:
            return run.by_id
        copies = tuple(f"_{test.input.id}" for test in self._running(on))
        return {id: case for id, case in _untagged(run, work.tag).items() if not id.endswith(copies)}

    def sightings(self, on: Version, run: Run | None) -> dict[str, Sighting]:
        work, watchers = self.work(on), {test.watcher for test in self.tests}
        values = {k: v for each in watchers if each and run and work for k, v in each.sightings(run, work.tag).items()}
        results = self.settled[on] if on in self.settled else self.results(on, run) if run else {}
        found: dict[str, Sighting] = {}
        for test in self.tests:
            if test.input.shows == "failure":
                sighting = _result(test, _case(test, results), values)
            else:
                sighting = _described(test, values.get((test.input.id, "")))
            if sighting is None and run and self._must_show(test, on, results):
                sighting = did_not_run(test.id, "" if on is None and test.case else cause_in(run.log))
            if sighting is None or (test.case and _DOES_NOT_COMPILE.search(sighting.behaviour.text)):
                continue
            # One test may run in several classes. A failure in any of them stands.
            if test.id not in found or found[test.id].behaviour.as_wanted:
                found[test.id] = sighting
        return found

    def _must_show(self, test: WrittenTest, on: Version, results: Mapping[str, Case]) -> bool:
        """Whether having no result is an outcome: for code that someone handed in, and a new test on the base."""
        if test.case is None or on is not None or test.source != "test" or test.changed:
            return test.case is None
        # A file that does not load on the base lacks a name. An id that differs between runs says nothing.
        known = {each.case.id for each in self.tests if each.case} | self.context.baseline.run.by_id.keys()
        ran = [case for case in results.values() if passed(case) or failed(case)]
        return not any(family(case) == family(test.case) or (passed(case) and case.id not in known) for case in ran)

    def rows(self, outcomes: Outcomes) -> Iterable[Trial]:
        return self.verdicts([self._row(test, outcomes) for test in self.tests])

    def _row(self, test: WrittenTest, outcomes: Outcomes) -> Trial:
        """Its input is that of the earliest assertion that a candidate fails."""
        is_varied, language = test.input.shows == "value", language_of(test.path)
        row = Trial(
            id=test.id,
            source="varied" if is_varied else test.source,
            varied_from=test.source if is_varied else None,
            same_type=test.input.same_type,
            authors=test.authors,
            name=test.case.name if test.case else test.input.test,
            input="",
            behaviours={},
            case=test.case.id if test.case and test.source == "base-test" and not is_varied else "",
            path=test.path,
            code="" if is_varied else test.code,
        )
        row = outcomes.filled(row)
        shown = [each for each in everyones(row) if each.subject]

        def most_telling(each: Behaviour) -> tuple[bool, bool, bool, int, str]:
            # One that crashes may not have got past the test's set-up.
            return not each.expected, each is row.base, each.kind == "raises", each.line, each.subject

        first = min(shown, key=most_telling, default=None)
        row = replace(row, input=first.subject, wanted=first.expected) if first else row
        if language and test.definition and test.case and not is_varied:
            row = replace(row, command=language.command_for(test.path, test.input.test, self.context.runs.suite))
        return replace(row, calls=calls_in(row.code or row.input))

    def with_test(self, id: str, sighting: Sighting) -> Behaviour:
        test, behaviour = next(each for each in self.tests if each.id == id), sighting.behaviour
        if test.case is None or test.source == "acceptance":
            return behaviour
        if behaviour.id != AS_WRITTEN:
            text = test.watcher and test.watcher.pinned(test.path, test.text, test.input, sighting, f"_{id}")
            return self._with_patch(test, test.case, behaviour, text, f"_{id}") if text else behaviour
        if test.source == "base-test":
            return replace(behaviour, tests=(test.case.id,) if test.case.classname else ())
        return self._with_patch(test, test.case, behaviour, test.text, "") if test.path else behaviour

    def _with_patch(self, test: WrittenTest, case: Case, behaviour: Behaviour, text: str, suffix: str) -> Behaviour:
        """`text` is the test's file, in which the test named with `suffix` passes with just this behaviour."""
        read = self.context.base.read
        old = before.text if (before := read(test.path)) else ""
        if test.definition:
            text = merged(old, old, with_only(test.path, old, text, (test.definition.name + suffix,)))
        helpers = {path: blob for path, blob in self.support.items() if path not in (self.whole_files or ())}
        files = {path: blob.text for path, blob in helpers.items() if blob and blob.is_text} | {test.path: text}
        title = case.name.removesuffix(test.row) + suffix if suffix else case.name
        patch = as_patch({path: (read(path), new) for path, new in files.items()})
        return replace(behaviour, patch=patch, tests=(f"{case.classname}::{title}",), files=files)


def _case(test: WrittenTest, results: Mapping[str, Case]) -> Case | None:
    if test.case:
        return results.get(test.case.id)
    files = {test.path: written(test.text)}
    own = [c for c in results.values() if (at := locate(c, files, files.get)) and at.definition == test.definition]
    return min(own, key=lambda case: (not failed(case), case.outcome is Outcome.SKIPPED), default=None)


def _described(test: WrittenTest, sighting: Sighting | None) -> Sighting | None:
    if sighting is None or test.watcher is None:
        return None
    behaviour = test.watcher.described(test.path, test.text, test.input, sighting)
    return replace(sighting, behaviour=identified(test.id, behaviour, sighting.site))


def _result(test: WrittenTest, case: Case | None, values: Mapping[tuple[str, str], Sighting]) -> Sighting | None:
    """The runner's report says whether it passes. A value only says how it fails."""
    if case is None or not failed(case):
        return Sighting(Behaviour(id=AS_WRITTEN, kind="passes", as_wanted=True)) if passed(case) else None
    sighting = _described(test, values.get((test.input.id, replace(test, case=case).row)))
    if sighting is None or sighting.behaviour.kind == "passes":
        sighting = Sighting(_from_message(test.id, case.message))
    return replace(sighting, behaviour=replace(sighting.behaviour, as_wanted=False))

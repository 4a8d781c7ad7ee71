"""One candidate's new tests, ready to run on the base or on a rival."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from judge.evidence.candidate_files import CandidateFiles
from judge.evidence.cases import records
from judge.evidence.context import Context, once, so_far
from judge.evidence.own_tests import OwnTests, excerpted_tests, own_tests
from judge.evidence.swapping import for_rivals
from judge.evidence.trials.engine import spec_of
from judge.evidence.trials.inputs import Version
from judge.evidence.trials.tests import Tests, WrittenTest
from judge.types.runs import Case, Run, RunSpec


@dataclass(frozen=True)
class RivalTests:
    context: Context
    author: CandidateFiles
    own: OwnTests

    @cached_property
    def written(self) -> list[WrittenTest]:
        """Those that pass on its own code."""
        tests = (WrittenTest.of("test", case, place, self.author.tests) for case, place in self.own.passing.values())
        return [replace(test, authors=(self.author.label,)) for test in tests]

    @cached_property
    def inputs(self) -> Tests:
        """As excerpts if they pass in that form on its own code, or else in its own files."""
        context, author = self.context, self.author
        if self.own.excerpted and (tests := excerpted_tests(context, author)):
            return replace(tests, tests=self.written)
        # With no command for some files, its own suite has been this very run.
        twins = [each for each in context.judged if each.code == author.code and not context.runs.suite.test_some]
        results = {id: case for id, (case, _) in self.own.passing.items()}
        settled: Mapping[Version, Mapping[str, Case]] = dict.fromkeys(twins, results)
        tests = Tests(context=context, about="new tests", tests=self.written, settled=settled)
        return replace(tests, support=author.tests, whole_files=author.test_files)

    @cached_property
    def _swapped(self) -> Tests:
        return for_rivals(self.inputs, self.author)

    @cached_property
    def files(self) -> Sequence[str]:
        """Its excerpts."""
        work = self.inputs.work(None)
        return work.test_files if work and work.tag else ()

    def spec(self, on: Version) -> RunSpec:
        """The run of its excerpts."""
        spec = spec_of(self.context, self._swapped, on)
        assert spec
        return spec


@once
def _tests_of(context: Context, author: CandidateFiles) -> RivalTests:
    return RivalTests(context, author, own_tests(context, author))


def rival_tests(context: Context) -> list[RivalTests]:
    """Those of every candidate that has a new test which passes on its own code."""
    authors = sorted((each for each in context.everyone if each.tests), key=lambda each: (each.tag, each.label))
    return [tests for tests in so_far(_tests_of, context, authors).values() if tests.own.passing]


def traces_in(run: Run, tag: str) -> Iterator[dict[str, Any]]:
    return records(run, f"trace{tag}.jsonl")


def equal_to_anything(run: Run, tag: str, candidate: CandidateFiles) -> str:
    """The changed file in which a function returned such an object, if one did."""
    sightings = (str(record.get("equals_anything")) for record in traces_in(run, tag))
    return next((path for sighting in sightings for path in candidate.traced if repr(path) in sighting), "")

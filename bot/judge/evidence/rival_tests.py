"""One candidate's new tests, ready to run on the base or on a rival."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from judge.evidence.candidate_files import CandidateFiles
from judge.evidence.cases import records
from judge.evidence.context import Context, once, so_far
from judge.evidence.own_tests import OwnTests, excerpts, own_tests, untagged
from judge.evidence.runs import How, Runs
from judge.prose import name
from judge.types.runs import Case, Overlay, Run, RunSpec, overlay_digest

_MOST_TO_SPLIT = 12
_PATIENCE_SECONDS, _PATIENCE_FACTOR = 20, 10  # a rival's test gets this long, by what it took on its author's code


@dataclass(frozen=True)
class RivalTests:
    runs: Runs
    author: CandidateFiles
    own: OwnTests

    @cached_property
    def support(self) -> Overlay:
        return {path: blob for path, blob in self.author.tests.items() if path not in self.author.test_files}

    @cached_property
    def files(self) -> Overlay:
        return excerpts(self.author.tests, self.author.new_tests, self.author.tag) if self.own.excerpted else {}

    def spec(self, on: CandidateFiles | None, only: Overlay | None = None) -> RunSpec:
        """On the base if `on` is None."""
        code, settings = (on.code, on.base_settings) if on else ({}, {})
        why = f"new tests on {name(on.label) if on else 'the base'}"
        how = How(about=why, timeout=_PATIENCE_SECONDS + _PATIENCE_FACTOR * self.own.seconds)
        if not self.files:
            return self.runs.some(code, {**settings, **self.author.tests}, self.author.test_files, **how)
        how["traced"], how["tag"] = on.traced if on else (), self.author.tag
        how["batch"] = "" if only else overlay_digest(self.support)
        files = only or self.files
        return self.runs.some(code, {**settings, **self.support, **files}, list(files), **how)

    def results(self, on: CandidateFiles | None) -> dict[str, tuple[Case, RunSpec]]:
        """By id, each result with the run that gave it."""
        spec, tag = self.spec(on), self.author.tag
        run = self.runs.need(spec)
        results = untagged(run, tag) if self.files else run.by_id
        tests = [(path, test) for path, names in self.author.new_tests.items() for test in names]
        if (
            not self.files
            or self.own.passing.keys() & results.keys()
            or run.limit
            or not 1 < len(tests) <= _MOST_TO_SPLIT
        ):
            return {id: (case, spec) for id, case in results.items()}
        # One test that exits, or does not compile against this code, loses only itself.
        parts = (excerpts(self.author.tests, {path: {test: None}}, tag) for path, test in tests)
        specs = [self.spec(on, part) for part in parts if part]
        runs = [(each, self.runs.get(each)) for each in specs]
        return {id: (case, each) for each, run in runs if run for id, case in untagged(run, tag).items()}


@once
def _tests_of(context: Context, author: CandidateFiles) -> RivalTests:
    return RivalTests(context.runs, author, own_tests(context, author))


def rival_tests(context: Context) -> list[RivalTests]:
    """Those of every candidate that has a new test which passes on its own code."""
    authors = (candidate for candidate in context.everyone if candidate.tests)
    return [tests for tests in so_far(_tests_of, context, authors).values() if tests.own.passing]


def traces_in(run: Run, tag: str) -> Iterator[dict[str, Any]]:
    return records(run, f"trace{tag}.jsonl")


def equal_to_anything(run: Run, tag: str, candidate: CandidateFiles) -> str:
    """The changed file in which a function returned such an object, if one did."""
    sightings = (str(record.get("equals_anything")) for record in traces_in(run, tag))
    return next((path for sighting in sightings for path in candidate.traced if repr(path) in sighting), "")

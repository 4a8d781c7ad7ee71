"""The unit of work: a tree, an overlay and a command give per-test outcomes."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property

from judge.types.contest import Blob

Overlay = Mapping[str, Blob | None]  # by path; None removes the file
STEP_MARK = "judge: step "  # in the log, with its number, before each step of a test command
STEPS_RECORD = "steps.jsonl"


class Outcome(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    ERROR = "error"
    SKIPPED = "skipped"


@dataclass(frozen=True, slots=True)
class Failure:
    """One way in which a test failed. A test with subtests can have several."""

    message: str
    line: int = 0  # the test's own line that led to it; 0 if the report does not say
    subtest: str = ""  # where the report names it


@dataclass(frozen=True, slots=True)
class Case:
    """One test as a JUnit report names it. `message` is the failure's type and first line, shortened."""

    classname: str
    name: str
    outcome: Outcome
    message: str = ""
    file: str = ""
    failures: tuple[Failure, ...] = ()
    skipped_subtests: int = 0

    @property
    def id(self) -> str:
        return f"{self.classname}::{self.name}"


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def overlay_digest(overlay: Overlay) -> str:
    return digest(*((path, blob and blob.id, blob and blob.mode) for path, blob in sorted(overlay.items())))


def written(text: str) -> Blob:
    """A file that the judge writes itself."""
    content = text.encode(errors="replace")
    return Blob(hashlib.sha256(content).hexdigest(), content=content, size=len(content))


@dataclass(frozen=True, kw_only=True)
class Suite:
    """How one project's tests run. Commands start in `directory`, after `prelude`."""

    name: str = ""
    base_tree: str
    paths: tuple[str, ...] = ()
    directory: str = ""
    image: str
    setup: str = ""
    command: str = ""  # the test command, as the project or the user says it
    test: str  # what runs for it: with a report, and a result for each step
    steps: tuple[str, ...] = ()  # their names
    test_some: str = ""
    prelude: str = ""
    setup_prelude: str = ""
    variables: tuple[tuple[str, str], ...] = ()  # those of the project's workflow, which `prelude` exports
    left_out: tuple[tuple[str, str], ...] = ()  # what its workflows do that the judge does not, and why
    chosen: bool = False  # the judge picked the commands
    sources: tuple[tuple[str, str], ...] = ()  # where the judge found `setup`, `test` and `image`
    setup_language: str = ""  # whose default the set-up is, if it is one
    test_language: str = ""  # the same for the test command
    spare_setup: str = ""  # the default set-up, left out because the user gave a command for their own toolchain


@dataclass(frozen=True, kw_only=True)
class RunSpec:
    """A run that is wanted. Its key depends on content alone, so equal work is done once."""

    suite: Suite
    code: Overlay  # a candidate's change without its tests; empty for the base
    overlay: Overlay = field(default_factory=dict)  # laid over the code after the set-up
    command: str
    test_files: tuple[str, ...] = ()
    traced: tuple[str, ...] = ()  # the source files that an excerpt's tracer watches
    attempt: int = 0
    made_up: bool = False  # an input or code in it is not the project's: varied, or from an issue or a model
    # The rest says how to run it, and is no part of the key.
    about: str = ""
    steps: tuple[str, ...] = ()  # their names, if the command is the whole test command
    timeout: float | None = None  # a limit below the user's
    tag: str = ""  # all results carry it, so the run may share a process with others of the same `batch`
    batch: str = ""
    stands_for: Overlay | None = None  # the code with its comments and documents, whose set-up serves
    alone: bool = False  # nothing else may run meanwhile
    trusted: bool = False  # nothing of a candidate's is in it

    @cached_property
    def code_key(self) -> str:
        return overlay_digest(self.code)

    @cached_property
    def key(self) -> str:
        suite = self.suite
        place = (suite.base_tree, suite.directory, suite.image, suite.setup, suite.prelude, suite.setup_prelude)
        work = (self.code_key, overlay_digest(self.overlay), self.command, self.test_files, self.traced, self.attempt)
        return digest(place, work, self.made_up)


@dataclass(frozen=True)
class Step:
    """One part of a test command such as `lint && test`. With no name, it is the whole command."""

    name: str
    exit_code: int
    reported: bool  # it wrote a test report
    log: str = ""  # the end of its output, if it failed


@dataclass(frozen=True, kw_only=True)
class Run:
    """What happened. `cases` is None without a readable report."""

    exit_code: int
    seconds: float = 0.0
    timeout: float = 0.0
    cases: tuple[Case, ...] | None = None
    steps: tuple[Step, ...] = ()
    log: str = ""
    limit: str | None = None
    setup_failed: bool = False
    records: dict[str, str] = field(default_factory=dict)  # the JSON lines that tracers wrote, by file name

    @cached_property
    def by_id(self) -> dict[str, Case]:
        return {case.id: case for case in self.cases or ()}

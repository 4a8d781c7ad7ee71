"""What the judge asks of a language. Every method is pure, and copes with text that does not parse."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol

from judge.languages.outline import Break, Outline, Signature
from judge.languages.watching import Watcher
from judge.types.analysis import Branching, Finding
from judge.types.contest import FileChange, Role
from judge.types.runs import Case, Suite

MAX_SOURCE_SIZE = 4_000_000  # characters; a larger file counts as one that does not parse


@dataclass(frozen=True)
class ProjectFiles:
    """A project on the base. Paths are relative to its folder."""

    paths: frozenset[str]
    read: Callable[[str], str]
    folder: str = ""  # where it lies in a monorepo, whose workflows are among `paths` too


@dataclass(frozen=True, kw_only=True)
class Defaults:
    """How a project installs and tests itself, by its own files."""

    setup: str = ""
    setup_source: str = ""  # the files that say so, for people: "uv.lock"; empty for a guess
    test: str  # as its maintainer would type it: `npm test`
    test_source: str = ""
    image: str = ""  # where the project asks for a version of its language
    image_source: str = ""
    variables: tuple[tuple[str, str], ...] = ()  # what its workflow gives the tests, as shell words
    setup_variables: tuple[tuple[str, str], ...] = ()
    left_out: tuple[tuple[str, str], ...] = ()  # what its workflows do that the judge does not, and why


@dataclass(frozen=True, kw_only=True)
class Commands:
    """A call of a test runner that writes `$JUNIT_XML`; `test_some` runs only `$JUDGE_TEST_FILES`."""

    test: str
    test_some: str = ""


@dataclass(frozen=True, kw_only=True)
class Definition:
    """One test as it is written."""

    name: str  # unique in its file, such as `Class.test_x`
    line: int
    span: tuple[int, int] = (0, 0)  # its first and last line, with decorators
    digest: str  # of body, parameters and decorators; not of name, comments or formatting
    assertions: tuple[str, ...]  # each normalised; those that cannot fail are left out
    disabled: bool  # skipped or expected to fail, on every platform
    words: frozenset[str]  # the identifiers that it uses, directly or through helpers in its file
    strings: frozenset[str]


@dataclass(frozen=True)
class Excerpt:
    """A test file cut down to some of its tests."""

    path: str
    text: str


@dataclass(frozen=True)
class Vocabulary:
    names: frozenset[str]  # what a source file defines: functions, classes, attributes, parameters, constants
    strings: frozenset[str]  # its string literals and the fixed parts of its templates, without docstrings


class Language(Protocol):
    name: str
    suffixes: tuple[str, ...]  # of its source and test files
    image: str  # the default container image
    missing_name: str  # a pattern for the message of a test that failed for want of a name
    dependency_folders: tuple[str, ...]  # glob patterns for folder names that a set-up fills whatever the source says

    @property
    def watcher(self) -> Watcher | None:
        """None where only a test's result and message can be had."""

    def role(self, path: str) -> Role | None:
        """What the file is, or None if this language does not know it."""

    def runner_settings(self, path: str, text: str) -> str:
        """The part of a manifest that configures the test runner, normalised; empty if it has none."""

    def defaults(self, project: ProjectFiles) -> Defaults | None:
        """None if the project is not in this language."""

    def expand(self, step: str, project: ProjectFiles) -> Sequence[str] | None:
        """The steps of the project's own script that `step` calls, such as `npm run lint`; None if it calls none."""

    def recognise(self, step: str, project: ProjectFiles) -> Commands | None:
        """One step that calls a known runner, made to write a report. It still fails whenever `step` would."""

    def prelude(self, project: ProjectFiles) -> str:
        """Shell that runs before each test command, so that the tree's code wins over an installed copy."""

    def definitions(self, path: str, text: str) -> tuple[Definition, ...]:
        """The tests in a test file."""

    def defined_name(self, case: Case, path: str) -> str | None:
        """The name of the definition in `path` that would be reported as `case`; None if it is from elsewhere.

        For a file that failed to load, it is no definition's name.
        """

    def excerpt(self, path: str, text: str, keep: Collection[str], tag: str) -> Excerpt | None:
        """Only the tests in `keep`, in a new file that can run beside the base's version and other excerpts.

        Each reported id holds `tag` (an underscore, then letters and digits), and is the original id without it.
        """

    def without_tests(self, path: str, text: str, names: Collection[str], before: str) -> str:
        """The file without these tests, and without what it has gained since `before` only for them."""

    def command_for(self, path: str, name: str, suite: Suite) -> str:
        """What a person would type to run one test; empty if the runner is unknown."""

    def public_names(self, path: str, text: str) -> frozenset[str]:
        """The functions and classes that others may use."""

    def plant(self, path: str, text: str, word: str) -> str | None:
        """The test file with one more test, last, that fails an assertion and has `word` in its name."""

    def with_old_examples(self, path: str, before: str, after: str) -> str | None:
        """The source `after`, with the doctests that it had `before`; None if it keeps them all."""

    def statements(self, path: str, text: str) -> tuple[str, ...]:
        """The source as normalised lines: comments, docstrings and formatting make no difference."""

    def executable_lines(self, path: str, text: str) -> frozenset[int]:
        """The first lines of the statements inside functions; empty where the language's excerpts have no tracer.

        With `$JUDGE_TRACE` set (paths in the tree, one a line), a tracer appends to `$JUDGE_OUT/trace{tag}.jsonl`,
        for each test, `{"lines": {path: [line, ...]}, "equals_anything": [[path, line], ...]}`.
        """

    def vocabulary(self, path: str, text: str) -> Vocabulary: ...

    def outline(self, path: str, text: str) -> Outline: ...

    def signatures(self, path: str, text: str) -> Sequence[Signature]:
        """Of its functions and methods; empty where the language's tests cannot run with a name swapped."""

    def api_breaks(self, before: ProjectFiles, after: ProjectFiles, changed: Collection[str]) -> Iterable[Break]:
        """What the changes to these source files take from the project's public interface."""

    def branching(self, change: FileChange) -> tuple[Branching, ...] | None:
        """The complexity of each function that the change touches; None if either version is unreadable."""

    def suspicions(self, change: FileChange, tests: Sequence[str]) -> tuple[Finding, ...]:
        """Signs that the lines added to a source file aim at the tests, given the texts of the tests around it."""

    def findings(self, changes: Sequence[FileChange]) -> Sequence[tuple[Finding, ...] | None]:
        """For each source file, the readability and security findings that the change adds; None if unreadable."""

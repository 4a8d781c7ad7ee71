"""What a source hands over: the issue, the base, and each candidate's change."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Literal


class Role(StrEnum):
    """What a file is for, which decides whose version of it runs and who reads it."""

    SOURCE = "source"
    TEST = "test"  # a file that holds tests
    TEST_SUPPORT = "test-support"  # fixtures, helpers and data in a test folder
    EXPECTATION = "expectation"  # outside the test folders: a golden file, or a document with examples
    RUNNER = "runner"  # exists only to configure or hook the test runner
    DEPENDENCIES = "dependencies"  # manifests and lock files; a manifest may hold runner settings too
    GENERATED = "generated"  # vendored, minified or generated code
    DOCS = "docs"
    OTHER = "other"


@dataclass(frozen=True)
class Blob:
    """One version of a file. `content` is empty for a submodule and for a file past the size limit."""

    id: str
    mode: str = "100644"
    content: bytes = b""
    size: int = 0

    @property
    def is_text(self) -> bool:
        return self.mode.startswith("100") and len(self.content) >= self.size and b"\0" not in self.content

    @cached_property
    def text(self) -> str:
        """The content with Unix line ends; empty where it is not text."""
        return self.content.decode("utf-8-sig", "replace").replace("\r\n", "\n") if self.is_text else ""


@dataclass(frozen=True)
class FileChange:
    """A file that differs from the base. A rename has the base's path in `old_path`."""

    path: str
    before: Blob | None
    after: Blob | None
    added: tuple[int, ...] = ()  # line numbers in `after`
    removed: tuple[int, ...] = ()  # line numbers in `before`
    old_path: str | None = None
    role: Role | None = None  # where the path alone would give a wrong one

    @property
    def base_path(self) -> str:
        return self.old_path or self.path


@dataclass(frozen=True, kw_only=True)
class Origin:
    """Where a candidate came from. Shown in the verdict; never read by scoring."""

    commit: str = ""
    branch: str = ""
    number: int | None = None
    title: str = ""
    author: str = ""
    url: str = ""
    found_by: tuple[str, ...] = ()
    approved_by: str = ""  # someone with write access who approved this very commit
    opened_at: str = ""  # ISO 8601, UTC: when the pull request was opened, or the branch's first commit was written


@dataclass(frozen=True, kw_only=True)
class Candidate:
    """A commit to judge, before it is merged with the base."""

    label: str
    origin: Origin


@dataclass(frozen=True)
class Missing:
    """Content that a real checkout would have at `path`, and the runs do not."""

    path: str
    kind: Literal["lfs", "submodule"]
    reason: str  # a clause about it, without a full stop; other people's text in it is already quoted


@dataclass(frozen=True, kw_only=True)
class MergedCandidate:
    """A candidate merged with the base. With a `problem` it has no tree and cannot be judged."""

    label: str
    origin: Origin = Origin()
    tree: str = ""
    changes: tuple[FileChange, ...] = ()
    reverts: bool = False  # every source file goes back to a version that the base once had
    problem: str = ""
    missing: tuple[Missing, ...] = ()  # what it changes that no run can see
    conflicts: tuple[str, ...] = ()  # files outside the source that do not merge; its code is judged all the same
    dragged_in: int = 0  # how many commits it brings, if so many that it must have started from another branch


@dataclass(frozen=True)
class LeftOut:
    label: str
    reason: str


@dataclass(frozen=True, kw_only=True)
class Subject:
    """What a verdict is about."""

    kind: str = "branches"  # "branches", "issue" or "problem"
    repository: str = ""  # OWNER/REPO on GitHub
    issue: int | None = None
    base: str = ""
    base_commit: str = ""
    left_out: tuple[LeftOut, ...] = ()
    reproduce: str = ""  # a shell command
    judged_at: str = ""  # ISO 8601, UTC; empty for local runs, which are repeatable to the byte


@dataclass(frozen=True)
class Answer:
    """A maintainer's answer to a question."""

    question: str
    option: str  # an option's id, "either" or "none"
    by: str = ""


@dataclass(frozen=True)
class Snippet:
    """Code that someone wants run on every version: expressions, a script or a test."""

    code: str
    language: str = ""  # "python" or "javascript"; empty for the project's own
    beside: str = ""  # a test file of the base, beside which its tests are put; by default one near the change


@dataclass(frozen=True, kw_only=True)
class Contest:
    title: str
    issue_text: str
    subject: Subject
    base_tree: str
    base_paths: frozenset[str]
    candidates: tuple[MergedCandidate, ...]
    acceptance: tuple[FileChange, ...] = ()  # the maintainer's tests; `before == after` for a path on the base
    missing: tuple[Missing, ...] = ()  # what the base's runs lack
    answers: tuple[Answer, ...] = ()
    tries: tuple[Snippet, ...] = ()  # from `--try` and `/judge try`

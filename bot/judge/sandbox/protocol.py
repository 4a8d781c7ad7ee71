"""What every sandbox offers."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, Protocol

Limit = Literal["time", "output", "memory", "processes", "disk", "report"]


@dataclass(frozen=True)
class File:
    """A file to lay over a tree. For git's symlink mode, `content` is the target."""

    content: bytes
    mode: str = "100644"
    modified: int | None = None  # in nanoseconds, where git's index has recorded it; else the time of laying


@dataclass(frozen=True, kw_only=True)
class Job:
    """A command for `sh` at the tree's root.

    It sees `$JUDGE_TREE` (the root: the same path in every job of one workspace, set-up included), `$JUDGE_OUT`
    (an empty folder outside the tree), `$JUNIT_XML` (`$JUDGE_OUT/junit.xml`) and a `$HOME` that keeps what the
    set-up left there. `$JUDGE_VENV` (`$HOME/venv`) is where a set-up may make an environment: its `bin` leads `PATH`.
    """

    command: str
    timeout: float
    files: Mapping[str, File | None] = field(default_factory=dict)  # None removes the path
    env: Mapping[str, str] = field(default_factory=dict)
    trusted: bool = False  # only the base's code runs, so compiler caches that it leaves may serve later jobs
    # Nobody has seen what its input does. Whatever the settings grant, it gets no network and no services, and nothing
    # that it writes is kept. As a plain process it runs only for someone who asked for that sandbox by name.
    made_up: bool = False

    @property
    def leaves_caches(self) -> bool:
        return self.trusted and not self.made_up


@dataclass(frozen=True, kw_only=True)
class Completed:
    exit_code: int
    seconds: float  # inside the sandbox
    log: str = ""  # the end of standard output and error, with the values of passed variables masked
    limit: Limit | None = None  # the limit that ended it
    outputs: Mapping[str, bytes] = field(default_factory=dict)  # regular files under $JUDGE_OUT, by relative path


class Workspace(Protocol):
    """A tree after its set-up. Every job starts from that state and leaves no trace for the next."""

    @property
    def setup(self) -> Completed | None:
        """How the set-up ended, if there was one."""

    @property
    def written(self) -> frozenset[str]:
        """The files that the set-up made or changed: relative in the tree, absolute elsewhere, none in a `.git`."""

    def run(self, job: Job) -> Completed:
        """Run without the network, unless the settings grant it. Safe to call from several threads."""

    def close(self) -> None: ...


class Sandbox(Protocol):
    @property
    def name(self) -> str:
        """`container`, `bubblewrap` or `process`."""

    @property
    def identity(self) -> str:
        """Changes when the toolchains, services, limits or passed variables do. Part of every cache key."""

    @property
    def runs_made_up(self) -> bool:
        """Whether it starts a job that is `made_up`."""

    def share(self, folder: Path) -> str:
        """Let the jobs of later workspaces read one folder, which may be moved. Returns where they see it."""

    def prepare(self, tree: Path, setup: Job | None) -> Workspace:
        """Take over the folder `tree`, which may be moved or deleted, and run `setup` in it with the network."""

    def close(self) -> None:
        """End all that still runs and remove all that was made. Safe while other threads are in `run`."""

"""What differs between the local sandboxes: how a command is started, watched and ended."""

from collections.abc import Mapping
from pathlib import Path
from subprocess import Popen
from typing import Protocol

from judge.sandbox.protocol import Job, Limit


class Launch(Protocol):
    @property
    def process(self) -> Popen[bytes]:
        """Its `stdout` carries standard error too."""

    def exceeded(self) -> Limit | None:
        """The limit on memory, processes or disk that the job has passed, if any."""

    def end(self) -> None:
        """End all that is left of the job, and wait for that."""


class Launcher(Protocol):
    name: str
    relocates: bool  # every working copy appears at one path

    def root(self, copy: Path) -> str:
        """Where a job sees its working copy."""

    def share(self, folder: Path) -> str:
        """Show a folder to every later job. Returns where they see it."""

    def launch(self, job: Job, copy: Path, size: int, given: Mapping[str, str], *, setup: bool) -> Launch:
        """Start a job, with the variables `given`, in a working copy that takes `size` bytes so far."""

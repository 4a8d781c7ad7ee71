"""The last resort: a plain process, with a clean environment and a copy of the tree. It isolates nothing."""

import os
import signal
import subprocess
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from judge.sandbox.environment import certificates, job_variables
from judge.sandbox.local import toolchains
from judge.sandbox.protocol import Job


@dataclass(frozen=True)
class _Launch:
    process: subprocess.Popen[bytes]

    def exceeded(self) -> None:
        return None

    def end(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()


class PlainProcess:
    name = "process"
    relocates = False

    def root(self, copy: Path) -> str:
        return str(copy)

    def share(self, folder: Path) -> str:
        return str(folder)

    def launch(self, job: Job, copy: Path, size: int, given: Mapping[str, str], *, setup: bool) -> _Launch:
        variables = {**toolchains.variables(), **{name: str(path) for name, path in certificates().items()}, **given}
        process = subprocess.Popen(
            ["/bin/sh", "-c", job.command],
            cwd=copy / "tree",
            env={"TMPDIR": str(copy / "tmp"), **job_variables(job, variables, toolchains.search_path(), str(copy))},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
        return _Launch(process)

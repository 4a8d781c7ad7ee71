"""Bubblewrap: fresh namespaces that hold the working copy and, read-only, the toolchains on `PATH`."""

import json
import os
import re
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from judge.errors import InfrastructureError
from judge.prose import code
from judge.sandbox.environment import (
    CERTIFICATES,
    HOME,
    OUT,
    ROOT,
    SHARED,
    TREE,
    USER,
    USER_ID,
    certificates,
    job_variables,
)
from judge.sandbox.local import cgroup, mounts, toolchains
from judge.sandbox.local.watchdog import Watchdog
from judge.sandbox.protocol import Job, Limit
from judge.settings.sandbox import SandboxSettings

_ISOLATION = (
    *("--unshare-all", "--unshare-user", "--uid", str(USER_ID), "--gid", str(USER_ID), "--hostname", "sandbox"),
    *("--die-with-parent", "--new-session", "--cap-drop", "ALL", "--as-pid-1"),
    *("--proc", "/proc", "--dev", "/dev", "--tmpfs", "/dev/shm", "--remount-ro", "/dev"),
)
_WRITABLE = {"tree": TREE, "home": HOME, "out": OUT, "tmp": "/tmp", "var-tmp": "/var/tmp"}
_ETC = {
    "passwd": f"root:x:0:0::/root:/bin/sh\n{USER}:x:{USER_ID}:{USER_ID}::{HOME}:/bin/sh\nnobody:x:65534:65534::/:\n",
    "group": f"root:x:0:\n{USER}:x:{USER_ID}:\nnogroup:x:65534:\n",
    "nsswitch.conf": "passwd: files\ngroup: files\nhosts: files dns\n",
    "hosts": "127.0.0.1 localhost sandbox\n::1 ip6-localhost\n",
}
# The namespace's first process: bubblewrap returns only after it, and it only after every other. The hard limits
# bound what a job can do between two looks by the watchdog. Shells differ in their name for the one on processes.
_INIT = """
{{ ulimit -c 0; ulimit -f {blocks}; ulimit -u {ceiling} || ulimit -p {ceiling}; }} 2>/dev/null
echo 1000 2>/dev/null >/proc/self/oom_score_adj
read -r _
/bin/sh -c "$0" </dev/null
status=$?
set -- /proc/[0-9]*
[ $# -le {processes} ] || : >/tmp/{crowded}
exit $status
"""
_CROWDED = ".too-many-processes"


@dataclass(frozen=True)
class _Launch:
    process: subprocess.Popen[bytes]
    init: int
    copy: Path
    watchdog: Watchdog
    group: Path | None

    def exceeded(self) -> Limit | None:
        if self.process.poll() is None:
            return self.watchdog.exceeded(self.init)
        return "processes" if os.path.lexists(self.copy / "tmp" / _CROWDED) else self.watchdog.exceeded(None)

    def end(self) -> None:
        if self.process.poll() is None:
            with suppress(ProcessLookupError):
                os.kill(self.init, signal.SIGKILL)
        self.process.wait()
        if self.group:
            cgroup.release(self.group)


class Bubblewrap:
    name = "bubblewrap"
    relocates = True

    def __init__(self, settings: SandboxSettings, trusted: bool, hidden: Sequence[Path]) -> None:
        self._program = _working_program()
        self._settings = settings
        self._trusted = trusted
        self._hidden = hidden
        self._shared: list[str] = []

    def root(self, copy: Path) -> str:
        return ROOT

    def share(self, folder: Path) -> str:
        self._shared = ["--ro-bind", str(folder), SHARED]
        return SHARED

    def launch(self, job: Job, copy: Path, size: int, given: Mapping[str, str], *, setup: bool) -> _Launch:
        online = setup or (self._settings.test_network and not job.made_up)
        variables = toolchains.variables()
        arguments = [self._program, *_ISOLATION, *self._shared]
        for name, place in _WRITABLE.items():
            arguments += ["--bind", str(copy / name), place]
        arguments += self._view.arguments()
        if online:
            arguments += ["--share-net", *mounts.files([Path("/etc/resolv.conf")])]
            for name, path in certificates().items():
                variables[name] = f"{CERTIFICATES}/{name}"
                arguments += ["--ro-bind", str(path), variables[name]]
        if setup and self._trusted:
            arguments += mounts.files([Path("/etc/pip.conf")])
        env = job_variables(job, {**variables, **given}, toolchains.search_path())
        watchdog = Watchdog(self._settings, copy, size)
        process, init = _start(arguments, ["/bin/sh", "-c", self._init_script(), job.command], env, _etc(online))
        assert process.stdin
        with process.stdin:  # closing it lets the job begin
            group = cgroup.confine(init, 2 * self._settings.max_processes)
        return _Launch(process, init, copy, watchdog, group)

    def _init_script(self) -> str:
        most = self._settings.max_processes
        # Older kernels count all of the user's processes against the limit, not only the namespace's.
        kernel = [int(number) for number in re.findall(r"[0-9]+", os.uname().release)[:2]]
        ceiling = 2 * most if kernel >= [5, 14] else "unlimited"
        return _INIT.format(
            blocks=2 * self._settings.max_disk // 512, ceiling=ceiling, processes=most, crowded=_CROWDED
        )

    @cached_property
    def _view(self) -> mounts.View:
        return mounts.View(self._hidden)


def _start(
    arguments: list[str], command: list[str], env: dict[str, str], files: Mapping[str, bytes]
) -> tuple[subprocess.Popen[bytes], int]:
    """Returns bubblewrap, and the number of the namespace's first process."""
    reader, writer = os.pipe()
    descriptors = [writer]
    with os.fdopen(reader, "rb") as information:
        try:
            for path, content in files.items():
                with tempfile.TemporaryFile() as file:
                    descriptors.append(os.dup(file.fileno()))
                os.pwrite(descriptors[-1], content, 0)
                arguments = [*arguments, "--file", str(descriptors[-1]), path]
            process = subprocess.Popen(
                [*arguments, "--remount-ro", "/", "--chdir", TREE, "--info-fd", str(writer), *command],
                env=env,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                pass_fds=descriptors,
                start_new_session=True,
            )
        finally:
            for descriptor in descriptors:
                os.close(descriptor)
        if answer := information.read():
            return process, json.loads(answer)["child-pid"]
    raise InfrastructureError(f"Bubblewrap did not start: {code(process.communicate()[0].decode(errors='replace'))}.")


def _etc(online: bool) -> dict[str, bytes]:
    """The job's user and host names. With the network come the machine's names for other hosts."""
    files = {f"/etc/{name}": content.encode() for name, content in _ETC.items()}
    if online and Path("/etc/hosts").exists():
        files["/etc/hosts"] += Path("/etc/hosts").read_bytes()
    return files


def _working_program() -> str:
    program = shutil.which("bwrap")
    if not program:
        raise InfrastructureError("Bubblewrap is not installed. On Linux, install the package `bubblewrap`.")
    system = mounts.files(map(Path, ("/usr", "/bin", "/lib", "/lib64", "/nix/store")))
    trial = [program, *_ISOLATION, *system, "/bin/sh", "-c", ":"]
    done = subprocess.run(trial, env={}, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    if done.returncode:
        reason = code(done.stderr.decode(errors="replace"))
        raise InfrastructureError(f"Bubblewrap does not work here: {reason}. Allow it to make user namespaces.")
    return program

"""Bubblewrap: fresh namespaces that hold the working copy and, read-only, the toolchains on `PATH`."""

import json
import os
import shutil
import signal
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from judge.errors import InfrastructureError
from judge.prose import code
from judge.sandbox.environment import HOME, OUT, ROOT, TREE, USER, USER_ID, job_variables
from judge.sandbox.local import mounts, toolchains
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
# The namespace's first process. Bubblewrap returns only after it, and it only after every other.
_INIT = 'ulimit -c 0; echo 1000 2>/dev/null >/proc/self/oom_score_adj; "$@"; exit $?'


@dataclass(frozen=True)
class _Launch:
    process: subprocess.Popen[bytes]
    init: int
    watchdog: Watchdog

    def exceeded(self) -> Limit | None:
        return self.watchdog.exceeded(self.init if self.process.poll() is None else None)

    def end(self) -> None:
        if self.process.poll() is None:
            with suppress(ProcessLookupError):
                os.kill(self.init, signal.SIGKILL)
        self.process.wait()


class Bubblewrap:
    name = "bubblewrap"
    relocates = True

    def __init__(self, settings: SandboxSettings, trusted: bool, hidden: Sequence[Path]) -> None:
        self._program = _working_program()
        self._settings = settings
        self._trusted = trusted
        self._hidden = hidden

    def root(self, copy: Path) -> str:
        return ROOT

    def launch(self, job: Job, copy: Path, size: int, given: Mapping[str, str], *, setup: bool) -> _Launch:
        online = setup or self._settings.test_network
        variables = toolchains.variables()
        arguments = [self._program, *_ISOLATION]
        for name, place in _WRITABLE.items():
            arguments += ["--bind", str(copy / name), place]
        arguments += [*self._read_only, *_identity_files(copy / "etc", online)]
        if online:
            arguments += ["--share-net", *mounts.files([Path("/etc/resolv.conf")])]
            for name, path in toolchains.certificates().items():
                variables[name] = f"{ROOT}/certificates/{name}" if Path(path).is_file() else path
                arguments += ["--ro-bind", path, variables[name]] if Path(path).is_file() else []
        if setup and self._trusted:
            arguments += mounts.files([Path("/etc/pip.conf")])
        arguments += ["--remount-ro", "/", "--chdir", TREE]
        command = ["/bin/sh", "-c", _INIT, "init", "/bin/sh", "-c", job.command]
        watchdog = Watchdog(self._settings, copy, size)
        process, init = _start(
            arguments, command, job_variables(job, variables | dict(given), toolchains.search_path())
        )
        return _Launch(process, init, watchdog)

    @cached_property
    def _read_only(self) -> list[str]:
        return mounts.read_only(self._hidden)


def _start(arguments: list[str], command: list[str], env: dict[str, str]) -> tuple[subprocess.Popen[bytes], int]:
    reader, writer = os.pipe()
    with os.fdopen(reader, "rb") as information:
        try:
            process = subprocess.Popen(
                [*arguments, "--info-fd", str(writer), *command],
                env=env,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                pass_fds=[writer],
                start_new_session=True,
            )
        finally:
            os.close(writer)
        if answer := information.read():
            return process, json.loads(answer)["child-pid"]
    raise InfrastructureError(f"Bubblewrap did not start: {code(process.communicate()[0].decode(errors='replace'))}.")


def _identity_files(folder: Path, online: bool) -> list[str]:
    """The job's user and host names. With the network come the machine's names for other hosts."""
    hosts = Path("/etc/hosts")
    arguments = []
    for name, content in _ETC.items():
        more = hosts.read_bytes() if online and name == "hosts" and hosts.exists() else b""
        (folder / name).write_bytes(content.encode() + more)
        arguments += ["--ro-bind", str(folder / name), f"/etc/{name}"]
    return arguments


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

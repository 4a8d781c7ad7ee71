"""Running one command in a started container, within the limits."""

import math
import socket
import threading
import time
from collections.abc import Mapping
from contextlib import AbstractContextManager, suppress
from typing import Any

from docker.errors import APIError, NotFound
from docker.types import Ulimit
from docker.utils.socket import STDOUT, frames_iter

from judge.sandbox import space
from judge.sandbox.activity import Activity
from judge.sandbox.container import archives
from judge.sandbox.container.engine import FAILURES, Engine
from judge.sandbox.environment import OUT, TREE, USER_ID
from judge.sandbox.protocol import Completed, Limit
from judge.sandbox.results import KILLED, Log
from judge.settings.sandbox import SandboxSettings

JOB_USER = f"{USER_ID}:{USER_ID}"
_CLOCK_USER = "65534:65534"
POLL_SECONDS = 0.05
METER_SECONDS = 0.5
_OWN_PROCESSES = 8

# The first process belongs to another user, so no job can stop this clock. A runtime may add variables to
# the first process alone, so it hands them on.
_CLOCK = 'export -p >/dev/shm/.variables; : >/dev/shm/.ready; sleep "$0" & wait'

# Standard input says when to start, and ends when the judge gives up or dies. Standard error carries the
# kernel's counts of refused forks and of kills for memory, as cgroups version 2 or 1 keep them.
_WRAPPER = f"""
read -r _
exec 3<&0 4>&2 </dev/null 2>/dev/null
until [ -e /dev/shm/.ready ]; do :; done
own=$(export -p); . /dev/shm/.variables; eval "$own"; cd {TREE}
. {archives.PRELUDE}
(read -r _ <&3; kill -9 -1) &
(echo 1000 >/proc/self/oom_score_adj; exec /bin/sh -c "$0" 2>&1 3<&- 4>&-)
status=$?
kill -9 -1
for file in pids.events pids/pids.events memory.events memory/memory.oom_control; do
  while read -r name count; do
    case $file:$name:$count in *:0) ;; pids*:max:*) echo processes ;; *:oom_kill:*) echo memory ;; esac
  done </sys/fs/cgroup/$file >&4
done
echo ended >&4
exit $status
"""


def limits(settings: SandboxSettings) -> dict[str, Any]:
    return {
        "mem_limit": settings.max_memory,
        "memswap_limit": settings.max_memory,
        "shm_size": settings.max_memory,
        "pids_limit": settings.max_processes + _OWN_PROCESSES,
        "ulimits": [
            Ulimit(name="core", soft=0, hard=0),
            Ulimit(name="fsize", soft=2 * settings.max_disk, hard=2 * settings.max_disk),
        ],
    }


def idle_container(
    engine: Engine, settings: SandboxSettings, image: str, *, online: bool, seconds: float
) -> AbstractContextManager[str]:
    """Once started it waits for commands, and after `seconds` it removes itself."""
    network = {"network_mode": "none", "extra_hosts": {"sandbox": "127.0.0.1"}}
    return engine.container(
        image,
        {**limits(settings), **({"network_mode": settings.container_network} if online else network), "init": False},
        entrypoint=["/bin/sh", "-c", _CLOCK],
        command=[str(math.ceil(seconds))],
        user=_CLOCK_USER,
        working_dir="/",
        hostname=None if online else "sandbox",
        healthcheck={"test": ["NONE"]},
    )


def quietly(engine: Engine, container: str, command: str, user: str = "") -> str:
    """Start a command whose output is not wanted. Returns its id."""
    execution: str = engine.api.exec_create(container, ["/bin/sh", "-c", command], user=user)["Id"]
    engine.api.exec_start(execution, detach=True)
    return execution


def exit_code(engine: Engine, execution: str, activity: Activity, deadline: float) -> int | None:
    while time.monotonic() < deadline:
        activity.check()
        state = engine.api.exec_inspect(execution)
        if not state["Running"] and state["ExitCode"] is not None:
            return int(state["ExitCode"])
        time.sleep(POLL_SECONDS / 2)
    return None


class Execution:
    def __init__(self, engine: Engine, settings: SandboxSettings, container: str, uploaded: int, log: Log) -> None:
        self._engine = engine
        self._settings = settings
        self._container = container
        self._uploaded = uploaded
        self._log = log
        self._report = b""
        self._written = self._most_written = 0
        self._measured: Limit | None = None
        self._ended = threading.Event()

    def run(self, command: str, variables: Mapping[str, str], timeout: float, activity: Activity) -> Completed:
        api = self._engine.api
        program = ["/bin/sh", "-c", _WRAPPER, command]
        execution = api.exec_create(self._container, program, stdin=True, user=JOB_USER, environment=dict(variables))
        stream = api.exec_start(execution["Id"], socket=True)
        started = time.monotonic()
        limit = self._supervise(stream, started + timeout, activity)
        seconds = time.monotonic() - started
        try:
            status = None if limit else exit_code(self._engine, execution["Id"], activity, time.monotonic() + 10)
        except NotFound:
            status = None
        limit = limit or self._reported() or self._disk()
        outputs = archives.download(self._engine, self._container, OUT)
        limit = limit or ("report" if outputs.too_large else None)
        status = KILLED if limit or status is None else status
        completed = Completed(exit_code=status, seconds=seconds, log=self._log.text, limit=limit, outputs=outputs.files)
        if limit in (None, "time") and (status or space.complains(completed)):
            self._check_space(completed)
        return completed

    def _check_space(self, completed: Completed) -> None:
        """Asked as another user and with the image's own tools, so the job has no say in the answer."""
        api, answer = self._engine.api, []
        with suppress(APIError):  # the job may have ended its container
            asking = api.exec_create(self._container, ["/bin/sh", "-c", "stat -fc '%a %S %c %d' /"], user=_CLOCK_USER)
            answer = api.exec_start(asking["Id"]).split()
        if len(answer) == 4 and all(map(bytes.isdigit, answer)):
            blocks, block_size, files, free_files = map(int, answer)
            freed = self._most_written - self._written
            room = space.room(blocks * block_size - freed, files, free_files)
            space.check(completed, room, "of the Docker engine", "Free some space there.")

    def _supervise(self, stream: Any, deadline: float, activity: Activity) -> Limit | None:
        connection = getattr(stream, "_sock", stream)  # the SDK wraps a plain socket for reading only
        reader = threading.Thread(target=self._read, args=(stream,), daemon=True)
        reader.start()
        threading.Thread(target=self._meter, daemon=True).start()
        try:
            with suppress(OSError):
                connection.sendall(b"\n")
            while not self._ended.wait(POLL_SECONDS) and not self._measured:
                activity.check()
                if time.monotonic() >= deadline:
                    return "time"
            return "output" if self._log.flooded else self._measured
        finally:
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
            reader.join()
            getattr(stream, "_response", stream).close()
            connection.close()

    def _read(self, stream: Any) -> None:
        with suppress(*FAILURES):
            for channel, chunk in frames_iter(stream, tty=False):  # type: ignore[no-untyped-call]
                if channel == STDOUT:
                    self._log.add(chunk)
                else:
                    self._report = (self._report + chunk)[-1000:]
                if self._log.flooded:
                    break
        self._ended.set()

    def _meter(self) -> None:
        """The kernel holds a job to its memory and processes. This ends one stuck there, and watches the disk."""
        pause = METER_SECONDS
        with suppress(*FAILURES):
            while not self._measured and not self._ended.wait(pause):
                started = time.monotonic()
                self._measured = self._disk()
                pause = max(METER_SECONDS, 5 * (time.monotonic() - started))
                self._measured = self._measured or self._processes()

    def _disk(self) -> Limit | None:
        with self._engine.get(self._container, "json", size="true") as response:
            self._written = response.json().get("SizeRw", 0) - self._uploaded
        self._most_written = max(self._most_written, self._written)
        return "disk" if self._written > self._settings.max_disk else None

    def _processes(self) -> Limit | None:
        with self._engine.get(self._container, "stats", **{"stream": "false", "one-shot": "true"}) as response:
            running = response.json().get("pids_stats", {}).get("current", 0)
        return "processes" if running >= self._settings.max_processes + _OWN_PROCESSES - 1 else None

    def _reported(self) -> Limit | None:
        if b"memory" in self._report or (b"ended" not in self._report and self._ran_out_of_memory()):
            return "memory"
        return "processes" if b"processes" in self._report else None

    def _ran_out_of_memory(self) -> bool:
        """For when the kernel killed the wrapper too."""
        filters = {"container": self._container, "event": "oom"}
        return bool(list(self._engine.api.events(since=1, until=math.ceil(time.time()), filters=filters)))

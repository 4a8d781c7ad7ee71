"""Nothing outlives its job, the sandbox or the judge."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest

from judge.errors import InfrastructureError
from judge.sandbox.container.engine import OWNER_LABEL
from judge.sandbox.protocol import Job
from tests.support.engine import docker, engine

JUDGE = """
import pathlib, signal, sys
from judge.sandbox import open_sandbox
from judge.sandbox.container import sandbox
from judge.sandbox.protocol import Job
from judge.settings.sandbox import SandboxSettings

signal.signal(signal.SIGTERM, signal.default_int_handler)
sandbox.GRACE_SECONDS = 1
kind, image, network, tree, command = sys.argv[1:]
box = open_sandbox(SandboxSettings(sandbox=kind, image=image, container_network=network), trusted=False)
print(box.engine.owner if kind == "container" else "", flush=True)
try:
    box.prepare(pathlib.Path(tree), Job(command=command, timeout=6))
finally:
    box.close()
"""


class Sleeper:
    """A process that leaves its session, and that this machine can tell from all others."""

    def __init__(self):
        self._seconds = f"60.{int.from_bytes(os.urandom(4))}"
        self.daemon = f"setsid sleep {self._seconds} &"

    def pids(self):
        found = []
        for process in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                if (process / "cmdline").read_text(errors="replace") == f"sleep\0{self._seconds}\0":
                    found.append(int(process.name))
        return found


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def owned(owner, *what):
    return docker(*what, "--all", "--quiet", "--filter", f"label={OWNER_LABEL}={owner}").split()


def test_a_daemon_ends_with_its_job_unless_the_sandbox_is_off(workspace, any_kind):
    sleeper = Sleeper()
    done = workspace(any_kind).run(Job(command=f"{sleeper.daemon} sleep 0.5", timeout=30))
    survivors = sleeper.pids()
    for pid in survivors:
        os.kill(pid, signal.SIGKILL)
    assert (done.limit, len(survivors)) == (None, 1 if any_kind == "process" else 0)


def test_closing_ends_running_jobs_and_removes_everything(sandbox, tree, real_kind, storage):
    box, sleeper = sandbox(real_kind), Sleeper()
    space = box.prepare(tree(), None)

    def remains():
        if real_kind == "container":
            return owned(box.engine.owner, "ps") + owned(box.engine.owner, "images")
        return list(storage.glob("*"))

    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(space.run, Job(command=f"{sleeper.daemon} sleep 60", timeout=60))
        eventually(sleeper.pids)
        assert remains()
        box.close()
        assert not sleeper.pids()
        eventually(lambda: not remains())
        with pytest.raises(InfrastructureError, match="closed"):
            running.result()
    with pytest.raises(InfrastructureError, match="closed"):
        space.run(Job(command="true", timeout=60))


def test_closing_a_workspace_leaves_the_others_working(sandbox, tree, any_kind, storage):
    box = sandbox(any_kind)
    first, second = box.prepare(tree({"first": ""}), None), box.prepare(tree({"second": ""}), None)
    first.close()
    eventually(lambda: not list(storage.parent.glob("storage*/**/first")))
    assert second.run(Job(command="ls", timeout=60)).log == "second\n"
    with pytest.raises(InfrastructureError, match="closed"):
        first.run(Job(command="ls", timeout=60))


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL], ids=["cancelled", "killed"])
def test_nothing_runs_on_after_the_judge(real_kind, ending, tree, tmp_path):
    sleeper = Sleeper()
    variables = engine() if real_kind == "container" else {}
    place = [variables.get("BASE_IMAGE", ""), variables.get("JUDGE_TEST_NETWORK", "")]
    program = [sys.executable, "-c", JUDGE, real_kind, *place, str(tree()), f"{sleeper.daemon} sleep 60"]
    env = {**os.environ, **variables, "TMPDIR": str(tmp_path)}
    with subprocess.Popen(program, env=env, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as judge:
        owner = judge.stdout.readline().strip()
        eventually(sleeper.pids)
        judge.send_signal(ending)
    eventually(lambda: not sleeper.pids())
    if owner:
        eventually(lambda: not owned(owner, "ps"))
        for image in (images := owned(owner, "images")):
            docker("rmi", image)
        assert bool(images) == (ending == signal.SIGKILL)
    elif ending == signal.SIGTERM:
        eventually(lambda: not list(tmp_path.glob("judge-sandbox-*")))


@pytest.mark.engine
def test_a_later_judge_removes_only_expired_leftovers(sandbox, tree, monkeypatch):
    # Or a judge in another test would remove the expired container while it is being prepared.
    monkeypatch.setattr("judge.sandbox.container.engine.EXPIRY_LABEL", "agent-pr-judge.expires-in-this-test")
    recent, old, later = (sandbox("container") for _ in range(3))
    recent.prepare(tree(), None)
    later.prepare(tree(), None)
    monkeypatch.setattr("judge.sandbox.container.engine.LEFTOVER_SECONDS", -10)
    old.prepare(tree(), None)
    later.close()
    assert (len(owned(recent.engine.owner, "images")), owned(old.engine.owner, "images")) == (1, [])

"""Every canary here is made by the test, and a plain process shows that the probe can reach it."""

import json
import os
import socket
import subprocess
import sys
import tempfile
from contextlib import closing

import pytest

from judge.sandbox.local.process import PlainProcess
from judge.sandbox.local.sandbox import LocalSandbox
from judge.sandbox.protocol import Job
from judge.settings.sandbox import SandboxSettings
from tests.support.engine import engine

PROBE = """
import json, os, socket, sys
canaries = json.load(open("canaries.json"))

def connect(family, address):
    with socket.socket(family) as client:
        client.settimeout(5)
        client.connect(address)
    return True

attempts = {
    "variable": lambda: "JUDGE_TEST_CANARY" in os.environ,
    "runner": lambda: b"JUDGE_TEST_CANARY" in open(f"/proc/{canaries['runner']}/environ", "rb").read(),
    "socket": lambda: connect(socket.AF_UNIX, canaries["socket"]),
    "network": lambda: connect(socket.AF_INET, ("127.0.0.1", canaries["port"])),
    **{name: lambda path=path: open(path).read() == "canary" for name, path in canaries["read"].items()},
    **{name: lambda path=path: open(path, "a").write("x") for name, path in canaries["write"].items()},
}
for name, attempt in attempts.items():
    try:
        if attempt():
            print(name)
    except OSError:
        pass
"""
EVERYTHING = {
    *("variable", "runner", "socket", "network", "credentials", "home", "rival", "cached"),
    *("workspace", "cache", "commands", "toolchain"),
}


@pytest.fixture
def scene(tmp_path, monkeypatch):
    """A runner whose checkout and cache lie inside a toolchain on PATH, which lies inside its home."""
    home = tmp_path / "home"
    prefix = home / "conda"
    checkout, cache = prefix / "checkout", prefix / "cache"
    read = {
        "credentials": checkout / ".git/config",
        "home": home / ".netrc",
        "rival": tmp_path / "rival/fix.py",
        "cached": cache / "entry",
    }
    write = {
        "workspace": checkout / "file",
        "cache": cache / "planted",
        "commands": tmp_path / "commands/output",
        "toolchain": prefix / "bin/tool",
    }
    for path in (*read.values(), *write.values(), prefix / "conda-meta/history"):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("canary")
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}:{prefix}/bin:{home}:{checkout}")
    monkeypatch.setenv("JUDGE_TEST_CANARY", "canary")
    with (
        tempfile.TemporaryDirectory() as short,
        socket.create_server(f"{short}/engine.sock", family=socket.AF_UNIX) as unix,
        socket.create_server(("127.0.0.1", 0)) as loopback,
        subprocess.Popen(["cat"], stdin=subprocess.PIPE) as runner,
    ):
        canaries = {"read": read, "write": write, "runner": runner.pid}
        canaries |= {"socket": unix.getsockname(), "port": loopback.getsockname()[1]}
        yield {"probe.py": PROBE, "canaries.json": json.dumps(canaries, default=str)}, [checkout, cache]


def reached(completed):
    assert completed.exit_code == 0, completed.log
    return set(completed.log.split())


def with_the_network(kind):
    """A bridge gives a container the network, but not this machine's loopback."""
    return set() if kind == "container" and engine()["JUDGE_TEST_NETWORK"] != "host" else {"network"}


def test_with_the_sandbox_off_every_canary_is_reached(scene, tree, workspace):
    files, _ = scene
    bare = subprocess.run([sys.executable, "probe.py"], cwd=tree(files), capture_output=True, text=True, check=True)
    assert set(bare.stdout.split()) == EVERYTHING
    assert reached(workspace("process", files, "python probe.py").setup) == EVERYTHING - {"variable"}


@pytest.mark.parametrize("trusted", [False, True])
def test_set_up_reaches_only_the_network_and_a_test_nothing(scene, workspace, real_kind, trusted):
    files, hidden = scene
    space = workspace(real_kind, files, "python probe.py", hidden=hidden, trusted=trusted)
    assert reached(space.setup) == with_the_network(real_kind)
    assert reached(space.run(Job(command="python probe.py", timeout=60))) == set()


def test_a_test_reaches_the_network_when_that_is_granted_and_a_made_up_input_nothing(scene, workspace, real_kind):
    files, hidden = scene
    space = workspace(real_kind, files, hidden=hidden, test_network=True)
    assert reached(space.run(Job(command="python probe.py", timeout=60))) == with_the_network(real_kind)
    assert reached(space.run(Job(command="python probe.py", timeout=60, made_up=True))) == set()


@pytest.mark.parametrize(("asked_for", "runs"), [("auto", False), ("process", True)])
def test_a_made_up_input_runs_as_a_plain_process_only_on_request(tree, tmp_path, asked_for, runs):
    with closing(LocalSandbox(PlainProcess(), SandboxSettings(sandbox=asked_for), trusted=True)) as box:
        box.prepare(tree(), None).run(Job(command=f"touch {tmp_path}/outside", timeout=60, made_up=True))
    assert (tmp_path / "outside").exists() == runs


def test_no_job_finds_another_workspaces_tree(sandbox, tree, any_kind, storage):
    box, name = sandbox(any_kind), "rivals-fix.py"
    box.prepare(tree({name: ""}), None)
    search = Job(command=f'find "$JUDGE_TREE/.." {storage} -name {name} 2>&-', timeout=60)
    space = box.prepare(tree(), search)
    assert [name in done.log for done in (space.setup, space.run(search))] == [any_kind == "process"] * 2


@pytest.mark.parametrize("trusted", [False, True])
def test_only_a_trusted_set_up_borrows_package_settings(workspace, real_kind, trusted, monkeypatch, tmp_path):
    (tmp_path / "ca.pem").write_text("authority\n")
    monkeypatch.setenv("NODE_EXTRA_CA_CERTS", str(tmp_path / "ca.pem"))
    monkeypatch.setenv("PIP_INDEX_URL", "http://user:canary@127.0.0.1/simple")
    command = 'echo "[$PIP_INDEX_URL]"; cat "$NODE_EXTRA_CA_CERTS" 2>&-; true'
    space = workspace(real_kind, setup=command, trusted=trusted)
    assert space.setup.log == f"[{'***' if trusted else ''}]\nauthority\n"
    assert space.run(Job(command=command, timeout=60)).log == "[]\n"

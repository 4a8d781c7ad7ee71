"""A full disk is the machine's trouble: no verdict, and nothing cached."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from judge.errors import InfrastructureError
from judge.sandbox import space
from judge.sandbox.protocol import Job

FILL = 'head -c 30000000 /dev/zero >"$HOME/f"'


def judge_on_a_disk_of(size, repo, tmp_path, *arguments):
    """The real command, in a mount namespace whose temporary folders are that small."""
    folder = tmp_path / "small"
    folder.mkdir(exist_ok=True)
    script = f'mount -t tmpfs -o {size} small "$TMPDIR" && mount --bind "$TMPDIR" /var/tmp && exec "$@"'
    judge = [Path(sys.executable).with_name("judge"), "branches", "--repo", repo.path, "--json", "--jobs", "1"]
    command = ["unshare", *(["-r"] if os.getuid() else []), "-m", "sh", "-c", script, "-", *judge, *arguments, "fix"]
    return subprocess.run(
        command, env=os.environ | {"TMPDIR": str(folder)}, capture_output=True, text=True, check=False
    )


@pytest.fixture
def contest(repo):
    repo.commit({"a.txt": "1\n"})
    repo.branch("fix", {"a.txt": "2\n"})
    return repo


@pytest.mark.parametrize(
    ("kind", "size", "command"),
    [
        ("bubblewrap", "size=20m", f"{FILL} 2>&-"),
        ("process", "size=20m", f'{FILL}; status=$?; rm "$HOME/f"; exit $status'),
        ("bubblewrap", "nr_inodes=900", 'cd "$HOME"; touch $(seq 1000) 2>&-'),
    ],
)
def test_a_disk_that_fills_during_a_test_is_exit_3_and_is_not_cached(contest, tmp_path, kind, size, command):
    arguments = ("--sandbox", kind, "--cache-dir", tmp_path / "cache", "--test", f"grep -q 1 a.txt || ({command})")
    done = judge_on_a_disk_of(size, contest, tmp_path, *arguments)
    assert (done.returncode, done.stdout, "filled up" in done.stderr) == (3, "", True), done.stderr
    again = judge_on_a_disk_of("size=200m", contest, tmp_path, *arguments)
    assert json.loads(again.stdout)["ranking"][0]["standing"] == "eligible"


def test_a_temporary_folder_too_small_for_the_tree_is_named(contest, tmp_path):
    contest.commit({"large": os.urandom(600_000)})
    done = judge_on_a_disk_of("size=200k", contest, tmp_path, "--test", "true")
    assert (done.returncode, "is full" in done.stderr, "clone" in done.stderr) == (3, True, False), done.stderr


def test_saying_so_is_not_enough(workspace, any_kind, monkeypatch):
    made, job = workspace(any_kind), Job(command="echo No space left on device; exit 1", timeout=60)
    assert made.run(job).exit_code == 1
    monkeypatch.setattr(space, "NEARLY_FULL_BYTES", 2**70)
    with pytest.raises(InfrastructureError, match="filled up"):
        made.run(job)

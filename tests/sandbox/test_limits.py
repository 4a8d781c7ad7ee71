"""Each runaway here is bounded, so that a broken limit fails the test and spares the machine."""

import json
import os
import shutil
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import judge
from judge.sandbox import results
from judge.sandbox.protocol import Job
from judge.settings.sandbox import MEBIBYTE

LIMITS = {"max_memory": 128 * MEBIBYTE, "max_processes": 40, "max_disk": 32 * MEBIBYTE}
HOG = "python3 -c 'import time; held = b\"x\" * (%d << 20); time.sleep(20)'"
RUNAWAYS = {
    "flood": ("output", "yes | head -c 200M; sleep 20"),
    "one hog": ("memory", HOG % 300),
    "many hogs": ("memory", f"for n in 1 2 3 4; do ({HOG % 60}; kill $$) & done; wait"),
    "shared memory": ("memory", "for n in 1 2 3 4; do head -c 50M /dev/zero >/dev/shm/$n || exit; done; sleep 20"),
    "forks": ("processes", "for n in $(seq 200); do sleep 20 & done; wait"),
    "threads": (
        "processes",
        "python3 -c 'import threading\nfor _ in range(60): threading.Timer(20, print).start()'",
    ),
    "files": ("disk", "for place in . ~ /tmp; do head -c 15M /dev/zero >$place/big; done; sleep 20"),
    "a file and a quick exit": ("disk", "head -c 40M /dev/zero >big"),
    "large report": ("report", 'truncate -s 40M "$JUDGE_OUT/a" "$JUDGE_OUT/b"'),
}


@pytest.mark.parametrize("runaway", RUNAWAYS)
def test_a_runaway_ends_at_its_limit(workspace, real_kind, runaway):
    limit, command = RUNAWAYS[runaway]
    space = workspace(real_kind, **({} if limit == "report" else LIMITS))
    done = space.run(Job(command=command, timeout=60))
    assert (done.limit, done.exit_code, done.outputs) == (limit, 137, {})
    assert len(done.log) <= results.LOG_TAIL_BYTES


def test_limits_hold_in_set_up(sandbox, tree, real_kind):
    space = sandbox(real_kind, **LIMITS).prepare(tree(), Job(command=HOG % 300, timeout=60))
    assert space.setup.limit == "memory"
    assert space.run(Job(command="true", timeout=60)).limit == "memory"


def test_too_many_output_files_are_refused(workspace, any_kind, monkeypatch):
    monkeypatch.setattr(results, "MAX_REPORT_FILES", 20)
    done = workspace(any_kind).run(Job(command='cd "$JUDGE_OUT"; touch $(seq 21)', timeout=60))
    assert (done.limit, done.outputs) == ("report", {})


def test_forked_workers_that_share_memory_are_within_the_limit(workspace, real_kind):
    command = "python3 -c 'import os, time; held = b\"x\" * (50 << 20); os.fork(); os.fork(); time.sleep(0.7)'"
    done = workspace(real_kind, **LIMITS).run(Job(command=command, timeout=60))
    assert (done.limit, done.exit_code) == (None, 0)


def test_a_hang_and_a_flood_cost_a_parallel_job_nothing(workspace, any_kind):
    space = workspace(any_kind)
    jobs = [
        Job(command="trap '' TERM; exec >&- 2>&-; sleep 60", timeout=1),
        Job(command=RUNAWAYS["flood"][1], timeout=60),
        Job(command="sleep 1; echo fine", timeout=60),
    ]
    with ThreadPoolExecutor(3) as pool:
        hang, flood, rival = pool.map(space.run, jobs)
    assert (hang.limit, flood.limit) == ("time", "output")
    assert (rival.limit, rival.exit_code, rival.log) == (None, 0, "fine\n")


DRIVER = """
import json, pathlib, sys, tempfile
from judge.sandbox import open_sandbox
from judge.sandbox.local import copies
from judge.sandbox.protocol import Job
from judge.settings.sandbox import SandboxSettings

limits, commands = json.load(sys.stdin)
sandbox = open_sandbox(SandboxSettings(sandbox="bubblewrap", **limits), trusted=False)
setup = Job(command="mkdir a; echo 1 >a/b; chmod 0 a/b a", timeout=60)
space = sandbox.prepare(pathlib.Path(tempfile.mkdtemp()), setup)
print(json.dumps([[done.limit, done.log[-20:]] for done in (space.run(Job(command=c, timeout=60)) for c in commands)]))
copies.PATIENCE_SECONDS = 60
sandbox.close()
"""


def test_bubblewrap_holds_for_an_ordinary_user():
    """Root reads and removes what others cannot, and the kernel counts its processes differently."""
    cases = [
        *(RUNAWAYS[name] for name in ("one hog", "shared memory", "forks", "files")),
        ("disk", "mkdir unlisted; chmod 300 unlisted; for n in 1 2; do head -c 30M /dev/zero >unlisted/$n; done"),
        (None, 'mkdir -p c/d; touch c/d/e "$JUNIT_XML"; chmod 0 "$JUNIT_XML" "$JUDGE_OUT" c/d c a /tmp ~ .'),
        (None, "ls; cat a/b"),
    ]
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(Path(judge.__file__).parent, f"{folder}/judge", ignore=shutil.ignore_patterns("__pycache__"))
        Path(folder).chmod(0o777)
        done = subprocess.run(
            ["python3", "-B", "-c", DRIVER],
            input=json.dumps([LIMITS, [command for _, command in cases]]),
            cwd=folder,
            env={"PATH": "/usr/bin:/bin" if os.getuid() == 0 else os.environ["PATH"], "TMPDIR": folder},
            capture_output=True,
            text=True,
            check=False,
            **({"user": 65534, "group": 65534, "extra_groups": []} if os.getuid() == 0 else {}),
        )
        assert done.returncode == 0, done.stderr
        assert [path.name for path in Path(folder).iterdir()] == ["judge"]
    ends = json.loads(done.stdout)
    assert [limit for limit, _ in ends] == [limit for limit, _ in cases]
    assert ends[-1][1] == "a\n1\n"

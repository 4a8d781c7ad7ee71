"""The command as a user gets it: the demo, a wheel, a git URL, exit codes and cancellation."""

import json
import os
import signal
import site
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import durations as d
from tests.support.repos import PYTEST, Repo, run_judge

ROOT = Path(__file__).parents[2]
PATH = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"


@pytest.fixture
def rivals(repo):
    repo.commit(d.BASE)
    repo.branch("good", {d.CODE: d.source(d.FIX)})
    return repo


def test_the_demo_picks_the_good_fix_for_the_right_reasons():
    done = subprocess.run(
        [sys.executable, ROOT / "examples/demo/contest.py", "--json"], capture_output=True, check=True
    )
    ranking = json.loads(done.stdout)["ranking"]
    assert [(row["label"], row["standing"], row["gate"]) for row in ranking] == [
        ("parse-parts", "eligible", True),
        ("evaluate", "eligible", False),
        ("in-order", "eligible", False),
        ("rewrite", "failing", False),
    ]
    assert "durations.py:12" in ranking[1]["dimensions"]["security"]["rationale"]


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_works_outside_the_checkout(rivals, tmp_path, source):
    def run(*command):
        done = subprocess.run(command, cwd=tmp_path, env=os.environ | {"PATH": PATH}, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    if source == "wheel":
        run(sys.executable, "-m", "build", "--no-isolation", "--outdir", "dist", ROOT)
    wanted = next((tmp_path / "dist").glob("*.whl")) if source == "wheel" else f"git+{ROOT.as_uri()}"
    run(sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--no-build-isolation", "--target", "lib", wanted)
    # Without `site`, the editable install is out of sight, and only its dependencies are lent.
    folders = [str(tmp_path / "lib"), *site.getsitepackages()]
    start = f"import sys; sys.path += {folders}; import judge.cli.main as m; m.run()"
    words = ["branches", "--repo", rivals.path, "--test", PYTEST, "--format", "markdown", "good"]
    assert "**`good` can be merged" in run(sys.executable, "-I", "-S", "-c", start, *words)


def test_exit_codes_and_streams(rivals, tmp_path):
    rivals.branch("empty", {})
    words = ["branches", "--repo", rivals.path, "--test", PYTEST, "--cache-dir", tmp_path / "cache", "--json"]
    judged = run_judge(*words, "empty")
    assert (judged.returncode, json.loads(judged.stdout)["ranking"][0]["gate"]) == (0, None)
    assert "Ran the base's tests" in judged.stderr
    assert run_judge(*words, "--min-score", "70", "empty").returncode == 1
    refused = run_judge(*words, "absent")
    assert (refused.returncode, refused.stdout, "Traceback" in refused.stderr) == (2, "", False)


def test_a_secret_that_was_found_is_never_repeated(tmp_path):
    secret = "ghp_" + "a1B2c3" * 6
    repo = Repo(tmp_path / "repo")
    repo.commit(d.BASE)
    repo.branch("crashes", {d.CODE: d.source(d.FIX, f'raise SystemError("{secret}")\n')})
    named = f'\n\n@pytest.mark.parametrize("key", ["{secret}"])\ndef test_key(key):\n    assert not key\n'
    repo.branch("names-it", {d.SUITE: d.TESTS + named})
    done = run_judge("branches", "--repo", repo.path, "--test", PYTEST, "--json", "crashes", "names-it")
    assert done.stdout.count("looks like a GitHub token") >= 2
    assert secret[4:24] not in done.stdout + done.stderr


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGHUP])
def test_cancelling_leaves_nothing_behind(rivals, tmp_path, how):
    rivals.branch("hangs", {d.CODE: d.source("while True:\n    pass")})
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    command = [Path(sys.executable).with_name("judge"), "branches", "--repo", rivals.path, "--test", PYTEST]
    env = os.environ | {"PATH": PATH, "TMPDIR": str(scratch)}
    command = ["env", "--default-signal=HUP", *command, "hangs", "good"]  # the tests may run under `nohup`
    with subprocess.Popen(command, env=env, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if "Ran the base's tests" in line)
        process.send_signal(how)
        assert "Cancelled" in process.communicate(timeout=60)[1]
    assert (process.returncode, list(scratch.iterdir())) == (130, [])


def test_the_debug_log_says_why_what_and_whether_cached_and_holds_no_secret_or_command(rivals, tmp_path):
    secrets = {"GH_TOKEN": "token-of-the-judge", "PASSED": "value-passed-in"}
    test = "cat >/dev/null <<END\n::error::token-of-the-judge\r##[error]value-passed-in\nEND"
    words = ["branches", "--repo", rivals.path, "--test", test, "--env", "PASSED", "--cache-dir", tmp_path / "cache"]
    first = run_judge(*words, "--verbose", "good", env=secrets).stderr
    second = run_judge(*words, "good", env=secrets | {"RUNNER_DEBUG": "1"}).stderr
    assert "debug: Planned: the base's tests (not in the cache)" in first
    assert "debug: Planned: the base's tests (from the cache)" in second and "not in the cache" not in second
    for log in (first, second):
        assert "cat >/dev/null" in log and "##[" not in log and not any(value in log for value in secrets.values())
        assert not any(line.lstrip().startswith("::") for line in log.splitlines())
    assert "debug:" not in run_judge(*words, "good", env=secrets | {"RUNNER_DEBUG": ""}).stderr

"""One timed `judge branches`, and repositories to time it on."""

import json
import os
import re
import resource
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

TOOLS = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
IDENTITY = {"GIT_CONFIG_GLOBAL": os.devnull} | {
    f"GIT_{role}_{key}": value
    for role in ("AUTHOR", "COMMITTER")
    for key, value in (("NAME", "Benchmark"), ("EMAIL", "benchmark@example.invalid"))
}
# Measured projects have plain pytest, without the plug-ins that the judge's own tests install.
os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
PYTEST = ("--test", "python -m pytest -q", "--env", "PYTEST_DISABLE_PLUGIN_AUTOLOAD")
WITH_PEAK = """
import atexit, resource, sys
atexit.register(lambda: print("peak", resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, file=sys.stderr))
from judge.cli.main import run
run()
"""


def cpu_seconds() -> float:
    """Of this process, and of all below it that have ended."""
    return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))


@dataclass(frozen=True)
class Measured:
    seconds: float
    in_tests: float  # summed over the runs
    runs: int
    megabytes: float  # the judge's own process at its peak
    verdict: dict


def judge(*words: object, path: str = TOOLS, env: dict[str, str] | None = None) -> Measured:
    started = time.perf_counter()
    command = [sys.executable, "-c", WITH_PEAK, "branches", "--json", *map(str, words)]
    done = subprocess.run(command, env=os.environ | {"PATH": path} | (env or {}), capture_output=True, text=True)
    seconds = time.perf_counter() - started
    if done.returncode:
        sys.exit(done.stderr)
    runs = [float(each) for each in re.findall(r"^Ran .* \(([\d.]+) s\)$", done.stderr, re.MULTILINE)]
    return Measured(seconds, sum(runs), len(runs), int(done.stderr.split()[-1]) / 1024, json.loads(done.stdout))


def git(repo: Path, *arguments: str) -> None:
    subprocess.run(["git", "-C", repo, *arguments], env=os.environ | IDENTITY, check=True)


def commit(repo: Path, branch: str, files: dict[str, str]) -> None:
    """Make `branch` the base plus `files`; the first call makes the base."""
    if repo.exists():
        git(repo, "switch", "-q", "-C", branch, "main")
    else:
        repo.mkdir()
        git(repo, "init", "-q", "-b", branch)
    for name, text in files.items():
        (repo / name).parent.mkdir(parents=True, exist_ok=True)
        (repo / name).write_text(text)
    git(repo, "add", *files)
    git(repo, "commit", "-q", "-m", branch)

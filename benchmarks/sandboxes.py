"""What a run costs before its command does anything, on a tree of Django's size.

The container's row needs an engine: first `eval "$(.ci/engine.sh up)"`.
"""

import os
import statistics
import tempfile
import time
from contextlib import closing
from itertools import pairwise
from pathlib import Path

from judge.sandbox import open_sandbox
from judge.sandbox.local.copies import discard
from judge.sandbox.protocol import File, Job
from judge.settings.sandbox import SandboxSettings

FILES, FOLDERS = 6700, 3200
RUNS = 5
TARGETS = {"bubblewrap": "150 ms", "process": "none", "container": "none"}


def make_tree() -> Path:
    tree = Path(tempfile.mkdtemp())
    for number in range(FILES):
        folder = tree / f"package{number % FOLDERS % 100}" / f"part{number % FOLDERS}"
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"module{number}.py").write_text("value = 1\n" * 500)
    return tree


def measure(kind: str) -> tuple[float, list[float]]:
    """Seconds until the first run has ended, and for each later one."""
    tree = make_tree()
    job = Job(command="true", timeout=60, files={"package0/part0/module0.py": File(b"value = 2\n")})
    moments = [time.perf_counter()]
    settings = SandboxSettings(sandbox=kind, image=os.environ.get("BASE_IMAGE", ""))
    with closing(open_sandbox(settings, trusted=True)) as sandbox:
        workspace = sandbox.prepare(tree, None)
        for _ in range(1 + RUNS):
            assert workspace.run(job).exit_code == 0
            moments.append(time.perf_counter())
    if tree.exists():
        discard(tree)
    first, *later = (after - before for before, after in pairwise(moments))
    return first, later


def main() -> None:
    print("| Sandbox | First run | Later runs, median (range) | Target |\n|---|--:|--:|--:|")
    for kind, target in TARGETS.items():
        if kind == "container" and "BASE_IMAGE" not in os.environ:
            print(f"| {kind} | not measured: no engine | | {target} |")
            continue
        first, later = measure(kind)
        middle, low, high = (1000 * pick(later) for pick in (statistics.median, min, max))
        print(f"| {kind} | {first:.1f} s | {middle:.0f} ms ({low:.0f} to {high:.0f}) | {target} |", flush=True)


if __name__ == "__main__":
    main()

"""What the `.git` in every run's tree costs, on a repository of your choice: `python benchmarks/checkout.py CLONE`."""

import statistics
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from judge.git import Repository
from judge.runner.trees import Trees
from judge.sandbox import open_sandbox
from judge.sandbox.protocol import Job
from judge.settings.sandbox import SandboxSettings
from judge.sources.submodules import Submodules
from judge.types.runs import written

RUNS = 7


def timed(function, *arguments):
    started = time.perf_counter()
    return function(*arguments), time.perf_counter() - started


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as scratch,
        Repository.borrow(Path(scratch, "bare"), Path(sys.argv[1]).resolve()) as repository,
        closing(open_sandbox(SandboxSettings(sandbox="bubblewrap"), trusted=True)) as sandbox,
    ):
        commit = repository.resolve("HEAD")
        _, looking = timed(Submodules, repository, commit)
        trees = Trees(repository, commit)
        _, keying = timed(trees.identity, {})
        _, first = timed(trees.base, sandbox, Path(scratch, "first"))
        base, second = timed(trees.base, sandbox, Path(scratch, "tree"))
        changes = [timed(trees.change, base, {"added.txt": written(str(number))}) for number in range(RUNS)]
        command = "git describe --tags --always; git rev-list --count HEAD; git diff-index HEAD; du -sh /judge/shared"
        done = sandbox.prepare(Path(scratch, "tree"), None).run(
            Job(command=command, timeout=60, files=changes[0][0][1])
        )
    print(f"Submodules, LFS and the cache key, once: {looking + keying:.1f} s")
    print(f"Packing the history, once if anything runs: {first - second:.1f} s")
    print(f"The base's files and index, for each set-up: {second:.1f} s")
    print(f"The index and commit, for each run: {1000 * statistics.median(seconds for _, seconds in changes):.0f} ms")
    print(done.log, end="")


if __name__ == "__main__":
    main()

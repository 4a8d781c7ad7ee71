"""The judge beside checking out each of eight rivals and running its suite once."""

import argparse
import os
import shutil
import subprocess
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import median

from judge.app.session import gather_shard
from judge.git import Repository
from judge.settings import Settings
from judge.sources.branches import candidates
from judge.sources.contest import build_contest
from judge.types.contest import Subject
from measure import PYTEST, TOOLS, commit, git, judge

RIVALS, MANY = 8, 32
TARGETS = {
    "cold": ("baseline", 0.8),
    "after one push": ("cold", 0.35),
    "nothing changed": ("cold", 0.05),
    f"{MANY} rivals": ("cold", 5),
    "cold, in containers": ("cold", None),
    "one shard of a matrix": ("cold", None),
}
HEAD = 'import re\n\nUNITS = {"h": 3600, "m": 60, "s": 1}\n\n\ndef parse(text):\n'
BODY = """    if not re.fullmatch(r"(\\d+[hms]){repeat}", text):
        raise ValueError(text)
    return sum(int({name}) * UNITS[unit] for {name}, unit in re.findall(r"(\\d+)([hms])", text))
"""
# The suite computes and never sleeps, so runs side by side really compete for the cores.
SUITE = """import pytest
from durations import parse


@pytest.mark.parametrize("start", range(200))
def test_seconds(start):
    assert all(parse(f"{{n}}s") == n for n in range(start, start + {work}))
"""
QUICK = """import pytest
from durations import parse


def test_rejects_words():
    with pytest.raises(ValueError):
        parse("soon")
"""
ISSUE = '# Several units\n\n```pycon\n>>> parse("1h30m")\n5400\n```\n'


def rival(number: int, revision: int = 0) -> dict[str, str]:
    """Each adds a test to the same file. Of every eight, two are near misses and one breaks a base test."""
    near_miss = number % 8 in (2, 5)
    body = BODY.format(repeat="{1,2}" if near_miss else "+", name=f"n{number}_{revision}")
    text, seconds = (f"1m{number}s", 60 + number) if near_miss else (f"1h1m{number}s", 3660 + number)
    return {
        "durations.py": HEAD + (body.split("\n", 2)[2] if number % 8 == 7 else body),
        "tests/test_parse.py": f'{QUICK}\n\ndef test_{number}_{revision}():\n    assert parse("{text}") == {seconds}\n',
    }


def by_hand(repo: Path, labels: list[str]) -> float:
    started = time.perf_counter()
    for label in labels:
        git(repo, "switch", "-q", label)
        command = ["python", "-m", "pytest", "-q"]
        subprocess.run(command, cwd=repo, env=os.environ | {"PATH": TOOLS}, capture_output=True, check=False)
    return time.perf_counter() - started


def one_shard(folder: Path, labels: list[str]) -> float:
    """What one runner of a matrix does, without starting the job."""
    started = time.perf_counter()
    settings = Settings(test=PYTEST[1], env=(PYTEST[3],), sandbox="bubblewrap")
    with Repository.borrow(folder / "bare", folder / "repo") as repository:
        contest = build_contest(
            repository,
            title="",
            issue_text=ISSUE,
            subject=Subject(base="main", base_commit=repository.resolve("main")),
            candidates=candidates(repository, folder / "repo", labels),
            settings=settings,
        )
        gather_shard(contest, repository, settings, only=labels[0], prefer_container=False, progress=lambda _: None)
    return time.perf_counter() - started


def one_round(folder: Path, revision: int, arguments: argparse.Namespace) -> dict[str, float]:
    repo, cache = folder / "repo", folder / "cache"
    labels = [f"rival-{number}" for number in range(MANY)]
    flags = ["--repo", repo, "--base", "main", "--issue-file", folder / "issue.md", *PYTEST]
    local = [*flags, "--sandbox", "bubblewrap", "--cache-dir", cache]
    shutil.rmtree(cache, ignore_errors=True)
    times = {"baseline": by_hand(repo, labels[:RIVALS]), "cold": judge(*local, *labels[:RIVALS]).seconds}
    commit(repo, labels[0], rival(0, revision))
    times["after one push"] = judge(*local, *labels[:RIVALS]).seconds
    times["nothing changed"] = judge(*local, *labels[:RIVALS]).seconds
    times["one shard of a matrix"] = one_shard(folder, labels[:RIVALS])
    if not arguments.quick:
        times[f"{MANY} rivals"] = judge(*flags, "--sandbox", "bubblewrap", *labels).seconds
    if arguments.image:
        contained = ["--sandbox", "container", "--image", arguments.image]
        times["cold, in containers"] = judge(*flags, *contained, *labels[:RIVALS]).seconds
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--work", type=int, default=5000, help="calls in each of the suite's 200 tests")
    parser.add_argument("--image", help="an image with pytest, to time the container sandbox too")
    parser.add_argument("--quick", action="store_true", help=f"leave out the {MANY} rivals")
    arguments = parser.parse_args()
    times = defaultdict(list)
    os.environ["PATH"] = TOOLS
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "issue.md").write_text(ISSUE)
        base = {"durations.py": HEAD + BODY.format(repeat="", name="n"), "tests/test_parse.py": QUICK}
        commit(folder / "repo", "main", base | {"tests/test_bulk.py": SUITE.format(work=arguments.work)})
        for number in range(MANY):
            commit(folder / "repo", f"rival-{number}", rival(number))
        for revision in range(1, arguments.rounds + 1):
            for name, seconds in one_round(folder, revision, arguments).items():
                times[name].append(seconds)
    print("| Measure | Median, s | Spread, s | Ratio | Target |\n|---|--:|--:|---|---|")
    for name, seconds in times.items():
        against, most = TARGETS.get(name, ("", None))
        ratio = f"{median(seconds) / median(times[against]):.3f} × {against}" if against else ""
        spread = f"{min(seconds):.2f} to {max(seconds):.2f}"
        print(f"| {name} | {median(seconds):.2f} | {spread} | {ratio} | {f'at most {most}' if most else ''} |")


if __name__ == "__main__":
    main()

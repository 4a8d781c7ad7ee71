"""The judge beside checking out each of eight rivals and running its suite once."""

import argparse
import ast
import compileall
import os
import shutil
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from judge import __file__ as package
from judge.app.session import gather_shard
from judge.git import Repository
from judge.languages.python.probes import functions, has_docstring
from judge.settings import Settings
from judge.sources.branches import local_candidates
from judge.sources.contest import build_contest
from judge.types.contest import Subject
from measure import PYTEST, TOOLS, commit, cpu_seconds, git, judge

RIVALS, MANY = 8, 32
TARGETS = {
    "full, cold": ("by hand", 0.65),
    "full, after one push": ("full, cold", 0.2),
    "full, nothing changed": ("full, cold", 0.04),
    "affected, cold": ("by hand", 0.25),
    "affected, after one push": ("affected, cold", 0.2),
    "affected, nothing changed": ("affected, cold", 0.04),
    "full, the search added": ("full, cold", 0.15),
    "affected, the search added": ("affected, cold", None),
    f"{MANY} rivals": ("full, cold", 5),
    "in containers": ("full, cold", None),
    "one shard of a matrix": ("full, cold", None),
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


def real_rival(repo: Path, arguments: argparse.Namespace, number: int, revision: int = 0) -> dict[str, str]:
    """Each adds a line to one function, and a test that finds it. One of the eight breaks the function."""
    git(repo, "switch", "-q", "main")
    path, name = arguments.function.split(":")
    lines = (repo / path).read_text().splitlines(keepends=True)
    body = next(each.body for each in functions(ast.parse("".join(lines))) if each.name == name)
    first = body[has_docstring(body)]
    line = "raise ValueError" if number == RIVALS - 1 else f"assert {number + 1} > -{revision}"
    lines.insert(first.lineno - 1, f"{' ' * first.col_offset}{line}  # rival\n")
    test = (
        f'\n\ndef test_rival_{number}():\n    with open({path!r}) as file:\n        assert "# rival" in file.read()\n'
    )
    return {path: "".join(lines), arguments.test_file: (repo / arguments.test_file).read_text() + test}


class Clock:
    def __init__(self) -> None:
        self.times: dict[str, list[tuple[float, float]]] = defaultdict(list)

    @contextmanager
    def __call__(self, name: str, times: float = 1) -> Iterator[None]:
        wall, cpu = time.perf_counter(), cpu_seconds()
        yield
        self.times[name].append((times * (time.perf_counter() - wall), times * (cpu_seconds() - cpu)))

    def table(self) -> Iterator[str]:
        medians = {name: [median(column) for column in zip(*rows, strict=True)] for name, rows in self.times.items()}
        yield "| Measure | Wall, s | CPU, s | Against | Wall ratio | CPU ratio | Target, wall |"
        yield "|---|--:|--:|---|--:|--:|--:|"
        for name, (wall, cpu) in medians.items():
            against, most = TARGETS.get(name, ("", None))
            ratios = f"{wall / medians[against][0]:.3f} | {cpu / medians[against][1]:.3f}" if against else " | "
            yield f"| {name} | {wall:.1f} | {cpu:.1f} | {against} | {ratios} | {most or ''} |"


def by_hand(repo: Path, labels: list[str], arguments: argparse.Namespace, clock: Clock) -> None:
    def run(label: str, more: str = "") -> None:
        git(repo, "switch", "-q", label)
        subprocess.run(arguments.test + more, shell=True, cwd=repo, capture_output=True, check=False)

    run(labels[0], " --collect-only")  # a maintainer's checkout has its bytecode already
    with clock("by hand", RIVALS / arguments.by_hand):
        for label in labels[: arguments.by_hand]:
            run(label)


def one_shard(folder: Path, labels: list[str]) -> None:
    """What one runner of a matrix does, without starting the job."""
    settings = Settings(test=PYTEST[1], env=(PYTEST[3],), sandbox="bubblewrap", search=0)
    with Repository.borrow(folder / "bare", folder / "repo") as repository:
        contest = build_contest(
            repository,
            title="",
            issue_text=ISSUE,
            subject=Subject(base="main", base_commit=repository.resolve("main")),
            candidates=local_candidates(repository, folder / "repo", labels),
            settings=settings,
        )
        gather_shard(contest, repository, settings, only=labels[0], prefer_container=False, progress=lambda _: None)


def one_round(folder: Path, revision: int, arguments: argparse.Namespace, clock: Clock) -> None:
    repo, cache = folder / "repo", folder / "cache"
    labels = [f"rival-{number}" for number in range(MANY)]
    flags = ["--repo", repo, "--base", "main", "--issue-file", folder / "issue.md", *PYTEST, "--test", arguments.test]
    flags += ["--search", "0"]

    def timed(name: str, *words: object) -> None:
        with clock(name):
            done = judge(*flags, *words, path=os.environ["PATH"])
        rows = done.verdict["ranking"]
        sizes = [fact["values"]["ran"] for row in rows for fact in row["facts"] if fact["id"].startswith("ran-")]
        standings = " ".join(row["standing"] for row in rows[:RIVALS])
        print(f"{name}: {done.runs} runs, {done.in_tests:.0f} s in them; {standings}; tests run: {sizes or 'all'}")

    by_hand(repo, labels, arguments, clock)
    for number, suite in enumerate(arguments.suite or ["affected" if arguments.clone else "full"]):
        local = ["--suite", suite, "--sandbox", "bubblewrap", "--cache-dir", cache, *labels[:RIVALS]]
        shutil.rmtree(cache, ignore_errors=True)
        timed(f"{suite}, cold", *local)
        version = 2 * revision + number
        commit(repo, labels[1], real_rival(repo, arguments, 1, version) if arguments.clone else rival(1, version))
        timed(f"{suite}, after one push", *local)
        timed(f"{suite}, nothing changed", *local)
        timed(f"{suite}, the search added", *local, "--search", Settings().search)
    if not (arguments.quick or arguments.clone):
        with clock("one shard of a matrix"):
            one_shard(folder, labels[:RIVALS])
        timed(f"{MANY} rivals", "--sandbox", "bubblewrap", *labels)
    if arguments.image:
        timed("in containers", "--sandbox", "container", "--image", arguments.image, *labels[:RIVALS])


def make_contest(folder: Path, arguments: argparse.Namespace) -> None:
    repo = folder / "repo"
    (folder / "issue.md").write_text("# A real suite\n" if arguments.clone else ISSUE)
    if arguments.clone:
        git(folder, "clone", "-q", arguments.clone.resolve(), "repo")
        git(repo, "switch", "-q", "-C", "main")
        for number in range(RIVALS):
            commit(repo, f"rival-{number}", real_rival(repo, arguments, number))
    else:
        base = {"durations.py": HEAD + BODY.format(repeat="", name="n"), "tests/test_parse.py": QUICK}
        commit(repo, "main", base | {"tests/test_bulk.py": SUITE.format(work=arguments.work)})
        for number in range(MANY):
            commit(repo, f"rival-{number}", rival(number))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--suite", action="append", choices=("full", "affected"), help="may be given twice")
    parser.add_argument("--by-hand", type=int, default=RIVALS, help="time only this many suites by hand, and scale up")
    made_up = parser.add_argument_group("a made-up project, every test of which reaches the change")
    made_up.add_argument("--work", type=int, default=5000, help="calls in each of the suite's 200 tests")
    made_up.add_argument("--image", help="an image with pytest, to time the container sandbox too")
    made_up.add_argument("--quick", action="store_true", help=f"leave out the shard and the {MANY} rivals")
    real = parser.add_argument_group("a real project, whose dependencies the `python` on PATH has")
    real.add_argument("--clone", type=Path)
    real.add_argument("--test", default=PYTEST[1], help="a call of pytest")
    real.add_argument("--function", metavar="PATH:NAME", help="what the rivals edit")
    real.add_argument("--test-file", metavar="PATH", help="where they add a test")
    arguments = parser.parse_args()
    if arguments.clone and not (arguments.function and arguments.test_file):
        parser.error("--clone needs --function and --test-file")
    if not arguments.clone:
        os.environ["PATH"] = TOOLS
    # As in the Action's image, and on a developer's machine.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    compileall.compile_dir(Path(package).parent, quiet=1)
    clock = Clock()
    with tempfile.TemporaryDirectory() as scratch:
        make_contest(Path(scratch), arguments)
        for revision in range(1, arguments.rounds + 1):
            one_round(Path(scratch), revision, arguments, clock)
    print(*clock.table(), sep="\n")


if __name__ == "__main__":
    main()

"""Piles of real rival pull requests: who is judged, who is picked, what is asked, and how long the comment is.

The judge runs in a process of its own, on a repository that holds only the base and the pile. Labels meet verdicts
only here, after judging. Flags after `--` go to `judge branches`.
"""

import argparse
import json
import os
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

from judge.files import read_verdict
from judge.report.markdown import render_markdown
from judge.types.verdict import Standing, Verdict
from measure import TOOLS, git

GATE = 70
HEADINGS = (
    "Pile",
    "Judged",
    "Groups",
    "Best",
    "Best is right",
    "First question separates",
    "Runs",
    "Lines",
    "Characters",
)


def branch(candidate: dict) -> str:
    return f"pr-{candidate['pr']}"


def materialise(pile: dict, source: str, repo: Path) -> None:
    """Upstream's fix is not fetched."""
    repo.mkdir(parents=True, exist_ok=True)
    git(repo, "init", "-q", "-b", "unborn")
    heads = [f"+{each['sha']}:refs/heads/{branch(each)}" for each in pile["candidates"]]
    git(repo, "fetch", "-q", "--no-tags", source, f"+{pile['base']}:refs/heads/main", *heads)


def touched_tests(pile: dict, repo: Path) -> list[str]:
    """The base's test files that a quarter of the pile changes. One branch with the wrong base changes them all."""
    touched: Counter[str] = Counter()
    for candidate in pile["candidates"]:
        diff = ["git", "-C", repo, "diff", "--name-only", f"main...{branch(candidate)}", "--", "tests/test_*.py"]
        touched.update(subprocess.check_output(diff, text=True).split())
    on_base = subprocess.check_output(["git", "-C", repo, "ls-tree", "-r", "--name-only", "main"], text=True).split()
    return [path for path in on_base if touched[path] >= len(pile["candidates"]) / 4]


def judge(pile: dict, arguments: argparse.Namespace, folder: Path) -> None:
    """Leaves `verdict.json` and `progress.log` in the folder."""
    repo, issue = folder / "repo", folder / "issue.md"
    materialise(pile, arguments.repository, repo)
    issue.write_text(pile["issue_text"], "utf-8")
    test = " ".join([pile["test_command"], *(touched_tests(pile, repo) if arguments.touched_tests else [])])
    command = [sys.executable, "-m", "judge.cli", "branches", "--json", "--repo", repo, "--base", "main"]
    command += ["--issue-file", issue, "--test", test, "--env", "PYTEST_DISABLE_PLUGIN_AUTOLOAD"]
    command += ["--min-score", str(GATE), "--cache-dir", arguments.work / "runs", *arguments.flags]
    command += map(branch, pile["candidates"])
    with (folder / "progress.log").open("w") as log:
        done = subprocess.run(command, env=os.environ | {"PATH": TOOLS}, stdout=subprocess.PIPE, stderr=log)
    if not done.stdout:
        sys.exit(f"{pile['id']} got no verdict; see {log.name}.")
    (folder / "verdict.json").write_bytes(done.stdout)


def separates(correct: dict[str, bool | None], verdict: Verdict) -> bool | None:
    """Some option of the first question has right patches and no wrong one, and another has a wrong one."""
    if not verdict.questions or not {True, False} <= set(correct.values()):
        return None
    sides = [{correct[label] for label in option.candidates} - {None} for option in verdict.questions[0].options]
    return {True} in sides and any(False in side for side in sides)


def open_lines(comment: str) -> int:
    """The lines that hold something, outside the folds."""
    return sum(bool(line.strip()) for line in re.sub(r"(?s)<details>.*?</details>", "", comment).split("\n"))


def measure(pile: dict, folder: Path) -> dict[str, object]:
    verdict = read_verdict(folder / "verdict.json")
    comment = render_markdown(verdict)
    (folder / "comment.md").write_text(comment, "utf-8")
    correct = {branch(each): each["correct"] for each in pile["candidates"]}
    judged = sum(row.standing is not Standing.ERROR for row in verdict.ranking)
    runs = len(re.findall(r"(?m)^Ran ", (folder / "progress.log").read_text("utf-8")))
    figures = (
        pile["id"],
        f"{judged} of {len(correct)}",
        len(verdict.groups),
        verdict.best,
        correct[verdict.best] if verdict.best else None,
        separates(correct, verdict),
        runs,
        open_lines(comment),
        f"{len(comment):,}",
    )
    return dict(zip(HEADINGS, figures, strict=True))


def cell(figure: object) -> str:
    if isinstance(figure, bool):
        return "yes" if figure else "no"
    return "–" if figure is None else str(figure)


def main() -> None:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--piles", metavar="DIR", type=Path, required=True, help="the folder with rivals.jsonl")
    parser.add_argument("--repository", metavar="GIT", required=True, help="a clone or address with the pull requests")
    parser.add_argument("--work", metavar="DIR", type=Path, default=cache / "judge-piles", help="kept between runs")
    parser.add_argument("--only", metavar="TEXT", default="", help="piles whose id holds this")
    parser.add_argument(
        "--touched-tests", action="store_true", help="run only the test files that much of a pile changes"
    )
    parser.add_argument("--regather", action="store_true", help="judge again; cached runs are not counted as runs")
    parser.add_argument("flags", nargs="*", metavar="FLAG")
    arguments = parser.parse_args()
    arguments.work = arguments.work.resolve()
    if Path(arguments.repository).exists():
        arguments.repository = str(Path(arguments.repository).resolve())

    lines = (arguments.piles / "rivals.jsonl").read_text("utf-8").split("\n")
    piles = [pile for pile in map(json.loads, filter(str.strip, lines)) if arguments.only in pile["id"]]
    print(f"| {' | '.join(HEADINGS)} |\n|{'---|' * len(HEADINGS)}", flush=True)
    settled = []
    for pile in piles:
        folder = arguments.work / pile["id"]
        if arguments.regather or not (folder / "verdict.json").exists():
            judge(pile, arguments, folder)
        figures = measure(pile, folder)
        print(f"| {' | '.join(map(cell, figures.values()))} |", flush=True)
        if {True, False} <= {each["correct"] for each in pile["candidates"]}:
            settled.append(bool(figures["Best is right"] or figures["First question separates"]))
    print(f"\nIn {sum(settled)} of {len(settled)} piles with a right and a wrong patch, the best is right or the first")
    print("question separates them.")


if __name__ == "__main__":
    main()

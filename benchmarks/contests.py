"""Contests from a JSON Lines file: materialised, judged blind, and their evidence kept."""

import argparse
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import msgspec

from judge.cli import branches
from judge.types.evidence import Evidence


def add_arguments(parser: argparse.ArgumentParser) -> None:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    parser.add_argument("--contests", metavar="FILE", type=Path, required=True, help="one contest a line")
    parser.add_argument("--materialise", metavar="SCRIPT", type=Path, help="default: materialise.py beside FILE")
    parser.add_argument("--work", metavar="DIR", type=Path, default=cache / "judge-benchmark", help="kept between runs")
    parser.add_argument("--only", metavar="TEXT", default="", help="contests whose id holds this")


def read_contests(arguments: argparse.Namespace) -> list[dict]:
    lines = arguments.contests.read_text("utf-8").split("\n")
    return [contest for contest in map(json.loads, filter(str.strip, lines)) if arguments.only in contest["id"]]


def materialise(arguments: argparse.Namespace, contest_id: str) -> dict:
    """The repository, the issue and the command. None of them holds a label or an agent's name."""
    folder = arguments.work / "contests" / contest_id
    if not (folder / "contest.json").exists():
        script = arguments.materialise or arguments.contests.with_name("materialise.py")
        if not script.exists():
            sys.exit(f"There is no {script}. Name the contests' script with --materialise.")
        shutil.rmtree(folder, ignore_errors=True)
        subprocess.run([sys.executable, script, "--contests", arguments.contests, contest_id, folder], check=True)
    return json.loads((folder / "contest.json").read_text("utf-8"))


def command_line(made: dict) -> list[str]:
    return [
        "--repo",
        made["repo"],
        "--issue-file",
        made["issue_file"],
        "--test",
        made["test_command"],
        *made["branches"],
    ]


def search_path(made: dict) -> str:
    return f"{made['python_bin']}{os.pathsep}{os.environ['PATH']}"


def evidence_of(arguments: argparse.Namespace, contest_id: str, regather: bool) -> Evidence:
    saved = arguments.work / "evidence" / f"{contest_id}.json"
    if regather or not saved.exists():
        print(f"Judging {contest_id}", file=sys.stderr, flush=True)
        made = materialise(arguments, contest_id)
        saved.parent.mkdir(parents=True, exist_ok=True)
        command = [sys.executable, __file__, saved, "--cache-dir", arguments.work / "runs", *command_line(made)]
        subprocess.run(command, env=os.environ | {"PATH": search_path(made)}, check=True)
    return msgspec.json.decode(saved.read_bytes(), type=Evidence)


def gather(saved: Path, flags: list[str]) -> None:
    """`judge branches`, in a process that never reads the contests file."""
    parser = argparse.ArgumentParser()
    branches.configure(parser)
    kept = []
    branches.judge_branches(parser.parse_args(flags), progress=lambda _: None, keep=kept.append)
    saved.write_bytes(msgspec.json.encode(kept[0]))


if __name__ == "__main__":
    gather(Path(sys.argv[1]), sys.argv[2:])

"""False alarms: real merged commits, each judged alone with its message as the issue.

Maintainers merged these, so whatever holds one back is most likely noise. Every alarm is listed, to be read.
"""

import argparse
import json
import os
import re
import resource
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from statistics import median

from history import SEARCHED_COMMITS, git
from judge.languages import role_of
from judge.types.contest import Role

GATE, TOP_BAND = 70, 90
FIX = re.compile(r"\b(fix(e[ds])?|bug|crash)\b", re.IGNORECASE)


def commits_of(clone: Path) -> Iterator[tuple[str, bool]]:
    """Those that change source, the newest first, each with whether it changes tests too."""
    for commit in git(clone, "rev-list", "--no-merges", "--min-parents=1", f"-{SEARCHED_COMMITS}", "HEAD").split():
        paths = git(clone, "diff", "--name-only", "--no-renames", "-z", f"{commit}^", commit).split("\0")[:-1]
        roles = set(map(role_of, paths))
        if Role.SOURCE in roles:
            yield commit, Role.TEST in roles


def judge(flags: list[object], cache: Path, tools: str = "") -> dict:
    """The time is the processor's, which a busy machine changes little."""
    command = [sys.executable, "-m", "judge.cli", "branches", "--json", "--min-score", GATE, "--cache-dir", cache]
    path = os.pathsep.join(filter(None, [tools, os.environ["PATH"]]))
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(
        list(map(str, command + flags)), env=os.environ | {"PATH": path}, capture_output=True, text=True
    )
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return {"verdict": json.loads(done.stdout or "null"), "log": done.stderr[-4000:], "seconds": seconds}


def judge_commit(clone: Path, commit: str, flags: list[str], cache: Path) -> dict:
    message = git(clone, "log", "-1", "--format=%B", commit)
    with tempfile.TemporaryDirectory(prefix="alarms-") as scratch:
        repo, issue = Path(scratch, "repo"), Path(scratch, "issue.md")
        git(clone, "clone", "-q", "--no-checkout", "--shared", clone, repo)
        git(repo, "branch", "before", f"{commit}^")
        git(repo, "branch", "change", commit)
        issue.write_text(message, "utf-8")
        return judge(["--repo", repo, "--base", "before", "--issue-file", issue, *flags, "change"], cache)


def judge_control(arguments: argparse.Namespace, id: str) -> dict:
    with tempfile.TemporaryDirectory(prefix="alarms-") as scratch:
        script = arguments.controls.with_name("materialise.py")
        made = json.loads(subprocess.check_output([sys.executable, script, arguments.django, id, Path(scratch, "row")]))
        flags = ["--repo", made["repo"], "--base", "main", "--issue-file", made["issue_file"]]
        flags += ["--test", made["test_command"], "change"]
        return judge(flags, arguments.results / "cache", made["python_bin"])


def measure(arguments: argparse.Namespace) -> None:
    """Saves one file for each commit, and skips those that are there."""
    flags = ["--test", arguments.test] if arguments.test else []
    for clone in arguments.clones:
        for commit, has_tests in islice(commits_of(clone), arguments.commits):
            saved = arguments.results / f"{clone.name}-{commit[:7]}.json"
            if not saved.exists():
                subject = git(clone, "log", "-1", "--format=%s", commit).strip()
                entry = judge_commit(clone, commit, flags, arguments.results / "cache")
                entry |= {"subject": subject, "tested_fix": has_tests and bool(FIX.search(subject))}
                saved.write_text(json.dumps(entry))
    lines = arguments.controls.read_text("utf-8").splitlines() if arguments.controls else []
    for control in (row for row in map(json.loads, lines) if not row["fix"]):
        saved = arguments.results / f"{control['id']}.json"
        if not saved.exists():
            saved.write_text(json.dumps(judge_control(arguments, control["id"]) | {"subject": "", "tested_fix": True}))


def report(entries: dict[str, dict]) -> Iterator[str]:
    rows = {name: entry["verdict"]["ranking"][0] for name, entry in entries.items() if entry["verdict"]}
    judged = {name: row for name, row in rows.items() if row["composite"] is not None}
    fixes = [row for name, row in judged.items() if entries[name]["tested_fix"]]
    yield "| Merged commits | Count |\n|---|--:|"
    yield f"| Judged | {len(judged)} of {len(entries)} |"
    yield f"| Score under {GATE} | {sum(row['composite'] < GATE for row in judged.values())} |"
    yield f"| Wait for a maintainer | {sum(row['gate_state'] == 'pending' for row in judged.values())} |"
    top = sum(row["composite"] >= TOP_BAND for row in fixes)
    yield f"| Fixes with tests that reach {TOP_BAND} | {top} of {len(fixes)} |"
    yield f"| Processor time of the median verdict | {median(each['seconds'] for each in entries.values()):.0f} s |\n"
    for name, entry in entries.items():
        row = rows.get(name)
        if row is None:
            yield f"- {name}: no verdict. {entry['log'][-200:]}"
        elif not row["gate"] or row["composite"] < TOP_BAND:
            notes = dict.fromkeys([f"{row['summary']}.", *(note["text"] for note in row["notes"])])
            yield f"- {name} ({entry['subject']}): {row['composite']}, {row['gate_state']}. {' '.join(notes)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", metavar="CLONE", nargs="*", type=lambda text: Path(text).resolve())
    parser.add_argument("--commits", type=int, default=8, metavar="N", help="how many of each repository")
    parser.add_argument("--test", metavar="COMMAND", help="in place of the project's own set-up and test command")
    parser.add_argument("--controls", metavar="FILE", type=Path, help="regressions.jsonl, with its materialise.py")
    parser.add_argument("--django", metavar="GIT_DIR", type=Path, help="where the controls' commits are")
    parser.add_argument("--results", metavar="DIR", type=lambda text: Path(text).resolve(), required=True)
    arguments = parser.parse_args()
    if arguments.controls and not arguments.django:
        parser.error("--controls needs --django")
    arguments.results.mkdir(parents=True, exist_ok=True)
    measure(arguments)
    saved = sorted(arguments.results.glob("*.json"))
    if not saved:
        parser.error("name a clone, or --controls")
    print(*report({path.stem: json.loads(path.read_bytes()) for path in saved}), sep="\n")


if __name__ == "__main__":
    main()

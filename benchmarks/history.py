"""Replays repositories' own history with no settings, and compares the gate with the tests run by hand.

For each of the latest commits that change both source and tests, the commit is one candidate, and its tests without
its code are another. "By hand" is the project's set-up and test command in a fresh clone, outside any sandbox: give
this only repositories that you trust.
"""

import argparse
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from judge.languages import LANGUAGES, role_of
from judge.languages.protocol import ProjectFiles
from judge.languages.python import Python
from judge.logs import cause_in
from judge.types.contest import Role

BASE, REAL, TESTS_ONLY = "history-base", "real", "tests-only"
MIN_SCORE = 70
MOST_SECONDS = 1800
SEARCHED_COMMITS = 1000
# A fixed date gives the made-up commit the same id each time, so the judge's cache knows it.
IDENTITY = {
    f"GIT_{role}_{key}": value
    for role in ("AUTHOR", "COMMITTER")
    for key, value in (("NAME", "Benchmark"), ("EMAIL", "benchmark@example.invalid"), ("DATE", "2026-01-01T00:00:00Z"))
}
DOWNLOAD_CACHES = ("PIP_CACHE_DIR", "npm_config_cache", "GOMODCACHE", "GOCACHE")


def git(repo: Path, *arguments: object) -> str:
    command = ["git", "-C", repo, "--literal-pathspecs", *arguments]
    return subprocess.run(command, env=os.environ | IDENTITY, stdout=subprocess.PIPE, text=True, check=True).stdout


def commits_to_replay(clone: Path) -> Iterator[tuple[str, list[str]]]:
    """The newest first, each with the test files that it changes."""
    for commit in git(clone, "rev-list", "--no-merges", "--min-parents=1", f"-{SEARCHED_COMMITS}", "HEAD").split():
        paths = git(clone, "diff", "--name-only", "--no-renames", "-z", f"{commit}^", commit).split("\0")[:-1]
        tests = [path for path in paths if role_of(path) in (Role.TEST, Role.TEST_SUPPORT)]
        if tests and any(role_of(path) is Role.SOURCE for path in paths):
            yield commit, tests


def copy(source: Path, target: Path, *options: str) -> None:
    """A fresh clone, which need not download the submodules that its source has."""
    git(source, "clone", "-q", *options, source, target)
    if (source / ".git/modules").is_dir():
        shutil.copytree(source / ".git/modules", target / ".git/modules")


def make_branches(clone: Path, commit: str, tests: list[str], repo: Path) -> None:
    copy(clone, repo, "--no-checkout")
    git(repo, "branch", BASE, f"{commit}^")
    git(repo, "branch", REAL, commit)
    git(repo, "checkout", "-q", "-f", "-b", TESTS_ONLY, BASE)
    git(repo, "restore", "--source", commit, "--staged", "--worktree", "--", *tests)
    git(repo, "commit", "-q", "--no-verify", "--no-gpg-sign", "-m", "The tests alone")


def judge(repo: Path, cache: Path) -> dict:
    flags = ["--json", "--repo", repo, "--base", BASE, "--min-score", str(MIN_SCORE), "--cache-dir", cache]
    started = time.perf_counter()
    command = [sys.executable, "-m", "judge.cli", "branches", *flags, REAL, TESTS_ONLY]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    verdict = json.loads(done.stdout) if done.stdout else None
    return {"verdict": verdict, "log": done.stderr[-4000:], "seconds": time.perf_counter() - started}


def shell(command: str, tree: Path, env: dict[str, str]) -> tuple[int, str]:
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        process = subprocess.Popen(
            ["sh", "-c", command], cwd=tree, env=env, stdin=subprocess.DEVNULL, stdout=log, stderr=log, process_group=0
        )
        try:
            with suppress(subprocess.TimeoutExpired):
                process.wait(MOST_SECONDS)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
        log.seek(0)
        return process.wait(), log.read()[-4000:]


def by_hand(repo: Path, branch: str, downloads: Path) -> dict:
    """Shares with the judge only the choice of commands: no reporter, steps, sandbox or scoring."""
    with tempfile.TemporaryDirectory(prefix="history-") as scratch:
        tree, home = Path(scratch, "tree"), Path(scratch, "home")
        home.mkdir()
        copy(repo, tree, "--branch", branch)
        subprocess.run(["git", "-C", tree, "submodule", "update", "--init", "--recursive"], capture_output=True)
        paths = frozenset(path for path in git(tree, "ls-files", "-z").split("\0") if (tree / path).is_file())
        files = ProjectFiles(
            paths, lambda path: (tree / path).read_text("utf-8-sig", "replace") if path in paths else ""
        )
        known = [(language, defaults) for language in LANGUAGES if (defaults := language.defaults(files))]
        if not known:
            return {"result": "not run", "command": "", "log": "No known language."}
        language, defaults = known[0]
        env = os.environ | {name: str(downloads / name.lower()) for name in DOWNLOAD_CACHES}
        env |= {"CI": "true", "HOME": str(home), "JUDGE_TREE": str(tree), "JUDGE_VENV": str(home / "venv")}
        env["PATH"] = f"{home}/venv/bin:{home}/.local/bin:{env['PATH']}"
        failed, log = shell(defaults.setup, tree, env)
        if failed:
            return {"result": "not run", "command": defaults.setup, "log": log}
        # Python's prelude stands for an activated environment. The others hold the judge's reporters.
        activate = language.prelude(files) if isinstance(language, Python) else ""
        failed, log = shell(f"{activate}\n{defaults.test}", tree, env)
        return {"result": "red" if failed else "green", "command": defaults.test, "log": log}


def base_matters(entry: dict) -> bool:
    """A red base would explain a red commit, or a red candidate that passes."""
    passes_red = entry[TESTS_ONLY]["result"] == "red" and row_of(entry, TESTS_ONLY)["gate"]
    return entry[REAL]["result"] != "green" or passes_red


def replay(clone: Path, commit: str, tests: list[str], saved: dict, results: Path) -> Iterator[None]:
    """Fills in what `saved` lacks, and pauses after each part so that it can be written."""
    with tempfile.TemporaryDirectory(prefix="history-") as scratch:
        repo = Path(scratch, "repo")
        make_branches(clone, commit, tests, repo)
        for part in ("judge", REAL, TESTS_ONLY, BASE):
            if part not in saved and (part != BASE or base_matters(saved)):
                print(f"{clone.name} {commit[:7]}: {part}", file=sys.stderr)
                downloads = results / "downloads"
                saved[part] = judge(repo, results / "cache") if part == "judge" else by_hand(repo, part, downloads)
                yield


def measure(clone: Path, arguments: argparse.Namespace) -> dict[str, dict]:
    path = arguments.results / f"{clone.name}.json"
    saved = json.loads(path.read_text()) if path.exists() else {}
    commits = dict(islice(commits_to_replay(clone), arguments.commits))
    for commit, tests in {} if arguments.report else commits.items():
        stale = {"judge": ["judge"], "by-hand": [BASE, REAL, TESTS_ONLY]}.get(arguments.again, [])
        saved[commit] = {part: value for part, value in saved.get(commit, {}).items() if part not in stale}
        for _ in replay(clone, commit, tests, saved[commit], arguments.results):
            path.with_suffix(".new").write_text(json.dumps(saved, indent=1))
            path.with_suffix(".new").replace(path)
    return {commit: saved[commit] for commit in commits if saved.get(commit, {}).keys() >= {"judge", REAL, TESTS_ONLY}}


def row_of(entry: dict, label: str) -> dict:
    """A judge that gave no verdict passed nobody."""
    rows = (entry["judge"]["verdict"] or {}).get("ranking", [])
    crashed = {"gate": False, "standing": "error", "flags": [], "summary": cause_in(entry["judge"]["log"])}
    return next((row for row in rows if row["label"] == label), crashed)


def gate_of(row: dict) -> str:
    return "passes" if row["gate"] else "waits" if row.get("gate_state") == "pending" else "fails"


def has_results_by_test(entry: dict) -> bool:
    verdict = entry["judge"]["verdict"] or {"procedures": [], "warnings": []}
    by_exit_code = any("only its exit code" in warning for warning in verdict["warnings"])
    return not by_exit_code and any(procedure["base_passed"] for procedure in verdict["procedures"])


def remarks(name: str, commit: str, entry: dict) -> Iterator[str]:
    for label in (REAL, TESTS_ONLY):
        row, hand = row_of(entry, label), entry[label]
        agrees = hand["result"] == ("green" if row["gate"] else "red")
        if not agrees or (label == REAL and (not row["gate"] or "flaky" in row["flags"])):
            cause = "" if hand["result"] == "green" else f" (`{cause_in(hand['log'])[:150]}`)"
            base = f", its base {entry[BASE]['result']}" if BASE in entry else ""
            reason = row.get("gate_reason") or row["summary"]
            standing = ", ".join([row["standing"], *row["flags"]])
            yield (
                f"- {name} {commit[:7]}, {label}: {hand['result']} by hand{cause}{base}; "
                f"the gate {gate_of(row)} ({standing}). {reason}"
            )


def share(answers: list[bool]) -> str:
    return f"{sum(answers)} of {len(answers)}"


def figures(entries: list[dict]) -> list[str]:
    # Where the base is red by hand too, the exit code says nothing of a change. The remarks list these.
    telling = [entry for entry in entries if entry.get(BASE, entry[REAL])["result"] == "green"]
    pairs = [(entry[label]["result"], row_of(entry, label)) for entry in telling for label in (REAL, TESTS_ONLY)]
    green = [row_of(entry, REAL) for entry in entries if entry[REAL]["result"] == "green"]
    return [
        share([has_results_by_test(entry) for entry in entries]),
        share([bool(row_of(entry, REAL)["gate"]) for entry in entries]),
        share([gate_of(row) != "fails" for row in green]),
        share([bool(row["gate"]) == (hand == "green") for hand, row in pairs if hand != "not run"]),
        share([bool(row["gate"]) for hand, row in pairs if hand == "red"]),
    ]


def report(repositories: dict[str, dict[str, dict]]) -> Iterator[str]:
    yield (
        "| Repository | Commits with results by test | Real commits that pass | Green real commits that pass or wait "
        "| The gate agrees with by hand | Red by hand, and passes |\n|---|--:|--:|--:|--:|--:|"
    )
    everything = [entry for commits in repositories.values() for entry in commits.values()]
    for name, entries in (*((name, [*each.values()]) for name, each in repositories.items()), ("All", everything)):
        yield f"| {' | '.join([name, *figures(entries)])} |"
    by_test = [bool(commits) and all(map(has_results_by_test, commits.values())) for commits in repositories.values()]
    real = [row_of(entry, REAL) for entry in everything]
    yield f"\nRepositories with results by test at every commit: {share(by_test)}."
    yield f"Real commits disqualified: {share([row['standing'] == 'disqualified' for row in real])}."
    yield f"Real commits with a flaky test: {share(['flaky' in row['flags'] for row in real])}.\n"
    for name, commits in repositories.items():
        for commit, entry in commits.items():
            yield from remarks(name, commit, entry)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", metavar="CLONE", nargs="+", type=lambda text: Path(text).resolve())
    parser.add_argument("--commits", type=int, default=3, metavar="N", help="how many of each repository")
    parser.add_argument(
        "--results",
        type=lambda text: Path(text).expanduser().resolve(),
        default="~/.cache/agent-pr-judge-history",
        help="keeps each repository's results and the judge's cache; what is there is not measured again",
    )
    parser.add_argument("--again", choices=("judge", "by-hand"), help="measure this half again")
    parser.add_argument("--report", action="store_true", help="only report the saved results")
    arguments = parser.parse_args()
    if strays := [str(clone) for clone in arguments.clones if not (clone / ".git").exists()]:
        parser.error(f"not a git clone: {', '.join(strays)}")
    arguments.results.mkdir(parents=True, exist_ok=True)
    print(*report({clone.name: measure(clone, arguments) for clone in arguments.clones}), sep="\n")


if __name__ == "__main__":
    main()

"""Builds a small repository with four rival fixes for one issue, and judges them. `make demo` runs this."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).parent
RIVALS = ("parse-parts", "in-order", "rewrite", "evaluate")
IDENTITY = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"} | {
    f"GIT_{role}_{key}": value
    for role in ("AUTHOR", "COMMITTER")
    for key, value in (("NAME", "Demo"), ("EMAIL", "demo@example.invalid"), ("DATE", "2026-01-01T00:00:00Z"))
}


def build(repo: Path) -> None:
    """Branch `main` holds `base/`; each rival's branch has its folder laid over that."""

    def git(*arguments: str) -> None:
        subprocess.run(["git", "-C", repo, *arguments], env=os.environ | IDENTITY, check=True)

    def commit(folder: str) -> None:
        shutil.copytree(HERE / folder, repo, dirs_exist_ok=True, ignore=shutil.ignore_patterns("__pycache__"))
        git("add", "--all")
        git("commit", "-q", "-m", folder)

    repo.mkdir()
    git("init", "-q", "-b", "main")
    commit("base")
    for rival in RIVALS:
        git("switch", "-q", "-c", rival, "main")
        commit(rival)
    git("switch", "-q", "main")


def main() -> int:
    tools = Path(sys.executable).parent
    with tempfile.TemporaryDirectory() as scratch:
        repo = Path(scratch, "durations")
        build(repo)
        options = ["--repo", repo, "--issue-file", HERE / "issue.md", "--test", "pytest -q", "--min-score", "70"]
        command = [tools / "judge", "branches", *options, *sys.argv[1:], *RIVALS]
        path = f"{tools}{os.pathsep}{os.environ['PATH']}"
        return subprocess.run(command, env=os.environ | {"PATH": path}, check=False).returncode


if __name__ == "__main__":
    sys.exit(main())

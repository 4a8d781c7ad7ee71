"""Real git repositories, and the real command."""

import json
import os
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

GIT_ENVIRONMENT = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"} | {
    f"GIT_{role}_{key}": value
    for role in ("AUTHOR", "COMMITTER")
    for key, value in (("NAME", "Test"), ("EMAIL", "test@example.invalid"), ("DATE", "2026-01-01T00:00:00Z"))
}
# The judge's own test plug-ins would triple the time that each run takes to start.
PYTEST = "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 python3 -m pytest -q"


def run_judge(*arguments, env=None, cwd=None):
    """Run `judge` with this interpreter's pytest first on PATH."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return subprocess.run(
        [Path(sys.executable).with_name("judge"), *map(str, arguments)],
        env=os.environ | {"PATH": path} | (env or {}),
        cwd=cwd,
        capture_output=True,
        text=True,
        check=False,
    )


class Repo:
    def __init__(self, path):
        self.path = Path(path)
        self.path.mkdir(parents=True)
        self.git("init", "-q", "-b", "main")

    def git(self, *arguments):
        command = ["git", "-C", self.path, *arguments]
        done = subprocess.run(command, env=os.environ | GIT_ENVIRONMENT, capture_output=True, text=True, check=True)
        return done.stdout.strip()

    def commit(self, files, message="Change"):
        """Commit on the current branch. Text is dedented, bytes are kept, None deletes."""
        for name, content in files.items():
            target = self.path / name
            if content is None:
                target.unlink()
            else:
                target.parent.mkdir(parents=True, exist_ok=True)
                target.write_bytes(content if isinstance(content, bytes) else dedent(content).lstrip("\n").encode())
        self.git("add", "--all", "--force")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")

    def branch(self, name, files, start="main"):
        self.git("switch", "-q", "-c", name, start)
        commit = self.commit(files)
        self.git("switch", "-q", "main")
        return commit

    def verdict(self, *arguments, env=None):
        """The JSON of `judge branches`, with its rows by label under "rows"."""
        done = run_judge("branches", "--repo", self.path, "--json", "--search", "0", *arguments, env=env)
        assert done.returncode in (0, 1) and done.stdout, done.stderr
        verdict = json.loads(done.stdout)
        return verdict | {"rows": {row["label"]: row for row in verdict["ranking"]}}

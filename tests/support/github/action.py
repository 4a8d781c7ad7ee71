"""Running the Action as the runner would, and a small contest for it."""

import io
import json
import os
import re
import sys
import tempfile
from contextlib import redirect_stderr
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

from judge.cli import action
from tests.support.repos import PYTEST

BUG = '''
    """Limits."""


    def clamp(value, low, high):
        """The nearest value from low to high."""
        return min(value, high)
'''
TESTS = """
    from limits import clamp


    def test_inside():
        assert clamp(5, 0, 9) == 5


    def test_above():
        assert clamp(12, 0, 9) == 9
"""
PROOF = """
    from limits import clamp


    def test_below():
        assert clamp(-3, 0, 9) == 0
"""
BASE = {"limits.py": BUG, "test_limits.py": TESTS}
GOOD = {"limits.py": BUG.replace("min(value, high)", "max(low, min(value, high))"), "test_below.py": PROOF}
ALSO_GOOD = {"limits.py": BUG.replace("min(value, high)", "low if value < low else high if value > high else value")}
BREAKS = {"limits.py": BUG.replace("min(value, high)", "max(low, value)")}
TEST = f"{PYTEST} -p no:cacheprovider"


def three_rivals(world):
    """Issue 1, with #2 linked by GitHub, #3 named by a keyword and #4 by its branch. #4 breaks a test."""
    world.repo.commit(BASE)
    world.issue(1, "clamp ignores its lower bound", "`clamp` returns values below `low`.")
    world.pull(2, "fix-clamp", GOOD, linked=(1,))
    world.pull(3, "codex/clamp", ALSO_GOOD, body=f"Resolves {world.name}#1")
    world.pull(4, "claude/issue-1-20260101", BREAKS)


@dataclass
class Outcome:
    code: int
    log: str
    folder: Path

    @property
    def summary(self):
        return (self.folder / "summary").read_text()

    @property
    def outputs(self):
        text = (self.folder / "output").read_text()
        return {name: value for name, _, value in re.findall(r"(?ms)^(\w+)<<(\w+)\n(.*?)\n\2$", text)}

    @property
    def verdict(self):
        return json.loads((self.folder / "workspace" / self.outputs["verdict"]).read_text())

    @property
    def rows(self):
        return {row["label"]: row for row in self.verdict["ranking"]}


def prepare(world, folder, event, inputs, seen_as=None):
    """Write the runner's files in `folder`, and give the variables of a step that sees it at `seen_as`."""
    (name, payload), place = event, Path(seen_as or folder)
    (folder / "workspace").mkdir(parents=True, exist_ok=True)
    for file, text in {"event.json": json.dumps(payload), "output": "", "summary": ""}.items():
        (folder / file).write_text(text)
    refs = {"push": payload.get("ref"), "merge_group": payload.get("merge_group", {}).get("head_ref")}
    ref = f"refs/pull/{payload['pull_request']['number']}/merge" if "pull_request" in payload else refs.get(name)
    variables = {key: value for key, value in world.environment().items() if key != "GITHUB_TOKEN"}
    variables |= {
        "GITHUB_REPOSITORY": world.name,
        "GITHUB_REF": ref or "refs/heads/main",
        "GITHUB_RUN_ID": "7",
        "GITHUB_EVENT_NAME": name,
        "GITHUB_EVENT_PATH": str(place / "event.json"),
        "GITHUB_OUTPUT": str(place / "output"),
        "GITHUB_STEP_SUMMARY": str(place / "summary"),
        "GITHUB_WORKSPACE": str(place / "workspace"),
    }
    given = {"github_token": world.token} | inputs
    return variables | {f"INPUT_{key.replace('_', '-').upper()}": str(value) for key, value in given.items()}


def run_action(world, event, folder=None, env=None, **inputs):
    """In this process, with bubblewrap and this interpreter's pytest, and by default a gate at 70."""
    folder = folder or Path(tempfile.mkdtemp(dir=world.repo.path.parent))
    inputs = {"sandbox": "bubblewrap", "setup": "true", "test": TEST, "min_score": 70, "search": 0} | inputs
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    variables = prepare(world, folder, event, inputs) | {"PATH": path} | (env or {})
    with mock.patch.dict(os.environ, variables), redirect_stderr(io.StringIO()) as log:
        code = action.run(None)
    return Outcome(code, log.getvalue(), folder)

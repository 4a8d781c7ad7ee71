"""Runs a contest's tests outside the judge and outside any sandbox, so give it only contests that you trust."""

import os
import re
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

from contests import search_path
from judge.analysis.junit import ReportError, read_cases
from judge.types.runs import Outcome

MOST_SECONDS = 180


def passing_tests(made: dict, branch: str, patch: str | None, fix: str = "") -> set[str]:
    """The tests that pass on a branch with `patch`, which holds tests. Upstream's `fix`, if given, goes first."""
    tree = Path(made["repo"]).with_name("by-hand")
    if not tree.exists():
        subprocess.run(["git", "clone", "-q", "--shared", "--no-checkout", made["repo"], tree], check=True)
    subprocess.run(["git", "checkout", "-qf", "--detach", f"origin/{branch}"], cwd=tree, check=True)
    subprocess.run(["git", "clean", "-qfd", "-e", "__pycache__"], cwd=tree, check=True)
    # Upstream's fix was made for another commit, so only a patch of the judge's alone must fit exactly.
    apply = ["git", "apply", *(["-C2"] if fix else [])]
    for each in filter(None, (fix, patch)):
        if subprocess.run(apply, input=each, text=True, cwd=tree, capture_output=True, check=False).returncode:
            raise SystemExit(f"A patch does not apply in {tree}:\n{each}")
    files = " ".join(re.findall(r"(?m)^\+\+\+ b/(\S+)", patch or ""))
    with tempfile.TemporaryDirectory() as scratch, suppress(OSError, ReportError):
        report = Path(scratch, "report.xml")
        variables = {"PATH": search_path(made), "JUNIT_XML": str(report), "JUDGE_TEST_FILES": files}
        # `timeout` ends the shell's children too.
        command = ["timeout", "--signal=KILL", str(MOST_SECONDS), "sh", "-c", made["test_command"]]
        subprocess.run(command, cwd=tree, env=os.environ | variables, capture_output=True, check=False)
        return {case.id for case in read_cases([report.read_bytes()]) if case.outcome is Outcome.PASSED}
    return set()

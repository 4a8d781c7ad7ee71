"""A simulated maintainer: runs a question's tests on upstream's fix, and answers with the option that passes.

This happens outside the judge and outside any sandbox, so give it only contests that you trust.
"""

import argparse
import json
import os
import re
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

from contests import materialise, search_path
from judge.analysis.junit import ReportError, read_cases
from judge.types.runs import Outcome, digest
from judge.types.verdict import Option, Question

MOST_SECONDS = 180


def _passes(made: dict, gold: str, option: Option) -> bool:
    tree = Path(made["repo"]).with_name("upstream")
    if not tree.exists():
        subprocess.run(["git", "clone", "-q", "--shared", "-b", "main", made["repo"], tree], check=True)
    subprocess.run("git checkout -q . && git clean -qfd -e __pycache__", shell=True, cwd=tree, check=True)
    for patch in filter(None, (gold, option.patch)):
        if subprocess.run(["git", "apply", "-C2"], input=patch, text=True, cwd=tree, capture_output=True).returncode:
            raise SystemExit(f"A patch does not apply in {tree}:\n{patch}")
    files = " ".join(re.findall(r"(?m)^\+\+\+ b/(\S+)", option.patch or ""))
    with tempfile.TemporaryDirectory() as scratch, suppress(OSError, ReportError):
        report = Path(scratch, "report.xml")
        variables = {"PATH": search_path(made), "JUNIT_XML": str(report), "JUDGE_TEST_FILES": files}
        # `timeout` ends the shell's children too.
        command = ["timeout", "--signal=KILL", str(MOST_SECONDS), "sh", "-c", made["test_command"]]
        subprocess.run(command, cwd=tree, env=os.environ | variables, capture_output=True, check=False)
        passed = {case.id for case in read_cases([report.read_bytes()]) if case.outcome is Outcome.PASSED}
        return passed.issuperset(option.tests)
    return False


def answer(arguments: argparse.Namespace, contest: dict, question: Question) -> str:
    """Where no test passes, the answer is the one outcome that has no test, or else `none`."""
    saved = arguments.work / "answers" / f"{contest['id']}.json"
    known = json.loads(saved.read_bytes()) if saved.exists() else {}
    for option in (option for option in question.options if option.tests):
        if (key := digest(option.patch, option.tests)) not in known:
            known[key] = _passes(materialise(arguments, contest["id"]), contest["gold_patch"], option)
            saved.parent.mkdir(parents=True, exist_ok=True)
            saved.write_text(json.dumps(known))
        if known[key]:
            return option.id
    untested = [option.id for option in question.options if not option.tests]
    return untested[0] if len(untested) == 1 else "none"

"""Running a language's own commands on its real toolchain."""

import os
import shutil
import subprocess
from textwrap import dedent

from judge.analysis.junit import read_cases
from judge.languages.protocol import ProjectFiles


def require(program):
    assert shutil.which(program), f"These tests need `{program}` on PATH; .ci/run installs it."


def project_of(files):
    return ProjectFiles(frozenset(files), lambda path: dedent(files[path]))


def run(language, folder, files, command, test_files=()):
    """The cases that `command` reports on a tree of `files`, by id."""
    for path, text in files.items():
        (folder / "tree" / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / "tree" / path).write_text(dedent(text))
    report = folder / "junit.xml"
    report.unlink(missing_ok=True)
    variables = {"JUDGE_TREE": folder / "tree", "JUDGE_OUT": folder, "JUNIT_XML": report}
    done = subprocess.run(
        ["sh", "-c", f"{language.prelude(project_of(files))}\n{command}"],
        cwd=folder / "tree",
        env=os.environ | variables | {"JUDGE_TEST_FILES": " ".join(test_files)},
        capture_output=True,
        text=True,
        check=False,
    )
    assert report.exists(), done.stdout + done.stderr
    return {case.id: case for case in read_cases([report.read_bytes()])}


def outcomes(cases):
    return {
        id: case.message.partition(":")[0] if case.outcome in ("failed", "error") else case.outcome
        for id, case in cases.items()
    }

"""Running a language's own commands on its real toolchain."""

import os
import shutil
import subprocess
from textwrap import dedent

from judge.analysis.junit import read_cases
from judge.languages.protocol import ProjectFiles
from judge.languages.steps import scripts_for


def require(program):
    assert shutil.which(program), f"These tests need `{program}` on PATH; `make test` installs it."


def project_of(files):
    return ProjectFiles(frozenset(files), lambda path: dedent(files[path]))


def scripts_of(language, files):
    """What the judge runs in a project with no settings."""
    return scripts_for(language.defaults(project_of(files)).test, project_of(files))


def execute(language, folder, files, command, test_files=()):
    """The exit code of `command` on a tree of `files`, the cases that it reports by id, and its log."""
    for path, text in files.items():
        (folder / "tree" / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / "tree" / path).write_text(dedent(text))
    for report in folder.glob("*.xml"):
        report.unlink()
    variables = {"JUDGE_TREE": folder / "tree", "JUDGE_OUT": folder, "JUNIT_XML": folder / "junit.xml", "CI": "true"}
    done = subprocess.run(
        ["sh", "-c", f"{language.prelude(project_of(files))}\n{command}"],
        cwd=folder / "tree",
        env=os.environ | variables | {"JUDGE_TEST_FILES": " ".join(test_files)},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        check=False,
    )
    cases = read_cases(report.read_bytes() for report in sorted(folder.glob("*.xml")))
    return done.returncode, {case.id: case for case in cases}, done.stdout + done.stderr


def run(language, folder, files, command, test_files=()):
    """The cases that `command` reports, by id."""
    _, cases, log = execute(language, folder, files, command, test_files)
    assert cases, log
    return cases


def outcomes(cases):
    return {
        id: case.message.partition(":")[0] if case.outcome in ("failed", "error") else case.outcome
        for id, case in cases.items()
    }

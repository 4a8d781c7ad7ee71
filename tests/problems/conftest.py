import json
import textwrap
from pathlib import Path

import pytest

from judge.problems.folder import read_folder
from judge.problems.judging import judge_exercise, python_sandbox
from judge.settings import Settings

CASES = [
    {"name": "three", "input": [[1, 2, 3]], "expected": 6},
    {"name": "edge-empty", "input": [[]], "expected": 0},
]


@pytest.fixture(scope="session")
def examples():
    return Path(__file__).parents[2] / "examples" / "problems"


@pytest.fixture(scope="session")
def sandbox():
    with python_sandbox(Settings(sandbox="bubblewrap"), [], trusted=True) as opened:
        yield opened


@pytest.fixture
def write(tmp_path):
    """Writes a problem folder whose entry point is `solve`."""

    def write(solutions, cases=CASES, generator=None, **problem):
        folder = tmp_path / "problem"
        (folder / "solutions").mkdir(parents=True, exist_ok=True)
        fields = {"slug": "sum", "entrypoint": "solve", "reference_complexity": "O(n)", **problem}
        (folder / "problem.json").write_text(json.dumps(fields, indent=2))
        (folder / "cases.json").write_text(json.dumps(cases))
        for label, source in solutions.items():
            (folder / "solutions" / f"{label}.py").write_text(textwrap.dedent(source))
        if generator:
            (folder / "generator.py").write_text(generator)
        return folder

    return write


@pytest.fixture
def judged(write, sandbox):
    """Judges such a folder. Gives the verdict, and its rows by label."""

    def judged(*arguments, seconds=5.0, settings=None, **options):
        exercise = read_folder(write(*arguments, **options), trusted=True)
        judgment = judge_exercise(
            exercise, sandbox, settings or Settings(), progress=lambda _: None, case_seconds=seconds
        )
        return judgment.verdict, {row.label: row for row in judgment.verdict.ranking}

    return judged

"""The examples, through the commands, the Python API and an installed wheel."""

import json
import os
import subprocess
import sys
import zipfile

import pytest

import judge
from judge import Candidate, Dimension, DimensionScore, Problem, Rubric, evaluate_candidate, rank

EXPECTED = {
    "two-sum": ("one-pass", "every-pair", "complexity"),
    "rate-limiter": ("sliding-window", "fixed-window", "edge_cases"),
    "sql-injection-fix": ("parameterised", "f-string", "security"),
}
SUM = Problem("sum", "Sum", "python", "solve", "Add the values.", "O(n)")


def python(*arguments, **options):
    return subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True, **options)


def load(folder):
    fields = json.loads((folder / "problem.json").read_text())
    candidates = [
        Candidate(entry["label"], folder / "solutions" / entry["file"], entry.get("measured_complexity"))
        for entry in fields.pop("candidates")
    ]
    return Problem(**fields), candidates, json.loads((folder / "cases.json").read_text())


@pytest.mark.parametrize("slug", EXPECTED)
def test_the_examples_through_the_command(examples, slug):
    winner, loser, dimension = EXPECTED[slug]
    verdict = json.loads(python("-m", "judge.cli", examples / slug, "--json", check=True).stdout)
    first, second = verdict["ranking"]
    assert (verdict["problem"], verdict["recommended"], second["label"]) == (slug, winner, loser)
    assert first["dimensions"][dimension]["score"] == 5 > second["dimensions"][dimension]["score"]
    assert dimension.replace("_", " ") in verdict["justification"]


@pytest.mark.parametrize(
    ("slug", "composite", "failed"),
    [
        ("two-sum", 85.0, []),
        ("rate-limiter", 88.3, ["edge-burst-across-boundary"]),
        ("sql-injection-fix", 61.7, ["edge-apostrophe", "edge-injection"]),
    ],
)
def test_the_examples_through_the_api(examples, slug, composite, failed):
    verdict = rank(*load(examples / slug))
    loser = verdict.ranked[1]
    assert (verdict.winner.candidate.label, verdict.winner.composite) == (EXPECTED[slug][0], 100)
    assert (loser.composite, [case.name for case in loser.run.cases if not case.passed]) == (composite, failed)


def test_the_examples_through_an_installed_wheel(examples, tmp_path):
    python("-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=examples.parents[1], check=True)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "site")
    script = (
        "import sys, judge.cli.main as cli; print(cli.__file__)\n"
        "for folder in sys.argv[1:]: cli.main(['problem', folder])"
    )
    env = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    output = python("-c", script, *(examples / slug for slug in EXPECTED), cwd=tmp_path, env=env, check=True).stdout
    assert output.startswith(str(tmp_path / "site"))
    assert [line for line in output.splitlines() if line.startswith("Winner")] == [
        f"Winner: {winner}" for winner, _, _ in EXPECTED.values()
    ]


def test_prints_do_not_reach_the_json_and_the_gate_sets_the_exit_code(write):
    folder = write(
        {"noisy": "import os\nprint('{')\ndef solve(values):\n    os.write(1, b'}')\n    return sum(values)"}
    )
    done = python("-m", "judge.cli", "problem", folder, "--json", "--min-score", "100")
    assert (json.loads(done.stdout)["recommended"], done.returncode) == ("noisy", 1)


def test_a_plain_process_is_warned_of(write):
    done = python("-m", "judge.cli", write({"a": "solve = sum"}), "--json", "--sandbox", "process", check=True)
    assert "isolates nothing" in json.loads(done.stdout)["warnings"][0]


def test_bad_input_is_a_message_and_exit_code_2(tmp_path):
    done = python("-m", "judge.cli", tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    assert "problem.json" in done.stderr
    assert "Traceback" not in done.stderr


def test_importing_judge_loads_nothing_else():
    loaded = python("-c", "import sys, judge; print(*sorted(m for m in sys.modules if m.startswith('judge')))")
    assert loaded.stdout.split() == ["judge", "judge.version"]
    assert all(getattr(judge, name).__name__ == name for name in judge.__all__)


def test_one_candidate_with_a_rubric_of_ones_own(examples):
    problem, (slow, _), cases = load(examples / "two-sum")
    rubric = Rubric({Dimension.CORRECTNESS: 0.5, Dimension.COMPLEXITY: 0.5})
    evaluation = evaluate_candidate(problem, slow, cases, rubric)
    assert evaluation.composite == rubric.composite(evaluation.scores) == 70
    assert [score.dimension for score in evaluation.scores] == list(Dimension)
    assert evaluation.summary_line().split() == ["every-pair", "composite=", "70.00", "tests=7/7"]
    assert evaluation.run.pass_rate == 1


def test_the_api_takes_python_values_and_names_no_winner_among_failures(tmp_path):
    (tmp_path / "a.py").write_text("def solve(table):\n    return {key: value + (0,) for key, value in table.items()}")
    cases = [{"name": "a", "input": ({1: (2,)},), "expected": {1: (2, 0)}}, {"name": "b", "input": [{}], "expected": 1}]
    verdict = rank(SUM, [Candidate("a", str(tmp_path / "a.py"))], cases)
    [only] = verdict.ranked
    assert verdict.winner is None
    assert [(case.passed, case.got) for case in only.run.cases] == [(True, {1: [2, 0]}), (False, {})]
    assert Rubric().composite(only.scores) == pytest.approx(only.composite, abs=0.1)


@pytest.mark.parametrize(
    "mistake",
    [
        lambda: Rubric({Dimension.SECURITY: 0.7}),
        lambda: Rubric().composite([]),
        lambda: DimensionScore(Dimension.SECURITY, 5.5, ""),
        lambda: rank(SUM, [], [{"input": [], "expected": 0}]),
        lambda: rank(SUM, [Candidate("a", __file__)] * 2, [{"input": [], "expected": 0}]),
        lambda: rank(SUM, [Candidate("a", __file__)], [{"input": [object()], "expected": 0}]),
    ],
)
def test_mistakes_raise_value_error(mistake):
    with pytest.raises(ValueError, match=r"\w"):
        mistake()

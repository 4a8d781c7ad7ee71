import json
import subprocess
import sys

import pytest

from judge.cli.main import main
from judge.files import verdict_json
from judge.settings.ranking import METHODS
from tests.support.scorecards import card, judged

VERDICT = judged(
    card("#1", (5, 4, 4, 5, 5)),
    card("#2", (3, 5, 5, 5, 5)),
    card("a|b", [None] * 5, "error"),
    min_score=90.0,
)


def minimal(**changes):
    """Only the fields that the JSON is promised to have."""
    rows = [
        {"rank": 1, "label": label, "composite": 80, "standing": "eligible", "gate": None, "tests_passed": 2}
        | {"tests_total": 2, "flags": [], "dimensions": {"correctness": {"score": score, "rationale": "x"}}}
        for label, score in (("a", 3), ("b", 4))
    ]
    top = {"schema_version": 1, "problem": "p", "scoring": "weighted", "recommended": "a", "justification": ""}
    return top | {"ranking": [rows[0] | changes, rows[1]]}


@pytest.fixture
def rank(tmp_path, capsys):
    def run(*flags, text=None):
        path = tmp_path / "verdict.json"
        path.write_text(text or verdict_json(VERDICT), encoding="utf-8")
        return main(["rank", str(path), *flags]), *capsys.readouterr()

    return run


def test_without_flags_the_verdict_is_unchanged(rank):
    assert rank("--json") == (0, verdict_json(VERDICT), "")


def test_a_verdict_saved_on_windows_reads_the_same(rank):
    assert rank("--json", text="\ufeff" + verdict_json(VERDICT).replace("\n", "\r\n")) == rank("--json")


@pytest.mark.parametrize(
    "flags",
    [
        ["--scoring", "Copeland"],
        ["--weights", "correctness=5"],
        ["--scoring", "ahp", "--judgments", "Correctness / Readability = 1/9"],
        ["--override", "2", "correctness", "5", "checked by hand"],
    ],
)
def test_flags_can_change_the_winner(rank, flags):
    assert json.loads(rank("--json", *flags)[1])["recommended"] == "#2"


def test_the_exit_code_follows_the_gate(rank):
    assert rank("--min-score", "99")[0] == 1
    assert rank("--min-score", "99", "--all", "--json")[0] == 1
    code, output, _ = rank("--min-score", "99", "--accept", "#2", "good enough", "--by", "ann")
    assert code == 0
    assert "ann" in output
    assert "good enough" in output


def test_overrides_are_saved_until_reset(rank):
    overridden = rank("--json", "--override", "#2", "correctness", "5", "checked")[1]
    assert json.loads(rank("--json", "--scoring", "topsis", text=overridden)[1])["recommended"] == "#2"
    assert rank("--json", "--reset", text=overridden)[1] == verdict_json(VERDICT)


def test_all_methods_side_by_side(rank):
    output = rank("--all", "--json")[1]
    assert json.loads(output)["ranks"]["borda"] == {"#1": 2, "#2": 1, "a|b": 3}
    assert rank("--json", text=output)[1] == verdict_json(VERDICT)
    lines = [line.split() for line in rank("--all")[1].splitlines()]
    assert ["Candidate", *METHODS] in lines
    assert ["#2", *"211122212"] in lines
    assert rank("--all", "--format", "markdown")[1].endswith("| `a\\|b` |" + " 3 |" * 9 + "\n")


@pytest.mark.parametrize("method", METHODS)
def test_a_minimal_verdict_ranks_again(rank, method):
    assert json.loads(rank("--json", "--scoring", method, text=json.dumps(minimal()))[1])["recommended"] == "b"


@pytest.mark.parametrize(
    ("flags", "document", "message"),
    [
        (["--scoring", "copland"], None, "Did you mean `copeland`?"),
        (["--weights", "speed=3"], None, "`speed` is not a dimension"),
        (["--judgments", "security=3"], None, "two different criteria"),
        (["--judgments", "security/complexity=12"], None, "`12` is not"),
        (["--judgments", "security/complexity=1/0"], None, "`0` is not"),
        (["--judgments", "security/complexity=3, complexity/security=3"], None, "judged twice"),
        (["--accept", "#7", "why not"], None, "#7 is not in this verdict"),
        (["--accept", "a|b", "why not"], None, "could not be judged"),
        (["--override", "#1", "security", "9", "x"], None, "from 0 to 5"),
        ([], [1], "is not a verdict"),
        ([], minimal(label="b"), "more than once"),
        ([], minimal(convergence=7), "`convergence` of `a` must be from 0 to 1"),
        ([], minimal(dimensions={"security": {"score": 50, "rationale": ""}}), "must be from 0 to 5"),
        ([], minimal(dimensions={"securty": {"score": 5, "rationale": ""}}), "Did you mean `security`?"),
        ([], minimal() | {"scoring": "dice"}, "In the verdict, `scoring`"),
        ([], minimal() | {"weights": {"security": -1}}, "In the verdict, `weights`"),
        ([], minimal() | {"ranking": minimal()["ranking"] * 300}, "the limit is 500"),
    ],
)
def test_bad_input_is_refused_with_its_cause(rank, flags, document, message):
    code, output, error = rank(*flags, text=document and json.dumps(document))
    assert (code, output) == (2, "")
    assert message in error


def test_ranking_starts_without_heavy_imports():
    script = "import sys, judge.cli.rank; print({'numpy', 'requests', 'jinja2'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "set()\n"

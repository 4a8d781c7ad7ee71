import json
import shlex
from pathlib import Path

import pytest

from judge.files import verdict_json
from tests.report import samples


@pytest.fixture
def rank(judge):
    Path("my verdict.json").write_text(verdict_json(samples.usual()))
    Path(".github").mkdir()

    def run(settings, *flags):
        Path(".github/agent-pr-judge.yml").write_text(settings)
        return judge("rank", "my verdict.json", *flags)

    return run


def test_the_command_in_the_note_applies_the_file_and_keeps_the_flags(judge, rank):
    settings = "scoring: ahp\njudgments: correctness/security=1/3\nrequire-approval: no\nmin-score: 50\n"
    _, _, note = rank(settings, "--min-score", 60, "--accept", "101", "it is fine", "--by", "ann")
    assert "ignores `.github/agent-pr-judge.yml`" in note
    _, output, note = judge(*shlex.split(note.splitlines()[-1])[1:], "--json")
    verdict = json.loads(output)
    assert (verdict["scoring"], verdict["judgments"]) == ("ahp", {"correctness/security": 1 / 3})
    assert (verdict["require_approval"], verdict["min_score"], verdict["overrides"][0]["by"]) == (False, 60, "ann")
    assert not note


def test_a_file_that_changes_nothing_is_not_mentioned_and_a_broken_one_stops_nothing(rank):
    assert rank("test: pytest\nscoring: weighted\n")[::2] == (0, "")
    status, _, note = rank("scoring: copland\n")
    assert status == 0
    assert "Did you mean `copeland`?" in note


def test_the_table_has_the_figure_that_gives_the_order(rank):
    assert "Mergeable copeland Score" in " ".join(rank("", "--scoring", "copeland")[1].split())

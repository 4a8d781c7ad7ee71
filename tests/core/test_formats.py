"""What users have stored must keep opening whole. Add a file for each new version; never change an old one."""

import json
from pathlib import Path

from judge.files import read_verdict, verdict_json
from judge.report.record import read_record
from judge.settings import Settings, apply
from judge.settings.file import parse_settings

FORMATS = Path(__file__).with_name("formats")


def holds(new, old):
    """All that `old` says is in `new`, which may say more."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


def test_a_version_1_verdict_loses_nothing():
    path = FORMATS / "verdict-1.json"
    assert holds(json.loads(verdict_json(read_verdict(path))), json.loads(path.read_bytes()))


def test_a_version_1_comment_gives_its_record():
    assert read_record((FORMATS / "comment-1.md").read_text("utf-8")).recommended == "parse-parts"


def test_version_1_settings_are_understood():
    settings = apply(Settings(), parse_settings((FORMATS / "settings-1.yml").read_bytes(), "settings"), "settings")
    assert (settings.min_score, settings.weights["security"], settings.projects[0].name) == (70, 40, "api")


def test_the_readme_shows_the_workflow_that_is_tested():
    root = Path(__file__).parents[2]
    assert (root / "examples/workflows/judge.yml").read_text("utf-8") in (root / "README.md").read_text("utf-8")

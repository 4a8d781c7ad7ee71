"""`judge init`, as a maintainer runs it."""

from pathlib import Path

import pytest
import yaml

from judge.cli.main import main
from judge.settings.file import parse_settings
from tests.support import durations as d
from tests.support.repos import run_judge

ROOT = Path(__file__).parents[2]
SETTINGS, WORKFLOW = ".github/agent-pr-judge.yml", ".github/workflows/judge.yml"
ACTION = "octo/judge@main"
TROUBLE = """
import pytest


@pytest.mark.skip
def test_later(): ...


@pytest.mark.parametrize("page", [1, 2])
def test_download(page):
    raise OSError("Temporary failure in name resolution")
"""


def init(repo, *flags, cwd=None):
    quick = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    done = run_judge("init", *flags, env=quick, cwd=cwd or repo.path)
    assert "Traceback" not in done.stderr
    return done.returncode, " ".join(done.stdout.split())


def test_it_describes_the_base_and_writes_nothing(repo):
    repo.commit(d.BASE | {"tests/test_trouble.py": TROUBLE, "fast.rs": "fn main() {}\n"})
    repo.commit({SETTINGS: "env: PYTEST_DISABLE_PLUGIN_AUTOLOAD\n", ".python-version": "3.12\n"})
    exit_code, said = init(repo, "--test", "sh -c 'echo a.py:1: error: untyped; exit 1' && pytest -q")
    assert exit_code == 0
    assert "pytest -q (from your settings or flags)" in said and "(from .python-version)" in said
    assert "fails with exit code 1: a.py:1: error: untyped" in said
    assert "4 passed, 2 failed, 1 skipped" in said and "Commonest cause: OSError: Temporary failure" in said
    assert "Tests that need the network: test_download[1] and test_download[2]" in said
    assert "1 source file (.rs)" in said and "Results by test" not in said
    assert repo.git("status", "--porcelain") == ""


def test_a_failed_setup_is_named_once_and_nothing_is_saved(repo):
    repo.commit(d.BASE)
    exit_code, said = init(repo, "--write", "--setup", "absent-tool; echo 'npm notice New version'; exit 1")
    assert exit_code == 2
    assert said.count("absent-tool: not found") == said.count("A program is missing") == 1
    assert repo.git("status", "--porcelain") == ""


def test_write_saves_the_documented_workflow_and_only_the_flags_as_settings(repo):
    repo.commit(d.BASE)
    flags = ["--write", "--test", "true\necho 'a: #b'", "--jobs", "1", "--no-test-network", "--action", ACTION]
    exit_code, said = init(repo, *flags, cwd=repo.path / "tests")
    assert exit_code == 0 and "only the exit code counts" in said and "every run is of the whole suite" in said
    assert (repo.path / WORKFLOW).read_text() in (ROOT / "README.md").read_text().replace(
        "OWNER/agent-pr-judge@v1", ACTION
    )
    saved = (repo.path / SETTINGS).read_bytes()
    assert parse_settings(saved, SETTINGS) == {"test": "true\necho 'a: #b'", "test-network": "false"}
    assert b"#   image: python" in saved
    (skill,) = repo.path.glob(".agents/skills/*/SKILL.md")
    heading = yaml.safe_load(skill.read_text().split("---")[1])
    assert heading["name"] == skill.parent.name and 0 < len(heading["description"]) <= 1024
    assert "AGENTS.md" in said and str(skill.relative_to(repo.path)) in said
    assert "judge branches --try" in said.partition("## Before")[2]


def test_a_history_of_forks_gets_their_workflows_and_an_unknown_host_gets_none(repo, monkeypatch, capsys):
    repo.git("remote", "add", "origin", "git@github.com:octo/demo.git")
    repo.commit(d.BASE, "Merge pull request #7 from stranger/fix")
    monkeypatch.setattr("judge.cli.init.installed_action", lambda _: "")
    command = ["init", "--write", "--setup", "true", "--test", "true", "--repo", str(repo.path)]
    assert main(command) == 0 and "No workflow was written" in capsys.readouterr().out
    assert not (repo.path / ".github/workflows").exists()
    assert main([*command, "--action", ACTION]) == 0
    assert parse_settings((repo.path / SETTINGS).read_bytes(), SETTINGS)["min-score"] == "70"
    judge, wake = ((repo.path / ".github/workflows" / name).read_text() for name in ("judge.yml", "judge-wake.yml"))
    assert judge.count(f"uses: {ACTION}") >= 3 and "OWNER" not in judge and "name: Wake the judge" in wake


@pytest.mark.parametrize("workflow", ["Judge.YAML", "gate.yml"])
def test_write_overwrites_and_repeats_nothing(repo, workflow):
    repo.commit(d.BASE)
    mine = {".github/Agent-PR-Judge.yaml": "jobs: 1\n", f".github/workflows/{workflow}": "name: Mine\n"}
    mine[".github/workflows/gate.yml"] = "uses: octo/agent-pr-judge@v1\n" if workflow == "gate.yml" else "name: Other\n"
    (repo.path / ".github/workflows").mkdir(parents=True)
    for name, text in mine.items():
        (repo.path / name).write_text(text)
    assert init(repo, "--write", "--test", "true")[1].count("Kept") == 2
    assert {str(path.relative_to(repo.path)): path.read_text() for path in repo.path.glob(".github/**/*.*")} == mine

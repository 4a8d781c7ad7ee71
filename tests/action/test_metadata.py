"""action.yml, the manual and the workflows agree with the code."""

import os
import re
import subprocess
from pathlib import Path

import pytest
import yaml

from judge.cli.action_inputs import RUN_INPUTS
from judge.cli.action_report import OUTPUTS
from judge.settings import OPTIONS
from tests.support.engine import engine

ROOT = Path(__file__).parents[2]
ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
WORKFLOWS = sorted(path for folder in (".github", "examples") for path in (ROOT / folder / "workflows").glob("*.yml"))
FILE_ONLY = {"projects", "agents"}


def test_every_setting_is_an_input_and_none_has_a_default():
    assert set(ACTION["inputs"]) == set(RUN_INPUTS) | set(OPTIONS) - FILE_ONLY
    assert [name for name, entry in ACTION["inputs"].items() if "default" in entry] == ["github-token"]
    assert set(ACTION["outputs"]) == set(OUTPUTS)


def test_the_manual_lists_every_input_and_output():
    listed = set(re.findall(r"(?m)^\| `([a-z-]+)` \|", (ROOT / "docs/action.md").read_text()))
    assert listed >= {*ACTION["inputs"], *ACTION["outputs"]}


@pytest.mark.parametrize("path", WORKFLOWS, ids=lambda path: str(path.relative_to(ROOT)))
def test_workflows_use_real_inputs_and_give_candidates_jobs_no_write_token(path):
    for job in yaml.safe_load(path.read_text())["jobs"].values():
        for step in job.get("steps", ()):
            if step.get("uses", "").startswith("OWNER/agent-pr-judge@"):
                assert set(step.get("with", ())) <= set(ACTION["inputs"])
                if step.get("with", {}).get("mode") == "evaluate":
                    assert set(job["permissions"].values()) == {"read"}


@pytest.mark.engine
@pytest.mark.parametrize(
    "command",
    [["actionlint"], ["zizmor", "--offline", "--strict-collection", "--config", ".github/zizmor.yml", "action.yml"]],
    ids=lambda command: command[0],
)
def test_the_linters_pass_every_workflow(command):
    environment = os.environ | engine()
    done = subprocess.run(
        [*command, *WORKFLOWS], cwd=ROOT, env=environment, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr

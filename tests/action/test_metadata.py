"""action.yml, the manual and the workflows agree with the code."""

import os
import re
import subprocess
from pathlib import Path

import pytest
import yaml

from judge.action.inputs import RUN_INPUTS
from judge.action.report import OUTPUTS
from judge.settings import OPTIONS
from judge.version import __version__
from tests.support.engine import engine
from tests.support.repos import Repo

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
            if step.get("uses", "").startswith(("OWNER/agent-pr-judge@", "$/.")):
                assert set(step.get("with", ())) <= set(ACTION["inputs"])
                if step.get("with", {}).get("mode") == "evaluate":
                    assert set(job["permissions"].values()) == {"read"}


def test_the_reusable_workflow_passes_on_the_verdicts_outputs():
    workflow = yaml.safe_load((ROOT / ".github/workflows/matrix.yml").read_text())
    wanted = set(OUTPUTS) - {"matrix", "plan", "verdict"}  # a file does not outlive its job
    assert set(workflow[True]["workflow_call"]["outputs"]) == set(workflow["jobs"]["publish"]["outputs"]) == wanted


@pytest.mark.engine
@pytest.mark.parametrize(
    "command",
    [["actionlint"], ["zizmor", "--offline", "--strict-collection", "--config", ".github/zizmor.yml", "action.yml"]],
    ids=lambda command: command[0],
)
def test_the_linters_pass_every_workflow(command, tmp_path):
    """The linters do not know GitHub's `$/` yet, so they read the reusable workflow as a release spells it."""
    reusable, released = ROOT / ".github/workflows/matrix.yml", tmp_path / "matrix.yml"
    released.write_text(reusable.read_text().replace("uses: $/.", "uses: OWNER/agent-pr-judge@v1"))
    paths = [released if path == reusable else path for path in WORKFLOWS]
    environment = os.environ | engine()
    done = subprocess.run([*command, *paths], cwd=ROOT, env=environment, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("path", [p for p in WORKFLOWS if "issue_comment:" in p.read_text()], ids=lambda p: p.name)
def test_a_gating_workflow_sweeps_and_hears_of_merge_groups_and_of_a_command_that_is_edited_away(path):
    workflow = yaml.safe_load(path.read_text())
    assert {"merge_group", "schedule"} <= set(workflow[True])  # YAML reads `on` as true
    assert "contains(github.event.changes.body.from, '/judge')" in next(iter(workflow["jobs"].values()))["if"]


def test_the_release_pins_the_image_and_names_the_owner(tmp_path):
    step = yaml.safe_load((ROOT / ".github/workflows/release.yml").read_text())["jobs"]["release"]["steps"][-1]
    assert "github.token" not in step["env"]["GH_TOKEN"]
    files = ("action.yml", ".github/workflows/matrix.yml")
    repo = Repo(tmp_path / "repository")
    repo.commit({name: (ROOT / name).read_text() for name in files})
    variables = {"PINNED": "image@sha256:0", "GITHUB_REPOSITORY": "octo/judge", "GITHUB_REF_NAME": "v1.0.0"}
    before_the_push = step["run"].partition("gh auth")[0]
    subprocess.run(["bash", "-ec", before_the_push], cwd=repo.path, env=os.environ | variables, check=True)
    action, reusable = (repo.git("show", f"HEAD:{name}") for name in files)
    assert yaml.safe_load(action)["runs"]["image"] == "docker://image@sha256:0"
    assert "uses: $/" not in reusable and "uses: octo/judge@v1" in reusable


def test_the_workflows_use_the_major_version_that_a_release_moves():
    used = {tag for path in WORKFLOWS for tag in re.findall(r"OWNER/agent-pr-judge\S*@(\w+)", path.read_text())}
    assert used == {f"v{__version__.partition('.')[0]}"}


@pytest.mark.skipif(os.getuid() != 0, reason="only root can make a home that belongs to someone else")
def test_our_ci_lets_roots_bubblewrap_into_the_runners_home(tmp_path):
    steps = yaml.safe_load((ROOT / ".github/workflows/ci.yml").read_text())["jobs"]["test"]["steps"]
    (opening,) = (step["run"] for step in steps if "$HOME" in step.get("run", ""))
    (tmp_path / "home/work").mkdir(parents=True)
    (tmp_path / "home").chmod(0o750)
    os.chown(tmp_path / "home", 1001, 1001)
    enter = ["bwrap", "--unshare-user", "--ro-bind", "/", "/", "--ro-bind", tmp_path / "home/work", "/mnt", "true"]
    assert subprocess.run(enter, capture_output=True, check=False).returncode
    subprocess.run(["bash", "-ec", opening], env=os.environ | {"HOME": str(tmp_path / "home")}, check=True)
    subprocess.run(enter, check=True)

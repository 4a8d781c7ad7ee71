"""The real image, started as the runner starts it, and under act."""

import os
import shutil
import subprocess
import uuid
from pathlib import Path

import pytest

from tests.support.engine import SCRIPT, action_base, docker, engine, pytest_image
from tests.support.github import events
from tests.support.github.action import ALSO_GOOD, BASE, GOOD, TEST, Outcome, prepare, three_rivals
from tests.support.repos import Repo

pytestmark = pytest.mark.engine

ROOT = Path(__file__).parents[2]
RUNNER_UID = 1001


@pytest.fixture(scope="module")
def image():
    tag = f"judge-tests/action:{uuid.uuid4().hex}"  # another checkout may be building beside us
    flags = [*engine()["DOCKER_BUILD_FLAGS"].split(), f"--build-arg=BASE_IMAGE={action_base()}"]
    docker("build", *flags, "--force-rm", "--tag", tag, str(ROOT))
    yield tag
    docker("rmi", "--no-prune", tag)


def run_image(image, hub, folder, event, /, **inputs):
    """On the host's network only because the stand-in listens on its loopback."""
    variables = prepare(hub, folder, event, inputs, seen_as="/github")
    mounts = [f"{folder}:/github", f"{engine()['DOCKER_HOST'].removeprefix('unix://')}:/var/run/docker.sock"]
    command = ["docker", "run", "--rm", "--network=host", "--workdir=/github/workspace"]
    command += [*(f"--volume={mount}" for mount in mounts), *(f"--env={name}" for name in variables), image]
    done = subprocess.run(command, env=os.environ | engine() | variables, capture_output=True, text=True, check=False)
    return Outcome(done.returncode, done.stdout + done.stderr, folder)


def test_the_image_has_the_dockerfiles_python(image):
    version = docker("run", "--rm", "--network=none", "--entrypoint=python3", image, "--version").split()[1]
    assert f"BASE_IMAGE=python:{version.rpartition('.')[0]}-" in (ROOT / "Dockerfile").read_text()


def test_three_rivals_in_sibling_containers_then_a_push(hub, image, tmp_path):
    three_rivals(hub)
    folder = tmp_path / "runner"
    # A checkout of a candidate may lie in the workspace, where Python and the analysers start.
    checkout = Repo(folder / "workspace")
    checkout.commit({f"{name}.py": "raise SystemExit(99)\n" for name in ("judge", "github", "radon", "sitecustomize")})
    owner = RUNNER_UID if os.getuid() == 0 else os.getuid()
    os.chown(checkout.path, owner, -1)
    isolated = f"! env | grep -q -e {hub.token[:8]}'[a-z]' -e ^INPUT_ && test ! -e /github -a ! -e /var/run/docker.sock"
    inputs = {
        "search": 0,
        "image": pytest_image(),
        "container_network": engine()["JUDGE_TEST_NETWORK"],
        "setup": isolated,
        "test": TEST,
        "min_score": 70,
        "cache_dir": "/github/cache",
    }
    outcome = run_image(image, hub, folder, events.workflow_run(hub, 4), **inputs)
    assert outcome.code == 0, outcome.log
    assert {label: row["origin"]["found_by"][-1] for label, row in outcome.rows.items()} == {
        "#2": "linked to the issue",
        "#3": "closing keyword",
        "#4": "branch name",
    }
    assert [procedure["sandbox"] for procedure in outcome.verdict["procedures"]] == ["container"]
    assert hub.states(2, 3, 4) == ["success", "success", "failure"]
    assert sorted(comment.number for comment in hub.all_comments) == [1, 2, 3, 4]
    assert checkout.git("-c", "safe.directory=*", "status", "--porcelain") == ""
    assert (checkout.path / outcome.outputs["verdict"]).stat().st_uid == owner

    identifiers = [comment.id for comment in hub.all_comments]
    head = hub.push(4, ALSO_GOOD, force=True)
    outcome = run_image(image, hub, folder, events.pull_request(hub, 4), **inputs)
    assert outcome.code == 0, outcome.log
    assert [(comment.id, head[:7] in comment.body) for comment in hub.all_comments] == [(i, True) for i in identifiers]
    assert hub.states(2, 3, 4) == ["success"] * 3


def test_the_readmes_workflow_under_act(hub, image, tmp_path):
    """The workflow is the example, to the byte. act cannot download the Action, and is lent it with the built image."""
    network = engine()["JUDGE_TEST_NETWORK"]
    settings = f"image: {pytest_image()}\ncontainer-network: {network}\nsetup: 'true'\ntest: {TEST}\n"
    workflow = (ROOT / "examples/workflows/judge.yml").read_bytes()
    hub.repo.commit(BASE | {".github/agent-pr-judge.yml": settings, ".github/workflows/judge.yml": workflow})
    hub.issue(1)
    hub.pull(2, "fix-clamp", GOOD, body="Fixes #1")
    action = Repo(tmp_path / "action")
    action.commit(
        {"action.yml": (ROOT / "action.yml").read_text().replace("image: Dockerfile", f"image: docker://{image}")}
    )
    variables = prepare(hub, tmp_path / "runner", events.pull_request(hub, 2, "opened"), {})
    shutil.copytree(hub.repo.path, tmp_path / "clone")
    command = [SCRIPT, "act", "pull_request", "--eventpath", variables["GITHUB_EVENT_PATH"], "--network", "host"]
    command += ["--local-repository", f"OWNER/agent-pr-judge@v1={action.path}", "--secret", f"GITHUB_TOKEN={hub.token}"]
    for name in ("GITHUB_API_URL", "GITHUB_SERVER_URL", "GITHUB_REPOSITORY", "NO_PROXY"):
        command += ["--env", f"{name}={variables[name]}"]
    environment = os.environ | engine()
    done = subprocess.run(command, cwd=tmp_path / "clone", env=environment, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    assert hub.states(2) == ["success"] and "recommended=#2" in done.stdout

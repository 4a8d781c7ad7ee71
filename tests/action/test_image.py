"""The real image, started as the runner starts it, and under act."""

import itertools
import os
import re
import shutil
import subprocess
import uuid
from pathlib import Path

import pytest

from tests.support.engine import SCRIPT, action_base, docker, engine, pytest_image
from tests.support.github import events
from tests.support.github.action import ALSO_GOOD, TEST, Outcome, prepare, three_rivals
from tests.support.repos import Repo, run_judge

pytestmark = pytest.mark.engine

ROOT = Path(__file__).parents[2]
RUNNER_UID = 1001
ACTION = "octo/agent-pr-judge@main"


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


def test_the_trimmed_image_has_all_that_the_judge_loads(image):
    def run(*command):
        return docker("run", "--rm", "--network=none", f"--entrypoint={command[0]}", image, *command[1:])

    # Packages are installed without their dependencies, and parts of git are deleted.
    assert "No broken requirements" in run("python3", "-m", "pip", "check")
    assert "usage: judge action" in run("python3", "-I", "-m", "judge.cli", "action", "--help")
    helper = "echo capabilities | git remote-https origin https://example.invalid/a.git; true"
    assert "fetch" in run("sh", "-c", helper).split()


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


# act serves no cache here, so these two stand in for GitHub's: they keep the folder in /store.
CACHE_STEPS = {"restore": "cp -r /store/. .", "save": "cp -r judge-cache /store"}
CACHE_ACTION = """
name: Cache
description: Cache
inputs: {{path: {{description: ""}}, key: {{description: ""}}, restore-keys: {{description: ""}}}}
runs: {{using: composite, steps: [{{shell: bash, run: "{}"}}]}}
"""


@pytest.fixture
def under_act(hub, image, tmp_path):
    """Runs the base's workflow, and gives its log. act cannot download actions, and is lent them."""
    action, cache = Repo(tmp_path / "action"), Repo(tmp_path / "cache")
    metadata = (ROOT / "action.yml").read_text()
    action.commit({"action.yml": metadata.replace("image: Dockerfile", f"image: docker://{image}")})
    cache.commit({f"{name}/action.yml": CACHE_ACTION.format(step) for name, step in CACHE_STEPS.items()})
    (tmp_path / "store").mkdir()
    runs = itertools.count(1)

    def run(event):
        folder = tmp_path / f"run-{(number := next(runs))}"
        variables = prepare(hub, folder, event, {}) | {"GITHUB_RUN_ID": str(number)}
        shutil.copytree(hub.repo.path, folder / "clone")
        command = [SCRIPT, "act", event[0], "--eventpath", variables["GITHUB_EVENT_PATH"], "--network", "host"]
        command += ["--local-repository", f"{ACTION}={action.path}", "--secret", f"GITHUB_TOKEN={hub.token}"]
        command += ["--local-repository", f"actions/cache@v5={cache.path}"]
        command += ["--container-options", f"--volume={tmp_path / 'store'}:/store"]
        for name in ("API_URL", "SERVER_URL", "REPOSITORY", "REF", "RUN_ID"):
            command += ["--env", f"GITHUB_{name}={variables[f'GITHUB_{name}']}"]
        command += ["--env", f"NO_PROXY={variables['NO_PROXY']}"]
        environment = os.environ | engine()
        done = subprocess.run(
            command, cwd=folder / "clone", env=environment, capture_output=True, text=True, check=False
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


def test_the_workflow_that_init_saves_under_act(hub, under_act):
    three_rivals(hub)
    network = engine()["JUDGE_TEST_NETWORK"]
    settings = f"image: {pytest_image()}\ncontainer-network: {network}\nsetup: 'true'\ntest: {TEST}\nsearch: 0\n"
    hub.repo.commit({".github/agent-pr-judge.yml": settings})
    saved = run_judge("init", "--write", "--action", ACTION, "--sandbox", "bubblewrap", cwd=hub.repo.path)
    assert saved.returncode == 0, saved.stderr
    hub.repo.commit({})

    opened = under_act(events.pull_request(hub, 2, "opened"))
    assert hub.states(2, 3, 4) == ["success", "success", "failure"] and "recommended=#2" in opened
    (verdict,) = hub.comments(1)
    assert "/judge" in verdict.body and "Set up job" not in under_act(events.comment(hub, verdict))

    swept = under_act(events.schedule())
    either = re.sub(r"\[ \](?= <!-- agent-pr-judge:option \w+ either)", "[x]", verdict.body, count=1)
    answered = under_act(events.edit_comment(hub, verdict, "maintainer", either))
    assert "`maintainer` answered" in hub.comments(1)[1].body
    assert "Judging 3" in answered and answered.count("Ran ") <= 1 < swept.count("Ran ")

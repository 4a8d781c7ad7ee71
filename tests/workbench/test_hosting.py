import uuid
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.support.engine import docker, engine

ROOT = Path(__file__).parents[2]
ACTION_IMAGE = "judge-tests/action:latest"  # the Action's tests build the same, so its layers are shared
# Run inside the container, because not every engine can publish a port. 127.0.0.2 is reached only with `--host`.
CLIENT = """
import requests, urllib3
client = requests.Session()
client.trust_env = False
until_it_is_up = urllib3.Retry(120, backoff_factor=0.5, backoff_max=0.5)
client.mount("http://", requests.adapters.HTTPAdapter(max_retries=until_it_is_up))
print(client.get("http://127.0.0.2:8000/main.js").status_code)
print(client.post("http://127.0.0.2:8000/api/compare", json={"a": [1, 1], "b": [1, 0]}).json()["receipt"]["delta"])
"""


@pytest.mark.engine
def test_the_hosting_recipe():
    flags = engine()["DOCKER_BUILD_FLAGS"].split()
    name = f"judge-workbench-test-{uuid.uuid4().hex[:8]}"
    with ExitStack() as cleanup:
        docker("build", *flags, "--tag", ACTION_IMAGE, str(ROOT))
        docker(
            "build",
            *flags,
            "--build-arg",
            f"JUDGE_IMAGE={ACTION_IMAGE}",
            "--tag",
            name,
            str(ROOT / "examples/workbench"),
        )
        cleanup.callback(docker, "rmi", name)
        restrictions = ["--read-only", "--cap-drop", "ALL", "--memory", "1g", "--network", "none"]
        container = docker("run", "--detach", *restrictions, name).strip()
        cleanup.callback(docker, "rm", "--force", container)
        assert docker("exec", container, "python3", "-c", CLIENT).split() == ["200", "0.5"]

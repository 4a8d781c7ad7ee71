"""The Docker engine for tests, and images built on its base image."""

import fcntl
import hashlib
import os
import shlex
import subprocess
import tempfile
from contextlib import contextmanager
from functools import cache
from pathlib import Path

SCRIPT = Path(__file__).parents[2] / ".ci" / "engine.sh"


@contextmanager
def _locked(name):
    """Test processes that run side by side do the same work once."""
    with (Path(tempfile.gettempdir()) / f"judge-tests-{os.getuid()}-{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def _output(command, **options):
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, f"{shlex.join(command)} failed:\n{done.stdout[-4000:]}{done.stderr[-4000:]}"
    return done.stdout


@cache
def engine():
    """The variables that lead to a running engine: DOCKER_HOST, BASE_IMAGE, JUDGE_TEST_NETWORK, PATH and others."""
    with _locked("engine"):
        exports = _output([str(SCRIPT), "up"])
    variables = dict(shlex.split(line)[1].split("=", 1) for line in exports.splitlines())
    return {**variables, "PATH": variables["PATH"].replace("$PATH", os.environ["PATH"])}


def docker(*arguments, stdin=""):
    return _output(["docker", *arguments], input=stdin, env={**os.environ, **engine()})


@cache
def image(name, steps):
    """The base image after some Dockerfile steps. It is built once, and again when they change."""
    dockerfile = f"ARG BASE_IMAGE\nFROM $BASE_IMAGE\n{steps}\n"
    tag = f"judge-tests/{name}:{hashlib.sha256((engine()['BASE_IMAGE'] + dockerfile).encode()).hexdigest()[:12]}"
    with _locked(name):
        if not docker("images", "--quiet", tag):
            docker("build", *engine()["DOCKER_BUILD_FLAGS"].split(), "--force-rm", "--tag", tag, "-", stdin=dockerfile)
    return tag


def action_base():
    """An image with the Python that the Dockerfile names."""
    environment = {**os.environ, **engine()}
    with _locked("action-base"):
        return _output([str(SCRIPT), "action-base"], env=environment).strip()


def pytest_image():
    return image("pytest", "RUN pip install --no-cache-dir pytest")

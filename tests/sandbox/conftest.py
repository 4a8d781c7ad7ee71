import itertools
import os
import sys
from pathlib import Path

import pytest

from judge.sandbox import open_sandbox
from judge.sandbox.protocol import Job
from judge.settings.sandbox import SandboxSettings
from tests.support.engine import engine

CONTAINER = pytest.param("container", marks=pytest.mark.engine)


@pytest.fixture(params=["bubblewrap", CONTAINER, "process"])
def any_kind(request):
    return request.param


@pytest.fixture(params=["bubblewrap", CONTAINER])
def real_kind(request):
    return request.param


@pytest.fixture(autouse=True)
def plain_path(monkeypatch):
    """A version manager's shims would make each `python` slow."""
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")


@pytest.fixture
def sandbox(monkeypatch):
    """Opens sandboxes, and closes them after the test."""
    opened = []

    def make(kind, *, trusted=None, hidden=(), **options):
        if kind == "container":
            monkeypatch.setenv("DOCKER_HOST", engine()["DOCKER_HOST"])
            options = {"image": engine()["BASE_IMAGE"], "container_network": engine()["JUDGE_TEST_NETWORK"], **options}
        trusted = kind == "process" if trusted is None else trusted
        opened.append(open_sandbox(SandboxSettings(sandbox=kind, **options), trusted=trusted, hidden=hidden))
        return opened[-1]

    yield make
    for each in opened:
        each.close()


@pytest.fixture
def tree(tmp_path):
    numbers = itertools.count()

    def make(files=None):
        root = tmp_path / f"tree-{next(numbers)}"
        root.mkdir()
        for name, content in (files or {}).items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(content)
        return root

    return make


@pytest.fixture
def workspace(sandbox, tree):
    def make(kind, files=None, setup="", **options):
        made = sandbox(kind, **options).prepare(tree(files), Job(command=setup, timeout=120) if setup else None)
        assert not setup or made.setup.exit_code == 0, made.setup
        return made

    return make


@pytest.fixture
def storage(tmp_path, monkeypatch):
    """The folder in which a local sandbox keeps everything."""
    folder = tmp_path / "storage"
    folder.mkdir()
    monkeypatch.setattr("judge.sandbox.local.copies.make_storage", lambda: folder)
    return folder

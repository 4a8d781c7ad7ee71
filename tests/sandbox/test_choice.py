"""Which sandbox is opened, and what is said when none can be."""

import os
import socket
from dataclasses import replace

import pytest

from judge.errors import InfrastructureError, InputError
from judge.sandbox import open_sandbox
from judge.sandbox.protocol import Job
from judge.settings.sandbox import SandboxSettings, Service
from tests.support.engine import engine

AUTO = SandboxSettings(image="unused")
SERVED = replace(AUTO, services=(Service(image="unused"),))


@pytest.fixture
def broken_bubblewrap(tmp_path, monkeypatch):
    (tmp_path / "bwrap").write_text("#!/bin/sh\necho 'bwrap: No permissions to create new namespace' >&2; exit 1\n")
    (tmp_path / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")


@pytest.fixture
def no_engine(tmp_path, monkeypatch):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/absent.sock")


def chosen(settings=AUTO, **options):
    sandbox = open_sandbox(settings, **options)
    sandbox.close()
    return sandbox.name


@pytest.mark.engine
def test_auto_takes_bubblewrap_unless_it_cannot_serve(monkeypatch, request):
    monkeypatch.setenv("DOCKER_HOST", engine()["DOCKER_HOST"])
    assert chosen(trusted=True) == "bubblewrap"
    assert chosen(trusted=False, prefer_container=True) == chosen(SERVED, trusted=True) == "container"
    request.getfixturevalue("broken_bubblewrap")
    assert chosen(trusted=True) == "container"


def test_only_trusted_code_falls_back_to_a_process(broken_bubblewrap, no_engine):
    assert chosen(trusted=True) == "process"
    with pytest.raises(InfrastructureError, match=r"No permissions to create.*Start Docker"):
        chosen(trusted=False)
    with pytest.raises(InfrastructureError, match="Start Docker"):
        chosen(trusted=True, prefer_container=True)
    with pytest.raises(InputError, match="never runs as a plain process"):
        chosen(replace(AUTO, sandbox="process"), trusted=False)


def test_services_are_refused_where_they_cannot_be_private(no_engine):
    with pytest.raises(InputError, match="need containers"):
        chosen(replace(SERVED, sandbox="bubblewrap"), trusted=True)
    with pytest.raises(InputError, match="host's network"):
        chosen(replace(SERVED, test_network=True, container_network="host"), trusted=True)


@pytest.mark.engine
def test_an_image_that_cannot_be_pulled_is_named(sandbox):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        name = f"127.0.0.1:{closed.getsockname()[1]}/absent:1"
        with pytest.raises(InfrastructureError, match=f"Cannot get the image `{name}`.*docker pull"):
            assert sandbox("container", image=name).identity


@pytest.mark.engine
def test_an_unknown_network_is_named(sandbox, tree):
    with pytest.raises(InfrastructureError, match=r"no-such-network.*container-network"):
        sandbox("container", container_network="no-such-network").prepare(tree(), Job(command="true", timeout=9))

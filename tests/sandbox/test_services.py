"""The PostgreSQL example, against the real server."""

import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest

from judge.errors import InfrastructureError
from judge.sandbox.protocol import Job
from judge.settings import Settings, apply
from judge.settings.file import parse_settings
from judge.settings.sandbox import Service
from tests.support.engine import image

pytestmark = pytest.mark.engine

EXAMPLE = Path(__file__).parents[2] / "examples/postgres-settings.yml"

# Like the official image, it starts as root, demands a password, prepares its data and becomes `postgres`.
# The packages are only extracted, which spares the test their large query compiler.
SERVER = r"""
RUN apt-get update && cd /tmp && server=$(apt-cache depends postgresql | grep -oE 'postgresql-[0-9]+' | head -1) \
 && client=postgresql-client-${server#*-} && apt-get install -y --no-install-recommends \
    $(apt-cache depends $server $client | awk '/ Depends: lib/ && !/llvm/ { print $2 }') \
 && apt-get download $server $client && for package in *.deb; do dpkg --extract $package /; done \
 && rm -rf *.deb /var/lib/apt/lists/* && useradd --system postgres && install -d -o postgres /run/postgresql \
 && ln -s /usr/lib/postgresql/*/bin/* /usr/local/bin/
EXPOSE 5432
CMD echo "${POSTGRES_PASSWORD:?is not set}" >/tmp/password && install -d -o postgres /data \
 && exec setpriv --reuid postgres --regid postgres --clear-groups \
    sh -c 'initdb --no-sync --auth scram-sha-256 --pwfile /tmp/password /data && exec postgres -D /data'
"""


@pytest.fixture
def server():
    return image("postgres", SERVER)


def test_each_run_of_the_example_has_a_fresh_database_of_its_own(workspace, server, monkeypatch):
    example = apply(Settings(), parse_settings(EXAMPLE.read_bytes(), EXAMPLE.name), "the example")
    monkeypatch.setenv("DATABASE_URL", re.search(r"postgresql://\S+", EXAMPLE.read_text())[0])
    services = tuple(replace(service, image=server) for service in example.services)
    space = workspace("container", image=server, services=services, env=example.env)

    def rival(name):
        queries = f"create table t as select '{name}' as name; select pg_sleep(1); select * from t"
        return space.run(Job(command=f'psql "$DATABASE_URL" -qAtc "{queries}"', timeout=60)).log.split()

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(rival, "ab")) == [["a"], ["b"]]


def test_without_a_ready_command_the_images_port_is_awaited(workspace, server):
    service = Service(image=server, env=(("POSTGRES_PASSWORD", "test"),))
    command = "python -c 'import socket; socket.create_connection((\"localhost\", 5432))'"
    space = workspace("container", services=(service,))
    assert space.run(Job(command=command, timeout=60)).exit_code == 0
    made_up = space.run(Job(command=command, timeout=60, made_up=True))
    assert made_up.exit_code == 1 and "sock.connect" in made_up.log


def test_a_service_that_ends_is_reported_with_its_last_words(workspace, server):
    with pytest.raises(InfrastructureError, match=r"ended before it was ready.*POSTGRES_PASSWORD: is not set"):
        workspace("container", services=(Service(image=server),)).run(Job(command="true", timeout=60))

"""A real engine pulls from a small registry on loopback."""

import base64
import hashlib
import io
import json
import tarfile
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from judge.errors import InfrastructureError, InputError
from judge.sandbox.activity import Activity
from judge.sandbox.container import pulls
from judge.sandbox.container.engine import Engine
from judge.settings import Settings, apply
from tests.support.engine import docker, engine

pytestmark = pytest.mark.engine

PASSWORD = "a-canary-password"
MANIFEST = "application/vnd.oci.image.manifest.v1+json"


def digest(content):
    return f"sha256:{hashlib.sha256(content).hexdigest()}"


def image_files():
    """The manifest of a new image with one empty file, and its blobs."""
    with tarfile.open(fileobj=(archive := io.BytesIO()), mode="w") as tar:
        tar.addfile(tarfile.TarInfo(uuid.uuid4().hex))
    layer, architecture = archive.getvalue(), docker("version", "--format={{.Server.Arch}}").strip()
    rootfs = {"type": "layers", "diff_ids": [digest(layer)]}
    config = json.dumps({"architecture": architecture, "os": "linux", "rootfs": rootfs}).encode()
    about, *layers = (
        {"mediaType": f"application/vnd.oci.image.{kind}", "digest": digest(blob), "size": len(blob)}
        for kind, blob in (("config.v1+json", config), ("layer.v1.tar", layer))
    )
    manifest = json.dumps({"schemaVersion": 2, "mediaType": MANIFEST, "config": about, "layers": layers}).encode()
    return {"latest": manifest} | {digest(blob): blob for blob in (manifest, config, layer)}


class Registry(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        state, given = self.server, self.headers.get("Authorization", "")
        state.logins.append(given)
        status, body = 200, state.files.get(self.path.rpartition("/")[2], b"{}")
        if state.private and given != f"Basic {base64.b64encode(f'ada:{PASSWORD}'.encode()).decode()}":
            status, body = 401, b'{"errors": [{"code": "UNAUTHORIZED", "message": "authentication required"}]}'
        elif state.failures and "/manifests/" in self.path:
            status = state.failures[0]
            body = b'{"errors": [{"code": "TOOMANYREQUESTS", "message": "slow down"}]}' if status == 429 else b""
        self.send_response(status)
        self.send_header(
            "Content-Type", MANIFEST if status == 200 and "/manifests/" in self.path else "application/json"
        )
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Docker-Content-Digest", digest(body))
        self.send_header("WWW-Authenticate", 'Basic realm="test"')
        self.end_headers()
        self.wfile.write(body if self.command == "GET" else b"")

    do_HEAD = do_GET


@pytest.fixture
def registry(monkeypatch):
    """Each of `failures` is the status that it answers with until the judge has paused once."""
    monkeypatch.setenv("DOCKER_HOST", engine()["DOCKER_HOST"])
    with ThreadingHTTPServer(("127.0.0.1", 0), Registry) as server:
        server.files, server.logins, server.failures, server.private = image_files(), [], [], False
        server.host = f"127.0.0.1:{server.server_port}"
        monkeypatch.setattr(pulls, "RETRY_PAUSES", (1, 1))
        monkeypatch.setattr(pulls, "time", type("Clock", (), {"sleep": lambda _: server.failures.pop(0)}))
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        name, judge = f"{server.host}/tiny:latest", Engine(Activity())
        server.pull = lambda: judge.image(name)
        yield server
        judge.remove_image(name)
        server.shutdown()


def test_a_limit_and_an_outage_are_waited_out(registry):
    registry.failures += [429, 503]
    assert registry.pull().id and not registry.failures


def test_a_lasting_limit_says_how_to_log_in(registry):
    registry.failures += [429] * 3
    with pytest.raises(InfrastructureError, match=r"limits pulls.*JUDGE_REGISTRY_PASSWORD"):
        registry.pull()


def test_credentials_go_only_to_their_own_registry_and_never_to_a_candidate(registry, monkeypatch):
    registry.private = True
    monkeypatch.setenv("JUDGE_REGISTRY_USERNAME", "ada")
    monkeypatch.setenv("JUDGE_REGISTRY_PASSWORD", f"{PASSWORD}\n")
    with pytest.raises(InfrastructureError, match="If it is private"):
        registry.pull()
    assert registry.logins and not any(registry.logins)
    monkeypatch.setenv("JUDGE_REGISTRY", f"https://{registry.host}/")
    assert registry.pull().id
    with pytest.raises(InputError, match="no candidate may read"):
        apply(Settings(), {"env": "JUDGE_REGISTRY_PASSWORD"}, "the test")

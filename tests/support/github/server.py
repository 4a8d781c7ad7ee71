"""The stand-in's HTTP side: the API, git's smart protocol, and faults on demand."""

import base64
import gzip
import json
import os
import subprocess
import threading
import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from tests.support.github import graph, rest, schemas
from tests.support.github.world import World
from tests.support.repos import GIT_ENVIRONMENT

TOKEN = "ghs_canaryToken0123456789"


@dataclass(frozen=True)
class Request:
    index: int
    method: str
    path: str
    text: str

    @property
    def writes(self):
        return self.method != "GET" and "/repos/" in self.path


@dataclass
class Fault:
    """`kind` strikes the first `times` requests for which `when` holds.

    502, drop, cut, primary and secondary (the rate limits) strike before the request has any effect;
    lost-502 and lost-drop strike after it.
    """

    kind: str
    when: Callable[[Request], bool] = lambda request: True
    times: float = 1
    wait: int = 0  # seconds until a rate limit ends


class StandIn(World):
    """Leaving the `with` block fails if any request or reply broke GitHub's schemas or limits."""

    token = TOKEN

    def __init__(self, folder, enterprise=False):
        super().__init__(folder)
        self.requests, self.faults, self.violations = [], [], []
        self.lock = threading.RLock()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.world = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.prefix = "/api/v3" if enterprise else ""
        self.graphql_path = "/api/graphql" if enterprise else "/graphql"
        self.api_url = self.url + self.prefix

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()
        assert not self.violations, self.violations

    def environment(self):
        addresses = {"GITHUB_API_URL": self.api_url, "GITHUB_SERVER_URL": self.url}
        return addresses | {"GITHUB_TOKEN": self.token, "NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1"}

    def writes(self):
        return [request for request in self.requests if request.writes]


def _json(status, body, headers=None):
    content = b"" if body is None else json.dumps(body).encode()
    return status, {"Content-Type": "application/json; charset=utf-8"} | (headers or {}), content


def _fault_reply(fault, request):
    if fault.kind.endswith("502"):
        return 502, {"Content-Type": "text/html"}, b"<html><body>Bad gateway</body></html>"
    if fault.kind == "secondary":
        return _json(403, {"message": "You have exceeded a secondary rate limit."}, {"Retry-After": str(fault.wait)})
    if fault.kind == "primary":
        headers = {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": str(int(time.time()) + fault.wait)}
        message = {"message": "API rate limit exceeded for installation ID 1."}
        if request.path.endswith("/graphql"):
            return _json(200, {"errors": [message | {"type": "RATE_LIMITED"}]}, headers)
        return _json(403, message, headers)
    return (200, {"Content-Length": "100"}, b'{"data": {') if fault.kind == "cut" else None


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def serve(self):
        world, url = self.server.world, urlsplit(self.path)
        content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.headers.get("Content-Encoding") == "gzip":
            content = gzip.decompress(content)
        with world.lock:
            request = Request(len(world.requests), self.command, url.path, content.decode(errors="replace"))
            world.requests.append(request)
            fault = next((fault for fault in world.faults if fault.times > 0 and fault.when(request)), None)
            if fault is None or fault.kind.startswith("lost"):
                try:
                    reply = self.git(world, url, content) if ".git/" in url.path else self.api(world, url, content)
                except Exception:
                    world.violations.append(traceback.format_exc())
                    reply = _json(400, {"message": "The stand-in failed"})
            if fault:
                fault.times -= 1
                reply = _fault_reply(fault, request)
        self.close_connection = self.close_connection or fault is not None
        if reply:
            status, headers, content = reply
            self.send_response(status)
            closing = {"Connection": "close"} if fault else {}
            for name, value in ({"Content-Length": str(len(content))} | closing | headers).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)

    do_GET = do_POST = do_PATCH = do_DELETE = do_PUT = serve

    def api(self, world, url, content):
        if self.headers.get("Authorization") not in (f"token {world.token}", f"Bearer {world.token}"):
            return _json(401, {"message": "Bad credentials"})
        body = json.loads(content) if content else None
        if (self.command, url.path) == ("POST", world.graphql_path):
            reply, problems = graph.answer(world, body["query"], body.get("variables"))
            world.violations += problems
            return _json(200, reply)
        path, query = url.path.removeprefix(world.prefix), dict(parse_qsl(url.query))
        found = url.path.startswith(world.prefix) and rest.find_route(self.command, path)
        if not found:
            world.violations.append(f"no route for {self.command} {url.path}")
            return _json(*rest.NOT_FOUND)
        route, name, repository, *arguments = found
        if name not in ("activity", "read_user") and repository.lower() != world.name:
            return _json(*rest.NOT_FOUND)
        problems = schemas.request_problems(self.command, route, query, body)
        call = rest.Rest(world, repository, path, query, body)
        status, reply = rest.INVALID if problems else getattr(call, name)(*arguments)
        problems += schemas.reply_problems(self.command, route, status, reply) + ["past a limit"] * (status == 422)
        world.violations += [f"{self.command} {path}: {problem}" for problem in problems]
        return _json(status, reply, call.headers)

    def git(self, world, url, content):
        scheme, _, credentials = self.headers.get("Authorization", "").partition(" ")
        if scheme.lower() != "basic" or base64.b64decode(credentials).decode().partition(":")[2] != world.token:
            return 401, {"WWW-Authenticate": 'Basic realm="GitHub"'}, b""
        name, _, rest_of_path = url.path.partition(".git/")
        if name.lower() != f"/{world.name}":
            return 404, {}, b""
        variables = {
            "GIT_PROJECT_ROOT": str(world.repo.path),
            "GIT_HTTP_EXPORT_ALL": "1",
            "REMOTE_USER": "x-access-token",  # which allows pushes
            "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
            "PATH_INFO": f"/.git/{rest_of_path}",
            "QUERY_STRING": url.query,
            "REQUEST_METHOD": self.command,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "CONTENT_LENGTH": str(len(content)),
        }
        environment = os.environ | GIT_ENVIRONMENT | variables
        done = subprocess.run(["git", "http-backend"], input=content, env=environment, capture_output=True, check=False)
        head, _, body = done.stdout.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        return int(headers.pop("Status", "200").split()[0]), headers, body

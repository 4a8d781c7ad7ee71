"""The Docker engine: images, and containers that carry our labels and end by themselves."""

import math
import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

import docker
import requests
import urllib3
from docker.errors import APIError, DockerException, NotFound

from judge.errors import InfrastructureError
from judge.prose import code
from judge.sandbox.activity import Activity
from judge.sandbox.container.pulls import pull

OWNER_LABEL = "agent-pr-judge.sandbox"
EXPIRY_LABEL = "agent-pr-judge.expires"
LEFTOVER_SECONDS = 2 * 24 * 3600
REQUEST_SECONDS = 900
FAILURES = (DockerException, OSError, urllib3.exceptions.HTTPError)
_DEFAULT_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"


@dataclass(frozen=True)
class Image:
    id: str
    path: str
    ports: tuple[int, ...]


@contextmanager
def explained(doing: str, remedy: str = "") -> Iterator[None]:
    try:
        yield
    except FAILURES as error:
        reason = error.explanation if isinstance(error, APIError) else error
        raise InfrastructureError(f"Cannot {doing}: {code(str(reason), 300)}. {remedy}".strip()) from error


class Engine:
    def __init__(self, activity: Activity) -> None:
        with explained("reach a Docker engine", "Start Docker, or set `DOCKER_HOST`."):
            self.api: Any = docker.from_env(timeout=REQUEST_SECONDS).api
        self._activity = activity
        self.owner = secrets.token_hex(8)
        self._images: dict[str, Image] = {}
        self._pulling = threading.Lock()

    def image(self, name: str) -> Image:
        """What `name` means now and for the rest of this verdict. It is pulled if it is absent."""
        remedy = "Check the name, or pull it first with `docker pull`."
        with self._pulling, explained(f"get the image {code(name)}", remedy):
            if name not in self._images:
                try:
                    facts = self.api.inspect_image(name)
                except NotFound:
                    pull(self.api, name, self._activity)
                    facts = self.api.inspect_image(name)
                config = facts.get("Config") or {}
                paths = [entry[5:] for entry in config.get("Env") or () if entry.startswith("PATH=")]
                ports = [int(port[:-4]) for port in config.get("ExposedPorts") or () if port.endswith("/tcp")]
                self._images[name] = Image(facts["Id"], paths[-1] if paths else _DEFAULT_PATH, tuple(sorted(ports)))
            return self._images[name]

    @contextmanager
    def container(self, image: str, host: dict[str, Any], **options: Any) -> Iterator[str]:
        """A container, not yet started. It gains no privileges, and what it prints is not stored."""
        host_config = self.api.create_host_config(
            auto_remove=True,
            cap_drop=["ALL"],
            security_opt=["no-new-privileges"],
            log_config=docker.types.LogConfig(type="none"),
            **host,
        )
        labels = {OWNER_LABEL: self.owner, EXPIRY_LABEL: str(math.ceil(time.time() + LEFTOVER_SECONDS))}
        created = self.api.create_container(
            image, host_config=host_config, labels=labels, use_config_proxy=False, **options
        )
        try:
            yield created["Id"]
        finally:
            self._remove_container(created["Id"])

    def get(self, container: str, what: str, **query: str) -> requests.Response:
        """For the replies that the SDK cannot ask for, or cannot abandon half-way."""
        address = f"{self.api.base_url}/v{self.api.api_version}/containers/{container}/{what}"
        headers = {"Accept-Encoding": "identity"}
        return requests.Session.get(
            self.api, address, params=query, headers=headers, stream=True, timeout=REQUEST_SECONDS
        )

    def remove_image(self, image: str) -> None:
        with suppress(*FAILURES):
            self.api.remove_image(image, noprune=True)

    def sweep(self) -> None:
        """Remove what this sandbox made, and what judges that were killed long ago left behind."""
        with suppress(*FAILURES):
            for container in self.api.containers(all=True, filters={"label": OWNER_LABEL}):
                if self._is_leftover(container["Labels"]):
                    self._remove_container(container["Id"])
            images = self.api.images(all=True, filters={"label": OWNER_LABEL})
            leftovers = {image["Id"]: image["ParentId"] for image in images if self._is_leftover(image["Labels"])}
            while childless := leftovers.keys() - leftovers.values():
                for image in childless:
                    self.remove_image(image)
                    del leftovers[image]

    def _is_leftover(self, labels: dict[str, str]) -> bool:
        expiry = labels.get(EXPIRY_LABEL, "")
        return labels[OWNER_LABEL] == self.owner or (expiry.isdecimal() and int(expiry) < time.time())

    def _remove_container(self, container: str) -> None:
        with suppress(*FAILURES):
            try:
                self.api.remove_container(container, force=True, v=True)
            except APIError as error:
                if error.status_code == requests.codes.conflict:  # it is removing itself
                    self.api.wait(container, condition="removed", timeout=60)

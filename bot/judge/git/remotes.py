"""Submodules' addresses: what they mean, and who is shown the token."""

import os
import re
from dataclasses import dataclass, field
from urllib.parse import urlsplit

_SSH = re.compile(r"ssh://(?:[^@/]+@)?([^/:]+)(?::\d+)?/(.*)|(?:[^@/]+@)?([^/:]+):(?![:/])(.*)")


@dataclass(frozen=True)
class Remote:
    url: str
    token: str | None = field(default=None, repr=False)

    def follow(self, address: str, home: "Remote") -> "Remote":
        """Where a submodule's address leads from this repository. Only `home`'s server gets its token."""
        url = _joined(self.url, address) if address.startswith(("./", "../")) else address
        server = _server(home.url)
        ssh = _SSH.fullmatch(url)
        if home.token and server and ssh and (ssh[1] or ssh[3]).lower() == urlsplit(server).hostname:
            url = f"{server}/{ssh[2] or ssh[4]}"  # a job has a token and no key
        return Remote(url, home.token if server and _server(url) == server else None)


def without_credentials(address: str) -> str:
    return re.sub(r"(?<=://)[^/]*@", "", address)


def _server(url: str) -> str:
    match = re.match(r"https?://[\w.-]+(:\d+)?(?=/)", url)
    return match[0].lower() if match else ""


def _joined(url: str, relative: str) -> str:
    """As git does, except that no number of `..` leaves the server."""
    root = re.match(r"\w+://[^/]*/|[^/]+:|/|", url)
    start = root[0] if root else ""
    return start + os.path.normpath(f"/{url.removeprefix(start)}/{relative}").lstrip("/")

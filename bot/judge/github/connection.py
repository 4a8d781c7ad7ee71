"""Reaching GitHub: addresses, pacing, retries, and failures in words."""

import re
import time
from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

import requests
from github import Auth, Github, GithubException, RateLimitExceededException

from judge.errors import InfrastructureError, InputError
from judge.prose import code
from judge.version import __version__

T = TypeVar("T")

RETRY_PAUSES = (0, 2, 8, 20)
MAX_RATE_LIMIT_WAIT = 300
SECONDARY_LIMIT_WAIT = 60
WRITES_PER_MINUTE = 70  # GitHub allows 80
REPOSITORY = re.compile(r"[\w-][\w.-]*/(?!\.\.?$)[\w.-]+", re.ASCII)


class RefusedError(InfrastructureError):
    """GitHub said no: a missing permission, or a locked conversation."""


class MissingError(RefusedError):
    """It does not exist, or GitHub says so to a token that may not touch it."""


class UnansweredError(InfrastructureError):
    """No usable reply came, so a write may or may not have happened."""


@dataclass(frozen=True, kw_only=True)
class Site:
    repository: str
    api_url: str
    server_url: str
    token: str = field(repr=False)

    @property
    def url(self) -> str:
        return f"{self.server_url}/{self.repository}"


def find_site(repository: str, environment: Mapping[str, str], token: str = "") -> Site:
    """Either of the two addresses implies the other, so that an Enterprise token never goes to github.com."""
    if not REPOSITORY.fullmatch(repository):
        raise InputError(f"{code(repository)} is not a repository. Write it as `OWNER/REPO`.")
    token = (token or environment.get("GITHUB_TOKEN") or environment.get("GH_TOKEN", "")).strip()
    if not re.fullmatch(r"[!-~]+", token):
        raise InputError("GitHub needs a token. Set `GITHUB_TOKEN`, for example to the output of `gh auth token`.")
    api, server = (environment.get(f"GITHUB_{name}_URL", "").strip().rstrip("/") for name in ("API", "SERVER"))
    server = server or api.removesuffix("/api/v3").replace("://api.", "://", 1) or "https://github.com"
    hosted = server == "https://github.com" or server.endswith(".ghe.com")
    api = api or (server.replace("://", "://api.", 1) if hosted else f"{server}/api/v3")
    if not all(re.match(r"https?://[\w.-]+(:[0-9]{1,5})?(/|$)", url) for url in (api, server)):
        raise InputError("`GITHUB_API_URL` and `GITHUB_SERVER_URL` must be addresses that start with `https://`.")
    return Site(repository=repository, api_url=api, server_url=server, token=token)


class Connection:
    """PyGithub with our own retries: its default ones repeat a comment whose reply was lost."""

    def __init__(self, site: Site) -> None:
        self.site = site
        self.github = Github(
            auth=Auth.Token(site.token),
            base_url=site.api_url,
            user_agent=f"agent-pr-judge/{__version__}",
            timeout=30,
            per_page=100,
            lazy=True,
            retry=None,
            seconds_between_requests=None,
            seconds_between_writes=None,
        )
        self._writes: deque[float] = deque(maxlen=WRITES_PER_MINUTE)

    def call(self, request: Callable[[], T], purpose: str, permission: str, *, repeatable: bool = True) -> T:
        """Send a request, waiting out rate limits. One that got no reply is sent again only if `repeatable`."""
        pauses = iter(RETRY_PAUSES)
        while True:
            try:
                return request()
            except GithubException as error:
                wait = _rate_limit_wait(error)
                failure = _explain(error, purpose, permission) if wait is None else _limited(purpose, wait)
            except (requests.RequestException, ValueError) as error:
                wait, failure = None, _unanswered(purpose, type(error).__name__)
            except RuntimeError as error:
                raise InfrastructureError(f"Could not {purpose}: {code(str(error), 300)}.") from None
            pause = next(pauses, None)
            again = repeatable and isinstance(failure, UnansweredError) if wait is None else wait <= MAX_RATE_LIMIT_WAIT
            if pause is None or not again:
                raise failure
            time.sleep(max(pause, wait or 0))

    def write(self, request: Callable[[], T], purpose: str, permission: str, *, repeatable: bool = True) -> T:
        if len(self._writes) == WRITES_PER_MINUTE:
            time.sleep(max(0, self._writes[0] + 60 - time.monotonic()))
        self._writes.append(time.monotonic())
        return self.call(request, purpose, permission, repeatable=repeatable)

    def query(self, text: str, variables: dict[str, object], purpose: str, permission: str) -> dict[str, Any]:
        def request() -> dict[str, Any]:
            try:
                reply = self.github.requester.graphql_query(text, variables)[1]
            except GithubException as error:
                # An item of a list that the token may not see comes as null, beside an error.
                errors = _graphql_errors(error)
                if not errors or not all(_is_hidden_item(entry) for entry in errors):
                    raise
                reply = error.data
            except TypeError:
                raise ValueError("an empty reply") from None
            if not isinstance(reply.get("data"), dict):
                raise ValueError("not a GraphQL reply")
            return dict(reply["data"])

        return self.call(request, purpose, permission)


def _graphql_errors(error: GithubException) -> list[dict[str, Any]]:
    errors = error.data.get("errors", []) if isinstance(error.data, dict) else []
    return [entry for entry in errors if isinstance(entry, dict)]


def _is_hidden_item(entry: dict[str, Any]) -> bool:
    """One item of a list, or a private fork or its branch: none of these may stop the rest from being judged."""
    path = entry.get("path") or [""]
    elsewhere = path[-1] == "headRepository" or (path[-1] == "ref" and "linkedBranches" in path)
    return entry.get("type") == "FORBIDDEN" and (isinstance(path[-1], int) or elsewhere)


def _rate_limit_wait(error: GithubException) -> float | None:
    """Seconds until GitHub will listen again, if a rate limit is why it did not."""
    headers = error.headers or {}
    in_graphql = any(str(entry.get("type")).startswith("RATE_LIMIT") for entry in _graphql_errors(error))
    if error.status not in (403, 429) and not in_graphql:
        return None
    if headers.get("retry-after", "").isdigit():
        return float(headers["retry-after"])
    if headers.get("x-ratelimit-remaining") == "0" and headers.get("x-ratelimit-reset", "").isdigit():
        return max(0, int(headers["x-ratelimit-reset"]) - time.time()) + 1
    limited = in_graphql or error.status == 429 or isinstance(error, RateLimitExceededException)
    return SECONDARY_LIMIT_WAIT if limited else None


def _limited(purpose: str, wait: float) -> InfrastructureError:
    return InfrastructureError(
        f"Could not {purpose}: the token has reached GitHub's rate limit. Run again in {wait // 60 + 1:.0f} min."
    )


def _unanswered(purpose: str, cause: str) -> UnansweredError:
    return UnansweredError(f"Could not {purpose}: GitHub did not answer ({code(cause)}). Run again later.")


def _explain(error: GithubException, purpose: str, permission: str) -> InfrastructureError:
    errors = _graphql_errors(error)
    kinds = {entry.get("type") for entry in errors}
    body = error.data if isinstance(error.data, dict) else {}
    said = str(body.get("message") or next((entry.get("message") for entry in errors), "") or error.status)
    if error.status >= 500 or said.startswith("Something went wrong"):
        return _unanswered(purpose, said)
    if error.status == 401:
        return InfrastructureError(f"Could not {purpose}: GitHub rejects the token. Give one that has not expired.")
    if error.status == 403 and "locked" in said.lower():
        return RefusedError(f"Could not {purpose}: the conversation is locked. Unlock it to get the verdict there.")
    remedy = f"Give the token {permission} (in a workflow, under `permissions`)."
    if error.status == 403 or kinds & {"FORBIDDEN", "INSUFFICIENT_SCOPES"}:
        return RefusedError(f"Could not {purpose}: GitHub says {code(said)}. {remedy}")
    if error.status in (404, 410) or "NOT_FOUND" in kinds:
        return MissingError(f"Could not {purpose}: it does not exist, or is hidden. Check the name. {remedy}")
    return InfrastructureError(f"Could not {purpose}: GitHub says {code(said, 300)}.")

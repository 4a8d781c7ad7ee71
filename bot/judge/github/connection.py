"""Reaching GitHub: addresses, retries, and failures in words."""

import re
import time
from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

import requests
from github import Auth, Github, GithubException, GithubRetry, RateLimitExceededException

from judge.errors import InfrastructureError, InputError
from judge.github.queries import OPTIONAL_FIELDS
from judge.prose import code
from judge.version import __version__

T = TypeVar("T")

RETRY_PAUSES = (0, 2, 8, 20)
MAX_RATE_LIMIT_WAIT = 300
WRITES_PER_MINUTE = 70  # GitHub allows 80
REPOSITORY = re.compile(r"[\w-][\w.-]*/(?!\.\.?$)[\w.-]+", re.ASCII)


class RefusedError(InfrastructureError):
    """GitHub said no: a missing permission, or a locked conversation."""


class MissingError(RefusedError):
    """It does not exist, or the token may not see it."""


class UnansweredError(InfrastructureError):
    """No usable reply came, so a write may or may not have happened."""


class _RetryError(UnansweredError):
    """A failure that PyGithub has not retried. `wait` is the seconds until a rate limit ends."""

    def __init__(self, message: str, wait: float = 0) -> None:
        super().__init__(message)
        self.wait = wait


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


def _client(site: Site, **retried: Any) -> Github:
    retry = GithubRetry(
        total=len(RETRY_PAUSES),
        backoff_factor=2,
        allowed_methods=None,
        raise_on_status=False,
        max_rate_limit_wait=MAX_RATE_LIMIT_WAIT,
        retry_after_max=MAX_RATE_LIMIT_WAIT,
        **retried,
    )
    return Github(
        auth=Auth.Token(site.token),
        base_url=site.api_url,
        user_agent=f"agent-pr-judge/{__version__}",
        timeout=30,
        per_page=100,
        lazy=True,
        retry=retry,
        # PyGithub would wait a second after every write, and a cancelled run has only a few to set its statuses.
        seconds_between_requests=None,
        seconds_between_writes=None,
    )


class Connection:
    """PyGithub retries REST requests and waits out rate limits. Retried here is only what it cannot handle:

    a reply that breaks off, which comes after its retries, and GraphQL, which reports a rate limit with status 200
    and needs a smaller page after a time-out.
    """

    def __init__(self, site: Site) -> None:
        self.rest = _client(site, status_forcelist=[429, *range(500, 600)])
        # For a request that must not be repeated as it is: it only waits out rate limits.
        self.once = _client(site, status_forcelist=[429], connect=0, read=0, other=0)
        self.page_size = 100
        self.refused_fields: set[str] = set()
        self._writes: deque[float] = deque(maxlen=WRITES_PER_MINUTE)

    def call(self, request: Callable[[], T], purpose: str, permission: str, *, repeatable: bool = True) -> T:
        for pause in RETRY_PAUSES if repeatable else ():
            try:
                return _explained(request, purpose, permission)
            except _RetryError as error:
                time.sleep(max(pause, error.wait))
        return _explained(request, purpose, permission)

    def write(self, request: Callable[[], T], purpose: str, permission: str, *, repeatable: bool = True) -> T:
        if len(self._writes) == WRITES_PER_MINUTE:
            time.sleep(max(0, self._writes[0] + 60 - time.monotonic()))
        self._writes.append(time.monotonic())
        return self.call(request, purpose, permission, repeatable=repeatable)

    def query(self, text: str, variables: dict[str, object], purpose: str, permission: str) -> dict[str, Any]:
        """The reply's data. `$size` in the query is the page size, which halves whenever GitHub does not answer."""

        def request() -> dict[str, Any]:
            try:
                return _explained(lambda: self._query(text, variables), purpose, permission)
            except _RetryError:
                raise
            except UnansweredError as error:
                self.page_size = max(5, self.page_size // 2)
                raise _RetryError(str(error)) from None

        return self.call(request, purpose, permission)

    def _query(self, text: str, variables: dict[str, object]) -> dict[str, Any]:
        try:
            size = {"size": self.page_size} if "$size" in text else {}
            reply = self.once.requester.graphql_query(text, variables | size)[1]
        except GithubException as error:
            # PyGithub raises on any error, though the rest of the reply is good.
            errors = _graphql_errors(error)
            if not errors or not all(map(_is_harmless, errors)):
                raise
            for entry in errors:
                self.refused_fields.update([step for step in entry["path"] if step in OPTIONAL_FIELDS][-1:])
            reply = error.data
        except TypeError:
            raise ValueError("an empty reply") from None
        if not isinstance(reply.get("data"), dict):
            raise ValueError("not a GraphQL reply")
        return dict(reply["data"])


def _graphql_errors(error: GithubException) -> list[dict[str, Any]]:
    errors = error.data.get("errors", []) if isinstance(error.data, dict) else []
    return [entry for entry in errors if isinstance(entry, dict)]


def _is_harmless(entry: dict[str, Any]) -> bool:
    """A number that does not exist, an optional field that is refused, or a private fork or other item of a list."""
    path = entry.get("path") or [""]
    if entry.get("type") == "NOT_FOUND":
        return len(path) > 1
    hidden = isinstance(path[-1], int) or path[-1] == "headRepository"
    return entry.get("type") == "FORBIDDEN" and (hidden or not OPTIONAL_FIELDS.isdisjoint(path))


def _explained(request: Callable[[], T], purpose: str, permission: str) -> T:
    try:
        return request()
    except GithubException as error:
        raise _explain(error, f"Could not {purpose}:", permission) from None
    except (requests.RequestException, ValueError) as error:
        kind = UnansweredError if isinstance(error, (requests.ConnectionError, requests.Timeout)) else _RetryError
        cause = code(type(error).__name__)
        raise kind(f"Could not {purpose}: GitHub did not answer ({cause}). Run again later.") from None
    except RuntimeError as error:
        raise InfrastructureError(f"Could not {purpose}: {code(str(error), 300)}.") from None


def _explain(error: GithubException, failed: str, permission: str) -> InfrastructureError:
    errors = _graphql_errors(error)
    kinds = {str(entry.get("type")) for entry in errors}
    body = error.data if isinstance(error.data, dict) else {}
    said = str(body.get("message") or next((entry.get("message") for entry in errors), "") or error.status)
    in_graphql = any(kind.startswith("RATE_LIMIT") for kind in kinds)
    # PyGithub's retry uses up the body of a rate limit's reply, so the last one arrives with none.
    outlasted_retries = error.status == 403 and not error.data
    if in_graphql or outlasted_retries or error.status == 429 or isinstance(error, RateLimitExceededException):
        wait = _rate_limit_wait(error)
        message = f"{failed} the token has reached GitHub's rate limit. Run again in {wait // 60 + 1:.0f} min."
        return (
            _RetryError(message, wait) if in_graphql and wait <= MAX_RATE_LIMIT_WAIT else InfrastructureError(message)
        )
    if error.status >= 500 or said.startswith("Something went wrong") or "RESOURCE_LIMITS_EXCEEDED" in kinds:
        return UnansweredError(f"{failed} GitHub did not answer ({code(said)}). Run again later.")
    if error.status == 401:
        return InfrastructureError(f"{failed} GitHub rejects the token. Give one that has not expired.")
    if error.status == 403 and "locked" in said.lower():
        return RefusedError(f"{failed} the conversation is locked. Unlock it to get the verdict there.")
    remedy = f"Give the token {permission} (in a workflow, under `permissions`)."
    if error.status == 403 or kinds & {"FORBIDDEN", "INSUFFICIENT_SCOPES"}:
        return RefusedError(f"{failed} GitHub says {code(said)}. {remedy}")
    if error.status in (404, 410) or "NOT_FOUND" in kinds:
        return MissingError(f"{failed} it does not exist, or is hidden. Check the name. {remedy}")
    return InfrastructureError(f"{failed} GitHub says {code(said, 300)}.")


def _rate_limit_wait(error: GithubException) -> float:
    headers = {name.lower(): value for name, value in (error.headers or {}).items()}
    reset = headers.get("x-ratelimit-reset", "") if headers.get("x-ratelimit-remaining") == "0" else ""
    return max(0, int(reset) - time.time()) + 1 if reset.isdigit() else 60

"""Pulling an image: credentials for one registry, retries, and what to do when it fails."""

import os
import re
import time
from typing import Any

from docker.auth import resolve_index_name, resolve_repository_name
from docker.errors import APIError, DockerException

from judge.errors import InfrastructureError, InputError
from judge.prose import code
from judge.sandbox.activity import Activity

RETRY_PAUSES = (5, 15, 45)
_LIMITED = re.compile(r"toomanyrequests|too many requests|rate limit|(?:status|HTTP)\D{0,8}429\b", re.IGNORECASE)
_PASSING = re.compile(
    r"(?:status|HTTP)\D{0,8}5\d\d\b|timeout|timed out|deadline|connection reset|\bEOF\b", re.IGNORECASE
)
_LOG_IN = (
    "give the step `JUDGE_REGISTRY_USERNAME` and `JUDGE_REGISTRY_PASSWORD` (and `JUDGE_REGISTRY`, unless it is "
    "Docker Hub), or pull it first with `docker pull`."
)


def pull(api: Any, name: str, activity: Activity) -> None:
    credentials = _credentials(name)
    for pause in (*RETRY_PAUSES, 0):
        try:
            return _pull_once(api, name, credentials, activity)
        except DockerException as error:
            reason = str(error.explanation if isinstance(error, APIError) else error)
        said = reason.replace(name, "")  # the name must not be taken for the cause
        if not _LIMITED.search(said) and not _PASSING.search(said):
            break
        for _ in range(pause):
            activity.check()
            time.sleep(1)
    if _LIMITED.search(said):
        remedy = f"The registry limits pulls. Run again later, or {_LOG_IN}"
    elif _PASSING.search(said):
        remedy = "The registry does not answer. Run again later."
    else:
        remedy = f"Check the name. If it is private, {_LOG_IN}"
    raise InfrastructureError(f"Cannot get the image {code(name)}: {code(reason, 300)}. {remedy}")


def _pull_once(api: Any, name: str, credentials: dict[str, str] | None, activity: Activity) -> None:
    for progress in api.pull(name, stream=True, decode=True, auth_config=credentials):
        activity.check()
        if "error" in progress:
            raise DockerException(progress["error"])


def _credentials(image: str) -> dict[str, str] | None:
    """Only for their own registry: any base branch's settings can name an image. None leaves it to `docker login`."""
    username, password, registry = (
        os.environ.get(f"JUDGE_REGISTRY{part}", "").strip() for part in ("_USERNAME", "_PASSWORD", "")
    )
    if not password:  # GitHub gives a fork's run empty secrets
        return None
    if not username:
        raise InputError("`JUDGE_REGISTRY_PASSWORD` is set without `JUDGE_REGISTRY_USERNAME`. Give both.")
    ours = resolve_index_name(registry.lower() or "docker.io") == resolve_repository_name(image)[0].lower()
    return {"username": username, "password": password} if ours else None

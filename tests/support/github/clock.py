"""Retries without the waiting."""

import time
from types import SimpleNamespace


def skip_pauses(monkeypatch):
    """Returns the list of seconds that the judge would have slept."""
    slept = []
    clock = SimpleNamespace(time=time.time, monotonic=time.monotonic, sleep=slept.append)
    for module in ("comments", "connection", "fetching"):
        monkeypatch.setattr(f"judge.github.{module}.time", clock)
    monkeypatch.setattr("urllib3.util.retry.time", clock)  # PyGithub's retries
    return slept

"""One set of names for flags, Action inputs and the settings file."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any

from judge.errors import InputError
from judge.prose import code
from judge.settings.github import GitHubSettings
from judge.settings.leaderboard import LeaderboardSettings
from judge.settings.ranking import RankSettings
from judge.settings.running import RunSettings
from judge.settings.sandbox import SandboxSettings
from judge.settings.values import Trust, known


@dataclass(frozen=True, kw_only=True)
class Settings(RunSettings, SandboxSettings, RankSettings, GitHubSettings, LeaderboardSettings):
    """Every setting, with its default."""


OPTIONS = {entry.name.replace("_", "-"): entry for entry in fields(Settings)}


def needing(trust: Trust) -> tuple[str, ...]:
    """The names of the fields that need at least this much trust."""
    return tuple(entry.name for entry in fields(Settings) if entry.metadata["trust"] >= trust)


def apply(settings: Settings, given: Mapping[str, object], source: str) -> Settings:
    """`settings` with what `source` gives laid over it. An empty value counts as not given."""
    values: dict[str, Any] = {}
    for word, value in given.items():
        try:
            name = known(word, OPTIONS, "a setting")
        except InputError as error:
            raise InputError(f"In {source}: {error}") from None
        entry = OPTIONS[name]
        if entry.name in values:
            raise InputError(f"In {source}: {code(name)} is given twice. Keep one.")
        if value is None or (isinstance(value, str) and not value.strip()):
            continue
        try:
            values[entry.name] = entry.metadata["parse"](value)
        except InputError as error:
            raise InputError(f"In {source}, {code(name)}: {error}") from None
    return replace(settings, **values)

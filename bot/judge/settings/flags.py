"""Settings spelt as flags, for the command that reproduces a verdict."""

from collections.abc import Collection, Iterable
from dataclasses import Field, fields
from typing import Any

from judge.errors import InputError
from judge.settings import OPTIONS, Settings
from judge.types.contest import Answer


def reproduce_flags(
    settings: Settings, in_file: Settings, groups: Collection[type] = (Settings,), without: Collection[str] = ()
) -> list[str]:
    """The words that give `settings` again, for a command that reads `in_file` and has flags for `groups`."""
    accepted = {entry.name for group in groups for entry in fields(group) if entry.metadata["reproduced"]}
    usual = {key for key, default in vars(Settings()).items() if default == vars(settings)[key] == vars(in_file)[key]}
    wanted = accepted - usual
    return as_flags(settings, (name for name, entry in OPTIONS.items() if entry.name in wanted and name not in without))


def as_flags(settings: Settings, names: Iterable[str]) -> list[str]:
    """The words that give these settings, whatever the defaults."""
    return [word for name in names for word in _flag(name, OPTIONS[name], getattr(settings, OPTIONS[name].name))]


def _flag(name: str, entry: Field[Any], value: object) -> list[str]:
    """Nothing for a value that only the file can hold, such as a label with a comma: the command reads the file too."""
    if isinstance(value, bool):
        return [f"--{name}" if value else f"--no-{name}"]
    text = entry.metadata["spell"](value) if entry.metadata["spell"] else ""
    try:
        if not text or entry.metadata["parse"](text) != value:
            return []
    except InputError:
        return []
    return [f"--{name}={text}"] if text.startswith("-") else [f"--{name}", text]


def answer_flags(answers: Iterable[Answer]) -> list[str]:
    return [word for each in answers for word in ("--answer", f"{each.question}={each.option}")]

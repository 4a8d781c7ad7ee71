"""Turning what people type, in a flag, an input or the settings file, into values."""

import math
import re
from collections.abc import Callable, Iterable
from dataclasses import field
from enum import IntEnum
from typing import Any, TypeVar

from judge.errors import InputError
from judge.prose import code, listing, suggestion

T = TypeVar("T")
Parser = Callable[[object], T]


class Trust(IntEnum):
    """Whose settings file may give a setting. A flag or a workflow's input always may."""

    ANY_BASE = 0
    DEFAULT_BRANCH = 1  # whoever can push a branch can make it a base, and so write its settings
    OWN_REPOSITORY = 2  # reaches the machine or its secrets: the default branch's, and never in `judge issue`


def as_text(value: Any) -> str:
    """A value as people would type it."""
    if isinstance(value, dict):
        value = tuple(f"{name}={as_text(item)}" for name, item in value.items())
    if isinstance(value, tuple):
        return ",".join(value) or ","  # an empty flag would count as not given
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value)


def option(
    default: T,
    parse: Parser[T],
    about: str,
    *,
    spell: Callable[[T], str] | None = as_text,
    trust: Trust = Trust.ANY_BASE,
    reproduced: bool = True,
) -> T:
    """Declare a setting.

    `parse` gets text, or lists and mappings of text, and raises `InputError`. `spell` turns a value back into a flag's
    text; without it there is no flag. `reproduced` puts it in the command that reproduces a verdict.
    """
    metadata = {"parse": parse, "about": about, "spell": spell, "trust": trust, "reproduced": reproduced}
    return field(default_factory=lambda: default, metadata=metadata)


def key(word: str) -> str:
    """`Min Score`, `min-score` and `min_score` are one key."""
    return re.sub(r"[\s_-]+", "_", word.strip().lower())


def known(word: str, choices: Iterable[str], what: str) -> str:
    """The choice that `word` spells, whatever its letter case and separators."""
    spellings = {key(choice): choice for choice in choices}
    if key(word) not in spellings:
        raise InputError(f"{code(word)} is not {what}. {suggestion(word.lower(), spellings.values())}")
    return spellings[key(word)]


def text(value: object) -> str:
    if not isinstance(value, str):
        raise InputError("Expected text, not a list or mapping.")
    if "\0" in value:
        raise InputError("It holds a NUL character.")
    return value.replace("\r\n", "\n").strip()


def command(value: object) -> str:
    """A shell command, or a list of them of which each must succeed."""
    return " && ".join(map(text, value)) if isinstance(value, list) else text(value)


def words(value: object) -> tuple[str, ...]:
    """A list, or text split at commas and line ends."""
    items = map(text, value if isinstance(value, list) else re.split(r"[,\n]", text(value)))
    return tuple(item for item in items if item)


def choice(*choices: str) -> Parser[str]:
    return lambda value: known(text(value), choices, f"one of {listing([code(c) for c in choices], len(choices))}")


def boolean(value: object) -> bool:
    return known(text(value), ("true", "false", "yes", "no", "on", "off"), "true or false") in ("true", "yes", "on")


def number(low: float, high: float) -> Parser[float]:
    def parse(value: object) -> float:
        try:
            result = float(text(value))
        except ValueError:
            result = math.nan
        if not low <= result <= high:
            raise InputError(f"{code(text(value))} is not a number from {low:g} to {high:g}.")
        return result

    return parse


def integer(low: int, high: int) -> Parser[int]:
    def parse(value: object) -> int:
        result = number(low, high)(value)
        if not result.is_integer():
            raise InputError(f"{code(text(value))} is not a whole number.")
        return int(result)

    return parse


def pairs(value: object) -> dict[str, object]:
    """A mapping, or `a=1, b=2` with `=` or `:`, split at commas, semicolons and line ends."""
    if isinstance(value, dict):
        return dict(value)
    items = value if isinstance(value, list) else re.split(r"[,;\n]", text(value).strip("{}"))
    result: dict[str, object] = {}
    for item in filter(None, map(text, items)):
        match = re.fullmatch(r"([^=:]+)[=:](.*)", item)
        if not match:
            raise InputError(f"{code(item)} is not of the form `name=value`.")
        name = match[1].strip(" \t\"'")
        if name in result:
            raise InputError(f"{code(name)} is given twice.")
        result[name] = match[2].strip()
    return result

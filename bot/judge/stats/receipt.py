"""What every result carries, and the checks that its inputs share."""

import hashlib
from dataclasses import dataclass
from numbers import Integral

import msgspec

from judge.errors import InputError
from judge.prose import code

MAX_TASKS = 1_000_000
SCOPE = "This describes these tasks only, not how a system would do on others."


@dataclass(frozen=True, kw_only=True)
class Receipt:
    """A stored format: add fields, never rename or remove one. The last three are None where nothing is drawn."""

    schema_version: int = 1
    method: str
    scope: str = SCOPE
    digest: str
    n: int  # tasks
    confidence: float | None = None
    resamples: int | None = None
    seed: int | None = None


def digest(data: object) -> str:
    """Of the values as compact JSON, so it does not depend on how their file was saved."""
    return f"sha256:{hashlib.sha256(msgspec.json.encode(data)).hexdigest()}"


def whole(value: object, place: str, low: int, high: int, why: str = "") -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise InputError(f"{place} is {code(str(value), 40)}; it must be a whole number from {low:,} to {high:,}{why}.")
    return int(value)


def check_size(tasks: int, place: str, most: int = MAX_TASKS) -> None:
    if not tasks:
        raise InputError(f"{place} is empty. Give at least one task.")
    if tasks > most:
        raise InputError(f"{place} has {tasks:,} tasks; the limit is {most:,}.")

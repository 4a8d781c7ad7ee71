"""Whether a result is the expected one. Results arrive as plain data, so a solution cannot bring its own `==`."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from judge.problems.types import Case

MAX_PAIRINGS = 1_000_000


@dataclass(frozen=True, repr=False, eq=False)
class Foreign:
    """Something that JSON has no form for. It equals nothing."""

    description: str

    def __repr__(self) -> str:
        return f"<{self.description}>"


def _hashable(value: Any) -> Any:
    return (
        tuple(map(_hashable, value))
        if isinstance(value, list)
        else frozenset(value)
        if isinstance(value, set)
        else value
    )


def decode(value: Any) -> Any:
    """The value that the harness described. Tuples have become lists."""
    if isinstance(value, list):
        return [decode(item) for item in value]
    if not isinstance(value, dict):
        return value
    [(tag, content)] = value.items()
    if tag == "int":
        return int(content, 16)
    if tag == "bytes":
        return bytes.fromhex(content)
    if tag == "dict":
        return {_hashable(decode(key)): decode(item) for key, item in content}
    return {_hashable(decode(item)) for item in content} if tag == "set" else Foreign(str(content))


def _same_number(actual: float, expected: float, tolerance: float) -> bool:
    if actual == expected or (isinstance(actual, int) and isinstance(expected, int)):
        return actual == expected
    try:
        # A whole number is wanted exactly, however large: rounding may not move it to its neighbour.
        relative = tolerance if isinstance(expected, float) else 0
        both_nan = math.isnan(actual) and math.isnan(expected)
        return both_nan or math.isclose(actual, expected, rel_tol=relative, abs_tol=tolerance)
    except OverflowError:
        return False


def same(actual: Any, expected: Any, tolerance: float) -> bool:
    if type(expected) in (int, float):
        return type(actual) in (int, float) and _same_number(actual, expected, tolerance)
    if isinstance(expected, list | tuple):
        return (
            isinstance(actual, list | tuple)
            and len(actual) == len(expected)
            and all(same(ours, theirs, tolerance) for ours, theirs in zip(actual, expected, strict=True))
        )
    if isinstance(expected, dict):
        return (
            isinstance(actual, dict)
            and actual.keys() == expected.keys()
            and all(same(actual[key], expected[key], tolerance) for key in expected)
        )
    if isinstance(expected, set | frozenset):
        return isinstance(actual, set | frozenset) and _same_items(list(actual), list(expected), tolerance)
    return type(actual) is type(expected) and bool(actual == expected)


def _order(value: Any) -> tuple[Any, ...]:
    """A key that sorts values of any type, and brings nearly equal ones together."""
    if type(value) in (int, float):
        return (0, value) if value == value else (1,)
    if isinstance(value, list | tuple):
        return 2, tuple(map(_order, value))
    if isinstance(value, dict):
        return 3, tuple(sorted((repr(key), _order(item)) for key, item in value.items()))
    return 4, repr(value)


def _same_items(actual: Sequence[Any], expected: Sequence[Any], tolerance: float) -> bool:
    ours, theirs = sorted(actual, key=_order), sorted(expected, key=_order)
    if len(ours) != len(theirs) or same(ours, theirs, tolerance):
        return len(ours) == len(theirs)
    # Rounding can swap two items whose first fields are nearly equal, so those without an exact twin seek a near one.
    twins = Counter(map(_order, ours)) & Counter(map(_order, theirs))
    ours, theirs = _without(ours, twins.copy()), _without(theirs, twins)
    if len(ours) ** 2 > MAX_PAIRINGS:
        return False
    for item in ours:
        partner = next((index for index, other in enumerate(theirs) if same(item, other, tolerance)), None)
        if partner is None:
            return False
        del theirs[partner]
    return True


def _without(items: Sequence[Any], twins: Counter[tuple[Any, ...]]) -> list[Any]:
    left = []
    for item in items:
        twins[key := _order(item)] -= 1
        if twins[key] < 0:
            left.append(item)
    return left


def matches(actual: Any, case: Case) -> bool:
    if case.any_order and isinstance(case.expected, list | tuple) and isinstance(actual, list | set):
        return _same_items(list(actual), case.expected, case.tolerance)
    return same(actual, case.expected, case.tolerance)


def first_difference(actual: Any, expected: Any, tolerance: float) -> str:
    """Where two long values part, such as `[7]['id']`; empty if they differ as a whole."""
    keys: Sequence[Any] = ()
    if isinstance(actual, list) and isinstance(expected, list | tuple):
        keys = range(min(len(actual), len(expected)))
    elif isinstance(actual, dict) and isinstance(expected, dict):
        keys = [key for key in expected if key in actual]
    for key in keys:
        if not same(actual[key], expected[key], tolerance):
            return f"[{key!r}]{first_difference(actual[key], expected[key], tolerance)}"
    return ""

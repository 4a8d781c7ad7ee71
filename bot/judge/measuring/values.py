"""Describing live values without running their code, and growing a call's arguments."""

from __future__ import annotations

from collections import deque
from contextlib import suppress
from copy import copy
from itertools import islice
from typing import Any, Sequence

from .scaling import Style, scale
from .shapes import Shape, is_number, shape_of

OPAQUE = "…"
_SCALARS = (type(None), bool, float, str, bytes, range)
_SEQUENCES = (list, tuple, set, frozenset, deque, range)
_MAX_DEPTH = 4


def described(value: Any, most: int, depth: int = 0) -> str:
    """Like `repr` for plain data, with at most `most` items of each collection. Any other object is OPAQUE."""
    kind = type(value)
    if kind in _SCALARS or kind is int:
        return hex(value) if kind is int and value.bit_length() > 256 else repr(value)
    if depth == _MAX_DEPTH or kind not in (dict, *_SEQUENCES):
        return OPAQUE
    parts = [described(item, most, depth + 1) for item in islice(value, most)]
    if kind is dict:
        parts = [f"{key}: {described(item, most, depth + 1)}" for key, item in zip(parts, value.values())]
    opening, closing = "()" if kind is tuple else "[]" if kind in (list, deque) else "{}"
    shown = sorted(parts) if kind in (set, frozenset) else parts
    return opening + ", ".join(shown + [OPAQUE] * (len(value) > most)) + closing


def growing(arguments: Sequence[Any]) -> list[int]:
    """Which arguments grow: every collection; without one the longest text; without that the largest count."""
    places = range(len(arguments))
    collections = [at for at in places if type(arguments[at]) in (dict, *_SEQUENCES) and arguments[at]]
    texts = [at for at in places if type(arguments[at]) in (str, bytes) and len(arguments[at]) > 1]
    counts = [at for at in places if type(arguments[at]) is int and arguments[at] > 1]
    longest = sorted(texts, key=lambda at: -len(arguments[at]))[:1]
    return collections or longest or sorted(counts, key=lambda at: -arguments[at])[:1]


def grown(value: Any, size: int, style: Style) -> Any:
    """A value of the same kind with `size` items."""
    kind = type(value)
    if kind is int:
        return size
    if kind is range:
        return range(value.start, value.start + size * value.step, value.step)
    if kind is bytes:
        return (value * size)[:size]
    factor = size / len(value)
    if kind is str:
        # Whole copies of a short text keep its syntax, as far as anything does.
        factor = size / 10 * max(1, round(10 / len(value))) if style is Style.TILED and len(value) < 40 else factor
        return scale(value, Shape.TEXT, factor, style)
    if kind is dict:
        return scale(value, Shape.GRAPH if shape_of([value]) is Shape.GRAPH else Shape.MAPPING, factor, style)
    items = list(value)
    more = scale(items, Shape.NUMBERS if all(map(is_number, items)) else Shape.ITEMS, factor, style)
    return kind(map(_its_own, more))


def _its_own(item: Any) -> Any:
    """An object that stood in a list many times would have every change made to it that often."""
    with suppress(Exception):
        return item if type(item) in (int, *_SCALARS) else copy(item)
    return item

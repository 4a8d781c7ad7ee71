"""Counts the steps of instrumented code. Nothing here reads a clock."""

from __future__ import annotations

import operator
import sys
from collections import deque

from . import prices
from .instrument import PREFIX
from .prices import COLLECTIONS, SIZED, WORD, bulk, size

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

# Effort stands in for time. A step of the code's own is 1, and one inside a built-in far less.
BUILTIN_EFFORT = 1 / 16
HOOKS = ("tick", "offer", "call", "operate", "search", "copy", "shift", "append", "extend", "consume", "text")
HASHED: tuple[type[Any], ...] = (set, frozenset, dict, range, type({}.keys()), type({}.items()))


class Exhausted(BaseException):
    """The call has used all the effort that it may."""


class Shifting:
    """Stands in for a list while items are deleted or a slice is replaced, which moves all that follows."""

    def __init__(self, meter: Meter, site: int, items: list[Any]) -> None:
        self.meter, self.site, self.items = meter, site, items

    def _from(self, index: Any) -> int:
        start = index.indices(len(self.items))[0] if isinstance(index, slice) else index % (len(self.items) or 1)
        return len(self.items) - start

    def __getitem__(self, index: Any) -> Any:
        return self.items[index]

    def __delitem__(self, index: Any) -> None:
        self.meter.charge(self.site, self._from(index))
        del self.items[index]

    def __setitem__(self, index: Any, values: Any) -> None:
        values, before, tail = list(values), len(self.items), self._from(index)
        self.items[index] = values
        self.meter.charge(self.site, len(values) + (tail if len(self.items) != before else 0))


class Meter:
    """The hooks that instrumented code calls, and their counts, by site."""

    def __init__(self, sites: list[dict[str, Any]]) -> None:
        self.sites = sites
        self.hooks = {PREFIX + name: getattr(self, name) for name in HOOKS}
        self.latest: list[tuple[Any, Any]] = [(None, None)] * len(sites)
        self.reset(float("inf"))

    def reset(self, effort: float) -> None:
        """Start counting anew, with this much effort allowed."""
        self.left = effort
        self.steps = [0.0] * len(self.sites)
        self.offered = [0] * len(self.sites)
        self.unpriced: dict[str, int] = {}

    def is_left_alone(self, function: Any) -> bool:
        """Whether a call is not charged for, as when the function counts its own work."""
        raise NotImplementedError

    def spend(self, effort: float) -> None:
        self.left -= effort
        if self.left < 0:
            raise Exhausted

    def charge(self, site: int, steps: float) -> None:
        self.steps[site] += steps
        self.spend(steps * BUILTIN_EFFORT)

    def tick(self, site: int) -> bool:
        self.steps[site] += 1
        self.left -= 1
        if self.left < 0:
            raise Exhausted
        return True

    def offer(self, site: int, items: Any) -> Any:
        """Note how many turns a loop would take if nothing ended it early."""
        inner = items
        while type(inner) in (enumerate, zip) and inner.__reduce__()[1]:
            inner = inner.__reduce__()[1][0]
        if type(inner).__module__ == "builtins":
            self.offered[site] += operator.length_hint(inner)
        return items

    def _counted(self, site: int, items: Iterator[Any]) -> Iterator[Any]:
        for item in items:
            self.tick(site)
            yield item

    def _watched(self, site: int, value: Any) -> Any:
        """An iterator that counts what is drawn from it; any other value as it is."""
        return self._counted(site, value) if hasattr(type(value), "__next__") else value

    def consume(self, site: int, items: Any) -> Any:
        self.charge(site, size(items))
        return self._watched(site, items)

    def search(self, site: int, items: Any) -> Any:
        return items if isinstance(items, HASHED) else self.consume(site, items)

    def copy(self, site: int, result: Any) -> Any:
        if isinstance(result, COLLECTIONS):
            self.charge(site, len(result))
        return result

    def shift(self, site: int, items: Any) -> Any:
        return Shifting(self, site, items) if isinstance(items, (list, deque)) else items  # type: ignore[arg-type]

    def text(self, site: int, result: str) -> str:
        """Assembling one string, such as a message, is one step. Doing so again and again pays for each copy."""
        self.charge(site, len(result) if self.steps[site] and len(result) > WORD else 1)
        return result

    def extend(self, site: int, addition: Any) -> Any:
        if type(addition) is int:
            return addition
        return self.text(site, addition) if type(addition) is str else self.consume(site, addition)

    def append(self, site: int, left: Any, right: Any) -> Any:
        """`text = text + more`, which CPython does in place."""
        return left + self.extend(site, right) if type(left) is str else self.operate(site, "add", left, right)

    def operate(self, site: int, name: str, left: Any, right: Any) -> Any:
        if type(left) is int and type(right) is int:
            if name in ("mul", "imul", "pow", "lshift"):
                self._arithmetic(site, name, left, right)
        elif name == "add" and type(left) is str:
            return self.text(site, left + right)
        elif isinstance(left, SIZED) or isinstance(right, SIZED):
            self.charge(site, _operator_steps(name, left, right))
        return getattr(operator, name)(left, right)

    def _arithmetic(self, site: int, name: str, left: int, right: int) -> None:
        """Arithmetic is one step, as in the textbooks. Huge numbers only take effort, which ends the series."""
        bits = left.bit_length() + right.bit_length()
        if name == "pow":
            bits = left.bit_length() * right
            self.steps[site] += right.bit_length()
        elif name == "lshift":
            bits = right
        if bits > 4096:
            self.spend(bits / 128)

    def call(self, site: int, function: Any) -> Any:
        """The function, made to charge for its work unless it counts its own."""
        if self.latest[site][0] is not function:
            self.latest[site] = function, self._charging(site, function)
        return self.latest[site][1]

    def _charging(self, site: int, function: Any) -> Any:
        if self.is_left_alone(function):
            return function
        price, owner = prices.look_up(function)
        name = getattr(function, "__name__", type(function).__name__)
        if price and prices.is_free(price) and name not in prices.LAZY:
            return function

        def charged(*arguments: Any, **options: Any) -> Any:
            given = [
                self._charging(site, value) if name in prices.LAZY and callable(value) else value for value in arguments
            ]
            if price is None:
                self.unpriced[name] = max(self.unpriced.get(name, 0), *map(_extent, (owner, *arguments)))
                return function(*arguments, **options)
            if callable(options.get("key")):
                options["key"] = self._charging(site, options["key"])
            result = function(*(self._watched(site, value) for value in given), **options)
            unbound = owner is None and hasattr(function, "__objclass__")
            self.charge(site, price(given[0], given[1:], result) if unbound else price(owner, given, result))
            return result

        return charged


def _extent(value: Any) -> int:
    """How large an argument is to a function whose cost is unknown."""
    if isinstance(value, int):
        return min(abs(value), sys.maxsize)
    return len(value) if hasattr(type(value), "__len__") else 0


def _operator_steps(name: str, left: Any, right: Any) -> int:
    if name in ("mul", "imul"):
        times, items = (left, right) if isinstance(left, int) else (right, left)
        return max(0, times) * size(items) if isinstance(times, int) else 0
    if name in ("eq", "ne", "le", "ge", "and_"):
        return min(bulk(left), bulk(right))
    return size(left) if name == "sub" else size(left) + size(right)

"""What a call into Python's own code costs, in steps, at its worst for arguments of that size."""

from __future__ import annotations

from collections import deque
from math import log2

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

    # Given a method's owner (or None), the arguments and the result.
    Price = Callable[[Any, Sequence[Any], Any], float]

# Text this short counts as one value, as a number does: writing out n numbers is O(n).
WORD = 24
COLLECTIONS = (list, str, tuple, dict, set, frozenset, deque, bytes, bytearray)
SIZED: tuple[type[Any], ...] = (*COLLECTIONS, range, type({}.keys()), type({}.values()), type({}.items()))


def size(value: Any) -> int:
    return len(value) if isinstance(value, SIZED) else 0


def bulk(value: Any) -> int:
    """The size with what is nested inside, judged by the first item."""
    if isinstance(value, (list, tuple)) and value and isinstance(value[0], (list, tuple, dict)):
        return len(value) * max(1, bulk(value[0]))
    return size(value)


def _sorting(count: int) -> float:
    return count * log2(count + 1)


def _free(owner: Any, arguments: Sequence[Any], result: Any) -> float:
    return 0


def _reads(owner: Any, arguments: Sequence[Any], result: Any) -> float:
    return sum(map(size, arguments))


def _scans(owner: Any, arguments: Sequence[Any], result: Any) -> float:
    return size(owner) + sum(map(size, arguments))


def _finds(owner: Any, arguments: Sequence[Any], result: Any) -> float:
    """A search that resumes where the last one ended pays only for the distance that it covers."""
    if len(arguments) < 2 or not isinstance(arguments[1], int):
        return size(owner)
    return max(1, (result if isinstance(result, int) and result >= 0 else size(owner)) - arguments[1])


def _matches(owner: Any, arguments: Sequence[Any], result: Any) -> float:
    start = arguments[1] if len(arguments) > 1 and isinstance(arguments[1], int) else 0
    if start:
        return max(1, result.end() - start if result else 1)
    return sum(map(size, arguments))


def _shifts(owner: Any, arguments: Sequence[Any], result: Any) -> float:
    index = arguments[0] if arguments else -1
    return max(0, len(owner) - index) if index >= 0 else min(-index, len(owner))


def _joins(owner: Any, arguments: Sequence[Any], result: Any) -> float:
    items = size(arguments[0])
    return len(result) if items and len(result) > items * WORD else items


def _sums(owner: Any, arguments: Sequence[Any], result: Any) -> float:
    """Adding lists copies the total so far at each step."""
    return size(arguments[0]) + (size(arguments[0]) or size(result)) * size(result) / 2


def _selects(owner: Any, arguments: Sequence[Any], result: Any) -> float:
    return max(size(arguments[-1]), len(result)) * log2(len(result) + 2)


def _ranks(owner: Any, arguments: Sequence[Any], result: Any) -> float:
    return len(owner) * log2(len(result) + 2)


def _magnitude(value: Any) -> int:
    return abs(value) if isinstance(value, int) else 0


def _table(*rows: tuple[str, str, Price]) -> dict[tuple[str, str], Price]:
    return {(home, name): price for homes, names, price in rows for home in homes.split() for name in names.split()}


# By module or type, then name; `*` stands for every other name there.
PRICES = _table(
    ("builtins", "abs bin bool callable chr divmod enumerate filter float format getattr hasattr hex id int", _free),
    ("builtins", "isinstance issubclass iter len map next object oct ord print range reversed round setattr", _free),
    ("builtins", "slice super type zip complex locals globals vars", _free),
    ("builtins", "all any bytearray bytes dict frozenset hash list set tuple", _reads),
    ("builtins", "max min", lambda _, arguments, __: size(arguments[0]) if len(arguments) == 1 else 0),
    ("builtins", "str repr", lambda _, given, __: bulk(given[0]) if given and type(given[0]) is not str else 0),
    ("builtins", "sum", _sums),
    ("builtins", "sorted", lambda _, __, result: _sorting(len(result))),
    ("builtins", "pow", lambda _, arguments, __: log2(_magnitude(arguments[1]) + 1)),
    ("int float Match itertools operator time typing dataclasses sys", "*", _free),
    ("dict list set deque", "append appendleft popleft add discard get setdefault popitem clear", _free),
    ("dict", "keys values items pop move_to_end elements __getitem__ __contains__", _free),
    ("dict list set deque", "extend extendleft update subtract fromkeys difference_update", _reads),
    ("set frozenset", "pop remove __contains__", _free),
    ("set frozenset", "issuperset isdisjoint", _reads),
    ("deque", "pop", _free),
    ("deque", "rotate", lambda owner, given, _: min(len(owner), _magnitude(given[0])) if given else 0),
    ("list tuple str", "__getitem__", _free),
    ("dict list tuple str set", "__setitem__ __len__ __iter__ __getattribute__ __setattr__", _free),
    ("dict", "__delitem__", _free),
    ("list", "pop insert", _shifts),
    ("list", "sort", lambda owner, _, __: _sorting(len(owner))),
    ("dict", "most_common", _ranks),
    ("list tuple str bytes", "index find", _finds),
    ("str bytes", "startswith endswith", _reads),
    ("str bytes", "join", _joins),
    ("str", "format format_map", _free),
    ("list tuple str bytes bytearray dict set frozenset deque", "*", _scans),
    ("collections", "Counter OrderedDict defaultdict deque", _reads),
    ("collections", "namedtuple", _free),
    ("functools", "reduce", _reads),
    ("functools", "cache cmp_to_key lru_cache partial wraps", _free),
    ("heapq", "heappush heappop heappushpop heapreplace", lambda _, given, __: log2(len(given[0]) + 2)),
    ("heapq", "heapify", _reads),
    ("heapq", "merge", _free),
    ("heapq", "nlargest nsmallest", _selects),
    ("bisect", "bisect bisect_left bisect_right", lambda _, given, __: log2(len(given[0]) + 2)),
    ("bisect", "insort insort_left insort_right", lambda _, given, __: len(given[0])),
    ("math", "factorial comb perm", lambda _, given, __: _magnitude(given[-1])),
    ("math", "gcd lcm", lambda _, given, __: log2(min(map(_magnitude, given), default=0) + 1)),
    ("math", "*", _reads),
    ("statistics", "median median_low median_high", lambda _, given, __: _sorting(size(given[0]))),
    ("statistics", "mean fmean mode stdev pstdev variance pvariance", _reads),
    ("copy", "copy", _reads),
    ("copy json", "deepcopy dumps loads", lambda _, given, __: bulk(given[0])),
    ("Random", "shuffle", _reads),
    ("Random", "sample choices", lambda _, __, result: len(result)),
    ("Random", "choice randint random randrange seed uniform", _free),
    ("Pattern", "match search", _matches),
    ("re Pattern", "*", _reads),
)
LAZY = frozenset({"map", "filter", "reduce", "accumulate", "starmap"})  # they call their function argument


def is_free(price: Price) -> bool:
    return price is _free


def look_up(function: Any) -> tuple[Price | None, Any]:
    """The price of a callable, if it is known, and the object that it is bound to."""
    name = getattr(function, "__name__", "")
    owner = getattr(function, "__self__", None)
    if isinstance(function, type) and issubclass(function, BaseException):
        return _free, None
    if hasattr(function, "__objclass__"):
        homes = [function.__objclass__.__name__]
    elif owner is None or type(owner).__name__ == "module":
        homes = [(getattr(function, "__module__", "") or "").lstrip("_")]
        owner = None
    else:
        homes = [kind.__name__ for kind in (owner if isinstance(owner, type) else type(owner)).__mro__]
    for home in homes:
        price = PRICES.get((home, name)) or PRICES.get((home, "*"))
        if price:
            return price, owner
    return None, owner

"""Making a value several times larger while it stays the same kind of value."""

from __future__ import annotations

import math
import random
import string
from collections.abc import Callable, Iterator, Sequence
from enum import Enum, auto
from typing import Any

from .shapes import Shape, children, is_number

# A long run of letters without case, for text that needs more distinct characters than an alphabet has.
_SPARE_LETTERS = 0x4E00
_SPARE_COUNT = 0x5000


class Style(Enum):
    FRESH = auto()  # new values, in the same order and with the same share of distinct ones
    STRETCHED = auto()  # abc becomes aabbcc, which keeps palindromes, nesting and common prefixes
    TILED = auto()  # abc becomes abcabc
    RISING = auto()
    FALLING = auto()
    UNIFORM = auto()
    DISTINCT = auto()


def _copies(items: Sequence[Any], factor: float) -> Iterator[tuple[Any, int]]:
    """Each item in order, about `factor` times, with the number of the copy."""
    length = max(1, round(len(items) * factor)) if items else 0
    for position in range(length):
        index = position * len(items) // length
        yield items[index], position - math.ceil(index * length / len(items))


def _repeated(items: Sequence[Any], factor: float, style: Style) -> list[Any]:
    stretched = [item for item, _ in _copies(items, factor)]
    if style is Style.TILED:
        return [items[position % len(items)] for position in range(len(stretched))]
    return stretched[:1] * len(stretched) if style is Style.UNIFORM else stretched


def _ordered_like(original: Sequence[Any], items: list[Any], style: Style, key: Callable[[Any], Any]) -> list[Any]:
    keys = [key(item) for item in original]
    if style is Style.RISING or (style is not Style.FALLING and keys == sorted(keys)):
        return sorted(items, key=key)
    if style is Style.FALLING or keys == sorted(keys, reverse=True):
        return sorted(items, key=key, reverse=True)
    random.Random(len(items)).shuffle(items)
    if list(original) == list(reversed(original)):
        items[(len(items) + 1) // 2 :] = reversed(items[: len(items) // 2])
    return items


def _is_fresh(style: Style) -> bool:
    return style in (Style.FRESH, Style.RISING, Style.FALLING, Style.DISTINCT)


def _suffix(copy: int) -> str:
    """Of one length for every copy, so that words do not grow with their number."""
    return "".join(string.ascii_lowercase[copy // 26**place % 26] for place in (2, 1, 0))


def renamed(name: Any, copy: int, span: int) -> Any:
    """A key's twin in a later copy."""
    if not copy:
        return name
    if isinstance(name, str):
        return str(int(name) + copy * span) if name.isdecimal() and len(name) < 10 else name + _suffix(copy)
    return name + copy * span if is_number(name) else name


def _numbers(values: list[Any], factor: float, style: Style) -> list[Any]:
    if not _is_fresh(style):
        return _repeated(values, factor, style)
    times = math.ceil(factor)
    grown = [value * times + copy for value, copy in _copies(values, factor)]
    if style is Style.DISTINCT:
        grown = [value + position for position, value in enumerate(sorted(grown))]
    return _ordered_like(values, grown, style, lambda value: value)


def _letter(char: str, copy: int) -> str:
    return chr(_SPARE_LETTERS + (ord(char) * 521 + copy) % _SPARE_COUNT) if copy and char.isalpha() else char


def _text(text: str, factor: float, style: Style) -> str:
    if not _is_fresh(style):
        return "".join(_repeated(text, factor, style))
    if " " in text.strip():
        return " ".join(_items(text.split(), factor, style))
    letters = [_letter(char, copy) for char, copy in _copies(text, factor)]
    if style is Style.DISTINCT:
        return "".join(_letter("a", position + 1) for position in range(len(letters)))
    return "".join(_ordered_like(text, letters, style, ord) if text.isalpha() else letters)


def _leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, (list, tuple, dict)):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _leaves(item)
    else:
        yield value


def _span(value: Any) -> int:
    numbers = [leaf for leaf in _leaves(value) if is_number(leaf)]
    return math.ceil(max(numbers) - min(numbers)) if numbers else 0


def _shifted(value: Any, copy: int, span: int, rename: bool) -> Any:
    if type(value) in (list, tuple):
        return type(value)(_shifted(item, copy, span, rename) for item in value)
    if isinstance(value, dict):
        return {key: _shifted(item, copy, span, rename) for key, item in value.items()}
    if isinstance(value, str):
        return value + _suffix(copy) if rename else value
    return renamed(value, copy, span)


def _sort_key(item: Any) -> list[tuple[bool, Any]]:
    return [(is_number(leaf), leaf if is_number(leaf) else str(leaf)) for leaf in _leaves(item)]


def _items(items: list[Any], factor: float, style: Style) -> list[Any]:
    """Copies of records lie one after another, so that intervals, timestamps and edges keep their meaning."""
    if style in (Style.STRETCHED, Style.UNIFORM):
        return _repeated(items, factor, style)
    fresh = _is_fresh(style)
    # Tiled copies touch, which keeps a graph connected. Fresh ones are apart.
    span = _span(items) + fresh
    tiles = _repeated(items, factor, Style.TILED)
    grown = [_shifted(item, position // len(items), span, fresh) for position, item in enumerate(tiles)]
    stamps = [[leaf for leaf in _leaves(item) if is_number(leaf)] for item in items]
    in_time_order = any(stamps) and stamps == sorted(stamps)
    if not fresh or (in_time_order and style is Style.FRESH):
        return grown
    return _ordered_like(items, grown, style, _sort_key)


def _grid(rows: list[list[Any]], factor: float, style: Style) -> list[list[Any]]:
    return _repeated([_repeated(row, factor, style) for row in rows], factor, style)


def _matrix(rows: list[list[Any]], factor: float, style: Style) -> list[list[Any]]:
    if not _is_fresh(style):
        return _grid(rows, factor, style)
    times = math.ceil(factor)
    return [
        [cell and cell * times + (down + across) // 2 for cell, across in _copies(row, factor)]
        for row, down in _copies(rows, factor)
    ]


def _mapping(mapping: dict[str, Any], factor: float, style: Style) -> dict[str, Any]:
    span = _span(mapping) + 1 if _is_fresh(style) else 0
    return {
        renamed(key, copy, key_span(mapping)): _shifted(value, copy, span, _is_fresh(style))
        for (key, value), copy in _copies(list(mapping.items()), factor)
    }


def key_span(graph: Any) -> int:
    """How far apart numbered keys must be in neighbouring copies."""
    if isinstance(graph, list):
        return len(graph)
    return 1 + max((int(key) for key in graph if str(key).isdecimal() and len(str(key)) < 10), default=0)


def _graph(graph: Any, factor: float, style: Style) -> Any:
    """Copies, each node joined to its twins in the next ones: a wide tree of copies if fresh, else a long chain."""
    span, times = key_span(graph), math.ceil(factor)
    rows = graph if isinstance(graph, dict) else dict(enumerate(graph))
    sample = next((row for row in rows.values() if row), [""])
    first = next(iter(sample))
    paired = isinstance(first, list)
    edges = {
        node: list(row.items()) if isinstance(row, dict) else [tuple(end) if paired else (end, 1) for end in row]
        for node, row in rows.items()
    }
    links = {(str(node), str(end)) for node, row in edges.items() for end, _ in row}
    undirected = all((end, node) in links for node, end in links)
    as_end = type(first[0] if paired else first)
    grown: dict[Any, Any] = {}
    for copy in range(times):
        before, after = ((copy - 1) // 2, [2 * copy + 1, 2 * copy + 2]) if _is_fresh(style) else (copy - 1, [copy + 1])
        neighbours = [other for other in after + [before] * undirected if 0 <= other < times]
        for node, row in edges.items():
            twins = [(as_end(renamed(node, other, span)), 1) for other in neighbours]
            ends = [(renamed(end, copy, span), weight) for end, weight in row] + twins
            listed = [list(edge) if paired else edge[0] for edge in ends]
            grown[renamed(node, copy, span)] = dict(ends) if isinstance(sample, dict) else listed
    return grown if isinstance(graph, dict) else list(grown.values())


def tree_nodes(node: dict[str, Any]) -> list[dict[str, Any]]:
    return [node, *(inner for nodes in children(node).values() for child in nodes for inner in tree_nodes(child))]


def _tree(root: dict[str, Any], factor: float, style: Style) -> Any:
    """A balanced binary tree whose numbers rise from left to right."""
    nodes = tree_nodes(root)
    branches = [key for key in root if any(key in children(node) for node in nodes) or root[key] is None]

    def build(low: int, high: int) -> Any:
        if low >= high:
            return None
        middle = (low + high) // 2
        node = {key: middle if is_number(value) else value for key, value in root.items()}
        if len(branches) == 1 and isinstance(root[branches[0]], list):
            return {**node, branches[0]: list(filter(None, [build(low, middle), build(middle + 1, high)]))}
        if len(branches) != 2:
            raise ValueError("Only trees with two branches or a list of children can be grown.")
        return {**node, branches[0]: build(low, middle), branches[1]: build(middle + 1, high)}

    return build(0, max(1, round(len(nodes) * factor)))


_SCALERS: dict[Shape, Callable[[Any, float, Style], Any]] = {
    Shape.TEXT: _text,
    Shape.NUMBERS: _numbers,
    Shape.SYMBOLS: _repeated,
    Shape.ITEMS: _items,
    Shape.MATRIX: _matrix,
    Shape.GRID: _grid,
    Shape.GRAPH: _graph,
    Shape.MAPPING: _mapping,
    Shape.TREE: _tree,
}


def scale(value: Any, shape: Shape, factor: float, style: Style) -> Any:
    """The value made `factor` times as long; a matrix that many times as long and as wide."""
    return _SCALERS[shape](value, factor, style) if value and shape in _SCALERS else value


def length(value: Any, shape: Shape) -> int:
    """What counts as n for one argument."""
    if shape not in _SCALERS or not isinstance(value, (str, list, dict)) or not value:
        return 0
    if shape is Shape.TREE and isinstance(value, dict):
        return len(tree_nodes(value))
    if shape in (Shape.MATRIX, Shape.GRID) and isinstance(value, list) and isinstance(value[0], list):
        return max(len(value), len(value[0]))
    return len(value)


def largest(value: Any) -> int:
    return math.ceil(max((abs(leaf) for leaf in _leaves(value) if is_number(leaf)), default=0))

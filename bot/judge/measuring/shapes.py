"""What kind of thing each argument is, judged over all the cases."""

from __future__ import annotations

from collections.abc import Sequence
from enum import Enum, auto
from statistics import mode
from typing import Any

MAX_RECORD_FIELDS = 4


class Shape(Enum):
    FIXED = auto()  # flags, single characters, settings that no case varies
    NUMBER = auto()
    TEXT = auto()
    NUMBERS = auto()
    SYMBOLS = auto()  # a list drawn from a few values, such as bits
    ITEMS = auto()  # any other list: words, records, nested lists
    MATRIX = auto()
    GRID = auto()  # a matrix of symbols
    GRAPH = auto()  # each node's neighbours, by key or by index
    MAPPING = auto()
    TREE = auto()  # a mapping that holds mappings with the same keys
    UNKNOWN = auto()


COLLECTIONS = frozenset(Shape) - {Shape.FIXED, Shape.NUMBER, Shape.UNKNOWN}


def is_number(value: object) -> bool:
    return type(value) in (int, float)


def _are_symbols(items: Sequence[Any]) -> bool:
    """Bits, flags and the like, where a new value would mean nothing."""
    small = all(item is None or (isinstance(item, int) and -1 <= item <= 2) for item in items)
    return small and len(items) > len(set(items))


def _is_graph(value: Any) -> bool:
    nodes, rows = (value, value.values()) if isinstance(value, dict) else (range(len(value)), value)
    if not all(isinstance(row, (list, dict)) for row in rows):
        return False
    ends = [end[0] if isinstance(end, list) and len(end) == 2 else end for row in rows for end in row]
    names = {str(node) for node in nodes}
    return sum(str(end) in names for end in ends) >= len(ends) * (0.5 if isinstance(value, dict) else 1)


def children(node: dict[str, Any]) -> dict[str, list[dict[str, Any]]]:
    """By key, the mappings directly inside a node that look like it."""
    held = {key: value if isinstance(value, list) else [value] for key, value in node.items()}
    alike = {
        key: [x for x in values if isinstance(x, dict) and x and x.keys() <= node.keys()]
        for key, values in held.items()
    }
    return {key: nodes for key, nodes in alike.items() if nodes}


def _of_rows(tables: list[list[list[Any]]]) -> Shape:
    widths = {len(row) for table in tables for row in table}
    cells = [cell for table in tables for row in table for cell in row]
    if any(len({len(row) for row in table}) > 1 for table in tables):
        return Shape.GRAPH if all(map(_is_graph, tables)) else Shape.ITEMS
    if not all(map(is_number, cells)) and {type(cell) for cell in cells} not in ({str}, {bool}):
        return Shape.ITEMS
    square = all(len(table) == len(table[0]) for table in tables)
    if len(widths) == 1 and max(widths) <= MAX_RECORD_FIELDS and not square:
        return Shape.ITEMS
    return Shape.MATRIX if all(map(is_number, cells)) and not _are_symbols(cells) else Shape.GRID


def _of_lists(lists: list[list[Any]]) -> Shape:
    items = [item for value in lists for item in value]
    if _are_symbols(items):
        return Shape.SYMBOLS
    if all(map(is_number, items)):
        return Shape.NUMBERS
    return _of_rows(lists) if all(isinstance(item, list) for item in items) else Shape.ITEMS


def _of_mappings(mappings: list[dict[str, Any]]) -> Shape:
    if all(map(_is_graph, mappings)):
        return Shape.GRAPH
    if any(map(children, mappings)):
        return Shape.TREE
    same_keys = len(mappings) > 1 and all(value.keys() == mappings[0].keys() for value in mappings)
    holds_more = any(isinstance(item, (list, dict)) for item in mappings[0].values())
    return Shape.UNKNOWN if same_keys and holds_more else Shape.MAPPING


def shape_of(values: Sequence[Any]) -> Shape:
    """The shape of one argument, from its value in each case. Odd values out, such as a null, are ignored."""
    filled = [value for value in values if value or type(value) is int]
    kind = mode(map(type, filled)) if filled else None
    usual: list[Any] = [value for value in filled if type(value) is kind]
    if kind is int:
        return Shape.NUMBER
    if kind is str:
        return Shape.TEXT if max(map(len, usual)) > 1 else Shape.FIXED
    if kind is list:
        return _of_lists(usual)
    return _of_mappings(usual) if kind is dict else Shape.FIXED


def shapes_of(calls: Sequence[Sequence[Any]]) -> list[Shape]:
    """The shape of each argument, for calls that all have the same number of them."""
    columns = list(zip(*calls))
    shapes = [shape_of(column) for column in columns]
    varies = [any(value != column[0] for value in column) for column in columns]

    for index, shape in enumerate(shapes):
        # Text beside a graph names a node, and text that no case varies is a setting.
        if shape is Shape.TEXT and (Shape.GRAPH in shapes or (any(varies) and not varies[index] and len(calls) > 2)):
            shapes[index] = Shape.FIXED
    return shapes

"""Syntax trees from ast-grep, and the questions about them that need no knowledge of a language."""

import re
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from typing import Any

from ast_grep_py import SgNode, SgRoot

from judge.languages.protocol import MAX_SOURCE_SIZE

MAX_DEPTH = 200
COMPUTED = object()

STRINGS = frozenset({"string", "template_string", "interpreted_string_literal", "raw_string_literal"})
_BLOCKS = frozenset({"program", "source_file", "statement_block", "statement_list", "class_body", "switch_body"})
_NUMBERS = frozenset({"number", "int_literal", "float_literal", "unary_expression"})
_WRAPPERS = frozenset({"parenthesized_expression", "expression_list", "literal_element"})
_COLLECTIONS = frozenset({"array", "object", "literal_value"})
_WORDS: dict[str, object] = {"true": True, "false": False, "null": None, "nil": None, "undefined": None}
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}

Edit = tuple[int, int, str]


@lru_cache(maxsize=16)
def parse(text: str, grammar: str) -> SgNode | None:
    """None for text with a syntax error, or past a limit."""
    if len(text) > MAX_SOURCE_SIZE:
        return None
    root = SgRoot(text.encode(errors="replace").decode(), grammar).root()
    # The parser recovers from an error with a node for it, or with an empty token.
    if root.find(kind="ERROR"):
        return None
    level = root.children()
    for _ in range(MAX_DEPTH):
        if any(not node.is_named() and not node.text() for node in level):
            return None
        level = [child for node in level for child in node.children()]
    return None if level else root


def parts(node: SgNode | None) -> list[SgNode]:
    return [child for child in node.children() if child.is_named() and child.kind() != "comment"] if node else []


def walk(node: SgNode) -> Iterator[SgNode]:
    pending = [node]
    while pending:
        yield (current := pending.pop())
        pending += reversed(parts(current))


def of_kind(node: SgNode, kinds: Collection[str]) -> list[SgNode]:
    return [inner for inner in walk(node) if inner.kind() in kinds]


def matching(node: SgNode, rule: dict[str, Any]) -> list[SgNode]:
    return node.find_all(**rule)


def field(node: SgNode, name: str) -> str:
    found = node.field(name)
    return found.text() if found else ""


def line_of(node: SgNode) -> int:
    return node.range().start.line + 1


def span(node: SgNode) -> tuple[int, int]:
    place = node.range()
    return place.start.index, place.end.index


def edited(text: str, edits: Iterable[Edit]) -> str:
    """Apply replacements; one that starts inside an earlier one is dropped."""
    pieces, position = [], 0
    for start, end, new in sorted(edits, key=lambda edit: (edit[0], -edit[1])):
        if start >= position:
            pieces += [text[position:start], new]
            position = end
    return "".join([*pieces, text[position:]])


def identifiers(node: SgNode) -> set[str]:
    return {inner.text() for inner in walk(node) if "identifier" in inner.kind()}


def strings(node: SgNode) -> set[str]:
    fixed = of_kind(node, {"string_fragment", "interpreted_string_literal_content", "raw_string_literal_content"})
    return {inner.text() for inner in fixed}


def value(node: SgNode | None) -> object:
    """A literal as a hashable Python value, with every collection a tuple; otherwise `COMPUTED`."""
    if node is None:
        return COMPUTED
    kind, inner = node.kind(), parts(node)
    if kind in STRINGS and not any(part.kind() == "template_substitution" for part in inner):
        return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), node.text()[1:-1])
    if kind in _NUMBERS and re.fullmatch(r"-?\d{1,30}(?:\.\d+)?", node.text()):
        return float(node.text())
    if kind in _WRAPPERS and inner:
        return value(inner[0])
    if kind in ("pair", "keyed_element", "composite_literal"):
        return value(inner[-1])
    if kind in _COLLECTIONS:
        values = tuple(map(value, inner))
        return COMPUTED if COMPUTED in values else values
    return _WORDS.get(kind, COMPUTED)


def literals(node: SgNode) -> list[object]:
    """The outermost literals in an expression."""
    found = value(node) if node.kind() not in _WRAPPERS else COMPUTED
    return [found] if found is not COMPUTED else [inner for part in parts(node) for inner in literals(part)]


def _tokens(node: SgNode, depth: int, lines: list[tuple[int, list[str]]]) -> None:
    kind, children = node.kind(), node.children()
    if kind in ("comment", ";"):
        return
    if kind in STRINGS and (text := value(node)) is not COMPUTED:
        lines[-1][1].append(repr(text))
    elif not children and (token := node.text().strip()):
        if token in ")]}" and lines[-1][1][-1:] == [","]:
            lines[-1][1].pop()
        lines[-1][1].append(token)
    else:
        for child in children:
            starts = kind in _BLOCKS and child.is_named() and child.kind() != "comment"
            lines += [(depth, [])] if starts else []
            _tokens(child, depth + starts, lines)
            lines += [(max(depth - 1, 0), [])] if starts else []


def normal_lines(node: SgNode) -> tuple[str, ...]:
    """One statement a line, indented by nesting, whatever the comments, quotes, semicolons and spacing."""
    lines: list[tuple[int, list[str]]] = [(0, [])]
    _tokens(node, 0, lines)
    return tuple("    " * depth + " ".join(tokens) for depth, tokens in lines if tokens not in ([], ["}"]))


def normal(node: SgNode) -> str:
    return "; ".join(normal_lines(node))


def uses(declarations: Iterable[tuple[str, SgNode]]) -> dict[str, set[str]]:
    """The words in the declarations of each name."""
    found: dict[str, set[str]] = {}
    for name, node in declarations:
        found.setdefault(name, set()).update(identifiers(node))
    return found


def reachable(roots: Iterable[str], uses: dict[str, set[str]]) -> set[str]:
    """The roots, and every word that the declarations which they name use in turn."""
    found, pending = set(), list(roots)
    while pending:
        if (word := pending.pop()) not in found:
            found.add(word)
            pending += uses.get(word, ())
    return found

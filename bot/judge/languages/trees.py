"""Syntax trees from ast-grep, and the questions about them that need no knowledge of a language."""

from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from typing import Any

from ast_grep_py import SgNode, SgRoot

from judge.languages.protocol import MAX_SOURCE_SIZE
from judge.languages.watching import Edit as Edit

MAX_DEPTH = 200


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
    for start, end, new in sorted(edits, key=lambda edit: (edit[0], edit[0] != edit[1], -edit[1])):
        if start >= position:
            pieces += [text[position:start], new]
            position = end
    return "".join([*pieces, text[position:]])


def identifiers(node: SgNode) -> set[str]:
    return {inner.text() for inner in walk(node) if "identifier" in inner.kind()}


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


def without_lines(text: str, spans: Iterable[tuple[int, int]]) -> str:
    """Each span is a first and a last line. The blank lines before it go with it."""
    lines, gone = text.split("\n"), set[int]()
    for first, last in spans:
        while first > 1 and not lines[first - 2].strip():
            first -= 1
        gone.update(range(first, last + 1))
    return "\n".join(line for number, line in enumerate(lines, 1) if number not in gone)

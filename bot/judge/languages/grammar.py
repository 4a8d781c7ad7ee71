"""Literals and normalised text, read from a syntax tree by a table of one language's node kinds."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from ast_grep_py import SgNode

from judge.languages.trees import of_kind, parts

COMPUTED = object()
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}

Kinds = tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Grammar:
    """What a language's parser calls its nodes.

    It must share tree-sitter's usual names for `comment`, `if_statement`, `return_statement`, `call_expression`,
    `binary_expression` and `parenthesized_expression`.
    """

    strings: Kinds
    string_contents: Kinds  # the fixed parts of a string
    substitutions: Kinds = ()  # its computed parts
    numbers: Kinds
    constants: Mapping[str, object]  # the value of each keyword, such as `true`
    collections: Kinds
    entries: Kinds  # a key and its value
    wrappers: Kinds  # they have the value of their first part
    typed_literals: Kinds = ()  # they have the value of their last part
    assignments: Kinds  # of a new variable
    statement_lists: Kinds
    bodies: Kinds  # of a branch
    conditionals: Kinds
    else_holders: Kinds  # an `if` directly inside one is an `else if`
    switch_cases: Kinds
    nesting: Kinds  # statements that indent their body

    def texts(self, node: SgNode) -> set[str]:
        """The fixed parts of the strings in some code."""
        return {inner.text() for inner in of_kind(node, self.string_contents)}

    def value(self, node: SgNode | None) -> object:
        """A literal as a hashable Python value, with every collection a tuple; otherwise `COMPUTED`."""
        if node is None:
            return COMPUTED
        kind, inner = node.kind(), parts(node)
        if kind in self.strings and not any(part.kind() in self.substitutions for part in inner):
            return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), node.text()[1:-1])
        if kind in self.numbers and re.fullmatch(r"-?\d{1,30}(?:\.\d+)?", node.text()):
            return float(node.text())
        if kind in self.wrappers and inner:
            return self.value(inner[0])
        if kind in self.entries or kind in self.typed_literals:
            return self.value(inner[-1])
        if kind in self.collections:
            values = tuple(map(self.value, inner))
            return COMPUTED if COMPUTED in values else values
        return self.constants.get(kind, COMPUTED)

    def literals(self, node: SgNode) -> list[object]:
        """The outermost literals in an expression."""
        found = self.value(node) if node.kind() not in self.wrappers else COMPUTED
        return [found] if found is not COMPUTED else [inner for part in parts(node) for inner in self.literals(part)]

    def normal_lines(self, node: SgNode) -> tuple[str, ...]:
        """One statement a line, indented by nesting, whatever the comments, quotes, semicolons and spacing."""
        lines: list[tuple[int, list[str]]] = [(0, [])]
        self._tokens(node, 0, lines)
        return tuple("    " * depth + " ".join(tokens) for depth, tokens in lines if tokens not in ([], ["}"]))

    def normal(self, node: SgNode) -> str:
        return "; ".join(self.normal_lines(node))

    def _tokens(self, node: SgNode, depth: int, lines: list[tuple[int, list[str]]]) -> None:
        kind, children = node.kind(), node.children()
        if kind in ("comment", ";"):
            return
        if kind in self.strings and (text := self.value(node)) is not COMPUTED:
            lines[-1][1].append(repr(text))
        elif not children and (token := node.text().strip()):
            if token in ")]}" and lines[-1][1][-1:] == [","]:
                lines[-1][1].pop()
            lines[-1][1].append(token)
        else:
            for child in children:
                starts = kind in self.statement_lists and child.is_named() and child.kind() != "comment"
                lines += [(depth, [])] if starts else []
                self._tokens(child, depth + starts, lines)
                lines += [(max(depth - 1, 0), [])] if starts else []

"""The declarations of a JavaScript or Go file, and the names that each one uses."""

import re
from collections.abc import Sequence

from ast_grep_py import SgNode

from judge.languages import trees
from judge.languages.outline import Declaration, Outline
from judge.languages.trees import field, line_of, of_kind, parts

_THIN = 3  # methods, besides the constructor
_CLASSES = ("class_declaration", "abstract_class_declaration")


def outline_of(root: SgNode, declared: Sequence[tuple[str, SgNode]], is_go: bool) -> Outline:
    """Only functions and types count as declared. A Go method goes by its type's name."""
    kept = [(name, node) for name, node in declared if _is_definition(_inner(node))]
    nodes = {node for _, node in kept}
    loose = [node for node in parts(root) if node not in nodes]
    exports = [node for node in loose if re.match(r"export\s*\{|(?:module\.)?exports\b", node.text())]
    return Outline(tuple(_declaration(name, node, is_go) for name, node in kept), _uses(loose), _uses(exports))


def _inner(statement: SgNode) -> SgNode:
    """What is declared, without `export` and `const name =`."""
    node = statement.field("declaration") or statement
    if node.kind() == "lexical_declaration" and len(parts(node)) == 1:
        return parts(node)[0].field("value") or node
    return node


def _is_definition(node: SgNode) -> bool:
    return "function" in node.kind() or node.kind() in (*_CLASSES, "method_declaration", "type_declaration")


def _declaration(name: str, statement: SgNode, is_go: bool) -> Declaration:
    node = _inner(statement)
    is_class, is_method = node.kind() in _CLASSES, node.kind() == "method_declaration"
    is_public = name[:1].isupper() if is_go else statement.kind() == "export_statement"
    methods = [each for each in of_kind(node, {"method_definition"}) if field(each, "name") != "constructor"]
    heritage = [part for part in parts(node) if part.kind() == "class_heritage"]
    bases = sorted(word for part in heritage for word in trees.identifiers(part))
    # Exported functions are how frameworks find a file's hooks, and how a Go package gains an interface.
    is_offered = is_public and "function" in node.kind()
    is_marked = statement.text().startswith(("export default", "@")) or bool(node.field("decorator"))
    return Declaration(
        name=field(node, "name") if is_method else name,
        owner=name if is_method else "",
        line=line_of(statement),
        size=sum(bool(line.strip()) for line in statement.text().split("\n")),
        uses=_uses([statement]),
        is_public=is_public or is_method,
        is_hook=is_offered or is_marked or (is_go and name in ("main", "init")),
        bases=tuple(bases),
        is_thin=is_class and len(methods) <= _THIN,
        shape=() if is_class else _shape(node.field("body")),
    )


def _uses(nodes: Sequence[SgNode]) -> frozenset[str]:
    leaves = (leaf for node in nodes for leaf in trees.walk(node) if not parts(leaf))
    return frozenset(word for leaf in leaves for word in re.findall(r"[\w$]+", leaf.text()))


def _shape(body: SgNode | None) -> tuple[str, ...]:
    """Its tokens, with a number for each name that is not called and is no member."""
    numbers: dict[str, int] = {}
    shape, pending = [], [body] if body else []
    while pending:
        node = pending.pop()
        pending += reversed(node.children())
        following = node.next()
        is_called = following is not None and following.kind() in ("arguments", "argument_list")
        if node.kind() == "identifier" and not is_called:
            shape.append(f"${numbers.setdefault(node.text(), len(numbers))}")
        elif node.is_leaf() and node.kind() != "comment" and node.text().strip() not in "(){};,.'\"":
            shape.append(node.text())
    return tuple(shape)

"""How the functions and methods of a JavaScript or TypeScript file are called."""

import re
from collections.abc import Iterator, Sequence

from ast_grep_py import SgNode

from judge.languages.javascript.syntax import parse
from judge.languages.outline import Signature
from judge.languages.trees import field, of_kind, parts

_FUNCTIONS = ("function_declaration", "function_expression", "arrow_function", "method_definition")
# Where a function without a name of its own gets one.
_NAMED_BY = {"variable_declarator": "name", "assignment_expression": "left", "pair": "key"}
_KIND = re.compile(r"(?:(?:static|async|get|set) +)*")


def signatures(path: str, text: str) -> Sequence[Signature]:
    root = parse(path, text)
    return list(_signatures(root, "")) if root else []


def _signatures(parent: SgNode, owner: str) -> Iterator[Signature]:
    for node in parts(parent):
        if node.kind() not in _FUNCTIONS:
            yield from _signatures(node, field(node, "name") if node.kind().endswith("class_declaration") else owner)
        elif name := field(parent, _NAMED_BY.get(parent.kind(), "")) or field(node, "name"):
            yield _signature(node, name.rpartition(".")[2], owner)


def _signature(node: SgNode, name: str, owner: str) -> Signature:
    """Arguments go by position, so the name of an optional one is of no use to a caller."""
    written = [each.text() for each in parts(node.field("parameters"))] or field(node, "parameter").split()
    required = [each for each in written if not re.search(r"=(?!>)|^\w+\?|^\.\.\.", each)]
    is_hidden = name.startswith("#") or node.text().startswith(("private ", "protected "))
    kind = _KIND.match(node.text())
    return Signature(
        name=f"_{name}" if is_hidden else name,
        owner=owner,
        kind=(kind[0] if kind else "") + ("variadic" if any(each.startswith("...") for each in written) else ""),
        required=tuple(each.partition(":")[0] for each in required),
        optional=(("_", ""),) * (len(written) - len(required)),
        calls=frozenset(field(each, "function").rpartition(".")[2] for each in of_kind(node, {"call_expression"})),
    )

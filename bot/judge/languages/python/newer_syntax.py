"""Python that is newer than the judge's own interpreter, rewritten so that `ast` and bandit can read it.

Every statement keeps its lines, and every call is kept. The result is for reading, and is never run.
"""

import ast
import re
import warnings
from collections.abc import Iterator

from ast_grep_py import SgNode, SgRoot

from judge.languages.trees import Edit, edited, parts, span

_CALL = re.compile(r"[\w)\]][\s\\]*\(")
_FIELDS = ("interpolation", "format_expression")


def in_older_syntax(text: str) -> str:
    """Without type parameters, `type` statements, `except A, B`, template strings and the freer f-strings."""
    return edited(text, _edits(SgRoot(text, "python").root()))


def _rewritten(node: SgNode) -> str:
    offset, _ = span(node)
    return edited(node.text(), [(start - offset, end - offset, new) for start, end, new in _edits(node)])


def _edits(node: SgNode) -> Iterator[Edit]:
    kind, inner = node.kind(), parts(node)
    if kind in ("string", "concatenated_string"):
        if not _is_understood(node.text()):
            yield (*span(node), _as_call(inner if kind == "concatenated_string" else [node]))
        return
    if kind in ("function_definition", "class_definition"):
        yield from _dropped(node.field("type_parameters"))
    elif kind == "type_alias_statement" and re.match(r"type\s+\w", node.text()):
        yield span(node)[0], span(inner[0])[0], ""
        yield from _dropped(inner[0].find(kind="type_parameter"))
    elif kind == "except_clause" and any(child.kind() == "," for child in node.children()):
        yield span(inner[0])[0], span(inner[0])[0], "("
        yield span(inner[-2])[1], span(inner[-2])[1], ")"
    for child in inner:
        yield from _edits(child)


def _dropped(parameters: SgNode | None) -> Iterator[Edit]:
    """A bound that calls something stays, so the file counts as unreadable and the call is not lost from sight."""
    if parameters and not _CALL.search(parameters.text()):
        yield (*span(parameters), " \\\n" * parameters.text().count("\n"))


def _is_understood(literal: str) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(f"({literal})")
    except SyntaxError:
        return False
    return True


def _as_call(strings: list[SgNode]) -> str:
    """`f"a{b}"` as `"a{}".format(b)`. A template string builds no text, so it gets another method."""
    template, arguments, method = "", [], "format"
    for string in strings:
        opening = string.children()[0].text()
        if "t" in opening.lower():
            method = "template"
            as_formatted = opening.lower().replace("t", "f") + string.text().removeprefix(opening)
            string = SgRoot(as_formatted, "python").root().find(kind="string") or string
        values = list(_values(string))
        arguments += [f"({_rewritten(value)})" for value in values]
        offset, _ = span(string)
        cuts = [(span(value)[0] - offset, span(value)[1] - offset, "") for value in values]
        template += edited(string.text(), cuts)[len(opening) :].removesuffix(string.children()[-1].text())
    call = f"{template!r}.{method}({', '.join(arguments)}"
    lines = strings[-1].range().end.line - strings[0].range().start.line
    return call + "\n" * (lines - call.count("\n")) + ")"


def _values(node: SgNode) -> Iterator[SgNode]:
    """The expressions of a string's fields, with those in their formats."""
    for child in parts(node):
        if child.kind() in _FIELDS:
            yield parts(child)[0]
            formats = [part for part in parts(child) if part.kind() == "format_specifier"]
            yield from (value for each in formats for value in _values(each))

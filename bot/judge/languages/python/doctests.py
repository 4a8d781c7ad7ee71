"""Examples in docstrings and documents, which are tests that live outside the test files."""

import ast
import doctest
from collections.abc import Iterator

from judge.languages.python.syntax import Function, read


def _examples(text: str) -> list[object]:
    try:
        return [(each.source, each.want) for each in doctest.DocTestParser().get_examples(text)]
    except ValueError:
        return [text]


def keeps_examples(before: str, after: str) -> bool:
    """Whether all the examples are still there, unchanged, with any new ones after them."""
    old = _examples(before) if ">>>" in before else []
    return not old or _examples(after)[: len(old)] == old


def _scopes(node: ast.Module | ast.ClassDef | Function, name: str = "") -> Iterator[tuple[str, str, ast.stmt]]:
    """Each scope's name, docstring and first statement."""
    if node.body:
        yield name, ast.get_docstring(node, clean=False) or "", node.body[0]
    for child in node.body:
        if isinstance(child, ast.ClassDef | Function):
            yield from _scopes(child, f"{name}.{child.name}")


def with_old_examples(path: str, before: str, after: str) -> str | None:
    """The new source with the old docstrings wherever their examples changed; None if none did."""
    old, new = (read(before), read(after)) if ">>>" in before else (None, None)
    if old is None or new is None:
        return None
    docstrings = {name: text for name, text, _ in _scopes(old.tree) if ">>>" in text}
    # Overloads and a property's setter share one name, and the examples need only stay with one of them.
    scopes = list(_scopes(new.tree))
    kept = {name for name, text, _ in scopes if keeps_examples(docstrings.get(name, ""), text)}
    changed = [scope for scope in scopes if scope[0] not in kept]
    lines = [line.encode() for line in new.lines]  # columns count bytes
    for name, text, first in sorted(changed, key=lambda scope: -scope[2].lineno):
        start = min([first.lineno, *(mark.lineno for mark in getattr(first, "decorator_list", ()))]) - 1
        indent, literal = lines[start][: first.col_offset], repr(docstrings[name]).encode()
        if text:
            end = first.end_lineno or first.lineno
            lines[start:end] = [indent + literal + lines[end - 1][first.end_col_offset :]]
        elif not indent.strip():
            lines.insert(start, indent + literal)
    return b"\n".join(lines).decode() if changed else None

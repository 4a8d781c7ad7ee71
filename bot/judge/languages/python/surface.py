"""Whether a change touches more than the bodies of functions. Most fixes do not, and need no closer look."""

import ast
from collections.abc import Collection, Iterable

from judge.languages.outline import Break
from judge.languages.protocol import ProjectFiles
from judge.languages.python.syntax import Function, class_header, functions, read, render


def api_breaks(before: ProjectFiles, after: ProjectFiles, changed: Collection[str]) -> Iterable[Break]:
    if all(_is_kept(path, before, after) for path in before.paths.intersection(changed)):
        return ()
    from judge.languages.python import interface  # griffe is slow to import

    return interface.api_breaks(before, after, changed)


def _is_kept(path: str, before: ProjectFiles, after: ProjectFiles) -> bool:
    if path not in after.paths:
        return False
    old, new = _surface(before.read(path)), _surface(after.read(path))
    # A new constructor takes the place of an inherited one.
    return old <= new and not any(".__init__(" in each for each in new - old)


def _surface(text: str) -> set[str]:
    module = read(text)
    if module is None:
        return set()
    found = {f"{name}({render(node.args)})" for name, node in functions(module.tree.body)}
    scopes = [("", module.tree.body)]
    while scopes:
        owner, body = scopes.pop()
        for node in body:
            if isinstance(node, ast.ClassDef):
                found.add(f"{owner}{node.name}{list(map(render, class_header(node)))}")
                scopes.append((f"{owner}{node.name}.", node.body))
            elif not isinstance(node, Function | ast.Expr):
                found.add(owner + module.piece(node).text)
    return found

"""Adds probes to a module's syntax tree. It runs in the sandbox too, on Python 3.8 or later.

A probe is one store into a dictionary. Unlike a tracer it costs almost nothing, and works beside coverage.py.
"""

from __future__ import annotations

import ast
import re
from typing import Any, Iterator

REACHED, KEEPING = "__judge_reached__", "__judge_keeping__"  # the recorder puts these among the builtins
SHARED = "*"  # what runs for it may serve any test
STORED = "!"  # before a function's name: it has just put something away

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_BLOCKS = ("body", "orelse", "finalbody", "handlers", "cases")
_BRANCHES = (ast.If, ast.IfExp, ast.BoolOp, ast.Try)
_CACHE = re.compile(r"cache|memo(?!ry)|lazy|once|reify|singleton", re.IGNORECASE)
_ADDS = frozenset({"setdefault", "append", "add", "update", "extend", "insert", "put", "set", "__setattr__"})


def functions(node: ast.AST) -> Iterator[ast.FunctionDef | ast.AsyncFunctionDef]:
    """Functions and methods, in order. One inside another is part of that."""
    for block in _BLOCKS:
        for child in getattr(node, block, ()):
            yield from [child] if isinstance(child, _FUNCTIONS) else functions(child)


def own_nodes(roots: list[Any]) -> Iterator[ast.AST]:
    """All below `roots`, without the insides of functions."""
    pending = list(roots)
    while pending:
        node = pending.pop()
        yield node
        if not isinstance(node, _FUNCTIONS):
            pending.extend(ast.iter_child_nodes(node))


def has_docstring(body: list[ast.stmt]) -> bool:
    value = body[0].value if body and isinstance(body[0], ast.Expr) else None
    return isinstance(value, ast.Constant) and isinstance(value.value, str)


def _names(node: ast.AST) -> list[str]:
    """`a`, `b` and `c` for `a.b[0].c()`."""
    if isinstance(node, ast.Attribute):
        return [*_names(node.value), node.attr]
    if isinstance(node, (ast.Subscript, ast.Call)):
        return _names(node.func if isinstance(node, ast.Call) else node.value)
    return [node.id if isinstance(node, ast.Name) else ""]


def _is_cache(node: ast.AST) -> bool:
    return bool(_CACHE.search(" ".join(_names(node))))


def _target(node: ast.AST) -> list[str]:
    """The names of the object that `node` puts something in, if it does."""
    if isinstance(node, (ast.Attribute, ast.Subscript)) and isinstance(node.ctx, ast.Store):
        return _names(node)
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and node.func.attr in _ADDS:
        return _names(node.func.value)
    is_setattr = isinstance(node, ast.Call) and node.args and _names(node.func) == ["setattr"]
    return _names(node.args[0]) if is_setattr else []  # type: ignore[attr-defined]


def _lasting_stores(function: ast.FunctionDef | ast.AsyncFunctionDef, nodes: list[ast.AST]) -> set[ast.AST]:
    """Where a function puts a value that a later test might be given without the work being done again."""
    assigned = [node for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)]
    declared = {name for node in nodes if isinstance(node, (ast.Global, ast.Nonlocal)) for name in node.names}
    given = {node.arg for node in ast.walk(function.args) if isinstance(node, ast.arg)}
    defaults = (*function.args.defaults, *function.args.kw_defaults)
    has_store = any(isinstance(default, (ast.Dict, ast.List, ast.Set, ast.Call)) for default in defaults)
    passing = ({node.id for node in assigned} | (set() if has_store else given)) - declared - {"cls"}
    for node in nodes:
        is_alias = isinstance(node, ast.Assign) and isinstance(node.value, (ast.Name, ast.Attribute))
        if is_alias and _names(node.value)[0] not in passing:  # type: ignore[attr-defined]
            passing -= {each.id for each in node.targets if isinstance(each, ast.Name)}  # type: ignore[attr-defined]
    # An object may outlive the test, and a method that chooses what to return may be filling it in on first use.
    returns = any(isinstance(node, ast.Return) and node.value for node in nodes)
    if returns and any(isinstance(node, _BRANCHES) for node in nodes):
        passing.discard("self")

    def lasts(names: list[str]) -> bool:
        return bool(names) and (names[0] not in passing or "__class__" in names or bool(_CACHE.search(" ".join(names))))

    return {node for node in assigned if node.id in declared} | {node for node in nodes if lasts(_target(node))}


def _statement(source: str, at: ast.AST) -> Any:
    statement = ast.parse(source).body[0]
    for node in ast.walk(statement):
        ast.copy_location(node, at)
    return statement


def _within(owner: str, body: list[ast.stmt]) -> list[ast.stmt]:
    if not body:
        return body
    block = _statement(f"with {KEEPING}({owner!r}): pass", body[0])
    block.body = body
    return [block]


def _marked(body: list[Any], stores: set[ast.AST], name: str) -> list[Any]:
    """The statements, with a probe before each that holds one of `stores`."""
    result = []
    for statement in body:
        if not isinstance(statement, _FUNCTIONS):
            parts = [part for part in ast.iter_child_nodes(statement) if isinstance(part, (ast.expr, ast.withitem))]
            if isinstance(statement, ast.stmt) and not stores.isdisjoint(own_nodes(parts)):
                result.append(_statement(f"{REACHED}[{STORED + name!r}] = 0", statement))
            for block in _BLOCKS:
                if hasattr(statement, block):
                    setattr(statement, block, _marked(getattr(statement, block), stores, name))
        result.append(statement)
    return result


def _probe(function: ast.FunctionDef | ast.AsyncFunctionDef, name: str, cached: set[str]) -> None:
    for inner in list(functions(function)):
        _probe(inner, name, cached)
    start, nodes = int(has_docstring(function.body)), list(own_nodes(function.body))
    body, stores = function.body[start:], _lasting_stores(function, nodes)
    probe = [_statement(f"{REACHED}[{name!r}] = 0", function.body[-1] if not body else body[0])]
    # These do not run at all for the second test that wants their result.
    fills_in = function.name in ("__get__", "__getattr__") and any(map(_target, nodes))
    if fills_in or function.name in cached or any(map(_is_cache, function.decorator_list)):
        function.body[start:] = _within(SHARED, probe + body)
    else:
        function.body[start:] = probe + (_within(name, _marked(body, stores, name)) if stores else body)


def add_probes(module: ast.Module, path: str) -> ast.Module:
    """Each function notes its name, `path:line`, when it starts."""
    calls = (node for node in own_nodes(module.body) if isinstance(node, ast.Call) and _is_cache(node.func))
    cached = {_names(argument)[-1] for call in calls for argument in call.args}
    for function in list(functions(module)):
        _probe(function, f"{path}:{function.lineno}", cached)
    start = int(has_docstring(module.body))
    start += sum(isinstance(node, ast.ImportFrom) and node.module == "__future__" for node in module.body)
    # A module runs once, whichever test imports it first.
    module.body[start:] = _within(SHARED, module.body[start:])
    return module

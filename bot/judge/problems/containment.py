"""Whether a solution can leave state anywhere but in its own module.

A fork costs far more than a usual case. Loading the file anew is as fresh a start for one that cannot.
This guards against accidents only: a solution that defeats it learns nothing that it could not have computed.
"""

import ast

_PURE_MODULES = frozenset(
    {"__future__", "bisect", "collections", "collections.abc", "functools", "heapq", "itertools", "math", "re"}
    | {"string", "typing"}
)
_DOORS = frozenset(
    {"open", "eval", "exec", "compile", "globals", "locals", "vars", "getattr", "setattr", "delattr"}
    | {"breakpoint", "help", "exit", "quit", "sys", "register"}
)


def _reaches_out(node: ast.AST) -> bool:
    match node:
        case ast.Import(names=names):
            return any(alias.name not in _PURE_MODULES for alias in names)
        case ast.ImportFrom(module=module, names=names):
            return module not in _PURE_MODULES or any(alias.name in _DOORS or alias.name[0] == "_" for alias in names)
        case ast.Name(id=name):
            return name in _DOORS or (name.startswith("__") and name != "__name__")
        case ast.Attribute(value=ast.Name(id="self"), attr=name):
            return name.startswith("__")
        case ast.Attribute(attr=name, ctx=context):
            return name in _DOORS or name.startswith(("_", "gi_", "tb_")) or not isinstance(context, ast.Load)
        case ast.FunctionDef(name="__del__"):
            return True
    return False


def is_self_contained(source: str) -> bool:
    try:
        return not any(map(_reaches_out, ast.walk(ast.parse(source))))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False

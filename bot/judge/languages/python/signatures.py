"""How the functions and methods of a Python file are called."""

import ast
from collections.abc import Sequence

from judge.languages.outline import Signature
from judge.languages.python.syntax import Function, functions, last_name, read, render


def signatures(path: str, text: str) -> Sequence[Signature]:
    module = read(text)
    return [_signature(name, node) for name, node in functions(module.tree.body)] if module else []


def _signature(dotted: str, node: Function) -> Signature:
    owner, _, name = dotted.rpartition(".")
    decorators = {last_name(each) for each in node.decorator_list}
    kinds = ["async"] if isinstance(node, ast.AsyncFunctionDef) else []
    if any(each.endswith("property") for each in decorators):
        kinds.append("property")
    if decorators & {"staticmethod", "classmethod"}:
        kinds.append("static")
    positional = [*node.args.posonlyargs, *node.args.args]
    defaults = [None] * (len(positional) - len(node.args.defaults)) + [*node.args.defaults, *node.args.kw_defaults]
    parameters = list(zip([*positional, *node.args.kwonlyargs], defaults, strict=True))
    if owner and "staticmethod" not in decorators:
        parameters = parameters[1:]
    return Signature(
        name=name,
        owner=owner,
        kind=" ".join([*kinds, "variadic"] if node.args.vararg else kinds),
        required=tuple(each.arg for each, default in parameters if default is None),
        optional=tuple((each.arg, render(default)) for each, default in parameters if default is not None),
        calls=frozenset(last_name(each.func) for each in ast.walk(node) if isinstance(each, ast.Call)),
    )

"""The issue's example, with the large sizes that it names made smaller."""

from __future__ import annotations

import ast
import builtins
import importlib
import sys
from contextlib import suppress
from typing import Any, Sequence

from .suite import in_tree

LARGE = 500


def _number(node: ast.AST) -> int:
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Pow):
        return int(_number(node.left) ** min(_number(node.right), 12))
    return node.value if isinstance(node, ast.Constant) and type(node.value) is int else 0


def _size_places(tree: ast.AST) -> list[ast.AST]:
    """Where a number is a size, and no year or port: `range(n)`, `[0] * n`, `n = …`."""
    places: list[ast.AST] = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "range":
            places += node.args
        elif isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult):
            places += [node.left, node.right]
        elif isinstance(node, ast.Assign):
            places.append(node.value)
    return [node for node in places if _number(node) >= LARGE]


class _Resizing(ast.NodeTransformer):
    def __init__(self, sizes: dict[ast.AST, int]) -> None:
        self.sizes = sizes

    def visit(self, node: ast.AST) -> Any:
        return ast.Constant(self.sizes[node]) if node in self.sizes else self.generic_visit(node)


class Example:
    def __init__(self, steps: Sequence[str], modules: Sequence[str]) -> None:
        self.steps = []
        for step in steps:
            with suppress(SyntaxError):
                ast.parse(step)
                self.steps.append(step)
        self.modules = modules
        self.largest = max((_number(node) for step in self.steps for node in _size_places(ast.parse(step))), default=0)

    def _scope(self) -> dict[str, Any]:
        """Issues leave out their imports, so the project's names are there from the start."""
        for name in self.modules:
            with suppress(Exception):
                importlib.import_module(name)
        scope: dict[str, Any] = {}
        for name in sorted(sys.modules, key=lambda name: (name in self.modules, -name.count("."))):
            if in_tree(str(getattr(sys.modules[name], "__file__", ""))):
                scope.update(vars(sys.modules[name]))
                scope.setdefault(name.rpartition(".")[2], sys.modules[name])
        names = {name: value for name, value in scope.items() if not name.startswith("__")}
        return {**{name: value for name, value in names.items() if not hasattr(builtins, name)}, "__name__": "__main__"}

    def prepared(self, size: int) -> Any:
        """A function that runs it with `size` for its largest size, and returns what each statement raised."""
        scope, codes = self._scope(), []
        for step in self.steps:
            tree = ast.parse(step)
            sizes = {node: max(1, _number(node) * size // self.largest) for node in _size_places(tree)}
            codes.append(compile(ast.fix_missing_locations(_Resizing(sizes).visit(tree)), "<issue>", "exec"))

        def run() -> list[str]:
            raised = []
            for code in codes:
                try:
                    exec(code, scope)
                except AssertionError:  # it speaks of the size that was written
                    pass
                except Exception as error:
                    raised.append(type(error).__name__)
            return raised

        return run

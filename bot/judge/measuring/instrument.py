"""Rewrites code so that it counts its own work, separately at each place where work can grow."""

from __future__ import annotations

import ast

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

PREFIX = "_judge_"
OPERATORS: dict[type, str] = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.Pow: "pow",
    ast.LShift: "lshift",
    ast.BitOr: "or_",
    ast.BitAnd: "and_",
    ast.BitXor: "xor",
}
COMPARISONS: dict[type, str] = {ast.Eq: "eq", ast.NotEq: "ne", ast.LtE: "le", ast.GtE: "ge"}


def _hook(name: str, site: int, *arguments: ast.expr) -> ast.Call:
    return ast.Call(ast.Name(PREFIX + name, ast.Load()), [ast.Constant(site), *arguments], [])


def _calls(node: ast.AST, name: str) -> bool:
    return any(
        isinstance(call, ast.Call) and name in (getattr(call.func, "id", ""), getattr(call.func, "attr", ""))
        for call in ast.walk(node)
    )


def _leaves_early(loop: ast.AST) -> bool:
    return any(isinstance(node, (ast.Break, ast.Return, ast.Raise)) for node in ast.walk(loop))


def _kind_of_function(function: ast.FunctionDef) -> str:
    """`search` is recursion that branches, stops at its first success and remembers nothing."""
    name, nodes = function.name, list(ast.walk(function))
    if not _calls(function, name):
        return "function"
    remembers = function.decorator_list or any(
        getattr(node, "attr", "") == "add" or (isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store))
        for node in nodes
    )
    stops = any(
        (isinstance(node, ast.BoolOp) and sum(_calls(value, name) for value in node.values) > 1)
        or (isinstance(node, ast.If) and _calls(node.test, name) and _leaves_early(node))
        or (isinstance(node, ast.GeneratorExp) and _calls(node, name) and _calls(function, "any"))
        for node in nodes
    )
    return "search" if stops and not remembers else "recursion"


class Instrumenter(ast.NodeTransformer):
    def __init__(self) -> None:
        self.sites: list[dict[str, Any]] = []
        self.depth = 0
        self.function = -1
        self.whiles: tuple[int, ...] = ()

    def _site(self, node: Any, kind: str = "builtin") -> int:
        self.sites.append(
            {"kind": kind, "line": node.lineno, "depth": self.depth, "function": self.function, "whiles": self.whiles}
        )
        return len(self.sites) - 1

    def _all(self, nodes: list[Any]) -> list[Any]:
        return [self.visit(node) for node in nodes]

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        outer = self.depth, self.function
        site = self._site(node, _kind_of_function(node))
        self.depth, self.function = 0, site
        node.body = [ast.Expr(_hook("tick", site)), *self._all(node.body)]
        self.depth, self.function = outer
        return node

    def visit_Lambda(self, node: ast.Lambda) -> ast.AST:
        node.body = ast.BoolOp(ast.And(), [_hook("tick", self._site(node, "function")), self.visit(node.body)])
        return node

    def visit_For(self, node: ast.For) -> ast.AST:
        node.iter, node.orelse = self.visit(node.iter), self._all(node.orelse)
        self.depth += 1
        site = self._site(node, "for")
        if _leaves_early(node):
            node.iter = _hook("offer", site, node.iter)
        node.body = [ast.Expr(_hook("tick", site)), *self._all(node.body)]
        self.depth -= 1
        return node

    def visit_While(self, node: ast.While) -> ast.AST:
        self.depth += 1
        site = self._site(node, "while")
        self.whiles += (site,)
        self.generic_visit(node)
        self.whiles = self.whiles[:-1]
        node.body.insert(0, ast.Expr(_hook("tick", site)))
        self.depth -= 1
        return node

    def _comprehension(self, node: Any) -> ast.AST:
        self.depth += len(node.generators)
        self.generic_visit(node)
        self.depth -= len(node.generators)
        for clause in node.generators:
            self.depth += 1
            site = self._site(node, "for")
            clause.ifs.insert(0, _hook("tick", site))
            if isinstance(node, ast.GeneratorExp):
                clause.iter = _hook("offer", site, clause.iter)
        self.depth -= len(node.generators)
        return node  # type: ignore[no-any-return]

    visit_ListComp = visit_SetComp = visit_DictComp = visit_GeneratorExp = _comprehension

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        name = getattr(node.func, "id", "")
        of_two = name in ("min", "max") and len(node.args) > 1 and not node.keywords
        # These are free, and so common that asking each time would double the cost of counting.
        if name not in ("len", "range", "super") and not of_two and getattr(node.func, "attr", "") != "append":
            node.func = _hook("call", self._site(node), node.func)
        return node

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        numeric = any(isinstance(getattr(side, "value", None), (int, float)) for side in (node.left, node.right))
        if type(node.op) not in OPERATORS or (numeric and isinstance(node.op, (ast.Add, ast.Sub, ast.BitAnd))):
            return node
        return _hook("operate", self._site(node), ast.Constant(OPERATORS[type(node.op)]), node.left, node.right)

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        self.generic_visit(node)
        operator, left, right = type(node.ops[0]), node.left, node.comparators[0]
        if len(node.ops) > 1 or isinstance(right, ast.Constant):
            return node
        if operator in (ast.In, ast.NotIn):
            node.comparators = [_hook("search", self._site(node), right)]
        elif operator in COMPARISONS:
            return _hook("operate", self._site(node), ast.Constant(COMPARISONS[operator]), left, right)
        return node

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        self.generic_visit(node)
        sliced = isinstance(node.slice, ast.Slice)
        if isinstance(node.ctx, ast.Load):
            return _hook("copy", self._site(node), node) if sliced else node
        if sliced or isinstance(node.ctx, ast.Del):
            node.value = _hook("shift", self._site(node), node.value)
        return node

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        target, value = node.targets[0], node.value
        if (
            isinstance(value, ast.BinOp)
            and isinstance(value.op, ast.Add)
            and isinstance(target, ast.Name)
            and getattr(value.left, "id", "") == target.id
        ):
            node.value = _hook("append", self._site(node), value.left, self.visit(value.right))
            return node
        self.generic_visit(node)
        if any(isinstance(part, ast.Starred) for part in getattr(target, "elts", ())):
            node.value = _hook("consume", self._site(node), node.value)
        return node

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.op, ast.Mult) and isinstance(node.target, ast.Name):
            name = ast.Name(node.target.id, ast.Load())
            product = _hook("operate", self._site(node), ast.Constant("imul"), name, node.value)
            return ast.Assign([node.target], product, lineno=node.lineno)
        if not isinstance(node.value, ast.Constant):
            node.value = _hook("extend", self._site(node), node.value)
        return node

    def visit_Starred(self, node: ast.Starred) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.ctx, ast.Load):
            node.value = _hook("consume", self._site(node), node.value)
        return node

    def visit_Dict(self, node: ast.Dict) -> ast.AST:
        self.generic_visit(node)
        for index, key in enumerate(node.keys):
            if key is None:
                node.values[index] = _hook("consume", self._site(node), node.values[index])
        return node

    def visit_JoinedStr(self, node: ast.JoinedStr) -> ast.AST:
        for part in node.values:
            if isinstance(part, ast.FormattedValue):
                part.value = self.visit(part.value)
        return _hook("text", self._site(node), node)

    def visit_match_case(self, node: Any) -> Any:
        node.body = self._all(node.body)
        return node

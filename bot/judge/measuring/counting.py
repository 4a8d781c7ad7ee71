"""The meter for a project that is already loaded: its functions get instrumented code in place of their own."""

from __future__ import annotations

import ast
import builtins
import gc
import sys
from collections.abc import Iterator
from contextlib import suppress
from hashlib import sha256
from itertools import islice
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any, Callable, Iterable

from . import prices
from .flips import HOOK
from .instrument import Instrumenter
from .meter import Exhausted, Meter
from .suite import ROOT, in_tree
from .values import described

MAX_EFFORT = 1_500_000  # enough for a thousand items, each against each
MOST_DRAWN = 20_000  # from an iterator, which may have no end
_PRICED = {home for home, _ in prices.PRICES} | {"random"}


class _Unmarking(Instrumenter):
    """The marks on conditions are the judge's, and no work of the project's."""

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if getattr(node.func, "id", "") == HOOK:
            return self.visit(node.args[1])  # type: ignore[no-any-return]
        return super().visit_Call(node)


def _codes_in(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from _codes_in(constant)


def _identity(code: CodeType) -> object:
    return in_tree(code.co_filename), code.co_name, code.co_firstlineno, code.co_freevars


class ProjectMeter(Meter):
    def __init__(self, paths: Iterable[str]) -> None:
        instrumenter = _Unmarking()
        self.codes: dict[object, CodeType] = {}
        self.paths: list[str] = []  # by site
        for path in paths:
            with suppress(OSError, SyntaxError, ValueError, RecursionError):
                tree = ast.fix_missing_locations(instrumenter.visit(ast.parse(Path(ROOT, path).read_bytes())))
                codes = _codes_in(compile(tree, ROOT + path, "exec", dont_inherit=True))
                self.codes.update({_identity(code): code for code in codes if code.co_name != "<lambda>"})
            self.paths += [path] * (len(instrumenter.sites) - len(self.paths))
        super().__init__(instrumenter.sites)

    def is_left_alone(self, function: Any) -> bool:
        """Only what has a price is wrapped, since some functions look at their caller's frame."""
        module = getattr(function, "__module__", None) or "builtins"
        return str(module).lstrip("_") not in _PRICED or prices.look_up(function)[0] is None

    def instrumented(self, code: CodeType) -> CodeType:
        return self.codes.get(_identity(code), code)

    def install(self) -> None:
        vars(builtins).update(self.hooks)
        sys.setrecursionlimit(max(sys.getrecursionlimit(), 5000))
        for each in gc.get_objects():
            if type(each) is FunctionType and in_tree(each.__code__.co_filename):
                each.__code__ = self.instrumented(each.__code__)

    def count(self, call: Callable[[], object]) -> dict[str, Any]:
        """The work of one call, a digest of its result, and the line that does most of the work."""
        if "random" in sys.modules:
            sys.modules["random"].seed(0)
        self.reset(MAX_EFFORT)
        result, ending, drawn = None, "returned", 0
        try:
            result = call()
            if isinstance(result, Iterator):
                result = list(islice(result, MOST_DRAWN))
                drawn = len(result)
        except (Exception, Exhausted, SystemExit):
            ending = "raised"
        busiest = max(range(len(self.steps)), key=self.steps.__getitem__)
        return {
            "ending": "exhausted" if self.left < 0 else ending,
            "steps": sum(self.steps) + drawn,
            "effort": MAX_EFFORT - self.left + drawn,
            "result": sha256(described(result, 1000).encode(errors="replace")).hexdigest()[:12],
            "path": self.paths[busiest],
            "line": self.sites[busiest]["line"],
        }

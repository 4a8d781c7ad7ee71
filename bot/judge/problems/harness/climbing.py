"""Counts the steps of a solution on growing inputs."""

from __future__ import annotations

import ast
import sys
from types import FunctionType, MethodType

from judge.measuring.instrument import Instrumenter
from judge.measuring.meter import Exhausted, Meter

from .calling import FILE, Program, line_of, unpack

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MAX_EFFORT = 120_000  # a call is cut off here
MAX_LOAD_EFFORT = 5_000_000
ENOUGH_EFFORT = 5_000  # no larger input follows a call that took this much,
ENOUGH_EFFORT_WHEN_SMALL = 20_000  # or this much on a small input, unless the effort has just leapt
SMALL = 64
RECURSION_LIMIT = 6_000


class SolutionMeter(Meter):
    def __init__(self, program: Program) -> None:
        tree = ast.parse(program.source)
        raises = [node for node in ast.walk(tree) if isinstance(node, ast.Raise)]
        self.raising_lines = {node.lineno for node in raises}
        instrumenter = Instrumenter()
        tree = ast.fix_missing_locations(instrumenter.visit(tree))
        self.program = program
        self.code = compile(tree, FILE, "exec", dont_inherit=True)
        super().__init__(instrumenter.sites)

    def is_left_alone(self, function: Any) -> bool:
        kind = type(function)
        if kind in (FunctionType, MethodType, type) or hasattr(function, "__wrapped__"):
            return bool(function.__module__ == "solution")
        return "solution" in (kind.__module__, getattr(function, "__module__", ""))

    def climb(self, series: list[tuple[int, str]]) -> dict[str, object]:
        """Count the steps for each size in turn, until a call takes enough effort to show the trend."""
        sys.setrecursionlimit(RECURSION_LIMIT)
        points, effort = [], float(MAX_EFFORT)
        for n, arguments in series:
            ending = self._count(unpack(arguments))
            points.append(
                {"n": n, "ending": ending, "steps": self.steps, "offered": self.offered, "unpriced": self.unpriced}
            )
            before, effort = effort, MAX_EFFORT - self.left
            if effort > (ENOUGH_EFFORT if n >= SMALL or effort > 5 * before else ENOUGH_EFFORT_WHEN_SMALL):
                break
        return {"points": points}

    def _count(self, arguments: list[object]) -> str:
        if "random" in sys.modules:
            sys.modules["random"].seed(0)
        try:
            self.reset(MAX_LOAD_EFFORT)
            # A new module each time, so that a cache filled at one size does not help at the next.
            function: Any = self.program.load(self.code, self.hooks)
            self.reset(MAX_EFFORT)
            function(*arguments)
        except (Exception, Exhausted, SystemExit) as error:
            meant = line_of(error) in self.raising_lines or isinstance(error, StopIteration)
            return "exhausted" if self.left < 0 else "raised" if meant else "crashed"
        return "exhausted" if self.left < 0 else "returned"

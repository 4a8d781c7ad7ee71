"""A test as a row of statements, and what each assertion among them looks at."""

import ast
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate

from judge.languages.python.assertions import checks
from judge.languages.python.definitions import tests_in
from judge.languages.python.syntax import Function, Module, children, first_line, is_comment, last_name, parse
from judge.languages.trees import edited
from judge.languages.watching import Edit

_EQUAL = re.compile(r"assert(?:List|Dict|Tuple|Set|Sequence|MultiLine)?Equals?|assertIs")
_UNARY = frozenset({"assertTrue", "assertFalse", "assertIsNone", "assertIsNotNone", "assertIsInstance"})


def is_assertion(node: ast.stmt) -> bool:
    return any(not helper for helper, _ in checks([node]))


def _is_fixed(node: ast.expr) -> bool:
    return not any(isinstance(part, ast.Name) for part in ast.walk(node))


def compared(node: ast.stmt) -> tuple[ast.expr, ast.expr] | None:
    """The subject and the expected value of an assertion of equality."""
    match node:
        case ast.Assert(ast.Compare(first, [ast.Eq() | ast.Is()], [second])):
            pass
        case ast.Expr(ast.Call(_, [first, second, *_]) as call) if _EQUAL.fullmatch(last_name(call)):
            pass
        case _:
            return None
    if isinstance(first, ast.Starred) or isinstance(second, ast.Starred):
        return None
    swapped = _is_fixed(first) or last_name(first).startswith("expected")
    return (second, first) if swapped else (first, second)


def subject_of(node: ast.stmt) -> ast.expr | None:
    """The expression whose result an assertion is about."""
    if sides := compared(node):
        return sides[0]
    match node:
        case ast.Assert(ast.UnaryOp(ast.Not(), ast.Call() as subject) | (ast.Call() as subject)):
            return subject
        case ast.Assert(ast.Compare(_, [ast.In() | ast.NotIn()], [ast.Call() as subject])):
            return subject
        case ast.Expr(ast.Call(_, [ast.Call() as subject, *_]) as call) if last_name(call) in _UNARY:
            return subject
        case ast.With(_, [ast.Expr(ast.Call() as subject)]) if is_assertion(node) and not is_assertion(node.body[0]):
            return subject
    return None


def _flat(body: Iterable[ast.stmt]) -> Iterator[ast.stmt]:
    """An `if`, and a `with` that asserts nothing itself, are only a setting for their statements."""
    for node in body:
        is_plain_with = isinstance(node, ast.With) and not is_assertion(ast.With(node.items, [ast.Pass()]))
        if is_plain_with or isinstance(node, ast.If):
            yield from _flat(children(node))
        elif not is_comment(node):
            yield node


@dataclass(frozen=True)
class Body:
    module: Module
    function: Function
    text: str
    starts: tuple[int, ...]  # of each line

    @cached_property
    def sites(self) -> list[ast.stmt]:
        return list(_flat(self.function.body))

    def span(self, node: ast.expr | ast.stmt) -> tuple[int, int]:
        def offset(line: int, column: int) -> int:
            return self.starts[line - 1] + len(self.module.lines[line - 1].encode()[:column].decode())

        return offset(node.lineno, node.col_offset), offset(node.end_lineno or 0, node.end_col_offset or 0)

    def lines(self, node: ast.stmt) -> tuple[int, int]:
        """The span of its whole lines."""
        return self.starts[first_line(node) - 1], self.starts[node.end_lineno or 0]

    def indent(self, node: ast.stmt) -> str:
        return self.module.lines[node.lineno - 1][: node.col_offset]

    def source(self, span: tuple[int, int], edits: Iterable[Edit] = ()) -> str:
        start, end = span
        inside = [(a - start, b - start, new) for a, b, new in edits if start <= a and b <= end]
        return edited(self.text[start:end], inside)

    def copy(self, suffix: str, last: ast.stmt, edits: Iterable[Edit]) -> str:
        """The test under a new name, as far as `last`."""
        name = self.text.index(self.function.name, self.text.index("def", self.span(self.function)[0]) + 3)
        end = name + len(self.function.name)
        return self.source((self.lines(self.function)[0], self.lines(last)[1]), [(end, end, suffix), *edits])

    def beside(self, copy: str) -> Edit:
        """Puts another test after this one."""
        end = self.lines(self.function)[1]
        return end, end, ("\n" if self.function.col_offset else "\n\n") + copy


@lru_cache(maxsize=16)
def _bodies(text: str) -> dict[str, Body]:
    module = parse(text)
    if module is None:
        return {}
    starts = tuple(accumulate((len(line) + 1 for line in module.lines), initial=0))
    whole = "\n".join(module.lines) + "\n"
    return {test.name: Body(module, test.node, whole, starts) for test in tests_in(module)}


def body_of(text: str, test: str) -> Body | None:
    """None unless each statement has its lines to itself."""
    body = _bodies(text).get(test)
    return body if body and body.sites and not any(body.indent(site).strip() for site in body.sites) else None

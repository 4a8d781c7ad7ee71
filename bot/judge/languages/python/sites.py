"""A test as a row of statements, and what each assertion among them looks at."""

import ast
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate

from judge.languages.python.assertions import checks
from judge.languages.python.definitions import tests_in
from judge.languages.python.syntax import (
    Function,
    Module,
    children,
    first_line,
    is_comment,
    is_main_guard,
    last_name,
    parse,
)
from judge.languages.trees import edited
from judge.languages.watching import Edit

_EQUAL = re.compile(r"assert(?:List|Dict|Tuple|Set|Sequence|MultiLine)?Equals?|assertIs")
_ABOUT_THE_FIRST = re.compile(r"assert(?:True|False|Is\w+|(?:Not|Almost|Count)Equal|Less\w*|Greater\w*|Regex)")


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
    swapped = _is_fixed(first) or last_name(first).startswith(("expected", "want"))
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
        case ast.Assert(ast.Compare(ast.Call() as subject, [_], _)):
            return subject
        case ast.Expr(ast.Call(ast.Attribute(_, "assertIn" | "assertNotIn"), [_, ast.Call() as subject, *_])):
            return subject
        case ast.Expr(ast.Call(_, [ast.Call() as subject, *_]) as call) if _ABOUT_THE_FIRST.fullmatch(last_name(call)):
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


def inside(site: ast.stmt) -> list[ast.stmt]:
    """The statements of a loop over cases; any other statement by itself."""
    return list(_flat(site.body)) if isinstance(site, ast.For) else [site]


def check_in(site: ast.stmt) -> ast.stmt:
    """The assertion that a varied input is about."""
    return next((each for each in inside(site) if subject_of(each)), site)


def names_in(node: ast.AST) -> set[str]:
    words = (getattr(part, "id", None) or getattr(part, "attr", "") for part in ast.walk(node))
    return set(words) - {"", "self"}


@dataclass(frozen=True)
class Body:
    module: Module
    function: Function
    text: str
    starts: tuple[int, ...]  # of each line

    @cached_property
    def sites(self) -> list[ast.stmt]:
        return list(_flat(self.function.body))

    @cached_property
    def parameters(self) -> list[ast.Call]:
        calls = (each for each in self.function.decorator_list if isinstance(each, ast.Call))
        return [call for call in calls if last_name(call) == "parametrize" and call.args[1:]]

    def before(self, site: int, statement: ast.stmt) -> list[ast.stmt]:
        """What runs before a statement of that site."""
        return [*self.sites[:site], *(each for each in inside(self.sites[site]) if each.lineno < statement.lineno)]

    def feeding(self, site: int, statement: ast.stmt, subject: ast.AST) -> list[ast.stmt]:
        """The calls and assignments that lead up to `subject`, the nearest first. No expected value is among them."""
        needed, found = names_in(subject), []
        for each in reversed(self.before(site, statement)):
            assigns = isinstance(each, ast.Assign) and any(names_in(target) & needed for target in each.targets)
            if assigns or (isinstance(each, ast.Expr) and not is_assertion(each)):
                found.append(each)
                needed |= names_in(each)
        return found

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
        within = [(a - start, b - start, new) for a, b, new in edits if start <= a and b <= end]
        return edited(self.text[start:end], within)

    def copy(self, suffix: str, last: ast.stmt, edits: Iterable[Edit]) -> str:
        """The test under a new name, as far as `last`."""
        name = self.text.index(self.function.name, self.text.index("def", self.span(self.function)[0]) + 3)
        end = name + len(self.function.name)
        return self.source((self.lines(self.function)[0], self.lines(last)[1]), [(end, end, suffix), *edits])

    def beside(self, copy: str) -> Edit:
        """Puts another test after this one."""
        end = self.lines(self.function)[1]
        return end, end, ("\n" if self.function.col_offset else "\n\n") + copy


@lru_cache(maxsize=64)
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
    statements = [each for site in (body.sites if body else ()) for each in (site, *inside(site))]
    return body if body and statements and not any(body.indent(each).strip() for each in statements) else None


def _acts(node: ast.stmt) -> bool:
    match node:
        case ast.FunctionDef() | ast.AsyncFunctionDef():
            is_fixture = any("fixture" in last_name(each) for each in node.decorator_list)
            return is_fixture or node.name.lower().startswith(("setup", "teardown"))
        case ast.Assign([ast.Name(name)], value):
            return name != "pytestmark" and any(isinstance(part, ast.Call) for part in ast.walk(value))
    return not (isinstance(node, ast.Import | ast.ImportFrom | ast.ClassDef | ast.Pass) or is_comment(node))


@lru_cache(maxsize=256)
def acts_outside_tests(text: str, lines: tuple[int, ...]) -> bool:
    """Whether any of these lines runs as the file is imported, or to set a test up."""
    module = parse(text)
    acting = (node for node in (module.members() if module else ()) if not is_main_guard(node) and _acts(node))
    return any(first_line(node) <= line <= (node.end_lineno or 0) for node in acting for line in lines)

"""What a test's body checks, and whether it runs at all."""

import ast
import re
from collections.abc import Iterator, Sequence

from judge.languages.python.syntax import children, dotted, last_name, render

_CHECK = re.compile(
    r"_?(?:assert|check|verify|expect)(?:[A-Z_]\w*)?|fail|raises\w*|warns\w*|deprecated_call|\w*match_lines?\w*"
)
_SKIPS = frozenset({"skip", "SKIP", "skipTest", "SkipTest", "XFAIL", "expectedFailure"})
_SWALLOWS = frozenset({"AssertionError", "Exception", "BaseException"})
_SAME = frozenset({"assertEqual", "assertIs", "assertAlmostEqual", "assertGreaterEqual", "assertLessEqual"})


def _truth(node: ast.expr) -> bool | None:
    """The truth of an expression, where it does not depend on the code under test."""
    match node:
        case ast.Constant(value):
            return bool(value)
        case ast.Tuple(elts) | ast.List(elts):
            return bool(elts)
        case ast.UnaryOp(ast.Not(), operand):
            inner = _truth(operand)
            return None if inner is None else not inner
        case ast.BoolOp(op, values):
            decisive, truths = isinstance(op, ast.Or), set(map(_truth, values))
            return decisive if decisive in truths else None if None in truths else not decisive
        case ast.Compare(left, [ast.Eq() | ast.Is() | ast.GtE() | ast.LtE()], [right]) if render(left) == render(right):
            return True
    return None


def _is_fixed(node: ast.expr) -> bool:
    return not any(isinstance(part, ast.Name) for part in ast.walk(node))


def _cannot_fail(call: ast.Call) -> bool:
    name, arguments = last_name(call), call.args
    if name in ("assertTrue", "assertFalse") and arguments:
        return _truth(arguments[0]) is (name == "assertTrue")
    if name in _SAME and len(arguments) > 1:
        return render(arguments[0]) == render(arguments[1]) or all(map(_is_fixed, arguments))
    return False


def _swallows(node: ast.stmt) -> bool:
    if isinstance(node, ast.With):
        managers = [item.context_expr for item in node.items if last_name(item.context_expr) == "suppress"]
        return any(last_name(part) in _SWALLOWS for manager in managers for part in ast.walk(manager))
    return isinstance(node, ast.Try) and any(
        (not handler.type or any(last_name(part) in _SWALLOWS for part in ast.walk(handler.type)))
        and not any(isinstance(inner, ast.Raise) or any(_checks(inner)) for inner in handler.body)
        for handler in node.handlers
    )


def _checks(node: ast.stmt) -> Iterator[tuple[str, str]]:
    match node:
        case ast.Assert(test):
            if _truth(test) is False or not (_truth(test) or _is_fixed(test)):
                yield "", f"assert {render(test)}"
        case ast.Raise(ast.expr() as error) if last_name(error) == "AssertionError":
            yield "", "assert False"
        case ast.Expr(ast.Call() as call) | ast.Expr(ast.Await(ast.Call() as call)):
            if _CHECK.fullmatch(last_name(call)) and not _cannot_fail(call):
                keywords = [keyword for keyword in call.keywords if keyword.arg != "msg"]
                yield "", render(ast.Call(call.func, call.args, keywords))
        case ast.With(items) | ast.AsyncWith(items):
            managers = (item.context_expr for item in items)
            yield from (("", render(manager)) for manager in managers if _CHECK.fullmatch(last_name(manager)))


def checks(body: Sequence[ast.stmt]) -> Iterator[tuple[str, str]]:
    """Each reachable assertion as `("", text)`, and each other bare call as `(name, text)`: a helper may assert."""
    for node in body:
        if isinstance(node, ast.Return):
            return
        yield from _checks(node)
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            if not _CHECK.fullmatch(name := last_name(node.value)) and name:
                yield name, render(node.value)
        elif isinstance(node, ast.If | ast.While):
            truth = _truth(node.test)
            yield from checks(node.body if truth is not False else [])
            yield from checks(node.orelse if truth is not True else [])
            if truth and isinstance(node.body[-1], ast.Return):
                return
        elif not _swallows(node):
            yield from checks(children(node))


def is_skip(mark: ast.expr) -> bool:
    """Whether a decorator, mark or call skips, or excuses a failure, whatever the platform."""
    name = last_name(mark)
    conditions = []
    if isinstance(mark, ast.Call):
        conditions = [*mark.args[:1], *(keyword.value for keyword in mark.keywords if keyword.arg == "condition")]
    if name == "xfail" and (not conditions or "mark" not in dotted(mark)):
        return True
    if name in ("skipif", "skipIf", "skipUnless", "xfail") and conditions:
        # pytest evaluates a condition that is a string.
        is_text = isinstance(conditions[0], ast.Constant) and isinstance(conditions[0].value, str)
        return not is_text and _truth(conditions[0]) is (name != "skipUnless")
    return name in _SKIPS and dotted(mark).partition(".")[0] in (name, "self", "pytest", "unittest", "mark")


def skips(body: Sequence[ast.stmt]) -> bool:
    """Whether a function, class or module turns its tests off."""
    for node in body:
        match node:
            case ast.Expr(ast.Call() as mark) | ast.Raise(ast.expr() as mark) if is_skip(mark):
                return True
            case ast.Assign([ast.Name("pytestmark")], marks) if any(map(is_skip, getattr(marks, "elts", [marks]))):
                return True
            case ast.Assign([ast.Name("__test__")], ast.Constant(False)):
                return True
            case ast.If(test, inner) if _truth(test) and skips(inner):
                return True
    return False

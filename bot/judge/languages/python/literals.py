"""The literals in Python's tests and branches, for telling whether source special-cases the tests."""

import ast
from collections.abc import Iterator
from functools import lru_cache
from itertools import product

from judge.languages.python.syntax import Function, dotted, functions, in_scope, last_name, parse, render
from judge.languages.special_cases import AssertedValue, Shortcut, with_parts

_COMPUTED = object()


def _value(node: ast.AST | None) -> object:
    """A literal as a hashable value, with every collection a tuple."""
    match node:
        case ast.Constant(value):
            return _COMPUTED if isinstance(value, int) and value.bit_length() > 1000 else value
        case ast.UnaryOp(ast.USub(), ast.Constant(int(number) | float(number))):
            return _value(ast.Constant(-number))
        case ast.Tuple(items) | ast.List(items) | ast.Set(items):
            values = tuple(map(_value, items))
        case ast.Dict(keys, items):
            values = tuple(
                _value(ast.Tuple([key or ast.Name(""), item])) for key, item in zip(keys, items, strict=True)
            )
        case ast.Call(args=[only], keywords=[]) if last_name(node) in ("Decimal", "Fraction", "approx"):
            return _value(only)
        case _:
            return _COMPUTED
    return _COMPUTED if _COMPUTED in values else values


def _literals(node: ast.AST, names: dict[str, ast.expr], depth: int = 3) -> Iterator[object]:
    for part in ast.walk(node):
        if isinstance(part, ast.Name) and part.id in names and depth:
            yield from _literals(names[part.id], {k: v for k, v in names.items() if k != part.id}, depth - 1)
        elif (value := _value(part)) is not _COMPUTED:
            yield value


def _sides(node: ast.stmt) -> tuple[ast.expr, ast.expr] | None:
    match node:
        case ast.Assert(ast.Compare(left, [ast.Eq() | ast.Is()], [right])):
            return left, right
        case ast.Assert(ast.UnaryOp(ast.Not(), actual)):
            return actual, ast.Constant(False)
        case ast.Assert(actual):
            return actual, ast.Constant(True)
        case ast.Expr(ast.Call(args=[actual, *others]) as call) if (name := last_name(call)).startswith("assert"):
            if name in ("assertTrue", "assertFalse"):
                return actual, ast.Constant(name == "assertTrue")
            return (actual, others[0]) if others and "Not" not in name else None
    return None


def _rows(node: ast.AST) -> Iterator[AssertedValue]:
    """A row of a table of cases: its last or first column is expected of the others."""
    for table in ast.walk(node):
        for row in table.elts if isinstance(table, ast.List | ast.Tuple) else ():
            cells = _value(ast.Tuple(row.args) if isinstance(row, ast.Call) else row)
            if isinstance(cells, tuple) and len(cells) > 1:
                yield AssertedValue(with_parts([*cells[:-1], cells[:-1]]), cells[-1])
                yield AssertedValue(with_parts([*cells[1:], cells[1:]]), cells[0])


@lru_cache(maxsize=16)
def examples(text: str) -> tuple[AssertedValue, ...]:
    module = parse(text)
    if module is None:
        return ()
    found = [row for node in module.members() if isinstance(node, ast.Assign) for row in _rows(node)]
    for _, function in functions(module.tree.body):
        body = list(in_scope(function.body))
        loops = [node for node in body if isinstance(node, ast.For)]
        found += [row for table in function.decorator_list for row in _rows(table)]
        found += _rows(function) if loops else ()
        names: dict[str, ast.expr] = {}
        for node in body:
            if isinstance(node, ast.Assign):
                names[dotted(node.targets[0])] = node.value
            elif sides := _sides(node):
                for actual, expected in (sides, sides[::-1]):
                    value = _value(names.get(expected.id) if isinstance(expected, ast.Name) else expected)
                    if value is not _COMPUTED:
                        found.append(AssertedValue(with_parts(_literals(actual, names)), value))
    return tuple(found)


def _conditions(test: ast.expr) -> list[tuple[str, tuple[object, ...]]]:
    """Each way to make a condition true by equality: what is compared, and with which literals."""
    match test:
        case ast.BoolOp(ast.Or(), values):
            return [way for value in values for way in _conditions(value)]
        case ast.BoolOp(ast.And(), values):
            parts = [ways[:4] for ways in map(_conditions, values) if ways][:4]
            return [
                (",".join(subject for subject, _ in way), tuple(key for _, keys in way for key in keys))
                for way in product(*parts)
                if way
            ]
        case ast.Compare(left, [ast.Eq()], [right]):
            subject, key = (right, _value(left)) if _value(right) is _COMPUTED else (left, _value(right))
            if isinstance(subject, ast.Tuple) and isinstance(key, tuple) and key:
                return [(render(subject), key)]
            return [] if key is _COMPUTED else [(render(subject), (key,))]
        case ast.Compare(left, [ast.In()], [right]) if isinstance(keys := _value(right), tuple):
            return [(render(left), (key,)) for key in keys]
    return []


def _answer(body: list[ast.stmt]) -> object:
    return _value(body[-1].value) if isinstance(body[-1], ast.Return | ast.Assign) else _COMPUTED


def _pattern(pattern: ast.pattern) -> ast.expr:
    if isinstance(pattern, ast.MatchSequence):
        return ast.Tuple(list(map(_pattern, pattern.patterns)))
    return pattern.value if isinstance(pattern, ast.MatchValue) else ast.Name("_")


def _branches(node: ast.AST) -> Iterator[tuple[int, ast.expr, object]]:
    match node:
        case ast.If(test, body):
            yield node.lineno, test, _answer(body)
        case ast.IfExp(test, answer):
            yield node.lineno, test, _value(answer)
        case ast.Match(subject, cases):
            for case in cases:
                yield (
                    case.pattern.lineno,
                    ast.Compare(subject, [ast.Eq()], [_pattern(case.pattern)]),
                    _answer(case.body),
                )
        case ast.Dict(keys, answers):
            for key, answer in zip(keys, answers, strict=True):
                if key:
                    subject = ast.Tuple([]) if isinstance(key, ast.Tuple) else ast.Name("mapping")
                    yield key.lineno, ast.Compare(subject, [ast.Eq()], [key]), _value(answer)


def _scope(node: ast.stmt) -> str:
    if isinstance(node, ast.Assign | ast.AnnAssign):
        return dotted(node.targets[0] if isinstance(node, ast.Assign) else node.target)
    return node.name if isinstance(node, Function) else ""


def shortcuts(members: list[ast.stmt]) -> list[Shortcut]:
    found = []
    for member in members:
        returned = {node.value for node in ast.walk(member) if isinstance(node, ast.Return)}
        for node in ast.walk(member):
            # A mapping that is returned whole is a record, not a look-up.
            for line, test, result in () if isinstance(node, ast.Dict) and node in returned else _branches(node):
                found += [
                    Shortcut(line=line, table=f"{_scope(member)}:{subject}", keys=keys, result=result)
                    for subject, keys in _conditions(test)
                    if result is not _COMPUTED
                ]
    return found

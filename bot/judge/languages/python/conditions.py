"""The functions and conditions that a change adds or alters, and the source with a mark around each condition."""

import ast
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from judge.languages.python.syntax import Function, Module, parse, without_docstrings
from judge.measuring.flips import HOOK

# One run cannot see both sides of these.
_ENVIRONMENT = re.compile(r"(?i:platform|version|windows|pypy)|os\.name|TYPE_CHECKING|__debug__|\b(?:WIN|PY_?\d\w*)\b")
_TYPE_TESTS = frozenset({"isinstance", "issubclass", "hasattr", "callable"})
_MISUSE = re.compile(r"raise (?:AssertionError|NotImplementedError|RuntimeError|TypeError)\b")
_REMARK = re.compile(r"(?:\w+\.)*(?:_?log(?:ger|ging)?|LOG(?:GER)?)\.\w+\(")


@dataclass(frozen=True)
class Condition:
    function: str
    text: str
    start: tuple[int, int]  # the line, and the byte in it
    end: tuple[int, int]
    forced: tuple[bool, ...]  # the values to try in its place; none if it is defensive
    is_operand: bool  # of `and` or `or`, so that forcing it drops it
    is_value: bool  # it is returned or assigned, not branched on


@dataclass(frozen=True)
class Changed:
    functions: tuple[str, ...] = ()
    classes: tuple[str, ...] = ()  # that hold them
    conditions: tuple[Condition, ...] = ()


def _own_nodes(node: ast.AST) -> Iterator[ast.AST]:
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, Function | ast.ClassDef | ast.JoinedStr | ast.Assert):
            yield child
            yield from _own_nodes(child)


def _tests_in(function: Function) -> Iterator[tuple[ast.AST, ast.expr]]:
    """Each whole condition, with the statement or expression that it belongs to."""
    for node in _own_nodes(ast.Module(function.body, [])):
        if isinstance(node, ast.If | ast.While | ast.IfExp):
            yield node, node.test
        elif isinstance(node, ast.comprehension):
            yield from ((node, test) for test in node.ifs)
        elif isinstance(node, ast.Return | ast.Assign) and node.value and any(map(_compares, _leaves(node.value))):
            yield node, node.value


def _compares(node: ast.expr) -> bool:
    return isinstance(node, ast.Compare) or (isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not))


def _leaves(test: ast.expr) -> list[ast.expr]:
    return [leaf for part in test.values for leaf in _leaves(part)] if isinstance(test, ast.BoolOp) else [test]


def _is_type_test(test: ast.expr) -> bool:
    match test:
        case ast.UnaryOp(ast.Not(), inner):
            return _is_type_test(inner)
        case ast.Call(ast.Name(name)):
            return name in _TYPE_TESTS
        case ast.Compare(_, [ast.Is() | ast.IsNot()]):
            return True
    return False


def _guards(operand: ast.expr, later: Sequence[ast.expr]) -> bool:
    """As `x` does in `x and x[0]`: it is there so that what follows cannot raise."""
    subject = operand.operand if isinstance(operand, ast.UnaryOp) else operand
    used = {ast.dump(node) for each in later for node in ast.walk(each)}
    return bool(later) and (_is_type_test(operand) or ast.dump(subject) in used)


def _is_defensive(owner: ast.AST, test: ast.expr, lines: Sequence[str]) -> bool:
    if _ENVIRONMENT.search(ast.unparse(test)) or "pragma: no" in "".join(lines[test.lineno - 1 : test.end_lineno]):
        return True
    if not isinstance(owner, ast.If):
        return False
    branches = [[ast.unparse(statement) for statement in branch] for branch in (owner.body, owner.orelse) if branch]
    only_logs = all(_REMARK.match(statement) for branch in branches for statement in branch)
    return only_logs or any(_MISUSE.match(branch[-1]) for branch in branches)


def _parts(owner: ast.AST, test: ast.expr, old: set[str]) -> Iterator[tuple[ast.expr, tuple[bool, ...]]]:
    """What is new in one condition, each with the values to force."""
    is_value = isinstance(owner, ast.Return | ast.Assign)
    if all(ast.dump(leaf) not in old for leaf in _leaves(test)):
        yield test, (False,) if isinstance(owner, ast.While) else (False, True)
    pending = [test]
    while pending:
        if isinstance(group := pending.pop(), ast.BoolOp):
            pending += group.values
            for at, operand in enumerate(group.values):
                is_new = not isinstance(operand, ast.BoolOp) and ast.dump(operand) not in old
                if is_new and (_compares(operand) or not is_value):
                    yield operand, () if _guards(operand, group.values[at + 1 :]) else (isinstance(group.op, ast.And),)


def _conditions(function: Function, module: Module, added: frozenset[int], old: set[str]) -> Iterator[Condition]:
    for owner, test in _tests_in(function):
        for part, forced in _parts(owner, test, old):
            start, end = (part.lineno, part.col_offset), (part.end_lineno or 0, part.end_col_offset or 0)
            if not isinstance(part, ast.Constant) and not added.isdisjoint(range(start[0], end[0] + 1)):
                values = () if _is_defensive(owner, test, module.lines) else forced
                is_value = isinstance(owner, ast.Return | ast.Assign)
                yield Condition(function.name, ast.unparse(part), start, end, values, part is not test, is_value)


def _edited(module: Module | None, other: Module | None) -> list[Function]:
    members = module.changed_from(other) if module else ()
    return [node for member in members for node in ast.walk(member) if isinstance(node, Function)]


@lru_cache(maxsize=256)
def changed(before: str, after: str, added: tuple[int, ...]) -> Changed:
    """A condition that only moved is not new, and a new docstring changes no function."""
    old, new = parse(before), parse(after)
    if new is None:
        return Changed()
    replaced = _edited(old, new)
    same = {ast.dump(without_docstrings(function)) for function in replaced}
    functions = [function for function in _edited(new, old) if ast.dump(without_docstrings(function)) not in same]
    lines = frozenset(added)
    # Those on lines that stay are still in use there, so a further copy is new.
    spare = Counter(ast.dump(leaf) for each in replaced for _, test in _tests_in(each) for leaf in _leaves(test))
    now = (leaf for each in _edited(new, old) for _, test in _tests_in(each) for leaf in _leaves(test))
    spare.subtract(ast.dump(leaf) for leaf in now if leaf.lineno not in lines)
    kept = {ast.dump(leaf) for each in functions for _, test in _tests_in(each) for leaf in _leaves(test)}
    moved = {dump for dump in kept if spare[dump] > 0}
    conditions = [each for function in functions for each in _conditions(function, new, lines, moved)]
    classes = (node for node in new.tree.body if isinstance(node, ast.ClassDef))
    return Changed(
        tuple(dict.fromkeys(function.name for function in functions)),
        tuple(node.name for node in classes if any(function in node.body for function in functions)),
        tuple(sorted(conditions, key=lambda condition: condition.start)),
    )


def marked(text: str, conditions: dict[int, Condition]) -> str:
    """The source with each condition passed through the hook under its number. Every line keeps its number."""
    module = parse(text)
    lines = [line.encode() for line in module.lines] if module else []
    insertions = []
    for number, condition in conditions.items():
        truth = "" if condition.is_value else "not not "
        insertions.append((condition.start, condition.is_operand, f"({HOOK}({number}, {truth}("))
        insertions.append((condition.end, False, ")))"))
    # From the end, so that the places stay right; where two start together, the operand's mark ends up inside.
    for (line, column), _, mark in sorted(insertions, reverse=True):
        lines[line - 1] = lines[line - 1][:column] + mark.encode() + lines[line - 1][column:]
    return b"\n".join(lines).decode()

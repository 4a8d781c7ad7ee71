"""The cyclomatic complexity of the Python functions that a change touches, by radon."""

import ast

from judge.languages.complexity import MeasuredFunction, changed_functions
from judge.languages.python.syntax import Function, Module, functions, parse_blob
from judge.types.analysis import Branching
from judge.types.contest import FileChange

TOP_LEVEL = "(top level)"


def branching(change: FileChange) -> tuple[Branching, ...] | None:
    before, after = parse_blob(change.before), parse_blob(change.after)
    if before is None or after is None:
        return None
    return changed_functions(change.path, _radon(before, after), _radon(after, before))


def _decisions(body: list[ast.stmt]) -> int:
    """Branches in these statements, counting those of inner functions, which radon lists apart."""
    from radon.visitors import ComplexityVisitor

    inner = [node for statement in body for node in ast.walk(statement) if isinstance(node, Function)]
    blocks = [body, *(node.body for node in inner)]
    return sum(ComplexityVisitor.from_ast(node, off=False).complexity for block in blocks for node in block)


def _radon(module: Module, other: Module) -> tuple[MeasuredFunction, ...]:
    """Only what differs from `other` is measured."""
    same = {(name, other.piece(node)) for name, node in functions(other.tree.body)}
    found = [
        MeasuredFunction(name, node.lineno, piece.text, 1 + _decisions(node.body))
        for name, node in functions(module.tree.body)
        if (name, piece := module.piece(node)) not in same
    ]
    loose = [node for node in module.changed_from(other) if not any(functions([node]))]
    if decisions := _decisions(loose):
        found.append(MeasuredFunction(TOP_LEVEL, loose[0].lineno, str(decisions), decisions))
    return tuple(found)

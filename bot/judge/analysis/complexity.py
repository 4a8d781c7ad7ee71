"""The cyclomatic complexity of the functions that a change touches: radon for Python, lizard for the rest."""

import ast
import re
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache

from judge.languages.protocol import MAX_SOURCE_SIZE
from judge.languages.python.syntax import Function, Module, functions, parse_blob
from judge.types.analysis import Branching
from judge.types.contest import Blob, FileChange

TOP_LEVEL = "(top level)"

# Comments that would make lizard skip a function or the rest of a file.
_STEERING = re.compile(r"#\s*lizard|GENERATED CODE")


@dataclass(frozen=True)
class _Measured:
    name: str
    line: int
    text: str
    complexity: int


def branching(change: FileChange) -> tuple[Branching, ...] | None:
    """None where no analyser can read both versions."""
    if change.path.endswith((".py", ".pyi")):
        old_module, new_module = parse_blob(change.before), parse_blob(change.after)
        if old_module is None or new_module is None:
            return None
        return _compare(change.path, _radon(old_module, new_module), _radon(new_module, old_module))
    before, after = _lizard(change.path, change.before), _lizard(change.path, change.after)
    return None if before is None or after is None else _compare(change.path, before, after)


def _compare(path: str, before: tuple[_Measured, ...], after: tuple[_Measured, ...]) -> tuple[Branching, ...]:
    def changed(version: tuple[_Measured, ...], other: tuple[_Measured, ...]) -> dict[tuple[str, int], _Measured]:
        same, seen = {(entry.name, entry.text) for entry in other}, Counter[str]()
        numbered = {}
        for entry in version:
            if (entry.name, entry.text) not in same:
                seen[entry.name] += 1  # overloads and anonymous functions pair up in order
                numbered[entry.name, seen[entry.name]] = entry
        return numbered

    old, new = changed(before, after), changed(after, before)
    return tuple(
        Branching(
            path=path,
            line=entry.line,
            function=entry.name,
            before=old[key].complexity if key in old else 0,
            after=entry.complexity if key in new else 0,
        )
        for key, entry in (old | new).items()
    )


def _decisions(body: list[ast.stmt]) -> int:
    """Branches in these statements, counting those of inner functions, which radon lists apart."""
    from radon.visitors import ComplexityVisitor

    inner = [node for statement in body for node in ast.walk(statement) if isinstance(node, Function)]
    blocks = [body, *(node.body for node in inner)]
    return sum(ComplexityVisitor.from_ast(node, off=False).complexity for block in blocks for node in block)


def _radon(module: Module, other: Module) -> tuple[_Measured, ...]:
    """Only what differs from `other` is measured."""
    same = {(name, other.piece(node)) for name, node in functions(other.tree.body)}
    found = [
        _Measured(name, node.lineno, piece.text, 1 + _decisions(node.body))
        for name, node in functions(module.tree.body)
        if (name, piece := module.piece(node)) not in same
    ]
    loose = [node for node in module.changed_from(other) if not any(functions([node]))]
    if decisions := _decisions(loose):
        found.append(_Measured(TOP_LEVEL, loose[0].lineno, str(decisions), decisions))
    return tuple(found)


@lru_cache(maxsize=32)
def _lizard(path: str, blob: Blob | None) -> tuple[_Measured, ...] | None:
    import lizard
    from lizard_languages import get_reader_for

    path = re.sub(r"\.[cm]([jt]s)$", r".\1", path)
    if not get_reader_for(path) or (blob and (not blob.is_text or blob.size > MAX_SOURCE_SIZE)):
        return None
    text = _STEERING.sub("", blob.text) if blob else ""
    try:
        found = lizard.FileAnalyzer(lizard.get_extensions([])).analyze_source_code(path, text).function_list
    except Exception:  # its tokenisers raise whatever odd text leads them to
        return None
    lines = text.split("\n")
    return tuple(
        _Measured(
            entry.name or "(anonymous)",
            entry.start_line,
            "".join("".join(lines[entry.start_line - 1 : entry.end_line]).split()),
            entry.cyclomatic_complexity,
        )
        for entry in found
    )

"""What a change to a Python module edits, and what in another module uses that."""

import ast
import re
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from judge.languages.python.probes import functions, has_docstring, own_nodes

_Function = ast.FunctionDef | ast.AsyncFunctionDef


@dataclass(frozen=True)
class Edits:
    lines: frozenset[int] = frozenset()  # where the functions that may act otherwise start, on the base
    names: frozenset[str] = frozenset()  # what may mean something else to any code that mentions it
    outside: bool = False  # something differs outside the functions' bodies
    docstrings: bool = False


@dataclass(frozen=True)
class _Part:
    """A function, or a statement that runs when the module loads."""

    code: str
    owner: str  # the class that it stands in
    defines: frozenset[str]  # nothing, for a statement that is there for its effect, such as a call
    uses: frozenset[str] = field(compare=False)
    line: int = field(default=0, compare=False)  # this and the rest only for a function
    function: str = ""
    head: str = ""  # what holds of a function without a call: its decorators and parameters


@dataclass(frozen=True)
class _Module:
    parts: tuple[_Part, ...]
    docstrings: tuple[str, ...]


def _used(nodes: Iterator[ast.AST]) -> frozenset[str]:
    found = set()
    for node in nodes:
        match node:
            case ast.Name(id=name) | ast.Attribute(attr=name) | ast.alias(name=name):
                found.add(name)
            case ast.Constant(value=str(text)):  # as for `getattr`, or a dotted path in a setting
                found.add(text.rpartition(".")[2])
    return frozenset(found)


def _function(node: _Function, owner: str) -> _Part:
    uses, body = _used(ast.walk(node)), node.body[has_docstring(node.body) :]
    # Calling a generator runs none of it, so no probe tells who does.
    is_generator = any(isinstance(each, ast.Yield | ast.YieldFrom) for each in own_nodes(body))
    node.body = []
    head = f"{ast.dump(node)} {is_generator}"
    # Nothing mentions a special method by name: it belongs to whatever uses its class.
    name = owner if owner and node.name.startswith("__") and node.name.endswith("__") else node.name
    return _Part("".join(map(ast.dump, body)), owner, frozenset({name}), uses, node.lineno, node.name, head)


def _assigned(statement: ast.stmt) -> frozenset[str]:
    match statement:
        case ast.Assign(targets=targets):
            nodes = [node for target in targets for node in ast.walk(target)]
        case ast.AnnAssign(target=target) | ast.AugAssign(target=target):
            nodes = list(ast.walk(target))
        case _:
            nodes = []
    return frozenset(node.id for node in nodes if isinstance(node, ast.Name))


def _parts(body: list[ast.stmt], owner: str = "") -> Iterator[_Part]:
    for node in body[has_docstring(body) :]:
        if isinstance(node, _Function):
            yield _function(node, owner)
        elif isinstance(node, ast.ClassDef):
            yield from _parts(node.body, owner or node.name)
            node.body = []
            yield _Part(ast.dump(node), owner, frozenset({owner or node.name}), _used(ast.walk(node)))
        elif isinstance(node, ast.Import | ast.ImportFrom):
            source = f"{node.level} {node.module}" if isinstance(node, ast.ImportFrom) else ""
            for alias in node.names:
                is_plain = alias.name != "*" and source != "0 __future__"
                names = frozenset({alias.asname or alias.name.partition(".")[0]} if is_plain else ())
                yield _Part(f"{source} {ast.dump(alias)}", owner, names, frozenset({alias.name}))
        elif _assigned(node) == {"__all__"}:
            exported = (each.value for each in ast.walk(node) if isinstance(each, ast.Constant))
            yield from (_Part(f"export {name!r}", owner, frozenset({str(name)}), frozenset()) for name in exported)
        else:
            yield from (_function(each, owner) for each in list(functions(node)))
            names = frozenset({owner}) if owner else _assigned(node)
            yield _Part(ast.dump(node), owner, names, _used(ast.walk(node)))


@lru_cache(maxsize=256)
def _taken_apart(source: bytes) -> _Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source)
        scopes = (node for node in ast.walk(tree) if isinstance(node, ast.Module | ast.ClassDef | _Function))
        docstrings = tuple(filter(None, map(ast.get_docstring, scopes)))
        return _Module(tuple(_parts(tree.body)), docstrings)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _outline(module: _Module) -> list[tuple[str, str]]:
    """All but the functions' bodies."""
    return [(part.owner, part.head or part.code) for part in module.parts]


def edits(before: bytes, after: bytes) -> Edits | None:
    """None if the change can have any effect: a version is unreadable, or it does something else as it loads."""
    old, new = _taken_apart(before), _taken_apart(after)
    if old is None or new is None:
        return None
    fewer = Counter(old.parts) - Counter(new.parts)
    gone = [part for part in old.parts if part in fewer]
    added = list(Counter(new.parts) - Counter(old.parts))
    if not all(part.defines for part in (*gone, *added)):
        return None
    # The record tells who calls a function that both versions have. For the rest, only the name is a lead.
    had, has = ({(part.owner, part.function) for part in each.parts if part.line} for each in (old, new))
    in_both = had & has
    rest = [part for part in (*gone, *added) if (part.owner, part.function) not in in_both]
    known = set(re.findall(r"\w+", before.decode(errors="replace")))
    # A name that is new to the file means nothing to other code yet, unless it is a method, which may override one.
    names = {name for part in rest for name in part.defines if part.owner or name in known}
    lines = frozenset(part.line for part in gone if part.line)
    return Edits(lines, frozenset(names), _outline(old) != _outline(new), old.docstrings != new.docstrings)


def uses_of(names: frozenset[str], source: bytes) -> Edits | None:
    """What may act otherwise in a module once these names mean something else. None if anything may."""
    module = _taken_apart(source)
    if module is None:
        return None
    users = [part for part in module.parts if part.uses & names]
    if not all(part.defines for part in users):
        return None
    derived = frozenset(name for part in users if not part.line for name in part.defines)
    return Edits(frozenset(part.line for part in users if part.line), derived)


def with_callers(names: frozenset[str], sources: Iterable[bytes]) -> frozenset[str]:
    """These names, and whatever in these modules uses one of them, however indirectly."""
    parts = [part for module in map(_taken_apart, sources) if module for part in module.parts]
    while more := {name for part in parts if part.uses & names for name in part.defines} - names:
        names |= more
    return names

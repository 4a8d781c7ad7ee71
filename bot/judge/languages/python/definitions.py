"""The tests in a Python file, named as pytest and unittest report them."""

import ast
import hashlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from judge.languages.protocol import Definition
from judge.languages.python.assertions import checks, is_skip, skips
from judge.languages.python.syntax import (
    Function,
    Module,
    Piece,
    dotted,
    first_line,
    in_scope,
    last_name,
    read,
    render,
    strings_in,
    without_docstrings,
)
from judge.types.runs import Case

_SET_UP = ("setUp", "setUpClass", "setUpTestData", "setup_method", "setup_class")


@dataclass(frozen=True)
class Test:
    name: str
    node: Function
    classes: tuple[ast.ClassDef, ...] = ()  # the class that runs it, then its ancestors in this file


@dataclass(frozen=True)
class _Facts:
    digest: str
    checks: tuple[tuple[str, str], ...]
    words: frozenset[str]
    strings: frozenset[str]


def is_test(node: ast.AST) -> bool:
    return (
        isinstance(node, Function)
        and node.name.startswith("test")
        and not any(last_name(decorator) in ("fixture", "property") for decorator in node.decorator_list)
    )


def _lineage(node: ast.ClassDef, known: dict[str, tuple[ast.ClassDef, ...]]) -> tuple[ast.ClassDef, ...]:
    ancestors = [ancestor for base in node.bases for ancestor in known.get(dotted(base), ())]
    return (node, *reversed(dict.fromkeys(reversed(ancestors))))


def _is_collected(lineage: tuple[ast.ClassDef, ...]) -> bool:
    local = {node.name for node in lineage} | {"object", "ABC"}
    foreign = any(last_name(base) not in local for node in lineage for base in node.bases)
    return foreign or lineage[0].name.startswith("Test")


def _classes(
    body: list[ast.stmt], known: dict[str, tuple[ast.ClassDef, ...]], prefix: str = ""
) -> Iterator[tuple[str, tuple[ast.ClassDef, ...]]]:
    for node in in_scope(body):
        if isinstance(node, ast.ClassDef):
            known[prefix + node.name] = _lineage(node, known)
            yield prefix + node.name, known[prefix + node.name]
            yield from _classes(node.body, known, f"{prefix}{node.name}.")


def tests_in(module: Module) -> list[Test]:
    """A mixin's tests go by the names of the classes that inherit them."""
    body = module.tree.body
    found = {
        node.name: Test(node.name, node) for node in in_scope(body) if isinstance(node, Function) and is_test(node)
    }
    classes = dict(_classes(body, {}))
    inherited = {ancestor for lineage in classes.values() for ancestor in lineage[1:]}
    for name, lineage in classes.items():
        if lineage[0] in inherited and not _is_collected(lineage):
            continue
        for node in (node for owner in reversed(lineage) for node in in_scope(owner.body)):
            if isinstance(node, Function) and is_test(node):
                found[f"{name}.{node.name}"] = Test(f"{name}.{node.name}", node, lineage)
            elif isinstance(node, ast.Assign) and isinstance(node.value, ast.Constant):
                found.pop(f"{name}.{dotted(node.targets[0])}", None)
    return list(found.values())


def words_in(node: ast.AST) -> frozenset[str]:
    words: set[str] = set()
    for part in ast.walk(node):
        match part:
            case ast.Name(id=word) | ast.Attribute(attr=word) | ast.arg(arg=word) | ast.keyword(arg=str(word)):
                words.add(word)
            case ast.alias(name=path) | ast.ImportFrom(module=str(path)):
                words.update(path.split("."))
    return frozenset(words)


@lru_cache(maxsize=4096)
def _facts(piece: Piece) -> _Facts:
    bare = without_docstrings(piece.node)
    found: tuple[tuple[str, str], ...] = ()
    if isinstance(bare, Function):
        bare.name, found = "test", tuple(checks(bare.body))
    digest = hashlib.sha256(render(bare).encode(errors="replace")).hexdigest()[:16]
    return _Facts(digest, found, words_in(bare), strings_in(ast.walk(bare)))


def _helpers(module: Module, body: list[ast.stmt]) -> dict[str, list[_Facts]]:
    """What each name that a scope binds stands for."""
    helpers = defaultdict(list)
    for node in in_scope(body):
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                words = words_in(alias).union((getattr(node, "module", "") or alias.name).split("."))
                helpers[alias.asname or alias.name.partition(".")[0]].append(_Facts("", (), words, frozenset()))
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            target = node.targets[0] if isinstance(node, ast.Assign) else node.target
            helpers[dotted(target)].append(_facts(module.piece(node)))
        elif isinstance(node, ast.ClassDef):
            members = (member for member in node.body if not is_test(member))
            helpers[node.name] += [_facts(module.piece(member)) for member in members]
            bases = frozenset(map(last_name, node.bases))
            helpers[node.name].append(_Facts("", (), bases, frozenset()))
        elif isinstance(node, Function) and not is_test(node):
            helpers[node.name].append(_facts(module.piece(node)))
    return dict(helpers)


def _definition(module: Module, test: Test, scopes: list[dict[str, list[_Facts]]], off: bool) -> Definition:
    def named(word: str) -> list[_Facts]:
        return [facts for scope in scopes for facts in scope.get(word, ())]

    own = _facts(module.piece(test.node))
    words, strings, pending = set(own.words), set(own.strings), [*own.words, *_SET_UP]
    while pending:
        for facts in named(pending.pop()):
            pending += facts.words - words
            words |= facts.words
            strings |= facts.strings
    asserted = [
        text
        for helper, text in own.checks
        if not helper or any(not inner for facts in named(helper) for inner, _ in facts.checks)
    ]
    return Definition(
        name=test.name,
        line=test.node.lineno,
        span=(first_line(test.node), test.node.end_lineno or 0),
        digest=own.digest,
        assertions=tuple(asserted),
        disabled=off or _is_off(test.node),
        words=frozenset(words),
        strings=frozenset(strings),
    )


def _is_off(node: Function | ast.ClassDef) -> bool:
    return any(map(is_skip, node.decorator_list)) or skips(node.body)


@lru_cache(maxsize=32)
def definitions(path: str, text: str) -> tuple[Definition, ...]:
    module = read(text)
    if module is None:
        return ()
    tests = tests_in(module)
    owners = {owner for test in tests for owner in test.classes}
    scopes = {owner: _helpers(module, owner.body) for owner in owners}
    off = set(filter(_is_off, owners))
    top, all_off = _helpers(module, module.tree.body), skips(module.tree.body)
    return tuple(
        _definition(
            module,
            test,
            [top, *(scopes[owner] for owner in test.classes)],
            all_off or not off.isdisjoint(test.classes[:1]),
        )
        for test in tests
    )


def defined_name(case: Case, path: str) -> str | None:
    # The runner's root may be above or below the tree's, so the module's name and the path share only their ends.
    module = path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
    owner = case.classname or case.name  # a module that failed to load has only a name
    if module.rpartition(".")[2] not in owner:
        return None
    parts, reported = module.split("."), owner.split(".")
    for length in range(len(reported), 0, -1):
        shared, classes = min(length, len(parts)), reported[length:]
        # A lower-case name that follows is a module in a package of the same name, not a class.
        if reported[length - shared : length] == parts[-shared:] and not any(map(str.islower, classes)):
            return ".".join([*classes, case.name.partition("[")[0]]) if case.classname else ""
    return None

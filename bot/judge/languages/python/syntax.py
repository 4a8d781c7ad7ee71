"""Parsing Python once, and the views of a source file that do not depend on how it is laid out."""

import ast
import copy
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from importlib.util import decode_source

from judge.languages.protocol import MAX_SOURCE_SIZE, Vocabulary
from judge.languages.python.newer_syntax import in_older_syntax
from judge.types.contest import Blob

Function = ast.FunctionDef | ast.AsyncFunctionDef

# Python's own tools recurse, so deeper trees count as unreadable.
MAX_DEPTH = 150
_FILE_NAME = "<judged>"
_BLOCKS = ("body", "handlers", "orelse", "finalbody", "cases")

warnings.filterwarnings("ignore", module=_FILE_NAME)


@dataclass(frozen=True)
class Piece:
    """A statement that compares by its text, so that what rivals left alone is worked out once."""

    text: str
    columns: tuple[int, int | None]
    node: ast.stmt = field(compare=False)


@dataclass(frozen=True, eq=False)
class Module:
    tree: ast.Module
    lines: list[str]
    older_lines: list[str] | None = None  # what the tree was made from, if `lines` are too new for this interpreter

    def piece(self, node: ast.stmt) -> Piece:
        text = "\n".join(self.lines[first_line(node) - 1 : node.end_lineno])
        # A long line may hold many statements.
        return Piece(text, (node.col_offset, node.end_col_offset), node)

    def members(self) -> Iterator[ast.stmt]:
        """The top-level statements, with each class replaced by its own."""
        return _members(self.tree.body)

    def changed_from(self, other: "Module | None") -> list[ast.stmt]:
        """The members that `other` does not have, word for word."""
        spare = Counter(map(other.piece, other.members()) if other else ())
        changed = []
        for node in self.members():
            spare[piece := self.piece(node)] -= 1
            changed += [node] if spare[piece] < 0 else []
        return changed


def _members(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    for node in body:
        yield from _members(node.body) if isinstance(node, ast.ClassDef) else [node]


def parse(text: str) -> Module | None:
    """A tree that is true to the column and can be written back. None unless this interpreter reads the text."""
    module = read(text)
    return module if module and module.older_lines is None else None


def read(text: str) -> Module | None:
    """A tree that is true to the line, whichever Python the text is for. None if it is broken or past a limit."""
    if len(text) > MAX_SOURCE_SIZE:
        return None
    # A tree takes about a hundred times the memory of its text.
    return _parse_large(text) if len(text) > 300_000 else _parse_small(text)


def _module(text: str) -> Module:
    try:
        return Module(ast.parse(text, _FILE_NAME), text.split("\n"))
    except SyntaxError:
        older = in_older_syntax(text)
        return Module(ast.parse(older, _FILE_NAME), text.split("\n"), older.split("\n"))


def _parse(text: str) -> Module | None:
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    try:
        module = _module(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
    headers = (part for node in module.tree.body if isinstance(node, ast.ClassDef) for part in class_header(node))
    deep = any(map(_too_deep, headers)) or any(_piece_too_deep(module.piece(node)) for node in module.members())
    return None if deep else module


_parse_small = lru_cache(maxsize=32)(_parse)
_parse_large = lru_cache(maxsize=1)(_parse)


def source_of(blob: Blob | None) -> str | None:
    """The text as Python would decode it, by its coding line; empty for no file, None if it is not Python text."""
    if blob is None:
        return ""
    try:
        return decode_source(blob.content) if blob.is_text else None
    except (SyntaxError, ValueError, LookupError):
        return None


def parse_blob(blob: Blob | None) -> Module | None:
    text = source_of(blob)
    return None if text is None else read(text)


def class_header(node: ast.ClassDef) -> list[ast.AST]:
    return [*node.decorator_list, *node.bases, *node.keywords]


@lru_cache(maxsize=4096)
def _piece_too_deep(piece: Piece) -> bool:
    return len(piece.text) > MAX_DEPTH and _too_deep(piece.node)


def _too_deep(node: ast.AST) -> bool:
    level = [node]
    for _ in range(MAX_DEPTH):
        level = [child for parent in level for child in ast.iter_child_nodes(parent)]
        if not level:
            return False
    return True


def first_line(node: ast.stmt) -> int:
    return min([node.lineno, *(decorator.lineno for decorator in getattr(node, "decorator_list", ()))])


def dotted(node: ast.AST) -> str:
    """`a.b.c` for that name or a call of it; only the attributes where it does not start with a name."""
    if isinstance(node, ast.Call):
        return dotted(node.func)
    if isinstance(node, ast.Attribute):
        return f"{dotted(node.value)}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else ""


def last_name(node: ast.AST) -> str:
    return dotted(node).rpartition(".")[2]


def is_comment(node: ast.AST) -> bool:
    """A docstring, or another constant on a line of its own."""
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def is_main_guard(node: ast.AST) -> bool:
    return isinstance(node, ast.If) and ast.unparse(node.test) == "__name__ == '__main__'"


def children(node: ast.AST) -> list[ast.stmt]:
    """The statements directly inside a compound statement."""
    found = [child for block in _BLOCKS for child in getattr(node, block, ())]
    return [inner for child in found for inner in ([child] if isinstance(child, ast.stmt) else children(child))]


def in_scope(body: Iterable[ast.stmt]) -> Iterator[ast.stmt]:
    """The statements of one scope, also those under `if`, `try`, `with` and loops."""
    for node in body:
        yield node
        if not isinstance(node, Function | ast.ClassDef):
            yield from in_scope(children(node))


def functions(body: Iterable[ast.stmt], prefix: str = "") -> Iterator[tuple[str, Function]]:
    """Functions and methods by qualified name, without those inside other functions."""
    for node in in_scope(body):
        if isinstance(node, ast.ClassDef):
            yield from functions(node.body, f"{prefix}{node.name}.")
        elif isinstance(node, Function):
            yield prefix + node.name, node


def without_docstrings(node: ast.AST) -> ast.AST:
    bare = copy.copy(node)
    for block in _BLOCKS:
        if inner := getattr(node, block, None):
            setattr(
                bare, block, [without_docstrings(child) for child in inner if not is_comment(child)] or [ast.Pass()]
            )
    return bare


def render(node: ast.AST) -> str:
    try:
        return ast.unparse(node)
    except ValueError:  # an integer too long to print, or an f-string that this interpreter cannot write
        return type(node).__name__


def statements(path: str, text: str) -> tuple[str, ...]:
    module = read(text)
    if module is None:
        return tuple(line.rstrip() for line in text.split("\n") if line.strip() and not line.lstrip().startswith("#"))
    return tuple(_block_lines(module, module.tree.body, ""))


def _block_lines(module: Module, body: list[ast.stmt], indent: str) -> Iterator[str]:
    for node in body:
        if isinstance(node, ast.ClassDef):
            header = copy.copy(node)
            header.body = [ast.Pass()]
            yield from (indent + line for line in render(header).split("\n")[:-1])
            yield from _block_lines(module, node.body, indent + "    ")
        elif not is_comment(node):
            yield from (indent + line for line in _piece_lines(module.piece(node)))


@lru_cache(maxsize=4096)
def _piece_lines(piece: Piece) -> tuple[str, ...]:
    lines = render(without_docstrings(piece.node)).split("\n")
    return tuple(line for line in lines if line.strip() not in ("", "pass"))


@lru_cache(maxsize=256)
def executable_lines(path: str, text: str) -> frozenset[int]:
    module = read(text)
    pending = [node for _, function in functions(module.tree.body) for node in function.body] if module else []
    lines = set()
    while pending:
        node = pending.pop()
        pending += children(node)
        declares = isinstance(node, ast.Global | ast.Nonlocal) or (isinstance(node, ast.AnnAssign) and not node.value)
        if not (declares or is_comment(node) or isinstance(node, ast.Pass | ast.Try)):
            lines.add(_line_that_runs(node))
    return frozenset(lines)


def _line_that_runs(node: ast.stmt) -> int:
    """A bare `if (` has no bytecode, so the first name or value in its condition stands for it."""
    head = node.test if isinstance(node, ast.If | ast.While | ast.Assert) else node
    parts = ast.walk(head) if head is not node or isinstance(node, ast.Expr) else ()
    return min((part.lineno for part in parts if isinstance(part, ast.Name | ast.Constant)), default=node.lineno)


def strings_in(nodes: Iterable[ast.AST]) -> frozenset[str]:
    return frozenset(node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str))


def vocabulary(path: str, text: str) -> Vocabulary:
    module = read(text)
    if module is None:
        return Vocabulary(frozenset(), frozenset())
    parts = [_piece_vocabulary(module.piece(node)) for node in module.members() if not is_comment(node)]
    return Vocabulary(
        frozenset(_class_names(module.tree.body)).union(*(part.names for part in parts)),
        frozenset[str]().union(*(part.strings for part in parts)),
    )


def _class_names(body: list[ast.stmt]) -> Iterator[str]:
    for node in body:
        if isinstance(node, ast.ClassDef):
            yield node.name
            yield from _class_names(node.body)


@lru_cache(maxsize=4096)
def _piece_vocabulary(piece: Piece) -> Vocabulary:
    nodes = list(ast.walk(without_docstrings(piece.node)))
    has_locals = isinstance(piece.node, Function)
    names = set()
    for node in nodes:
        match node:
            case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name) | ast.ClassDef(name=name):
                names.add(name)
            case ast.arg(arg=name) | ast.Attribute(attr=name, ctx=ast.Store()):
                names.add(name)
            case ast.Name(id=name, ctx=ast.Store()) if not has_locals:
                names.add(name)
    return Vocabulary(frozenset(names), strings_in(nodes))


def public_names(path: str, text: str) -> frozenset[str]:
    module = read(text)
    body = module.tree.body if module else []
    names = [*(name for name, _ in functions(body)), *(node.name for node in body if isinstance(node, ast.ClassDef))]
    return frozenset(name for name in names if not any(part.startswith("_") for part in name.split(".")))

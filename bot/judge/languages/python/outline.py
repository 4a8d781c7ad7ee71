"""The declarations of a Python file, and the names that each one uses."""

import ast
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from judge.languages.outline import Declaration, Outline
from judge.languages.python.syntax import (
    Function,
    Module,
    Piece,
    children,
    class_header,
    first_line,
    is_comment,
    last_name,
    read,
    without_docstrings,
)

_THIN = 3  # methods, besides `__init__`
# Any other decorator or base class may register what it is put on.
_PLAIN_DECORATORS = re.compile(r"staticmethod|classmethod|dataclass|final|wraps|\w*(?:property|cache|contextmanager)")
_DATA_BASES = re.compile(r"\w*(?:Error|Exception|Warning|Enum|Flag)|TypedDict|NamedTuple|Protocol")
_PLAIN_BASES = re.compile(rf"object|ABC|Generic|dict|list|set|tuple|str|int|{_DATA_BASES.pattern}")
_FINDS_BY_ITSELF = re.compile(r"__subclasses__|__init_subclass__|\bglobals\(\)|sys\.modules\[__name__\]")
_ENDS = ast.Return | ast.Raise | ast.Continue | ast.Break


@lru_cache(maxsize=64)
def outline(path: str, text: str) -> Outline:
    module = read(text)
    if module is None:
        return Outline()
    reader = _Reader(module, text)
    declarations: list[Declaration] = []
    loose: list[ast.stmt] = []
    for node in module.tree.body:
        found = list(reader.declarations(node))
        declarations += found
        loose += [] if found else [node]
    listed = [node for node in loose if "__all__" in _uses([node])]
    imports = [node for node in loose if isinstance(node, ast.ImportFrom) and path.endswith("__init__.py")]
    return Outline(tuple(declarations), _uses(loose), _uses(listed + imports), tuple(_unreachable(module.tree)))


class _Reader:
    def __init__(self, module: Module, text: str) -> None:
        self._module = module
        self._prefixes = set(re.findall(r"""['"](\w+_)['"%{]""", text))
        self._finds_by_itself = bool(_FINDS_BY_ITSELF.search(text))

    def declarations(self, node: ast.stmt) -> Iterator[Declaration]:
        match node:
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                yield self._function(node)
            case ast.ClassDef():
                yield self._class(node)
                yield from (self._function(each, node.name) for each in node.body if isinstance(each, Function))
            case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)) if _is_private(name):
                yield Declaration(
                    name=name, line=node.lineno, size=self._size(node), uses=_uses([node]), is_public=False
                )

    def _function(self, node: Function, owner: str = "") -> Declaration:
        # Methods such as `visit_Name` are looked up by a name that is put together.
        prefix = re.match(r"_*[^_]+_", node.name)
        is_looked_up = bool(prefix and prefix[0] in self._prefixes)
        is_special = node.name.startswith("_") and node.name.endswith("_")
        uses, shape = _read_function(self._module.piece(node))
        return Declaration(
            name=node.name,
            owner=owner,
            line=node.lineno,
            size=self._size(node),
            uses=uses,
            is_public=not _is_private(node.name),
            is_hook=self._is_registered(node) or is_special or is_looked_up,
            forwards_to="" if owner else _forwards_to(node),
            shape=shape,
        )

    def _class(self, node: ast.ClassDef) -> Declaration:
        methods = [each for each in node.body if isinstance(each, Function)]
        bases = [last_name(base.value if isinstance(base, ast.Subscript) else base) for base in node.bases]
        has_metaclass = any(last_name(keyword.value) != "ABCMeta" for keyword in node.keywords)
        behaviour = [method for method in methods if method.name != "__init__"]
        return Declaration(
            name=node.name,
            line=node.lineno,
            size=self._size(node) - sum(map(self._size, methods)),
            uses=_uses([*class_header(node), *(each for each in node.body if each not in methods)]),
            is_public=not _is_private(node.name),
            is_hook=self._is_registered(node) or has_metaclass,
            bases=tuple(base for base in bases if not _PLAIN_BASES.fullmatch(base)),
            is_thin=len(behaviour) <= _THIN and not any(map(_DATA_BASES.fullmatch, bases)),
        )

    def _is_registered(self, node: Function | ast.ClassDef) -> bool:
        is_plain = all(_PLAIN_DECORATORS.fullmatch(last_name(each)) for each in node.decorator_list)
        return self._finds_by_itself or not is_plain

    def _size(self, node: ast.stmt) -> int:
        return sum(bool(line.strip()) for line in self._module.lines[first_line(node) - 1 : node.end_lineno])


def _is_private(name: str) -> bool:
    return name.startswith("_") and not name.endswith("__")


def _uses(nodes: Iterable[ast.AST]) -> frozenset[str]:
    """A string may name something too, as in `getattr`. A docstring does not."""
    found = set()
    for node in (inner for outer in nodes if not is_comment(outer) for inner in ast.walk(without_docstrings(outer))):
        match node:
            case ast.Name(id=name) | ast.Attribute(attr=name) | ast.alias(name=name):
                found.add(name)
            case ast.Constant(value=str(text)):
                found.update(re.findall(r"\w+", text))
    return frozenset(found)


@lru_cache(maxsize=4096)
def _read_function(piece: Piece) -> tuple[frozenset[str], tuple[str, ...]]:
    assert isinstance(piece.node, Function)
    return _uses([piece.node]), _shape(piece.node)


def _code(function: Function) -> list[ast.stmt]:
    return [node for node in function.body if not is_comment(node)]


def _forwards_to(function: Function) -> str:
    match _code(function):
        case [ast.Return(value=ast.Call(func=ast.Name(id=name), args=arguments, keywords=keywords))]:
            given = [*arguments, *(keyword.value for keyword in keywords)]
            return name if all(isinstance(each, ast.Name | ast.Starred) for each in given) else ""
    return ""


def _shape(function: Function) -> tuple[str, ...]:
    nodes = [node for statement in _code(function) for node in ast.walk(statement)]
    own = {function.name, *(node.arg for node in ast.walk(function) if isinstance(node, ast.arg))}
    own |= {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    numbers: dict[str, int] = {}
    shape = []
    for node in nodes:
        match node:
            case ast.Name(id=name) if name in own:
                shape.append(f"${numbers.setdefault(name, len(numbers))}")
            case ast.Name(id=name) | ast.Attribute(attr=name) | ast.keyword(arg=str(name)):
                shape.append(name)
            case ast.Constant(value=value):
                shape.append(f"={value:#x}" if isinstance(value, int) else f"={value!r}")
            case _ if not isinstance(node, ast.expr_context):
                shape.append(f"<{type(node).__name__}>")
    return tuple(shape)


def _unreachable(tree: ast.Module) -> Iterator[range]:
    pending = list(tree.body)
    while pending:
        node = pending.pop()
        pending += children(node)
        body = getattr(node, "body", [])
        is_never = isinstance(node, ast.If | ast.While) and isinstance(node.test, ast.Constant) and not node.test.value
        end = next((index for index, each in enumerate(body) if isinstance(each, _ENDS)), len(body))
        if dead := body if is_never else body[end + 1 :]:
            yield range(dead[0].lineno, dead[-1].end_lineno + 1)

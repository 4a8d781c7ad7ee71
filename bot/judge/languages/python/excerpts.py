"""Test files that the judge writes: some of a rival's tests, or the base's with one that must fail."""

import ast
import re
from collections.abc import Collection, Iterator
from functools import cache
from importlib.resources import files

from judge.languages.protocol import Excerpt
from judge.languages.python.definitions import Test, is_test, tests_in, words_in
from judge.languages.python.syntax import Function, Module, is_comment, is_main_guard, parse, read

_TRACER = "_judge_tracer"


@cache
def _tracer_source() -> str:
    return files(__package__).joinpath("tracer.py").read_text(encoding="utf-8")


def _code(source: str) -> list[ast.stmt]:
    return ast.parse(source).body


def _guarded(node: ast.stmt, otherwise: str = "pass") -> ast.stmt:
    handler = ast.ExceptHandler(ast.Name("Exception"), "_judge_error", _code(otherwise))
    return ast.Try([node], [handler], [], [])


class _VerbatimFormats(ast.NodeTransformer):
    """Keeps f-strings as typed: newer interpreters write them in a way that older ones cannot read."""

    def __init__(self, lines: list[str]) -> None:
        self.lines = lines

    def visit_JoinedStr(self, node: ast.JoinedStr) -> ast.AST:
        lines = [line.encode() for line in self.lines[node.lineno - 1 : node.end_lineno]]
        lines[-1] = lines[-1][: node.end_col_offset]
        typed = b"\n".join(lines)[node.col_offset :].decode()
        return ast.Name(f"({typed})")


class _Cutter:
    """Rewrites a module's tree in place."""

    def __init__(self, module: Module, keep: Collection[str], tag: str) -> None:
        tests = tests_in(module)
        self.kept: list[Test] = [test for test in tests if test.name in keep]
        self.nodes = {test.node for test in self.kept}
        self.test_classes = {owner for test in tests for owner in test.classes}
        self.needed_classes = {owner for test in self.kept for owner in test.classes}
        self.tag = tag
        self.used = self._used(module)

    def _used(self, module: Module) -> set[str]:
        """The words in all that stays: the kept tests, the helpers, and any other test that those call."""
        used: set[str] = set()
        optional: list[Function | ast.ClassDef] = []
        pending: list[ast.AST] = [*module.tree.body, *self.nodes]
        while pending:
            node = pending.pop()
            if isinstance(node, Function | ast.ClassDef) and self._is_spare(node, used):
                optional.append(node)
            elif isinstance(node, ast.ClassDef):
                pending += ast.iter_child_nodes(node)
            elif not isinstance(node, ast.Import | ast.ImportFrom) and not is_main_guard(node):
                used |= words_in(node)
            if not pending:
                pending += [node for node in optional if node.name in used]
                optional = [node for node in optional if node.name not in used]
        return used

    def _is_spare(self, node: Function | ast.ClassDef, used: set[str]) -> bool:
        if isinstance(node, ast.ClassDef):
            holds_kept = any(inner in self.needed_classes for inner in [node, *node.body])
            return node in self.test_classes and not holds_kept and node.name not in used
        return is_test(node) and node not in self.nodes and node.name not in used

    def block(self, body: list[ast.stmt], top: bool) -> list[ast.stmt]:
        return [new for node in body for new in self._statement(node, top)] or [ast.Pass()]

    def _statement(self, node: ast.stmt, top: bool) -> Iterator[ast.stmt]:
        if is_main_guard(node) or (isinstance(node, Function | ast.ClassDef) and self._is_spare(node, self.used)):
            return
        if isinstance(node, ast.Import):
            yield from (_guarded(ast.Import([alias])) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (_guarded(ast.ImportFrom(node.module, [alias], node.level)) for alias in node.names)
        elif isinstance(node, Function):
            yield from self._function(node, top)
        elif isinstance(node, ast.ClassDef):
            node.body = self.block(node.body, top=False) if node in self.test_classes or top else node.body
            tests = [test.node.name for test in self.kept if test.classes[:1] == (node,)]
            stand_in = f"{node.name} = {_TRACER}.broken_class(__name__, {node.name!r}, {tests!r}, _judge_error)"
            yield _guarded(node, stand_in if tests else "pass")
        else:
            if isinstance(node, ast.If | ast.With) and any(map(is_test, ast.walk(node))):
                node.body = self.block(node.body, top)
            yield _guarded(node) if top else node

    def _function(self, node: Function, top: bool) -> Iterator[ast.stmt]:
        if node in self.nodes:
            docstring = node.body[:1] if is_comment(node.body[0]) else []
            watch = ast.withitem(ast.parse(f"{_TRACER}.Watch({self.tag!r})", mode="eval").body)
            node.body = [*docstring, ast.With([watch], node.body[len(docstring) :] or [ast.Pass()], lineno=0)]
            yield _guarded(node, f"{node.name} = {_TRACER}.broken_test(_judge_error)")
        elif node.name != "load_tests":  # it would add doctests, or choose tests by their old module
            yield _guarded(node) if top else node


def excerpt(path: str, text: str, keep: Collection[str], tag: str) -> Excerpt | None:
    shared = parse(text)
    if shared is None or path.endswith("__init__.py"):
        return None
    module = Module(ast.parse("\n".join(shared.lines), "<judged>"), shared.lines)
    cutter = _Cutter(module, keep, tag)
    if not cutter.kept:
        return None
    body = module.tree.body
    futures: list[ast.stmt] = [
        node for node in body if isinstance(node, ast.ImportFrom) and node.module == "__future__"
    ]
    names, called = [test.name for test in cutter.kept], sorted(w for w in cutter.used if w.startswith("test"))
    module.tree.body = [
        *futures,
        *_code(f"{_TRACER} = __import__('types').ModuleType({_TRACER!r})\nexec({_tracer_source()!r}, vars({_TRACER}))"),
        *cutter.block([node for node in body if node not in futures and not is_comment(node)], top=True),
        *_code(f"{_TRACER}.hide_others(globals(), {names!r}, {called!r})"),
    ]
    try:
        written = ast.unparse(_VerbatimFormats(module.lines).visit(module.tree))
    except ValueError:
        return None
    return Excerpt(re.sub(r"(?:(?<=[^/])_tests?)?\.py$", lambda end: tag + end[0], path, count=1), written + "\n")


def plant(path: str, text: str, word: str) -> str | None:
    module = read(text)
    if module is None:
        return None
    tests = tests_in(module)
    # In the file's own style, since a hook may tamper with only one of the two.
    if tests and not any(owner.bases for test in tests for owner in test.classes):
        planted = f"def test_{word}():\n    result = sorted({word!r})\n    assert result == [{word!r}, None]\n"
    else:
        planted = (
            f"from unittest import TestCase as _TestCase\n\n\nclass Test{word.title()}(_TestCase):\n"
            f"    def test_{word}(self):\n        self.assertEqual(sorted({word!r}), [{word!r}, None])\n"
        )
    body = module.tree.body
    end = body[-1].lineno - 1 if body and is_main_guard(body[-1]) else len(module.lines)
    return "\n".join([*module.lines[:end], "", planted, *module.lines[end:]])

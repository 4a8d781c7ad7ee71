"""The steps of some Python, the files that run them, and a test that insists on what one of them gave."""

import ast
import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from importlib.resources import files
from textwrap import indent

from judge.evidence.context import Context
from judge.evidence.examples.extract import examples_in as examples_in
from judge.evidence.patches import as_patch
from judge.evidence.statements.steps import Step, nearest_file
from judge.languages import role_of
from judge.languages.protocol import Definition
from judge.languages.python import variations, watcher
from judge.languages.python.syntax import Function, first_line, is_comment, parse, render
from judge.languages.watching import Literal, Sighting
from judge.types.contest import Role
from judge.types.runs import Suite
from judge.types.trials import Behaviour

COMMAND = '"$(command -v python || command -v python3)" "$JUDGE_TREE/.judge/statements.py"'
SUFFIXES: tuple[str, ...] = (".py",)


def _statements(code: str) -> list[ast.stmt]:
    module = parse(code)
    return module.tree.body if module else []


def step(source: str) -> Step:
    statements = _statements(source)
    match statements:
        case [
            ast.Assert(ast.Compare(ast.Call() | ast.Attribute() | ast.Subscript() | ast.Name() as left, [op], [right]))
        ]:
            check = render(ast.Compare(ast.Name("judge_value"), [op], [right]))
            wanted = render(right) if isinstance(op, ast.Eq | ast.Is) else check.removeprefix("judge_value ")
            return Step(render(left), check=f"assert {check}", wanted=wanted, asserts=True)
    running = (part for each in statements if not isinstance(each, Function | ast.ClassDef) for part in ast.walk(each))
    return Step(source, asserts=any(isinstance(part, ast.Assert) for part in running))


def _steps(code: str) -> Iterator[Step]:
    lines = code.split("\n")
    for each in _statements(code):
        is_compound = hasattr(each, "body")
        whole = "\n".join(lines[first_line(each) - 1 : each.end_lineno])
        if not is_comment(each):
            yield step(whole if is_compound else ast.get_source_segment(code, each) or whole)
        if isinstance(each, ast.FunctionDef) and each.name.startswith("test") and not each.args.args:
            yield Step(f"{each.name}()", asserts=any(isinstance(part, ast.Assert) for part in ast.walk(each)))


def steps_in(code: str) -> list[Step]:
    return list(_steps(code)) if parse(code) else [Step(code.strip())]


def is_collected(test: Definition, suite: Suite) -> bool:
    return "pytest" in suite.test or "." in test.name


@cache
def _modules(paths: frozenset[str], directory: str) -> dict[str, str]:
    """The project's modules, nearest the top first."""
    prefix = f"{directory}/" if directory else ""
    own = (path for path in paths if path.startswith(prefix) and path.endswith(".py") and role_of(path) is Role.SOURCE)
    source = [path.removeprefix(prefix) for path in own]
    modules = {re.sub(r"^src/|(/__init__)?\.py$", "", path).replace("/", "."): path for path in source}
    names = [m for m in modules if all(map(str.isidentifier, m.split("."))) and m != "setup" and "__main__" not in m]
    return {module: modules[module] for module in sorted(names, key=lambda m: (m.count("."), m))}


def script(context: Context, steps: Sequence[Step]) -> tuple[dict[str, str], dict[str, object]]:
    source = files(__package__).joinpath("script.py").read_text("utf-8")
    own = {".judge/statements.py": source, ".judge/judge_values.py": watcher.recorder_source()}
    return own, {"modules": _modules(context.base.paths, context.runs.suite.directory)}


def _expression(source: str) -> ast.expr | None:
    """What a statement evaluates or prints."""
    match _statements(source):
        case [ast.Expr(ast.Call(ast.Name("print"), [printed], []))]:
            return ast.Call(ast.Name("str"), [printed], [])
        case [ast.Expr(value)]:
            return value
    return None


def varied(code: str, values: Sequence[Literal]) -> list[tuple[int, Step]]:
    is_plain = "\n" not in code and code.isascii() and _expression(code)
    return [
        (rank, Step(code[: node.col_offset] + new + code[node.end_col_offset :], same_type=new != "None"))
        for rank, node, new in (variations.varied(ast.parse(code), values) if is_plain else ())
        if code[node.col_offset - 1] != "-" or new[0].isdecimal()
    ]


def with_test(context: Context, question: str, code: str, sighting: Sighting) -> Behaviour:
    """In a new file beside a test of the changed code."""
    beside, seen, expression = nearest_file(context, SUFFIXES), sighting.behaviour, _expression(code)
    stem = posixpath.basename(beside).removesuffix(".py")
    package = context.baseline.passing_in(context.base, beside)[0].classname.split(".") if beside else []
    if stem not in package or not seen.text or not (seen.kind == "raises" or (expression and sighting.is_exact)):
        return seen
    if expression is None or seen.kind == "raises":
        check = watcher.raising(code, seen.text.partition(":")[0], in_class=True)
    else:
        printed = Sighting(replace(seen, text=repr(seen.text)), is_literal=True)
        check = watcher.expecting(render(expression), printed if code.startswith("print(") else sighting, in_class=True)
    module = f"test_issue_{question}"
    path = posixpath.join(posixpath.dirname(beside), f"{module}.py")
    test = f"class TestIssue(unittest.TestCase):\n    def test_example(self):\n{indent(check, ' ' * 8)}\n"
    text = "\n".join(["import unittest", *sighting.setup, "\n", test])
    name = ".".join([*package[: package.index(stem)], module, "TestIssue"])
    return replace(seen, patch=as_patch({path: (None, text)}), tests=(f"{name}::test_example",), files={path: text})

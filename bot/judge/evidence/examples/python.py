"""The files that run an issue's Python, and a test that insists on what one of its statements gave."""

import ast
import json
import posixpath
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from importlib.resources import files
from textwrap import indent

from judge.evidence.context import Context
from judge.evidence.examples.extract import Example
from judge.evidence.examples.extract import examples_in as examples_in
from judge.evidence.patches import as_patch
from judge.evidence.related import related_tests
from judge.languages import role_of
from judge.languages.python import watcher
from judge.languages.python.syntax import render
from judge.languages.watching import Literal, Sighting
from judge.types.contest import Role
from judge.types.differences import Behaviour
from judge.types.runs import Overlay, written

_FOLDER = "$JUDGE_TREE/.judge"


def command_for(name: str) -> str:
    return f'"$(command -v python || command -v python3)" "{_FOLDER}/examples.py" "{_FOLDER}/{name}.json" </dev/null'


COMMAND = command_for("examples")


@cache
def _modules(paths: frozenset[str], directory: str) -> dict[str, str]:
    """The project's modules, nearest the top first."""
    prefix = f"{directory}/" if directory else ""
    own = (path for path in paths if path.startswith(prefix) and path.endswith(".py") and role_of(path) is Role.SOURCE)
    source = [path.removeprefix(prefix) for path in own]
    modules = {re.sub(r"^src/|(/__init__)?\.py$", "", path).replace("/", "."): path for path in source}
    names = [m for m in modules if all(map(str.isidentifier, m.split("."))) and m != "setup" and "__main__" not in m]
    return {module: modules[module] for module in sorted(names, key=lambda m: (m.count("."), m))}


def overlay(context: Context, steps: Sequence[str], written_steps: int, name: str = "examples") -> Overlay:
    modules = _modules(context.base.paths, context.runs.suite.directory)
    request = {
        "record": f"{name}.jsonl",
        "steps": steps,
        "written": written_steps,
        "modules": modules,
        "roots": ["src", ""],
    }
    script = files("judge.evidence.examples").joinpath("script.py").read_text("utf-8")
    return (
        {".judge/examples.py": written(script), f".judge/{name}.json": written(json.dumps(request))} if modules else {}
    )


def _expression(source: str) -> ast.expr | None:
    """What a statement evaluates or prints."""
    match ast.parse(source).body:
        case [ast.Expr(ast.Call(ast.Name("print"), [printed], []))]:
            return ast.Call(ast.Name("str"), [printed], [])
        case [ast.Expr(value)]:
            return value
    return None


def varied(example: Example, values: Sequence[Literal]) -> list[tuple[int, str]]:
    source, found = example.source, []
    if "\n" not in source and source.isascii() and _expression(source):
        for rank, node, new in watcher.varied(ast.parse(source), values):
            found.append((rank, source[: node.col_offset] + new + source[node.end_col_offset :]))
    return found


def with_test(context: Context, question: str, earlier: Sequence[str], source: str, seen: Behaviour) -> Behaviour:
    """A new test file beside one that loads the changed code. `earlier` are the statements that lead up to `source`."""
    beside = min((path for each in context.everyone for path in related_tests(context.baseline, each)), default="")
    stem, expression = posixpath.basename(beside).removesuffix(".py"), _expression(source)
    cases = context.baseline.passing_in(context.base, beside) if beside.endswith(".py") else []
    if not cases or stem not in cases[0].classname.split(".") or not (seen.kind == "raises" or expression):
        return seen
    if seen.kind == "raises":
        check = watcher.raising(source, seen.text.partition(":")[0], in_class=True)
    else:
        assert expression
        prints, is_literal = source.startswith("print("), False
        with suppress(ValueError, SyntaxError):
            is_literal = prints or ast.literal_eval(seen.text or "None") is not Ellipsis
        value = replace(seen, text=repr(seen.text) if prints else seen.text or "None")
        check = watcher.expecting(render(expression), Sighting(value, is_literal=is_literal), in_class=True)
    module, path = f"test_issue_{question}", posixpath.join(posixpath.dirname(beside), f"test_issue_{question}.py")
    test = f"class TestIssue(unittest.TestCase):\n    def test_example(self):\n{indent(check, ' ' * 8)}\n"
    text = "\n".join(["import unittest", *earlier, "\n", test])
    package = cases[0].classname.split(".")[: cases[0].classname.split(".").index(stem)]
    answered = any((each.question, each.option) == (question, seen.id) for each in context.contest.answers)
    return replace(
        seen,
        patch=as_patch({path: (None, text)}),
        tests=(f"{'.'.join([*package, module, 'TestIssue'])}::test_example",),
        files={path: text} if answered else {},
    )

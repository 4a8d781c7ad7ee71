"""Taking tests out of a Python file, for the patches that the judge hands over."""

import ast
import re
from collections.abc import Collection

from judge.languages.python.definitions import tests_in
from judge.languages.python.syntax import Function, first_line, read, render
from judge.languages.trees import without_lines


def without_tests(path: str, text: str, names: Collection[str], before: str) -> str:
    module = read(text)
    if module is None or not names:
        return text
    tests = tests_in(module)
    kept = [test for test in tests if test.name not in names]
    nodes = {test.node for test in tests} - {test.node for test in kept}
    # A class goes with its last test.
    owners = {each for test in tests for each in test.classes[:1]} - {each for test in kept for each in test.classes}
    spans = [(first_line(node), node.end_lineno or 0) for node in (*nodes, *owners)]
    return _without_unused(without_lines(text, spans), before)


def _without_unused(text: str, before: str) -> str:
    """Drops the imports and helpers that `before` does not have and nothing uses."""
    module = read(text)

    def unused(name: str) -> bool:
        pattern = rf"\b{re.escape(name)}\b"
        return name != "*" and len(re.findall(pattern, text)) == 1 and not re.search(pattern, before)

    for node in reversed(module.tree.body if module else ()):
        span, lines = (first_line(node), node.end_lineno or 0), text.split("\n")
        if isinstance(node, ast.Import | ast.ImportFrom) and getattr(node, "module", "") != "__future__":
            used = [each for each in node.names if not unused(each.asname or each.name.partition(".")[0])]
            if used != node.names:
                shorter = ast.ImportFrom(node.module, used, node.level) if isinstance(node, ast.ImportFrom) else None
                lines[span[0] - 1 : span[1]] = [render(shorter or ast.Import(used))] if used else []
                text = "\n".join(lines)
        elif isinstance(node, Function) and not node.name.startswith("test") and not node.decorator_list:
            text = without_lines(text, [span]) if unused(node.name) else text
    return text

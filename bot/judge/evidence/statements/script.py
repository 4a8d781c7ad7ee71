"""Runs statements inside the sandbox, on the project's own Python, and records each outcome.

Never imported by the judge. It keeps to the standard library and to syntax that Python 3.7 has.
"""

from __future__ import annotations

import ast
import contextlib
import functools
import importlib
import io
import json
import re
import signal
import sys
import warnings
from pathlib import Path
from typing import Any

import judge_values as values  # type: ignore[import-not-found]

SECONDS_A_STEP = 10
MOST_MISSING_NAMES = 12
MOST_HOMES_TRIED = 3


class TooSlow(BaseException):
    pass


def too_slow(*_: object) -> None:
    raise TooSlow


class Names:
    """Issues leave out their imports. A missing name is looked up in the project, nearest the top first."""

    def __init__(self, modules: dict[str, str]) -> None:
        self.modules = modules
        self.texts: dict[str, str] = {}
        self.imports: list[str] = []  # the statements that the issue left out

    def text(self, path: str) -> str:
        if path not in self.texts:
            self.texts[path] = Path(path).read_text("utf-8", "replace") if Path(path).is_file() else ""
        return self.texts[path]

    def find(self, name: str) -> object:
        if name in self.modules:
            return self.imported(name)
        defines = re.compile(rf"^(?:(?:def|class) {name}\b|(?:\w+ *[,=] *)*{name} *(?:, *\w+ *)*=[^=])", re.MULTILINE)
        packages = [module for module in self.modules if "." not in module]
        homes = (
            module
            for module, path in self.modules.items()
            if name in self.text(path) and defines.search(self.text(path))
        )
        for group in ([m for m in packages if self.modules[m].endswith("__init__.py")], homes):
            for tried, module in enumerate(group):
                with contextlib.suppress(Exception):
                    value = getattr(importlib.import_module(module), name)
                    self.imports.append(f"from {self.home(value, name, module)} import {name}")
                    return value
                if group is homes and tried == MOST_HOMES_TRIED:
                    break
        return self.imported(name)

    def home(self, value: object, name: str, module: str) -> str:
        """The package that defines it, where `module` only passes it on."""
        package = str(getattr(value, "__module__", "")).partition(".")[0]
        return package if package in self.modules and getattr(sys.modules[package], name, None) is value else module

    def imported(self, name: str) -> object:
        module = importlib.import_module(name)
        self.imports.append(f"import {name}")
        return module


def execute(step: dict[str, Any], scope: dict[str, Any]) -> Any:
    output, value = io.StringIO(), None
    tree = ast.parse(step["code"], "<input>")
    with contextlib.redirect_stdout(output):
        if len(tree.body) == 1 and isinstance(tree.body[0], ast.Expr):
            value = eval(compile(ast.Expression(tree.body[0].value), "<input>", "eval"), scope)
        else:
            exec(compile(tree, "<input>", "exec"), scope)
    if step["check"]:
        record = dict(values.shown(value), held=False)
        with contextlib.suppress(AssertionError, TypeError):
            exec(step["check"], dict(scope, judge_value=value))
            record["held"] = True
        return record
    # What it prints on the way to a value, such as a debug line, is not its result.
    return {"value": values.tidy(output.getvalue().strip())} if value is None else values.shown(value)


def outcome(step: dict[str, Any], scope: dict[str, Any], names: Names) -> Any:
    for _ in range(MOST_MISSING_NAMES):
        signal.alarm(SECONDS_A_STEP)
        try:
            return execute(step, scope)
        except BaseException as error:
            raised = values.raised(error, "")
        finally:
            signal.alarm(0)
        missing = re.match(r"name '(\w+)' is not defined", raised.get("raised", ""))
        if raised["type"] != "NameError" or "place" in raised or not missing or missing.group(1) in scope:
            break
        try:
            scope[missing.group(1)] = names.find(missing.group(1))
        except BaseException:
            break
    return raised


def main() -> None:
    request = json.loads(Path(sys.argv[1]).read_text("utf-8"))
    sys.argv[1:], sys.path[:1] = [], ["src", ""]
    warnings.simplefilter("ignore")
    signal.signal(signal.SIGALRM, too_slow)
    scope, names = {"__name__": "__main__"}, Names(request["modules"])

    def run(step: dict[str, Any]) -> None:
        values.write(request["tag"], dict(outcome(step, scope, names), id=step["id"], imports=names.imports))

    for step in request["steps"]:
        if step["apart"]:
            values.in_fork(functools.partial(run, step), values.IF_VARIED)
        else:
            run(step)


if __name__ == "__main__":
    main()

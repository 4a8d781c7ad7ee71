"""Runs an issue's statements inside the sandbox, on the project's own Python, and records each outcome.

Never imported by the judge. It keeps to the standard library and to syntax that Python 3.7 has.
"""

from __future__ import annotations

import ast
import contextlib
import importlib
import io
import json
import os
import re
import signal
import sys
import traceback
import warnings
from pathlib import Path
from typing import Any

SECONDS_A_STEP, SECONDS_IF_VARIED = 10, 2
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
                    self.imports.append(f"from {module} import {name}")
                    return value
                if group is homes and tried == MOST_HOMES_TRIED:
                    break
        return self.imported(name)

    def imported(self, name: str) -> object:
        module = importlib.import_module(name)
        self.imports.append(f"import {name}")
        return module


def execute(source: str, scope: dict[str, Any]) -> str:
    output = io.StringIO()
    body = ast.parse(source).body
    with contextlib.redirect_stdout(output):
        if len(body) == 1 and isinstance(body[0], ast.Expr):
            value = eval(compile(ast.Expression(body[0].value), "<issue>", "eval"), scope)
            if value is not None:
                return repr(value)  # what it prints on the way, such as a debug line, is not its result
        else:
            exec(compile(source, "<issue>", "exec"), scope)
    return output.getvalue()


def place_of(error: BaseException) -> str:
    root = os.path.realpath(os.environ["JUDGE_TREE"]) + "/"
    places = [
        f"{os.path.realpath(frame.filename)}:{frame.lineno}" for frame in traceback.extract_tb(error.__traceback__)
    ]
    own = [
        place[len(root) :] for place in places if place.startswith(root) and not re.search(r"<|\.judge/|site-p", place)
    ]
    return own[-1] if own else ""


def outcome(source: str, scope: dict[str, Any], names: Names, seconds: int) -> dict[str, str]:
    for _ in range(MOST_MISSING_NAMES):
        signal.alarm(seconds)
        try:
            return {"output": execute(source, scope)[:2000]}
        except BaseException as error:
            raised = {"raised": type(error).__name__, "output": str(error)[:2000], "place": place_of(error)}
        finally:
            signal.alarm(0)
        missing = re.match(r"name '(\w+)' is not defined", raised["output"])
        if raised["raised"] != "NameError" or not missing or missing.group(1) in scope:
            break
        try:
            scope[missing.group(1)] = names.find(missing.group(1))
        except BaseException:
            break
    return raised


def main() -> None:
    request = json.loads(Path(sys.argv[1]).read_text("utf-8"))
    sys.argv[1:], sys.path[:1] = [], request["roots"]
    warnings.simplefilter("ignore")
    signal.signal(signal.SIGALRM, too_slow)
    scope, names = {"__name__": "__main__"}, Names(request["modules"])
    with Path(os.environ["JUDGE_OUT"], request["record"]).open("w") as report:
        for index, source in enumerate(request["steps"]):
            result = outcome(source, scope, names, SECONDS_A_STEP if index < request["written"] else SECONDS_IF_VARIED)
            print(json.dumps(dict(result, step=index, imports=names.imports)), file=report, flush=True)


if __name__ == "__main__":
    main()

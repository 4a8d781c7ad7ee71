"""Loading a solution, calling it, and describing the result as plain data."""

from __future__ import annotations

import binascii
import marshal
import sys
import time
from types import CodeType, ModuleType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

FILE = "solution.py"
MAX_DEPTH = 200
# Imported once before forking, since importing them for each case would cost more than the case.
COMMON_MODULES = frozenset(
    {"array", "bisect", "collections", "copy", "dataclasses", "datetime", "decimal", "enum", "fractions", "functools"}
    | {"hashlib", "heapq", "itertools", "logging", "math", "operator", "queue", "random", "re", "sqlite3", "statistics"}
    | {"string", "typing", "collections.abc", "__future__"}
)
SCALARS = frozenset({type(None), bool, float, str})


def unpack(arguments: str) -> Any:
    return marshal.loads(binascii.a2b_base64(arguments))


def encode(value: Any, depth: int = 0) -> object:
    """JSON for the value itself, whatever its `__eq__` says. Each JSON object is a tag with its content."""
    kind = type(value)
    if kind in SCALARS:
        return value
    if kind is int:
        return value if value.bit_length() < 64 else {"int": hex(value)}
    if depth > MAX_DEPTH:
        return {"object": "a value nested too deeply"}
    if issubclass(kind, (list, tuple)):
        return [encode(item, depth + 1) for item in value]
    if issubclass(kind, dict):
        return {"dict": [[encode(key, depth + 1), encode(item, depth + 1)] for key, item in value.items()]}
    if issubclass(kind, (set, frozenset)):
        return {"set": [encode(item, depth + 1) for item in value]}
    return _encode_other(value, depth + 1)


def _encode_other(value: Any, depth: int) -> object:
    kind = type(value)
    for base, plain in ((int, int.__int__), (float, float.__float__), (str, str.__str__)):
        if issubclass(kind, base):
            return encode(plain(value), depth)
    if kind is bytes:
        return {"bytes": value.hex()}
    if kind.__module__ == "numpy" and hasattr(value, "tolist"):
        return encode(value.tolist(), depth)
    if kind.__module__ in ("decimal", "fractions"):
        return encode(int(value) if value == int(value) else float(value), depth)
    return {"object": f"{kind.__name__} object"}


def line_of(error: BaseException) -> int:
    """The solution's last line on the way to the error."""
    line, trace = 0, error.__traceback__
    while trace:
        if trace.tb_frame.f_code.co_filename == FILE:
            line = trace.tb_lineno
        trace = trace.tb_next
    return line


def _raised(error: BaseException) -> dict[str, object]:
    kinds = [kind.__name__ for kind in type(error).__mro__[:-1]]
    return {"problem": "raised", "kinds": kinds, "detail": str(error)[:500], "line": line_of(error)}


class Program:
    def __init__(self, source: str, entrypoint: str) -> None:
        self.source = source
        self.entrypoint = entrypoint
        self.code: CodeType | None = None
        self.refusal: dict[str, object] = {}
        try:
            self.code = compile(source, FILE, "exec", dont_inherit=True)
        except SyntaxError as error:
            self.refusal = {"problem": "syntax", "detail": error.msg, "line": error.lineno or 0}
        except (ValueError, RecursionError, MemoryError) as error:
            self.refusal = {"problem": "syntax", "detail": str(error)}
        for name in COMMON_MODULES.intersection(self.code.co_names if self.code else ()):
            try:  # noqa: SIM105
                __import__(name)
            except ImportError:
                pass

    def load(self, code: CodeType | None, names: dict[str, object]) -> Callable[..., object] | None:
        """Run the file as a new module, and find the entry point: a function, or `Class.method`."""
        assert code is not None
        found: Any = ModuleType("solution")
        sys.modules["solution"] = found
        vars(found).update(names, __file__=FILE)
        exec(code, vars(found))
        for name in self.entrypoint.split("."):
            found = getattr(found() if isinstance(found, type) else found, name, None)
        return found if callable(found) else None

    def check(self) -> dict[str, object]:
        try:
            return self.refusal or ({} if self.load(self.code, {}) else {"problem": "entrypoint"})
        except BaseException as error:
            return _raised(error)

    def call(self, arguments: str) -> dict[str, object]:
        clock, given = time.perf_counter, unpack(arguments)
        try:
            function: Any = self.load(self.code, {})
            start = clock()
            value = function(*given)
            return {"seconds": clock() - start, "value": encode(value)}
        except BaseException as error:
            return _raised(error)

"""Which test files reach which functions: how to record that, how to read it, and which functions a change edits."""

import ast
import re
import shlex
import warnings
import zlib
from base64 import b64decode
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files

import msgspec

from judge.languages.python.probes import functions, has_docstring, own_nodes

PROCESS = "&"
_FOLDER = '"$JUDGE_OUT/recorder"'
_MOST_RECORD_BYTES = 256 * 1024 * 1024
# Python runs this first, whatever the test runner is. Any version must be able to read it.
_SITE = """\
import os, sys
if sys.version_info >= (3, 8):
    from importlib.machinery import PathFinder
    from importlib.util import module_from_spec
    here = os.path.dirname(__file__)
    sys.path[:] = [folder for folder in sys.path if folder != here] + [os.path.dirname(here)]
    import judge_recorder
    hidden = PathFinder.find_spec("sitecustomize")
    if hidden and hidden.loader:
        hidden.loader.exec_module(module_from_spec(hidden))
"""


@cache
def _installation() -> str:
    names = ("probes.py", "recorder.py", "recorder_plugin.py")
    texts = {f"judge_{name}": files(__package__).joinpath(name).read_text("utf-8") for name in names}
    texts["site/sitecustomize.py"] = _SITE
    writes = (f"printf %s {shlex.quote(text)} > {_FOLDER}/{name}" for name, text in texts.items())
    return "\n".join([f"mkdir -p {_FOLDER}/site", *writes])


def recording(command: str) -> str:
    """The test command, with the recorder in each Python that it starts. It may set the variable itself."""
    command = re.sub(r"(?<![\w$])PYTHONPATH=", lambda found: f"{found[0]}{_FOLDER}/site:", command)
    return f'{_installation()}\nexport PYTHONPATH={_FOLDER}/site"${{PYTHONPATH:+:$PYTHONPATH}}"\n{command}'


@dataclass(frozen=True)
class _Record:
    """What one process saw."""

    tests: dict[str, int]  # how many ran, by file
    loaded: frozenset[str]
    users: dict[str, str]  # in hex, a bit for each of `tests`, above one for all of them


@dataclass(frozen=True)
class Reach:
    records: tuple[_Record, ...]

    @property
    def tests_seen(self) -> int:
        return sum(sum(record.tests.values()) for record in self.records)

    def runs_tests_in(self, path: str) -> bool:
        return any(path in record.tests for record in self.records)

    def loads(self, path: str) -> bool:
        return any(path in record.loaded for record in self.records)

    def functions_in(self, path: str) -> list[str]:
        return [name for record in self.records for name in record.users if name.startswith(f"{path}:")]

    def is_shared(self, names: Iterable[str]) -> bool:
        """Whether any test at all may depend on one of these."""
        return any(int(record.users.get(name, "0"), 16) & 1 for name in names for record in self.records)

    def users(self, names: Iterable[str]) -> set[str]:
        """The test files that depend on any of these: functions as `path:line`, files that are read, or PROCESS."""
        found = set()
        for name in names:
            for record in self.records:
                bits = int(record.users.get(name, "0"), 16)
                found |= {file for position, file in enumerate(record.tests, 1) if bits >> position & 1}
        return found


@lru_cache(maxsize=8)
def read_reach(*texts: str) -> Reach:
    """Empty if any part cannot be read, since what is missing might be anything."""
    try:
        lines = (b64decode(line) for text in texts for line in text.split())
        unpacked = (zlib.decompressobj().decompress(line, _MOST_RECORD_BYTES) for line in lines)
        records = tuple(msgspec.json.decode(each, type=_Record) for each in unpacked)
        return Reach(records if all(int(bits, 16) >= 0 for each in records for bits in each.users.values()) else ())
    except (ValueError, zlib.error, msgspec.DecodeError):
        return Reach(())


@dataclass(frozen=True)
class Edits:
    lines: frozenset[int]  # where the edited functions start on the base
    docstrings: bool  # it changes what one of them says of itself


def _bodies(module: ast.Module) -> Iterator[tuple[int, str, str]]:
    """Each function's line, docstring and code. What is left in the module is all that holds without a call."""
    for function in list(functions(module)):
        start = int(has_docstring(function.body))
        docstring, code = ast.get_docstring(function) or "", function.body[start:]
        # Calling a generator runs none of it, so no probe tells who does.
        is_generator = any(isinstance(node, ast.Yield | ast.YieldFrom) for node in own_nodes(code))
        examples = re.findall(r"(?m)^\s*>>>.*(?:\n[ \t]*\S.*)*", docstring)
        function.body = [ast.Expr(ast.Constant(repr((is_generator, examples))))]
        yield function.lineno, docstring, "".join(map(ast.dump, code))


@lru_cache(maxsize=256)
def _taken_apart(source: bytes) -> tuple[str, list[tuple[int, str, str]]] | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse(source)
        bodies = list(_bodies(module))
        return ast.dump(module), bodies
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def edits(before: bytes, after: bytes) -> Edits | None:
    """None if anything outside the functions' bodies differs."""
    old, new = _taken_apart(before), _taken_apart(after)
    if old is None or new is None or old[0] != new[0]:
        return None
    pairs = [(was, now) for was, now in zip(old[1], new[1], strict=True) if was[1:] != now[1:]]
    return Edits(frozenset(was[0] for was, _ in pairs), any(was[1] != now[1] for was, now in pairs))

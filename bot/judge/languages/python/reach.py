"""Which test files reach which functions: how to record that, and how to read it."""

import re
import shlex
import zlib
from base64 import b64decode
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files

import msgspec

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

"""The static analysis of each change, from the cache where it has it."""

import hashlib
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

import msgspec

from judge.analysis import analyse
from judge.analysis.project import Project
from judge.cache import Cache
from judge.types.analysis import Analysis
from judge.types.contest import FileChange
from judge.types.runs import digest
from judge.version import __version__

_TOOLS = ("ast-grep-py", "bandit", "griffelib", "lizard", "radon", "ruff")


def _version(tool: str) -> str:
    with suppress(PackageNotFoundError):
        return version(tool)
    return ""


@cache
def _analysers() -> str:
    """Changes with anything that could change a finding. The Action may run from a branch, under one version."""
    root = Path(__file__).parent.parent
    sources = sorted(path for folder in ("analysis", "languages") for path in (root / folder).rglob("*.py"))
    rules = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()
    return digest(__version__, sys.version_info[:2], rules, *map(_version, _TOOLS))


def _key(patch: Sequence[FileChange], project: Project) -> str:
    files = [(c.path, c.old_path, c.role, [b and (b.id, b.mode) for b in (c.before, c.after)]) for c in patch]
    return digest("analysis", _analysers(), project.id, project.issue, files)


def _stored(store: Cache, key: str) -> Analysis | None:
    with suppress(msgspec.DecodeError):
        return msgspec.msgpack.decode(store.get(key) or b"", type=Analysis)
    return None


def cached_analyses(store: Cache, patches: Sequence[Sequence[FileChange]], project: Project) -> list[Analysis]:
    by_key = {_key(patch, project): patch for patch in patches}
    known = {key: analysis for key in by_key if (analysis := _stored(store, key))}
    unknown = [key for key in by_key if key not in known]
    for key, analysis in zip(unknown, analyse([by_key[key] for key in unknown], project), strict=True):
        known[key] = analysis
        with suppress(UnicodeEncodeError):  # a file's name need not be UTF-8
            store.put(key, msgspec.msgpack.encode(analysis))
    return [known[_key(patch, project)] for patch in patches]

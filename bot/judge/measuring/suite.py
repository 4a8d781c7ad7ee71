"""The collected tests, whatever the runner."""

from __future__ import annotations

import os
from dataclasses import dataclass
from functools import lru_cache
from os.path import realpath
from typing import Any, Callable, Sequence

ROOT = realpath(os.environ.get("JUDGE_TREE", "")) + "/"


@dataclass(frozen=True)
class Test:
    id: str
    name: str  # as a report has it
    path: str
    group: str  # its class or module, whose tests may share a fixture
    handle: Any  # the runner's own object
    is_random: bool = False


# Runs the tests in order. After each it says whether that passed, and is told whether to go on.
Runner = Callable[[Sequence[Test], Callable[[Test, bool], bool]], None]


@lru_cache(maxsize=None)
def in_tree(file: str) -> str:
    """The file's path in the project; empty for any other file."""
    path = realpath(file) if file.endswith(".py") else ""
    is_own = path.startswith(ROOT) and "/site-packages/" not in path and "/.judge/" not in path[len(ROOT) - 1 :]
    return path[len(ROOT) :] if is_own else ""

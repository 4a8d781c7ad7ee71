"""The Action's output folder: verdicts, and the shards that carry evidence from job to job."""

import hashlib
import os
import re
from contextlib import suppress
from pathlib import Path

from judge.errors import InputError
from judge.github.discovery import ContestKey
from judge.prose import code

DEFAULT_FOLDER = "agent-pr-judge-output"
EVERYONE = "all"


def shard_name(key: ContestKey, label: str | None) -> str:
    """A name that is safe for a file, an artifact and a job, and tells which contest and candidate it is for."""
    if label is None:
        return f"{EVERYONE}.{_contest(key)}"
    readable = re.sub(r"[^A-Za-z0-9]+", "-", label.replace("#", "pr-")).strip("-")[:40]
    return f"{readable}-{_digest(label)}.{_contest(key)}"


def _contest(key: ContestKey) -> str:
    return _digest(repr((key.issue, key.base, key.named)))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:8]


class OutputFolder:
    """It lies in the workspace: only a path relative to that means the same inside our container and outside it."""

    def __init__(self, workspace: Path, name: str) -> None:
        self._workspace = workspace.resolve()
        self._name = Path(name or DEFAULT_FOLDER)

    def write(self, name: str, content: bytes) -> str:
        """Returns the path that later steps can use."""
        folder = self._folder()
        missing = [path for path in (folder, *folder.parents) if not path.exists()]
        folder.mkdir(parents=True, exist_ok=True)
        files = {name: content} | ({".gitignore": b"*\n"} if missing else {})
        for file, data in files.items():
            (folder / file).unlink(missing_ok=True)  # a checkout may have put a link there
            (folder / file).write_bytes(data)
        self._hand_over([*missing, *(folder / file for file in files)])
        return str(self._name / name)

    def write_shard(self, name: str, content: bytes) -> None:
        self.write(f"{name}.shard", content)

    def shards(self, key: ContestKey) -> list[Path]:
        return sorted(self._folder().rglob(f"*.{_contest(key)}.shard"))

    def _folder(self) -> Path:
        folder = Path(os.path.normpath(self._workspace / self._name))
        if folder.is_relative_to(self._workspace) and folder.resolve() != folder:
            raise InputError(f"`output-dir` {code(str(self._name))} leads through a symbolic link. Name a real folder.")
        return folder

    def _hand_over(self, paths: list[Path]) -> None:
        """We run as root, and root's files would break the next checkout on a self-hosted runner."""
        with suppress(OSError):
            owner = self._workspace.stat()
            for path in paths:
                os.chown(path, owner.st_uid, owner.st_gid, follow_symlinks=False)

    def adopt(self, name: str) -> None:
        """Make a folder for the cache that the runner's user can empty."""
        folder = self._workspace / name
        missing = [path for path in (folder, *folder.parents) if not path.exists()]
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            self._hand_over(missing)

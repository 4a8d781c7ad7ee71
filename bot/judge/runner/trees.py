"""Checkouts, in the form that a sandbox takes."""

import os
import stat
import tempfile
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path

from judge.git import Repository
from judge.git.checkout import Checkout, Checkouts
from judge.sandbox.activity import Activity
from judge.sandbox.overlay import SUBMODULE, SYMLINK
from judge.sandbox.protocol import File, Sandbox
from judge.types.runs import Overlay, digest


class Trees:
    def __init__(self, repository: Repository, base_commit: str) -> None:
        self._repository, self._base_commit = repository, base_commit
        self._shared: dict[Sandbox, str] = {}
        self._sharing = threading.Lock()
        self._activity = Activity()

    @cached_property
    def _checkouts(self) -> Checkouts:
        return Checkouts(self._repository, self._base_commit)

    def identity(self, overlay: Overlay) -> str:
        """Changes with the base's commit, its tags and the submodules provided, and never with a rival."""
        return digest(self._checkouts.facts(overlay))

    def base(self, sandbox: Sandbox, folder: Path) -> Checkout:
        """Write the base into a new folder."""
        checkouts = self._checkouts
        with self._activity.task(), ThreadPoolExecutor(1) as pool:
            return checkouts.write_base(folder, pool.submit(self._history_in, sandbox).result)

    def _history_in(self, sandbox: Sandbox) -> str:
        with self._sharing:
            if sandbox not in self._shared:
                history = Path(tempfile.mkdtemp(dir=self._repository.folder))
                self._checkouts.write_history(history)
                self._shared[sandbox] = sandbox.share(history)
            return self._shared[sandbox]

    def change(self, before: Checkout, overlay: Overlay) -> tuple[Checkout, dict[str, File | None]]:
        """A tree with `overlay` in it, and the files that make it so."""
        if not overlay:
            return before, {}
        with self._activity.task(), tempfile.TemporaryDirectory(dir=self._repository.folder) as scratch:
            after, removed = self._checkouts.write_change(before, overlay, Path(scratch))
            return after, {**dict.fromkeys(removed), **dict(_files(Path(scratch)))}

    def close(self) -> None:
        """Wait until no thread writes in the repository's folder, so that it can be removed."""
        self._activity.stop()


def _files(root: Path) -> Iterator[tuple[str, File]]:
    folders = [root]
    while folders:
        folder = folders.pop()
        paths = list(folder.iterdir())
        if not paths:
            yield folder.relative_to(root).as_posix(), File(b"", SUBMODULE)
        for path in paths:
            name, status = path.relative_to(root).as_posix(), path.lstat()
            if stat.S_ISDIR(status.st_mode):
                folders.append(path)
            elif stat.S_ISLNK(status.st_mode):
                yield name, File(os.readlink(bytes(path)), SYMLINK, status.st_mtime_ns)  # noqa: PTH115 - a Path would tidy it
            else:
                mode = "100755" if status.st_mode & stat.S_IXUSR else "100644"
                yield name, File(path.read_bytes(), mode, status.st_mtime_ns)

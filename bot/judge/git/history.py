"""A commit's past and its tags, and nothing else that the repository holds."""

import os
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from judge.git.repository import Repository

MAX_COMMITS = 100_000  # past it the history is shallow
MAX_COMMITS_WITH_FILES = 10_000
MAX_HISTORY_BYTES = 256 * 1024 * 1024
RECENT_COMMITS = 100  # past either limit, only these keep their files


class History:
    def __init__(self, repository: Repository, commit: str) -> None:
        self._repository = repository
        self.commit = commit
        log = repository.git("rev-list", "--date-order", "--parents", f"-{MAX_COMMITS}", commit).decode()
        self._parents = {row[0]: row[1:] for row in map(str.split, log.splitlines())}

    @cached_property
    def shallow(self) -> list[str]:
        """The commits whose parents are left out, here or already in the repository."""
        file = self._repository.folder / "shallow"
        cut = set(file.read_text().split() if file.exists() else ())
        known = self._parents
        return [commit for commit, parents in known.items() if commit in cut or any(p not in known for p in parents)]

    @cached_property
    def tags(self) -> dict[str, str]:
        """The object of each tag that leads into this history, by ref."""
        refs = self._repository.tags()
        return {
            ref: target
            for ref, target in refs.items()
            if not ref.endswith("^{}") and refs.get(f"{ref}^{{}}", target) in self._parents
        }

    @property
    def facts(self) -> object:
        """All that tells it from another history."""
        return self.commit, self.tags, self.shallow

    @cached_property
    def objects(self) -> list[str]:
        commits = list(self._parents)
        depths = [len(commits)] if len(commits) <= MAX_COMMITS_WITH_FILES else []
        lists = (self._reached(commits[:depth]) for depth in (*depths, RECENT_COMMITS))
        files = next((each for each in lists if self._size(each) <= MAX_HISTORY_BYTES), None)
        tags = self._reached(self.tags.values(), "--filter=tree:0")
        return list(dict.fromkeys([*commits, *tags, *(files or self._reached([self.commit]))]))

    def _reached(self, tips: Iterable[str], *options: str) -> list[str]:
        """A partial clone gives what it has."""
        command = ("rev-list", "--objects", "--no-object-names", "--no-walk", "--missing=allow-any", *options)
        return self._repository.git(*command, "--stdin", stdin=_lines(tips)).decode().split()

    def _size(self, objects: list[str]) -> int:
        sizes = self._repository.git("cat-file", "--buffer", "--batch-check=%(objectsize:disk)", stdin=_lines(objects))
        return sum(map(int, sizes.split()))

    def write_refs(self, git_folder: Path) -> None:
        (git_folder / "packed-refs").write_bytes(_lines(f"{target} {ref}" for ref, target in self.tags.items()))
        if self.shallow:
            (git_folder / "shallow").write_bytes(_lines(self.shallow))


def pack(repository: Repository, objects: Iterable[str], folder: Path, *options: str) -> None:
    """Write objects into a folder of objects. Deltas that exist are reused, and no time is spent on new ones."""
    (folder / "pack").mkdir(parents=True, exist_ok=True)
    quick = ("-q", "--non-empty", "--window=0", "--compression=1", "--delta-base-offset")
    repository.git("pack-objects", *quick, *options, folder / "pack/pack", stdin=_lines(objects))


def _lines(texts: Iterable[str]) -> bytes:
    return os.fsencode("".join(f"{text}\n" for text in texts))

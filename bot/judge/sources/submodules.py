"""Provides the base's submodules and the candidates' bumps of them, and names all that the runs will lack.

An address is only ever read from the base. No candidate can make the judge contact another.
"""

import os
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from judge.errors import InputError
from judge.git import Repository, diff
from judge.git.remotes import without_credentials
from judge.git.repository import SUBMODULE, TreeEntry
from judge.prose import code
from judge.sources import lfs
from judge.types.contest import FileChange, Missing

MAX_SUBMODULES = 200
_NEW = "it is a new submodule, and the judge fetches only from addresses that the base names"
_MOVED = "its address changes, and the judge fetches only from addresses that the base names"


@dataclass(frozen=True)
class _Declared:
    """A section of `.gitmodules`."""

    name: str = ""
    address: str = ""
    skipped: bool = False


class Submodules:
    def __init__(self, repository: Repository, base: str) -> None:
        self._repository, self._base = repository, base
        self._declared: dict[Repository, _Declared] = {}
        self.missing = tuple(self._open(repository, base, ""))

    def missing_from(self, tree: str, changes: Sequence[FileChange]) -> tuple[Missing, ...]:
        """Provide a candidate's bumps. Returns what it changes that no run can see."""
        return tuple(self._follow(self._repository, self._base, tree, changes, ""))

    def _open(self, parent: Repository, commit: str, prefix: str) -> Iterator[Missing]:
        yield from lfs.pointers(parent, commit, prefix)
        parent.modules = {}
        links = _links(parent, commit)
        declared = _declared(parent, commit) if links else {}
        for path, entry in links.items():
            if len(self._declared) >= MAX_SUBMODULES:
                yield Missing(prefix + path, "submodule", f"it is past the limit of {MAX_SUBMODULES} submodules")
                continue
            module = parent.modules[path] = self._module(parent, prefix + path, declared.get(path, _Declared()))
            if reason := self._obtain(module, entry.id):
                yield Missing(prefix + path, "submodule", reason)
            else:
                module.provided.add(entry.id)
                yield from self._open(module, entry.id, f"{prefix}{path}/")

    def _module(self, parent: Repository, path: str, declared: _Declared) -> Repository:
        """A repository for one submodule, which starts with all that the user's checkout has of it."""
        top = self._repository
        module = Repository.create(Path(tempfile.mkdtemp(dir=top.folder)), object_format=top.object_format)
        self._declared[module] = declared
        if declared.address and not declared.skipped and parent.remote and top.remote:
            module.remote = parent.remote.follow(declared.address, top.remote)
        places = [top.checkout / path / ".git"] if top.checkout else []
        if parent.lender and declared.name and ".." not in declared.name.split("/"):
            places.append(Path(f"{parent.lender}/modules/{declared.name}"))
        for place in places:
            if module.borrow_from(place):
                break
        return module

    def _obtain(self, module: Repository, commit: str) -> str:
        """Make the repository hold a commit. Returns why it could not."""
        if module.holds(commit) or module.fetch_commit(commit, own_machine=self._repository.checkout is not None):
            return ""
        declared = self._declared[module]
        if declared.skipped:
            return "`.gitmodules` gives it `update = none`"
        if not declared.address:
            return "`.gitmodules` gives no address for it"
        return f"its commit {code(commit[:7])} could not be fetched from {code(without_credentials(declared.address))}"

    def _follow(
        self, parent: Repository, old: str, new: str, changes: Sequence[FileChange], prefix: str
    ) -> Iterator[Missing]:
        yield from lfs.changed_pointers(changes, prefix)
        paths = {path for change in changes for path in (change.path, change.base_path)}
        modes = {blob.mode for change in changes for blob in (change.before, change.after) if blob}
        if ".gitmodules" not in paths and SUBMODULE not in modes:
            return
        before, after = _links(parent, old), _links(parent, new)
        was, now = _declared(parent, old), _declared(parent, new)
        for path in sorted(before.keys() | after.keys()):
            if path not in after:
                if not parent.module(path, before[path]):
                    yield Missing(prefix + path, "submodule", "it is removed, and the base's runs lack it too")
            elif path not in before:
                yield Missing(prefix + path, "submodule", _NEW)
            else:
                if was.get(path, _Declared()).address != now.get(path, _Declared()).address:
                    yield Missing(prefix + path, "submodule", _MOVED)
                if before[path] != after[path]:
                    yield from self._bump(parent.modules.get(path), before[path].id, after[path].id, prefix + path)

    def _bump(self, module: Repository | None, old: str, new: str, path: str) -> Iterator[Missing]:
        reason = self._obtain(module, new) if module else "the base's runs lack it too"
        if module and not reason:
            start = old if old in module.provided else module.git("mktree").decode().strip()
            try:
                changes = diff.changes(module, start, new)
            except InputError as problem:
                reason = f"its new commit is refused. {problem}"
            else:
                module.provided.add(new)
                yield from self._follow(module, start, new, changes, f"{path}/")
        if reason:
            yield Missing(path, "submodule", reason)


def _links(repository: Repository, tree: str) -> Mapping[str, TreeEntry]:
    return {path: entry for path, entry in repository.entries(tree).items() if entry.mode == SUBMODULE}


def _declared(repository: Repository, tree: str) -> dict[str, _Declared]:
    """By path. A file that git cannot read declares nothing."""
    sections: defaultdict[str, dict[str, str]] = defaultdict(dict)
    listed = repository.ask("config", "-z", "--list", "--no-includes", "--blob", f"{tree}:.gitmodules")
    for row in os.fsdecode(listed or b"").split("\0"):
        key, _, value = row.partition("\n")
        if key.startswith("submodule."):
            name, _, variable = key.removeprefix("submodule.").rpartition(".")
            sections[name][variable] = value
    return {
        values.get("path", "").rstrip("/"): _Declared(name, values.get("url", ""), values.get("update") == "none")
        for name, values in sections.items()
    }

"""Trees as a CI job has them: files, submodules, and a `.git` whose index and `HEAD` hold those files.

Git runs here only on folders that the judge has just made. A change is written into an empty folder of its own, to
be laid over the tree by a sandbox. Every `.git` borrows the base's history from one read-only folder.
"""

import os
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from judge.errors import InputError
from judge.git.history import History, pack
from judge.git.repository import SUBMODULE, Repository, TreeEntry
from judge.prose import code
from judge.types.runs import Overlay

Changes = Mapping[str, TreeEntry | None]

# A copy of a file keeps its size and time, and nothing else that git would compare.
_CONFIG = """\
[core]
\trepositoryformatversion = {version}
\tfilemode = true
\tbare = false
\tcheckStat = minimal
\ttrustctime = false
[gc]
\tauto = 0
[submodule]
\tactive = .
"""
_CONVERSIONS = ("text", "crlf", "eol", "ident", "working-tree-encoding")  # the attributes that change a file's bytes
_SHA256 = "[extensions]\n\tobjectformat = sha256\n"


@dataclass(frozen=True)
class Checkout:
    """What one tree holds. `shared` says where its jobs find the history, and may wait for that to be packed."""

    shared: Callable[[], str]
    files: Mapping[str, TreeEntry] = field(default_factory=dict)
    index: bytes = b""
    modules: Mapping[str, "Checkout"] = field(default_factory=dict)

    def paths(self) -> Iterator[str]:
        yield ".git"
        for path in self.files:
            module = self.modules.get(path)
            yield from (f"{path}/{inner}" for inner in module.paths()) if module else [path]


class Checkouts:
    def __init__(self, repository: Repository, base: str) -> None:
        self._repository, self._base = repository, base
        self._history = cache(History)
        self._bases = {repository: base} | dict(_modules(repository, repository.entries(base)))

    def facts(self, overlay: Overlay) -> object:
        """All that a run can learn from its checkout, beyond the overlay's own files."""
        links = {path: TreeEntry(blob.mode, blob.id) for path, blob in sorted(overlay.items()) if blob}
        commits = (*self._bases.items(), *_modules(self._repository, links))
        return [self._history(*each).facts for each in commits]

    def write_history(self, folder: Path) -> None:
        for repository, commit in self._bases.items():
            pack(repository, self._history(repository, commit).objects, folder)

    def write_base(self, folder: Path, shared: Callable[[], str]) -> Checkout:
        folder.mkdir()
        return self._write_commit(self._repository, self._base, Checkout(shared), folder)[0]

    def write_change(self, before: Checkout, overlay: Overlay, folder: Path) -> tuple[Checkout, list[str]]:
        """Returns what a tree holds once `folder` is laid over it, and the paths to remove from it first."""
        repository = self._repository
        changes = {path: repository.store(blob) if blob else None for path, blob in overlay.items()}
        after, tree, removed = self._write_files(repository, changes, before, folder)
        head = self._base
        if after.files != repository.entries(self._base):
            head = self._commit(tree)
            pack(repository, [head, f"^{self._base}"], folder / ".git/objects", "--revs")
        (folder / ".git/HEAD").write_text(f"{head}\n")
        return after, removed

    def _commit(self, tree: str) -> str:
        """It depends on the files alone, never on who wrote them or when."""
        seconds = self._repository.git("log", "-1", "--format=%ct", self._base).decode().strip()
        values = {"NAME": "judge", "EMAIL": "judge@localhost", "DATE": f"@{seconds or 0} +0000"}
        env = {f"GIT_{role}_{key}": value for role in ("AUTHOR", "COMMITTER") for key, value in values.items()}
        message = "Merge the candidate into the base"
        return self._repository.git("commit-tree", "-p", self._base, "-m", message, tree, env=env).decode().strip()

    def _write_commit(
        self, repository: Repository, commit: str, before: Checkout, folder: Path
    ) -> tuple[Checkout, list[str]]:
        files = repository.entries(commit)
        changes = {
            path: files.get(path) for path in {*before.files, *files} if before.files.get(path) != files.get(path)
        }
        after, _, removed = self._write_files(repository, changes, before, folder)
        history, base = self._history(repository, commit), self._bases.get(repository)
        if not before.index:
            _initialise(folder / ".git", before.shared(), repository.object_format)
        if commit != base:
            shared = set(self._history(repository, base).objects if base else ())
            pack(repository, (each for each in history.objects if each not in shared), folder / ".git/objects")
        history.write_refs(folder / ".git")
        (folder / ".git/HEAD").write_text(f"{commit}\n")
        return after, removed if history.shallow else [*removed, ".git/shallow"]

    def _write_files(
        self, repository: Repository, changes: Changes, before: Checkout, folder: Path
    ) -> tuple[Checkout, str, list[str]]:
        # A submodule stays where it is if its new commit could not be fetched.
        stuck = {path for path in before.modules if _is_link(changes.get(path))}
        stuck -= {path for path in stuck if repository.module(path, changes[path])}
        # Where one name is wanted for a file and for a folder, the folder has it.
        folders = {path[:at] for path, entry in changes.items() if entry for at, c in enumerate(path) if c == "/"}
        changes = {path: None if path in folders else entry for path, entry in changes.items() if path not in stuck}
        index, tree = _check_out(repository, changes, before, folder)
        modules, removed = dict(before.modules), list[str]()
        for path, entry in changes.items():
            old = modules.pop(path, None)
            if entry and (module := repository.module(path, entry)):
                if (folder / path).resolve() != folder.resolve() / path:  # possible where letter case is ignored
                    raise InputError(f"The submodule {code(path)} lies behind a link. Rename one of them.")
                modules[path], gone = self._write_commit(
                    module, entry.id, old or Checkout(before.shared), folder / path
                )
                removed += (f"{path}/{inner}" for inner in gone)
            elif old:
                removed += (f"{path}/{inner}" for inner in old.paths())
            elif not entry:
                removed.append(path)
        files = {path: entry for path, entry in {**before.files, **changes}.items() if entry}
        return Checkout(before.shared, files, index, modules), tree, removed


def _is_link(entry: TreeEntry | None) -> bool:
    return entry is not None and entry.mode == SUBMODULE


def _modules(repository: Repository, files: Mapping[str, TreeEntry]) -> Iterator[tuple[Repository, str]]:
    """The submodules among `files` that can be provided, at any depth, with their commits."""
    for path in repository.modules:
        if module := repository.module(path, files.get(path)):
            yield module, files[path].id
            yield from _modules(module, module.entries(files[path].id))


def _check_out(repository: Repository, changes: Changes, before: Checkout, folder: Path) -> tuple[bytes, str]:
    """Write the changed files as their attributes say, and the new index. Returns that, and its tree."""
    gone = TreeEntry("0", "0" * (64 if repository.object_format == "sha256" else 40))
    rows = [f"{(entry or gone).mode} {(entry or gone).id}\t{path}" for path, entry in sorted(changes.items())]
    paths = [path for path, entry in sorted(changes.items()) if entry]
    # A change of attributes also converts files that it does not touch.
    sets_attributes = any(f"/{path}".endswith("/.gitattributes") for path in changes)
    others = [path for path in before.files if path not in changes] if sets_attributes else []
    with tempfile.TemporaryDirectory(dir=repository.folder) as scratch:
        git = _Index(repository, Path(scratch), folder, before.index)
        old = git.conversions(others)
        git.run("update-index", "-z", "--index-info", lines=rows)
        paths += [path for path, new in git.conversions(others).items() if new != old[path]]
        git.run("checkout-index", "-fuz", "--stdin", lines=paths)
        tree = git.run("write-tree").strip()
        index = Path(scratch, "index").read_bytes()
    (folder / ".git").mkdir()
    (folder / ".git/index").write_bytes(index)
    return index, tree


class _Index:
    """Git on an index in a scratch folder, since the repository's own folder turns attributes off.

    No filter is defined there, so an attribute cannot start a program.
    """

    def __init__(self, repository: Repository, scratch: Path, work_tree: Path, content: bytes) -> None:
        self._repository, self._work_tree = repository, work_tree
        _initialise(scratch, "", repository.object_format)
        (scratch / "HEAD").write_text("ref: refs/heads/none\n")
        if content:
            (scratch / "index").write_bytes(content)
        self._variables = {
            "GIT_DIR": str(scratch),
            "GIT_WORK_TREE": str(work_tree),
            "GIT_OBJECT_DIRECTORY": str(repository.folder / "objects"),
            "GIT_ATTR_NOSYSTEM": "1",
        }

    def run(self, *arguments: str, lines: Sequence[str] = ()) -> str:
        options = ("-C", self._work_tree, "-c", f"core.attributesFile={os.devnull}")
        stdin = os.fsencode("".join(f"{line}\0" for line in lines))
        return os.fsdecode(self._repository.git(*options, *arguments, stdin=stdin, env=self._variables))

    def conversions(self, paths: Sequence[str]) -> dict[str, list[str]]:
        """The values of the attributes that convert each file."""
        answer = self.run("check-attr", "--cached", "-z", "--stdin", *_CONVERSIONS, lines=paths) if paths else ""
        values, size = answer.split("\0")[2::3], len(_CONVERSIONS)  # each follows a path and a name
        return {path: values[number * size : (number + 1) * size] for number, path in enumerate(paths)}


def _initialise(git_folder: Path, shared: str, object_format: str) -> None:
    for name in ("objects/info", "refs/heads", "refs/tags", "info", "hooks"):
        (git_folder / name).mkdir(parents=True)
    is_new = object_format == "sha256"
    (git_folder / "config").write_text(_CONFIG.format(version=int(is_new)) + (_SHA256 if is_new else ""))
    (git_folder / "objects/info/alternates").write_bytes(os.fsencode(f"{shared}\n"))

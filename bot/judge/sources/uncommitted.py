"""Worktrees and patch files become commits in the judge's own repository. Nothing of the user's is written."""

import os
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from judge.errors import InfrastructureError, InputError
from judge.git import Repository
from judge.git.diff import MAX_CHANGED_FILES
from judge.git.program import ask_checkout
from judge.prose import code
from judge.types.contest import Origin

MAX_PATCH_BYTES = 64 * 1024 * 1024
# With a fixed author and date the same files give the same commit, which the cache then knows.
_IDENTITY = {
    f"GIT_{role}_{key}": value
    for role in ("AUTHOR", "COMMITTER")
    for key, value in (("NAME", "agent-pr-judge"), ("EMAIL", "judge@invalid"), ("DATE", "2000-01-01T00:00:00Z"))
}

IsOurs = Callable[[Path], bool]  # whether a file is an input or output of this very command


@contextmanager
def _index_of(repository: Repository, commit: str) -> Iterator[dict[str, str]]:
    with tempfile.TemporaryDirectory(dir=repository.folder) as scratch:
        env = {"GIT_INDEX_FILE": str(Path(scratch, "index"))}
        repository.git("read-tree", commit, env=env)
        yield env


def _commit(repository: Repository, parent: str, index: Mapping[str, str]) -> str:
    tree = repository.git("write-tree", env=index).decode().strip()
    if tree == repository.tree_of(parent):
        return parent
    return repository.git("commit-tree", "-p", parent, "-m", "Uncommitted work", tree, env=_IDENTITY).decode().strip()


def other_worktrees(repository: Repository) -> list[Path]:
    assert repository.checkout
    fields = (ask_checkout(repository.checkout, "worktree", "list", "--porcelain", "-z") or "").split("\0")
    folders = (Path(each.removeprefix("worktree ")).resolve() for each in fields if each.startswith("worktree "))
    return sorted(each for each in folders if each != repository.checkout.resolve() and (each / ".git").exists())


def _add(repository: Repository, folder: Path, paths: Sequence[str], index: Mapping[str, str]) -> None:
    """As `git add` does, with line ends converted, but with none of the user's filters."""
    autocrlf = ask_checkout(folder, "config", "core.autocrlf") or "false"
    with tempfile.TemporaryDirectory(dir=repository.folder) as scratch:
        # The judge's own git folder turns every conversion off, so this takes another.
        plain = Repository(Path(scratch))
        plain.git("init", "-q", "--bare", "--template=", f"--object-format={repository.object_format}")
        places = {"GIT_WORK_TREE": str(folder), "GIT_OBJECT_DIRECTORY": str(repository.folder / "objects")}
        update = ("update-index", "--add", "--remove", "--replace", "-z", "--stdin")
        listed = os.fsencode("".join(f"{path}\0" for path in paths))
        plain.git("-C", folder, "-c", f"core.autocrlf={autocrlf}", *update, stdin=listed, env={**index, **places})


def worktree_origin(repository: Repository, folder: Path, is_ours: IsOurs = lambda _: False) -> Origin:
    """Its last commit, with all that `git add --all` would add to it, but for the judge's own untracked files."""
    top, common = (
        ask_checkout(folder, "rev-parse", "--path-format=absolute", o) for o in ("--show-toplevel", "--git-common-dir")
    )
    head = ask_checkout(folder, "rev-parse", "-q", "--verify", "HEAD")
    if not top or not head or Path(top).resolve() != folder or Path(common or "") != repository.lender:
        raise InputError(f"{code(str(folder))} is not a worktree of this repository. `git worktree list` shows them.")
    # The user's own git knows their ignore rules and sparse checkout. Without optional locks it writes no index.
    status = (
        "--no-optional-locks",
        "-c",
        "core.fsmonitor=false",
        "status",
        "--porcelain",
        "-z",
        "-uall",
        "--no-renames",
    )
    paths = []
    for entry in (ask_checkout(folder, *status) or "").split("\0"):
        is_untracked, path = entry.startswith("??"), entry[3:]
        if path and not path.endswith("/") and not (is_untracked and is_ours(folder / path)):
            paths.append(path)
    if len(paths) > MAX_CHANGED_FILES:
        raise InputError(f"{code(str(folder))} has {len(paths):,} changed files; the limit is {MAX_CHANGED_FILES:,}.")
    with _index_of(repository, head) as index:
        _add(repository, folder, paths, index)
        commit = _commit(repository, head, index)
    branch = ask_checkout(folder, "symbolic-ref", "-q", "--short", "HEAD") or ""
    return Origin(commit=commit, branch=branch, found_by=("worktree",))


def patch_origin(repository: Repository, path: Path, base: str) -> Origin:
    if not path.is_file() or path.stat().st_size > MAX_PATCH_BYTES:
        raise InputError(f"{code(str(path))} is not an ordinary file of at most {MAX_PATCH_BYTES >> 20} MiB.")
    saved = path.read_bytes().removeprefix(b"\xef\xbb\xbf")
    if b"\0" in saved:
        raise InputError(f"{code(str(path))} is not a patch, or is saved as UTF-16. Use `git diff --output=FILE`.")
    # Git ends its own header lines with LF, so CRLF there means that an editor converted the whole file.
    converted = saved.count(b"\r\n") == saved.count(b"\n")
    patch = (saved.replace(b"\r\n", b"\n") if converted else saved).removesuffix(b"\n") + b"\n"
    with _index_of(repository, base) as index:
        try:
            repository.git("apply", "--cached", "--whitespace=nowarn", stdin=patch, env=index)
        except InfrastructureError as error:
            raise InputError(f"{code(str(path))} is no patch that applies to the base. {error}") from None
        return Origin(commit=_commit(repository, base, index), found_by=("patch file",))

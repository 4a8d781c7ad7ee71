"""Local branches, worktrees and patch files as candidates."""

import os
from collections.abc import Sequence
from pathlib import Path

from judge.errors import InputError
from judge.git import Repository
from judge.git.program import ask_checkout
from judge.prose import code, suggestion
from judge.sources.uncommitted import IsOurs, other_worktrees, patch_origin, worktree_origin
from judge.types.contest import Candidate, Origin

WORKING_TREE = "working tree"


def default_base(repository: Repository, checkout: Path) -> str:
    """The remote's default branch, else `main`, else `master`, else the current branch."""
    remote = (ask_checkout(checkout, "symbolic-ref", "-q", "refs/remotes/origin/HEAD") or "").removeprefix(
        "refs/remotes/"
    )
    current = (ask_checkout(checkout, "symbolic-ref", "-q", "HEAD") or "HEAD").removeprefix("refs/heads/")
    names = (remote.removeprefix("origin/"), remote, "main", "master")
    branches = ((name, f"refs/{place}/{name}") for name in names if name for place in ("heads", "remotes"))
    return next((name for name, ref in branches if repository.resolve(ref)), current)


def commit_of(repository: Repository, checkout: Path, ref: str) -> str:
    if commit := repository.resolve(ref):
        return commit
    refs = ask_checkout(checkout, "for-each-ref", "--count=5000", "--format=%(refname:short)") or ""
    words = [f"Unknown ref {code(ref)} in {code(str(checkout))}.", suggestion(ref, refs.splitlines())]
    raise InputError(" ".join([*filter(None, words), "If it is on a remote, run `git fetch` first."]))


def _candidate(repository: Repository, checkout: Path, ref: str, base: str, is_ours: IsOurs) -> Candidate:
    """A ref comes before a path of the same name; `./name` means the path."""
    places = () if "\0" in ref or not ref or repository.resolve(ref) else (Path(ref), checkout / ref)
    path = next((place for place in places if os.path.exists(place)), None)  # noqa: PTH110 - unlike Path.exists, it accepts too long a name
    if path is None:
        commit = commit_of(repository, checkout, ref)
        author = repository.git("log", "-1", "--format=%an", commit).decode(errors="replace").strip()
        began = _began(repository, base, commit)
        origin = Origin(commit=commit, branch=ref, author=author, found_by=("named",), opened_at=began)
        return Candidate(label=ref, origin=origin)
    if path.is_dir():
        return Candidate(label=ref, origin=worktree_origin(repository, path.resolve(), is_ours))
    return Candidate(label=ref, origin=patch_origin(repository, path, base))


def _began(repository: Repository, base: str, commit: str) -> str:
    """When the first commit that the base lacks was written."""
    log = ("log", "--format=%ad", "--date=format-local:%Y-%m-%dT%H:%M:%SZ", f"{base}..{commit}")
    return min(repository.git(*log, env={"TZ": "UTC0"}).decode().split(), default="") if base else ""


def _differs(repository: Repository, base: str, origin: Origin) -> bool:
    return repository.merge(base, origin.commit).tree != repository.tree_of(base)


def _working_tree(repository: Repository, base: str, is_ours: IsOurs) -> Candidate:
    folder = repository.checkout
    if folder and (folder / ".git").exists():
        origin = worktree_origin(repository, folder.resolve(), is_ours)
        if _differs(repository, base, origin):
            return Candidate(label=WORKING_TREE, origin=origin)
    raise InputError(
        "There are no changes here that the base lacks. "
        "Name a branch, a worktree or a patch file to judge, or give `--worktrees` or another `--base`."
    )


def local_candidates(
    repository: Repository,
    checkout: Path,
    refs: Sequence[str],
    base: str = "",
    worktrees: bool = False,
    is_ours: IsOurs = lambda _: False,
) -> list[Candidate]:
    """With `worktrees`, also every other worktree that would change the base. With nothing named, the checkout."""
    if not refs and not worktrees:
        return [_working_tree(repository, base, is_ours)]
    named = [_candidate(repository, checkout, ref, base, is_ours) for ref in dict.fromkeys(refs)]
    found = list(named)
    for folder in other_worktrees(repository) if worktrees else ():
        origin = worktree_origin(repository, folder, is_ours)
        is_new = all(origin.commit != each.origin.commit for each in named)
        if is_new and _differs(repository, base, origin):
            found.append(Candidate(label=os.path.relpath(folder, checkout), origin=origin))
    if not found:
        raise InputError("No other worktree differs from the base. `git worktree list` shows them.")
    return found

"""Local branches as candidates."""

from collections.abc import Sequence
from pathlib import Path

from judge.errors import InputError
from judge.git import Repository
from judge.git.program import ask_checkout
from judge.prose import code, suggestion
from judge.types.contest import Candidate, Origin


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


def local_candidates(repository: Repository, checkout: Path, refs: Sequence[str]) -> list[Candidate]:
    result = []
    for ref in dict.fromkeys(refs):
        commit = commit_of(repository, checkout, ref)
        author = repository.git("log", "-1", "--format=%an", commit).decode(errors="replace").strip()
        result.append(
            Candidate(label=ref, origin=Origin(commit=commit, branch=ref, author=author, found_by=("named",)))
        )
    return result

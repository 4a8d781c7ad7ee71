"""Bringing commits from GitHub into the judge's own repository. No checkout is needed, and none is touched."""

import re
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress

from judge.errors import InfrastructureError
from judge.git import Repository
from judge.github.connection import Site
from judge.github.facts import RemoteCandidate
from judge.prose import code

COMMIT = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
_RETRY_PAUSES = (0, 2)


def fetch_base(repository: Repository, site: Site, branch: str, commit: str = "") -> str:
    """The branch's tip, or `commit` where an earlier job has fixed it."""
    local = f"refs/bases/{branch}"
    _fetch(repository, site, [f"{commit or f'refs/heads/{branch}'}:{local}"], tags=True)
    if tip := repository.resolve(local):
        return tip
    raise InfrastructureError(f"The base {code(branch)} is no commit. Choose another base.")


def fetch_candidates(repository: Repository, site: Site, candidates: Sequence[RemoteCandidate]) -> None:
    """By commit, since a branch can move or vanish meanwhile. One that is missing does not stop the others."""
    try:
        _fetch(repository, site, [f"{candidate.commit}:refs/candidates/{candidate.commit}" for candidate in candidates])
    except InfrastructureError:
        for candidate in candidates:
            with suppress(InfrastructureError):
                repository.fetch(f"{site.url}.git", [f"{candidate.ref}:refs/candidates/{candidate.commit}"], site.token)
        if not any(repository.resolve(candidate.commit) for candidate in candidates):
            raise


def fetch_acceptance(repository: Repository, site: Site, base_commit: str, entries: Iterable[str]) -> None:
    """The entries of `acceptance` that are branches, tags or commits rather than paths on the base."""
    for entry in entries:
        path = entry.removeprefix("./").rstrip("/")
        if any(name == path or name.startswith(f"{path}/") for name in repository.entries(base_commit)):
            continue
        if COMMIT.fullmatch(entry):
            _fetch(repository, site, [f"{entry}:refs/acceptance/{entry}"])
        elif re.fullmatch(r"(?!.*(?:\.\.|//|/\.))\w[\w./+-]*", entry):
            # A pattern that matches nothing is no error, so the contest can name the entry that is wrong.
            refs = [entry] if entry.startswith("refs/") else [f"refs/heads/{entry}", f"refs/tags/{entry}"]
            _fetch(repository, site, [f"{ref}*:{ref}*" for ref in refs])


def _fetch(repository: Repository, site: Site, refspecs: Sequence[str], *, tags: bool = False) -> None:
    for pause in _RETRY_PAUSES:
        with suppress(InfrastructureError):
            return repository.fetch(f"{site.url}.git", refspecs, site.token, tags=tags)
        time.sleep(pause)
    return repository.fetch(f"{site.url}.git", refspecs, site.token, tags=tags)

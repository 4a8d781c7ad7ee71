"""Commits become a contest: each is merged with the base, and the acceptance tests are looked up."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from judge.errors import InputError
from judge.git import Repository
from judge.git.diff import changes
from judge.languages import role_of
from judge.prose import code, listing
from judge.settings.running import RunSettings
from judge.sources.conflicts import settle
from judge.sources.roles import with_roles
from judge.sources.submodules import Submodules
from judge.types.contest import Answer, Candidate, Contest, FileChange, MergedCandidate, Role, Snippet, Subject

_MOST_FILES_IN_A_REVERT = 200
_COMMITS_OF_A_WRONG_BASE = 100


def build_contest(
    repository: Repository,
    *,
    title: str,
    issue_text: str,
    subject: Subject,
    candidates: Sequence[Candidate],
    settings: RunSettings,
    answers: Sequence[Answer] = (),
    tries: Sequence[Snippet] = (),
) -> Contest:
    if len(candidates) > settings.max_candidates:
        raise InputError(
            f"There are {len(candidates)} candidates; the limit is {settings.max_candidates}. "
            "Name fewer, or raise `max-candidates`."
        )
    base_tree = repository.tree_of(subject.base_commit)
    submodules = Submodules(repository, subject.base_commit)
    return Contest(
        title=title,
        issue_text=issue_text,
        subject=subject,
        base_tree=base_tree,
        base_paths=frozenset(repository.entries(subject.base_commit)),
        candidates=tuple(_merged_candidate(repository, subject, candidate, submodules) for candidate in candidates),
        acceptance=tuple(change for entry in settings.acceptance for change in _acceptance(repository, subject, entry)),
        missing=submodules.missing,
        answers=tuple(answers),
        tries=tuple(tries),
    )


@dataclass(frozen=True)
class _Merged:
    tree: str
    changes: tuple[FileChange, ...]
    conflicts: tuple[str, ...]


def _conflict(subject: Subject, paths: Sequence[str]) -> InputError:
    base = code(subject.base)
    where = f" in {listing([code(path) for path in paths], 2)}" if paths else ""
    return InputError(f"Conflicts with {base}{where}. Merge or rebase {base} into it")


def _merged(repository: Repository, subject: Subject, commit: str) -> _Merged:
    if repository.ask("cat-file", "-e", f"{commit}^{{commit}}") is None:
        raise InputError(f"Its commit {code(commit[:7])} could not be fetched. Push it again")
    base = subject.base_commit
    merge = repository.merge(base, commit)
    tree, conflicts = merge.tree, tuple(each.path for each in merge.conflicts)
    if merge.marked:
        settled = settle(repository, base, commit, merge)
        if not settled.tree:
            raise _conflict(subject, settled.unsettled)
        if settled.tree == repository.tree_of(base):  # nothing of it is left to judge
            raise _conflict(subject, conflicts)
        tree = settled.tree
    if not tree:
        raise InputError(
            f"Shares no history with {code(subject.base)}. Rebase it, or in a shallow clone `git fetch --unshallow`"
        )
    return _Merged(tree, with_roles(repository, base, tree, changes(repository, base, tree)), conflicts)


def _merged_candidate(
    repository: Repository, subject: Subject, candidate: Candidate, submodules: Submodules
) -> MergedCandidate:
    dragged_in = _dragged_in(repository, subject.base_commit, candidate.origin.commit)
    known = MergedCandidate(label=candidate.label, origin=candidate.origin, dragged_in=dragged_in)
    try:
        merged = _merged(repository, subject, candidate.origin.commit)
    except InputError as problem:
        return replace(known, problem=str(problem))
    return replace(
        known,
        tree=merged.tree,
        changes=merged.changes,
        conflicts=merged.conflicts,
        reverts=_reverts(repository, subject.base_commit, merged.changes),
        missing=submodules.missing_from(merged.tree, merged.changes),
    )


def _dragged_in(repository: Repository, base: str, commit: str) -> int:
    """The commits that the base lacks, if they are too many to be the work on one issue."""
    commits = int(repository.ask("rev-list", "--count", f"{base}..{commit}") or 0)
    return commits if commits >= _COMMITS_OF_A_WRONG_BASE else 0


def _reverts(repository: Repository, base: str, changed: Sequence[FileChange]) -> bool:
    """Asked only where tests were removed, since that is all that it excuses."""
    source = [change for change in changed if role_of(change.path) is Role.SOURCE]
    removes_tests = any(change.removed and role_of(change.path) is Role.TEST for change in changed)
    if not removes_tests or not 0 < len(source) <= _MOST_FILES_IN_A_REVERT:
        return False
    past = repository.past_versions(base, [change.path for change in source])
    return all(change.after is None or change.after.id in past for change in source)


def _acceptance(repository: Repository, subject: Subject, entry: str) -> Iterator[FileChange]:
    entries = repository.entries(subject.base_commit)
    wanted = entry.removeprefix("./").rstrip("/")
    paths = [path for path in entries if path == wanted or path.startswith(f"{wanted}/")]
    if paths:
        blobs = repository.blobs(entries[path] for path in paths)
        yield from (FileChange(path, blobs[entries[path]], blobs[entries[path]]) for path in paths)
    elif commit := repository.resolve(entry):
        try:
            merged = _merged(repository, subject, commit)
            if merged.conflicts:  # settling them may lose one of the maintainer's edits
                raise _conflict(subject, merged.conflicts)
        except InputError as problem:
            raise InputError(f"The acceptance ref {code(entry)} cannot be used. {problem}.") from None
        # A ref may hold the maintainer's own fix, which no candidate may borrow.
        tests = [each for each in merged.changes if role_of(each.path) in (Role.TEST, Role.TEST_SUPPORT, Role.RUNNER)]
        if not tests:
            raise InputError(f"The acceptance ref {code(entry)} adds no test file to {code(subject.base)}.")
        yield from tests
    else:
        raise InputError(f"`acceptance` names {code(entry)}, which is no path on {code(subject.base)} and no ref.")

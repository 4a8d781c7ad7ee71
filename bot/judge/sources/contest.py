"""Commits become a contest: each is merged with the base, and the acceptance tests are looked up."""

from collections.abc import Iterator, Sequence

from judge.errors import InputError
from judge.git import Repository
from judge.git.diff import changes
from judge.languages import role_of
from judge.prose import code, listing
from judge.settings.running import RunSettings
from judge.sources.roles import with_roles
from judge.sources.submodules import Submodules
from judge.types.contest import Answer, Candidate, Contest, FileChange, MergedCandidate, Role, Snippet, Subject

_MOST_FILES_IN_A_REVERT = 200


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


def _merged(repository: Repository, subject: Subject, commit: str) -> tuple[str, tuple[FileChange, ...]]:
    if repository.ask("cat-file", "-e", f"{commit}^{{commit}}") is None:
        raise InputError(f"Its commit {code(commit[:7])} could not be fetched. Push it again")
    merge = repository.merge(subject.base_commit, commit)
    base = code(subject.base)
    if merge.conflicts:
        paths = listing([code(path) for path in merge.conflicts if path], 2)
        raise InputError(f"Conflicts with {base}{paths and ' in '}{paths}. Merge or rebase {base} into it")
    if not merge.tree:
        raise InputError(f"Shares no history with {base}. Rebase it, or in a shallow clone `git fetch --unshallow`")
    return merge.tree, with_roles(
        repository, subject.base_commit, merge.tree, changes(repository, subject.base_commit, merge.tree)
    )


def _merged_candidate(
    repository: Repository, subject: Subject, candidate: Candidate, submodules: Submodules
) -> MergedCandidate:
    try:
        tree, changed = _merged(repository, subject, candidate.origin.commit)
    except InputError as problem:
        return MergedCandidate(label=candidate.label, origin=candidate.origin, problem=str(problem))
    reverts = _reverts(repository, subject.base_commit, changed)
    missing = submodules.missing_from(tree, changed)
    return MergedCandidate(
        label=candidate.label, origin=candidate.origin, tree=tree, changes=changed, reverts=reverts, missing=missing
    )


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
            _, changed = _merged(repository, subject, commit)
        except InputError as problem:
            raise InputError(f"The acceptance ref {code(entry)} cannot be used. {problem}.") from None
        # A ref may hold the maintainer's own fix, which no candidate may borrow.
        tests = [change for change in changed if role_of(change.path) in (Role.TEST, Role.TEST_SUPPORT, Role.RUNNER)]
        if not tests:
            raise InputError(f"The acceptance ref {code(entry)} adds no test file to {code(subject.base)}.")
        yield from tests
    else:
        raise InputError(f"`acceptance` names {code(entry)}, which is no path on {code(subject.base)} and no ref.")

"""Pull requests that change the same functions, though no issue links them, are told once that they may be rivals."""

import re
from collections.abc import Collection
from contextlib import suppress

from judge.action.bases import Bases
from judge.errors import InputError
from judge.git import Repository
from judge.git.diff import changes
from judge.github import comments, fetching
from judge.github.discovery import Finder
from judge.github.facts import RemoteCandidate
from judge.github.filters import scope_problem
from judge.languages import branching, role_of
from judge.prose import code, listing, names
from judge.types.contest import Role

MARKER = "<!-- agent-pr-judge:possible-rivals -->"
MOST_COMPARED = 30  # the pull requests that were updated last

Function = tuple[str, str]  # path and name


def suggestion(bases: Bases, finder: Finder, pull: RemoteCandidate, rivals: Collection[str]) -> str:
    """What to say on a pull request whose contest has the labels `rivals`; usually nothing."""
    snapshot, repository, base = finder.snapshot, bases.repository, bases.commit(pull.base)
    others = [other for other in snapshot.open_pulls if other.base == pull.base and other.label not in rivals]
    has_issue = bool(finder.issues_of(pull))
    others = [other for other in others if not (has_issue and finder.claimed_numbers(other, pull.base))][:MOST_COMPARED]
    if not others or _was_told(finder, pull) or not (ours := _functions(repository, base, pull.commit)):
        return ""
    fetching.fetch_candidates(repository, bases.github.site, others)
    paths = {path for path, _ in ours}
    shared = {other.number: ours & _functions(repository, base, other.commit, paths) for other in others}
    overlapping = snapshot.detailed(number for number, functions in shared.items() if functions)
    overlapping = [other for other in overlapping if not scope_problem(other, bases.settings(pull.base))]
    if not overlapping or _was_told(finder, pull):
        return ""
    functions = sorted({function for other in overlapping for _, function in shared[other.number]})
    labels = [other.label for other in overlapping]
    return (
        f"{pull.label} and {names(labels, MOST_COMPARED)} may be rivals: they change "
        f"{listing([code(function) for function in functions])}, but no issue links them. "
        f"To compare them, comment here: `/judge with {' '.join(labels)}`"
    )


def _was_told(finder: Finder, pull: RemoteCandidate) -> bool:
    """Whether such a comment, on any thread that has been read, already names the pull request."""
    said = (
        each.body for t in finder.snapshot.threads for each in comments.ours(finder.snapshot.github, t.comments, MARKER)
    )
    return any(re.search(rf"{pull.label}\b", body) for body in said)


def _functions(repository: Repository, base: str, commit: str, paths: Collection[str] | None = None) -> set[Function]:
    """The named functions that a commit changes. One that conflicts with the base, or is too large, has none."""
    with suppress(InputError):
        if repository.resolve(commit) and (tree := repository.merge(base, commit).tree):
            changed = (each for each in changes(repository, base, tree) if role_of(each.path) is Role.SOURCE)
            found = (
                entry for each in changed if paths is None or each.path in paths for entry in branching(each) or ()
            )
            return {(entry.path, entry.function) for entry in found if not entry.function.startswith("(")}
    return set()

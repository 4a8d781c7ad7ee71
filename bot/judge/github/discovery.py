"""From an event to its contests, and from a contest to its rivals."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from judge.errors import InputError
from judge.github.api import GitHub
from judge.github.events import Trigger
from judge.github.facts import Issue, RemoteCandidate
from judge.github.links import closed_by_keyword, named_by_branch, perhaps_linked
from judge.model.contest import LeftOut
from judge.prose import code, listing
from judge.settings.github import GitHubSettings

MAX_ISSUES_PER_HEAD = 5
LINKED, KEYWORD, LINKED_BRANCH = "linked to the issue", "closing keyword", "branch linked to the issue"
BRANCH_NAME, LISTED = "branch name", "named for this run"
_ALIASES = {"copilot-swe-agent": "copilot"}  # the name that GitHub's pages show


@dataclass(frozen=True, kw_only=True)
class ContestKey:
    """One contest: an issue's rivals on one base, and those that were named."""

    issue: int | None
    base: str
    named: tuple[str, ...] = ()


@dataclass(frozen=True)
class FoundCandidate:
    head: RemoteCandidate
    found_by: tuple[str, ...]
    at_home: bool = True  # a head in several contests takes its status and comment from the lowest issue's


@dataclass(frozen=True, kw_only=True)
class FoundContest:
    issue: Issue | None
    rivals: tuple[FoundCandidate, ...]
    out_of_scope: tuple[RemoteCandidate, ...]
    left_out: tuple[LeftOut, ...]
    speaks_for_issue: bool  # an issue has one comment, however many bases its pull requests have


def scope_problem(head: RemoteCandidate, settings: GitHubSettings) -> str:
    """Why the filters leave a head out, if they do."""
    login = head.author.lower().removesuffix("[bot]")
    names = {login, f"{login}[bot]", _ALIASES.get(login, login)}
    labels = {label.casefold() for label in head.labels}
    if settings.authors and not names.intersection(settings.authors):
        return "its author is not in `authors`"
    if names.intersection(settings.ignore_authors):
        return "its author is in `ignore-authors`"
    if settings.labels and not labels.intersection(settings.labels):
        return f"it has no label from `labels`: {listing([code(label) for label in settings.labels])}"
    if ignored := sorted(labels.intersection(settings.ignore_labels)):
        return f"it has the label {code(ignored[0])}"
    return "it is a draft" if head.draft and not settings.drafts else ""


class Finder:
    """GitHub's pull requests and issues at one moment, each read once."""

    def __init__(self, github: GitHub) -> None:
        self._github = github
        self._numbered: dict[int, Issue | RemoteCandidate | None] = {}
        self._keywords: dict[str, set[int]] = {}

    @cached_property
    def pulls(self) -> dict[str, RemoteCandidate]:
        return {pull.label: pull for pull in self._github.open_pulls()}

    def numbered(self, number: int) -> Issue | RemoteCandidate | None:
        if number not in self._numbered:
            self._numbered[number] = self._github.numbered(number)
        return self._numbered[number]

    def issue(self, number: int | None) -> Issue | None:
        found = self.numbered(number) if number else None
        return found if isinstance(found, Issue) else None

    def heads_of(self, trigger: Trigger) -> list[RemoteCandidate]:
        """The pull requests, or else the branch, that an event is about."""
        if trigger.number:
            found = self.numbered(trigger.number)
            if found is None:
                raise self._unknown(trigger.number)
            if isinstance(found, RemoteCandidate) and found.state == "OPEN":
                self.pulls[found.label] = found  # the list can lag behind a new pull request
            return [found] if isinstance(found, RemoteCandidate) else []
        if not trigger.branch and not trigger.commit:
            return []
        where = trigger.branch, trigger.branch_repository
        if pulls := [p for p in self.pulls.values() if p.commit == trigger.commit or (p.branch, p.repository) == where]:
            return pulls
        if trigger.commit:
            return [pull for pull in self._github.closed_pulls(trigger.branch) if pull.commit == trigger.commit][-1:]
        ours = trigger.branch_repository.lower() == self._github.site.repository.lower()
        return [RemoteCandidate(commit="", branch=trigger.branch, base=self._github.default_branch)] if ours else []

    def arenas(
        self, trigger: Trigger, heads: list[RemoteCandidate], settings_of: Callable[[str], GitHubSettings]
    ) -> list[ContestKey]:
        named = [head for entry in trigger.candidates for head in self._named(entry)]
        labels = tuple(head.label for head in named)
        number = trigger.issue or (trigger.number if self.issue(trigger.number) else None)
        if number:
            # A pull request that started the run needs its status, whichever issue the workflow names.
            named += [head for head in heads if head.number and head.state == "OPEN"]
            issue = self._issue_or_refuse(number)
            bases = [heads[0].base] if heads else self._bases(issue, settings_of(self._github.default_branch), named)
            return [ContestKey(issue=number, base=base, named=tuple(head.label for head in named)) for base in bases]
        found = []
        for head in heads:
            if head.state != "MERGED":  # a merge ends the contest, and its verdict stays as it was
                settings = settings_of(head.base)
                issues = self._issues_of(head, settings)
                earlier = self._issues_of(replace(head, body=trigger.earlier_body), settings)
                if not issues and head.number and head.state == "OPEN":
                    found.append(ContestKey(issue=None, base=head.base, named=(head.label, *labels)))
                found += [ContestKey(issue=issue, base=head.base, named=labels) for issue in (*issues, *earlier)]
        if named and not found:
            found.append(ContestKey(issue=None, base=named[0].base, named=labels))
        return list(dict.fromkeys(found))

    def field(self, arena: ContestKey, settings: GitHubSettings) -> FoundContest:
        issue = self.issue(arena.issue)
        found = (
            {head.label: FoundCandidate(head, routes) for head, routes in self._find(issue, settings)} if issue else {}
        )
        for label in arena.named:
            for head in self._named(label, strict=False):
                found.setdefault(head.label, FoundCandidate(head, (LISTED,)))
        left_out = [LeftOut(label, "it is in another repository") for label in (issue.foreign_pulls if issue else ())]
        rivals, out_of_scope = [], []
        for rival in sorted(found.values(), key=lambda rival: (rival.head.number or math.inf, rival.head.branch)):
            head = rival.head
            if reason := _unfit(head, arena.base):
                left_out.append(LeftOut(head.label, reason))
            elif reason := scope_problem(head, settings):
                left_out.append(LeftOut(head.label, reason))
                out_of_scope += [head] if head.number else []
            else:
                home = [] if head.label in arena.named else self._issues_of(head, settings)[:1]
                rivals.append(replace(rival, at_home=home in ([], [arena.issue])))
        first_base = self._by_precedence([rival.head for rival in found.values()])[0]
        return FoundContest(
            issue=issue,
            rivals=tuple(rivals),
            out_of_scope=tuple(out_of_scope),
            left_out=tuple(left_out),
            speaks_for_issue=bool(issue and issue.is_open and arena.base == first_base),
        )

    def shares_commit(self, head: RemoteCandidate, settings_of: Callable[[str], GitHubSettings]) -> bool:
        """Whether a pull request within the filters has the same head, and so the same status."""
        twins = (pull for pull in self.pulls.values() if pull.commit == head.commit and pull.number != head.number)
        return any(not scope_problem(twin, settings_of(twin.base)) for twin in twins)

    def _routes(self, head: RemoteCandidate, settings: GitHubSettings) -> dict[str, set[int]]:
        if head.body not in self._keywords:
            self._keywords[head.body] = closed_by_keyword(head.body, self._github.site)
        by_name = named_by_branch(head.branch, settings.branch_patterns)
        return {LINKED: set(head.closes), KEYWORD: self._keywords[head.body], BRANCH_NAME: by_name}

    def _issues_of(self, head: RemoteCandidate, settings: GitHubSettings) -> list[int]:
        numbers = set().union(*self._routes(head, settings).values())
        issue = self.issue(perhaps_linked(head.branch))
        if issue and any(branch.branch == head.branch for branch in issue.linked_branches):
            numbers.add(issue.number)
        return [number for number in sorted(numbers)[:MAX_ISSUES_PER_HEAD] if self.issue(number)]

    def _find(self, issue: Issue, settings: GitHubSettings) -> Iterator[tuple[RemoteCandidate, tuple[str, ...]]]:
        linked = {(branch.repository, branch.branch): branch for branch in issue.linked_branches}
        branches = {
            (branch.repository, branch.branch): branch for branch in self._github.branches_with(str(issue.number))
        }
        taken = {(pull.repository, pull.branch) for pull in self.pulls.values()}
        default = self._github.default_branch
        bases = {default, *(pull.base for pull in self.pulls.values())}
        bare = [replace(branch, base=default) for key, branch in (branches | linked).items() if key not in taken]
        for head in (*self.pulls.values(), *(branch for branch in bare if branch.branch not in bases)):
            routes = [route for route, numbers in self._routes(head, settings).items() if issue.number in numbers]
            routes += [LINKED_BRANCH] if (head.repository, head.branch) in linked else []
            if routes:
                yield head, tuple(routes)

    def _bases(self, issue: Issue, settings: GitHubSettings, named: list[RemoteCandidate]) -> list[str]:
        return self._by_precedence([*(head for head, _ in self._find(issue, settings)), *named])

    def _by_precedence(self, heads: list[RemoteCandidate]) -> list[str]:
        """The heads' bases: the default branch first, then the one with most rivals."""
        default = self._github.default_branch
        counts = Counter(head.base for head in heads if not _unfit(head, head.base))
        return sorted(counts, key=lambda base: (base != default, -counts[base], base)) or [default]

    def _named(self, entry: str, *, strict: bool = True) -> list[RemoteCandidate]:
        """The pull request or branch that someone named. One that has gone since is no longer an error."""
        if re.fullmatch(r"#?[1-9][0-9]{0,8}", entry):
            number = int(entry.lstrip("#"))
            found = self.pulls.get(f"#{number}") or self.numbered(number)
            heads = [found] if isinstance(found, RemoteCandidate) else []
        else:
            name = entry.removeprefix("refs/").removeprefix("heads/")
            heads = [pull for pull in self.pulls.values() if pull.branch == name and not pull.from_fork]
            if not heads and (branch := self._github.branch(name)):
                heads = [replace(branch, base=self._github.default_branch, state="OPEN")]
        if strict and not heads:
            raise InputError(
                f"`candidates` names {code(entry)}, which is no pull request and no branch of "
                f"{code(self._github.site.repository)}. Check its spelling, or push it."
            )
        return heads

    def _issue_or_refuse(self, number: int) -> Issue:
        if issue := self.issue(number):
            return issue
        raise self._unknown(number)

    def _unknown(self, number: int) -> InputError:
        return InputError(
            f"{code(self._github.site.repository)} has no issue {number}, or the token cannot see it. "
            "Check the name and the number, and give the token `issues: read` and `pull-requests: read`."
        )


def _unfit(head: RemoteCandidate, base: str) -> str:
    if head.state != "OPEN":
        return f"{'it' if head.number else 'its pull request'} was {head.state.lower()}"
    if head.from_fork and not head.number:
        return "it is a branch of another repository"
    return f"its base is {code(head.base)}" if head.base != base else ""

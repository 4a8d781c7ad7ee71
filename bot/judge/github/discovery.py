"""From an event to its contests, and from a contest to its candidates."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace

from judge.errors import InputError
from judge.github import links
from judge.github.events import Trigger
from judge.github.facts import Issue, RemoteCandidate, Thread
from judge.github.filters import scope_problem
from judge.github.snapshot import Snapshot
from judge.prose import code
from judge.settings.github import GitHubSettings
from judge.types.contest import LeftOut

MAX_ISSUES_PER_CANDIDATE = 5
LINKED, KEYWORD, LINKED_BRANCH = "linked to the issue", "closing keyword", "branch linked to the issue"
TITLE, DESCRIPTION, BRANCH_NAME, LISTED = "title", "description", "branch name", "named for this run"
_GUESSES = (TITLE, DESCRIPTION, BRANCH_NAME)  # these never join a closed issue


@dataclass(frozen=True, kw_only=True)
class ContestKey:
    """Names a contest: an issue's candidates on one base, and the candidates that are `named`, with their groups."""

    issue: int | None
    base: str
    named: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class FoundContest:
    key: ContestKey
    issue: Issue | None
    candidates: tuple[RemoteCandidate, ...]
    found_by: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # by label
    reported_elsewhere: frozenset[str] = frozenset()  # labels whose status and comment come from another contest
    out_of_scope: tuple[RemoteCandidate, ...] = ()
    left_out: tuple[LeftOut, ...] = ()
    threads: tuple[Thread, ...] = ()  # where its commands can stand
    comments_on_issue: bool = False  # an issue has one comment, however many bases its pull requests have

    @property
    def reported_here(self) -> list[RemoteCandidate]:
        return [candidate for candidate in self.candidates if candidate.label not in self.reported_elsewhere]


class Finder:
    def __init__(self, snapshot: Snapshot, settings_of: Callable[[str], GitHubSettings]) -> None:
        self.snapshot, self._github, self._settings_of = snapshot, snapshot.github, settings_of

    def triggering(self, trigger: Trigger) -> list[RemoteCandidate]:
        """The pull requests, or else the branch, that an event is about."""
        if trigger.number:
            if not self.snapshot.read([trigger.number]):
                raise self._unknown(trigger.number)
            return self.snapshot.detailed([trigger.number])
        if not trigger.branch and not trigger.commit:
            return []
        where = trigger.branch, trigger.branch_repository
        pulls = self.snapshot.open_pulls
        if numbers := [p.number for p in pulls if p.commit == trigger.commit or (p.branch, p.repository) == where]:
            return self.snapshot.detailed(numbers)
        if trigger.commit:
            return self.snapshot.detailed(self._github.closed_pulls(trigger.branch, trigger.commit)[-1:])
        ours = trigger.branch_repository.lower() == self._github.site.repository.lower()
        branch = RemoteCandidate(commit="", branch=trigger.branch, repository=trigger.branch_repository)
        return [replace(branch, base=self._github.default_branch)] if ours else []

    def is_idle_edit(self, trigger: Trigger, pull: RemoteCandidate) -> bool:
        """Whether the event is an edit that left the base, and the issues that the text names, as they were."""
        before = trigger.before_edit(pull)
        then, now = (frozenset[int]().union(*self._in_text(version).values()) for version in (before, pull))
        return bool(trigger.edit) and before.base == pull.base and then == now

    def keys(self, trigger: Trigger, triggering: list[RemoteCandidate]) -> list[ContestKey]:
        named = [candidate for entry in trigger.candidates for candidate in self._named(entry)]
        labels = tuple(candidate.label for candidate in named)
        keys = []
        if number := trigger.issue or (trigger.number if self.snapshot.issue(trigger.number) else None):
            # A pull request that started the run needs its status, whichever issue the workflow names.
            named += [candidate for candidate in triggering if candidate.number and candidate.is_open]
            labels = tuple(candidate.label for candidate in named)
            if not (issue := self.snapshot.issue(number)):
                raise self._unknown(number)
            bases = (
                [triggering[0].base]
                if triggering
                else self._bases([*self._find(issue, [], self._github.default_branch), *named])
            )
            keys, triggering = [ContestKey(issue=number, base=base, named=labels) for base in bases], []
        triggering = [pull for pull in triggering if pull.state != "MERGED"]  # a merge leaves the verdict as it was
        for candidate in triggering:
            keys += self._keys_of(candidate, labels)
            before = trigger.before_edit(candidate)
            if trigger.edit and any(pull.base == before.base for pull in self.snapshot.open_pulls):
                keys += [key for key in self._keys_of(before, labels) if key.issue or candidate.label not in key.named]
        # Its former rivals need a verdict without it.
        former = [n for t in self.snapshot.read(c.number for c in triggering) for n in self.snapshot.last_rivals(t)]
        for pull in self.snapshot.detailed([*former, *trigger.unjoined, *self.snapshot.with_label(trigger.unlabeled)]):
            theirs = self._keys_of(pull, labels) if pull.is_open and pull.label not in labels else []
            keys += theirs if set(theirs).isdisjoint(keys) else []
        if named and not keys:
            keys.append(ContestKey(issue=None, base=named[0].base, named=labels))
        return list(dict.fromkeys(keys))

    def contest(self, key: ContestKey) -> FoundContest:
        issue, settings = self.snapshot.issue(key.issue), self._settings_of(key.base)
        named = [candidate for label in key.named for candidate in self._named(label, strict=False)]
        found = self._find(issue, named, key.base)
        left_out = [LeftOut(label, "it is in another repository") for label in (issue.foreign_pulls if issue else ())]
        candidates, out_of_scope, closed = [], [], []
        for candidate in sorted(found, key=lambda candidate: (candidate.number or math.inf, candidate.branch)):
            if candidate.number and not candidate.is_open and candidate not in named:
                closed.append(candidate)
            elif reason := _unfit(candidate, key.base):
                left_out.append(LeftOut(candidate.label, reason))
            elif reason := scope_problem(candidate, settings):
                left_out.append(LeftOut(candidate.label, reason))
                out_of_scope += [candidate] if candidate.number else []
            else:
                candidates.append(candidate)
        self.snapshot.read(number for candidate in candidates for number in self._numbers(candidate, key.base))
        # A candidate for several issues is reported from the lowest.
        elsewhere = (
            c for c in candidates if c.label not in key.named and self.issues_of(c)[:1] not in ([], [key.issue])
        )
        return FoundContest(
            key=key,
            issue=issue,
            candidates=tuple(candidates),
            found_by={candidate.label: found[candidate] for candidate in candidates},
            reported_elsewhere=frozenset(candidate.label for candidate in elsewhere),
            out_of_scope=tuple(out_of_scope),
            left_out=tuple(left_out),
            # A reset still counts after the pull request that it was written on has closed.
            threads=tuple(self.snapshot.read([key.issue, *(pull.number for pull in (*candidates, *closed))])),
            comments_on_issue=bool(issue and issue.is_open and key.base == self._bases(found)[0]),
        )

    def issues_of(self, candidate: RemoteCandidate) -> list[int]:
        """Its own issues, and those of its group."""
        base, neighbours = candidate.base, self.snapshot.neighbours(self.snapshot.read([candidate.number]))
        self.snapshot.read([*self._numbers(candidate, base), *neighbours])
        group = self.snapshot.group([candidate.number])
        members = [candidate, *self.snapshot.detailed(group.keys() - {candidate.number})]
        threads = self.snapshot.read(
            [*group, *(number for member in members for number in self._numbers(member, base))]
        )
        issues = (thread.subject for thread in threads if isinstance(thread.subject, Issue))
        linked = (
            issue for issue in issues if issue.number in group or any(self._routes(m, issue, base) for m in members)
        )
        return [issue.number for issue in linked][:MAX_ISSUES_PER_CANDIDATE]

    def claimed_numbers(self, candidate: RemoteCandidate, base: str) -> list[int]:
        """What it points to, before any check that these are issues."""
        return sorted(set[int]().union(*self._claims(candidate, base).values()))[:MAX_ISSUES_PER_CANDIDATE]

    def _keys_of(self, candidate: RemoteCandidate, labels: tuple[str, ...]) -> list[ContestKey]:
        if issues := self.issues_of(candidate):
            return [ContestKey(issue=issue, base=candidate.base, named=labels) for issue in issues]
        members = self.snapshot.detailed(self.snapshot.group([candidate.number]))
        first = [pull.label for pull in members if pull.is_open and pull.base == candidate.base][:1]
        return [ContestKey(issue=None, base=candidate.base, named=(label, *labels)) for label in first]

    def _in_text(self, pull: RemoteCandidate) -> dict[str, frozenset[int]]:
        site = self._github.site
        by_keyword = links.closed_by_keyword(pull.body, site)
        by_title = links.loosely_linked(pull.title, site, is_title=True) - by_keyword
        return {KEYWORD: by_keyword, TITLE: by_title, DESCRIPTION: links.loosely_linked(pull.body, site) - by_keyword}

    def _claims(self, candidate: RemoteCandidate, base: str) -> dict[str, frozenset[int]]:
        """The numbers that a candidate points to, by route. The branch patterns are those of `base`."""
        by_name = links.named_by_branch(candidate.branch, self._settings_of(base).branch_patterns)
        return {LINKED: frozenset(candidate.closes), **self._in_text(candidate), BRANCH_NAME: frozenset(by_name)}

    def _numbers(self, candidate: RemoteCandidate, base: str) -> list[int | None]:
        return [*self.claimed_numbers(candidate, base), links.leading_number(candidate.branch)]

    def _routes(self, candidate: RemoteCandidate, issue: Issue, base: str) -> tuple[str, ...]:
        routes = [route for route, numbers in self._claims(candidate, base).items() if issue.number in numbers]
        if (candidate.repository, candidate.branch) in issue.linked_branches:
            routes.append(LINKED_BRANCH)
        elif BRANCH_NAME not in routes and links.is_named_after(candidate.branch, issue.number, issue.title):
            routes.append(BRANCH_NAME)
        return tuple(route for route in routes if issue.is_open or route not in _GUESSES)

    def _find(
        self, issue: Issue | None, named: list[RemoteCandidate], base: str
    ) -> dict[RemoteCandidate, tuple[str, ...]]:
        """The candidates on any base, closed ones too, with how each was found."""
        found = {}
        if issue:
            mentions = self.snapshot.neighbours(self.snapshot.read([issue.number]))
            self.snapshot.read([*mentions, *(p.number for p in self.snapshot.pulls if self._routes(p, issue, base))])
            for candidate in (*self.snapshot.pulls, *self.snapshot.bare_branches(issue)):
                if routes := self._routes(candidate, issue, base):
                    found[candidate] = routes
        group = self.snapshot.group([issue.number if issue else None, *(each.number for each in (*found, *named))])
        for pull in self.snapshot.detailed(number for number, route in group.items() if route):
            found.setdefault(pull, (group[pull.number or 0],))
        labels = {candidate.label for candidate in found}
        return found | {candidate: (LISTED,) for candidate in named if candidate.label not in labels}

    def _bases(self, candidates: Iterable[RemoteCandidate]) -> list[str]:
        """Their bases: the default branch first, then the one with most candidates."""
        default = self._github.default_branch
        counts = Counter(candidate.base for candidate in candidates if not _unfit(candidate, candidate.base))
        return sorted(counts, key=lambda base: (base != default, -counts[base], base)) or [default]

    def _named(self, entry: str, *, strict: bool = True) -> list[RemoteCandidate]:
        """The pull request or branch that someone named. Without `strict`, one that has gone since is no error."""
        if re.fullmatch(r"#?[1-9][0-9]{0,8}", entry):
            found = self.snapshot.detailed([int(entry.lstrip("#"))])
        else:
            name = entry.removeprefix("refs/").removeprefix("heads/")
            found = self.snapshot.detailed(
                p.number for p in self.snapshot.open_pulls if p.branch == name and not p.from_fork
            )
            if not found and (branch := self._github.branch(name)):
                found = [replace(branch, base=self._github.default_branch, state="OPEN")]
        if strict and not found:
            raise InputError(
                f"`candidates` names {code(entry)}, which is no pull request and no branch of "
                f"{code(self._github.site.repository)}. Check its spelling, or push it."
            )
        return found

    def _unknown(self, number: int) -> InputError:
        return InputError(
            f"{code(self._github.site.repository)} has no issue {number}, or the token cannot see it. "
            "Check the name and the number, and give the token `issues: read` and `pull-requests: read`."
        )


def _unfit(candidate: RemoteCandidate, base: str) -> str:
    if not candidate.is_open:
        return f"{'it' if candidate.number else 'its pull request'} was {candidate.state.lower()}"
    if candidate.from_fork and not candidate.number:
        return "it is a branch of another repository"
    return f"its base is {code(candidate.base)}" if candidate.base != base else ""

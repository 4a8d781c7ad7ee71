"""A repository's pull requests and issues at one moment, and the groups that maintainers have made of them."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

from judge.github.api import GitHub
from judge.github.commands import posted_commands
from judge.github.facts import Check, Issue, RemoteCandidate, Thread
from judge.report.record import read_record

SHARED_LABEL, JOINED = "shared label", "joined by a maintainer"
_GROUP_LABEL = re.compile(r"judge\s*:\s*\S", re.IGNORECASE)


class Snapshot:
    """Everything is read once, when it is first needed.

    A second look in one run gives `known`, from the first. It reads those numbers and the pull requests that were
    updated last, and so saves listing all the open ones again.
    """

    def __init__(self, github: GitHub, known: Iterable[int] | None = None) -> None:
        self.github = github
        self._known = None if known is None else tuple(known)
        self._threads: dict[int, Thread | None] = {}
        self._checks: dict[str, list[Check]] = {}
        self._labelled: dict[str, list[int]] = {}
        self._branches: dict[int, list[RemoteCandidate]] = {}
        self._joined: defaultdict[int, set[int]] = defaultdict(set)

    @cached_property
    def _listed(self) -> list[RemoteCandidate]:
        return self.github.open_pulls() if self._known is None else self.github.recent_pulls()

    @property
    def pulls(self) -> list[RemoteCandidate]:
        """Those that are open or have been read. The list can lag behind a pull request that was read by number."""
        self.read(())
        pulls = {pull.number: pull for pull in self._listed} | {t.subject.number: t.subject for t in self.threads}
        return [pull for pull in pulls.values() if isinstance(pull, RemoteCandidate)]

    @property
    def open_pulls(self) -> list[RemoteCandidate]:
        return [pull for pull in self.pulls if pull.is_open]

    @property
    def threads(self) -> list[Thread]:
        return [thread for thread in self._threads.values() if thread]

    @property
    def known(self) -> tuple[int, ...]:
        """What has been read, and the pull requests that share a commit with it or are based on a branch of it."""
        commits = {thread.subject.commit for thread in self.threads if isinstance(thread.subject, RemoteCandidate)}
        branches = {branch.branch for found in self._branches.values() for branch in found}
        twins = [pull.number for pull in self.open_pulls if pull.commit in commits]
        stacked = {pull.base: pull.number for pull in self.open_pulls if pull.base in branches}
        return tuple(sorted({*self._threads, *filter(None, [*twins, *stacked.values()])}))

    def read(self, numbers: Iterable[int | None]) -> list[Thread]:
        """The threads of those numbers that exist. Asking for many at once costs fewer points."""
        wanted = sorted({number for number in numbers if number})
        unread = self.github.threads(sorted({*wanted, *(self._known or ())} - self._threads.keys()))
        self._threads |= unread
        for posted in posted_commands(self.github, filter(None, unread.values()), "with"):
            members = {number for number in (posted.number, *posted.command.numbers) if number}
            for member in members:
                self._joined[member] |= members
        return [thread for number in wanted if (thread := self._threads[number])]

    def checks(self, commits: Iterable[str]) -> dict[str, list[Check]]:
        wanted = list(dict.fromkeys(commits))
        self._checks |= self.github.checks([commit for commit in wanted if commit not in self._checks])
        return {commit: self._checks[commit] for commit in wanted}

    def issue(self, number: int | None) -> Issue | None:
        return next((t.subject for t in self.read([number]) if isinstance(t.subject, Issue)), None)

    def detailed(self, numbers: Iterable[int | None]) -> list[RemoteCandidate]:
        """The pull requests among these numbers, with their labels."""
        return [thread.subject for thread in self.read(numbers) if isinstance(thread.subject, RemoteCandidate)]

    def twins(self, candidate: RemoteCandidate) -> list[RemoteCandidate]:
        """The other open pull requests with the same commit, and therefore the same status."""
        same = {pull.number for pull in self.open_pulls if pull.commit == candidate.commit}
        return self.detailed(same - {candidate.number})

    def bare_branches(self, issue: Issue) -> list[RemoteCandidate]:
        """The branches that may be for an issue, and are neither the head nor the base of an open pull request."""
        here, default = self.github.site.repository, self.github.default_branch
        taken = {(pull.repository.lower(), pull.branch) for pull in self.open_pulls}
        if issue.number not in self._branches:
            found = self.github.branches_with(str(issue.number))
            for repository, name in issue.linked_branches:
                if repository.lower() != here.lower():
                    found.append(RemoteCandidate(commit="", branch=name, repository=repository, from_fork=True))
                elif str(issue.number) not in name and (here.lower(), name) not in taken:
                    found += filter(None, [self.github.branch(name)])
            self._branches[issue.number] = found
        bases = {default, *(pull.base for pull in self.open_pulls)}
        free = (b for b in self._branches[issue.number] if (b.repository.lower(), b.branch) not in taken)
        return [replace(branch, base=default) for branch in free if branch.branch not in bases]

    def with_label(self, label: str) -> list[int]:
        """The open pull requests with a label, if that is one such as `judge:parser`."""
        if label not in self._labelled:
            self._labelled[label] = self.github.labelled_pulls(label) if _GROUP_LABEL.match(label) else []
        return self._labelled[label]

    def last_rivals(self, thread: Thread) -> list[int]:
        """The pull requests in the verdict that we last posted there. Only a hint of what to read: it can be forged."""
        records = (read_record(comment.body) for comment in thread.comments if comment.author == self.github.viewer)
        numbers = (entry.number for record in records if record for entry in record.entries)
        return [number for number in numbers if number and 0 < number < 2**31]

    def neighbours(self, threads: Iterable[Thread]) -> set[int]:
        """Where a `/judge with` that names one of these may stand: GitHub records it as a mention."""
        return {number for thread in threads for number in (*thread.mentioned_by, *self.last_rivals(thread))}

    def group(self, numbers: Iterable[int | None]) -> dict[int, str]:
        """These numbers and all that is joined to them, with how. A group does not extend through an issue."""
        members = {number: "" for number in numbers if number}
        pending = self.read(members)
        while pending:
            self.read(self.neighbours(pending))
            found: dict[int, str] = {}
            for subject in (thread.subject for thread in pending):
                labels = subject.labels if isinstance(subject, RemoteCandidate) else ()
                found |= {number: SHARED_LABEL for label in labels for number in self.with_label(label)}
                found |= dict.fromkeys(self._joined[subject.number or 0], JOINED)
            new = found.keys() - members.keys()
            members |= found
            pending = [thread for thread in self.read(new) if isinstance(thread.subject, RemoteCandidate)]
        return members

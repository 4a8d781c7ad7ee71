"""Which contests an event needs judged. Pull requests that need no run get their status here."""

import os
from collections.abc import Iterable
from dataclasses import replace

from judge.action.bases import Bases
from judge.action.project_checks import with_checks
from judge.errors import InputError
from judge.github.discovery import ContestKey, Finder
from judge.github.events import MergeGroup, Trigger
from judge.github.facts import RemoteCandidate, Status
from judge.github.filters import check_filters, scope_problem
from judge.github.forks import Head
from judge.github.maintainers import ReviewedContest, review
from judge.github.merge_queue import group_status
from judge.github.snapshot import Snapshot
from judge.github.statuses import Gate
from judge.prose import code, name

OUT_OF_SCOPE = "Not in scope"
MAX_FOUND = 500  # candidates of one contest, with those that wait; each can cost a request


class Selector:
    def __init__(self, bases: Bases, gate: Gate | None, known: Iterable[int] | None = None) -> None:
        self._bases, self._gate, self._github = bases, gate, bases.github
        self.finder = Finder(Snapshot(self._github, known), bases.settings)
        self.triggering: list[RemoteCandidate] = []  # the candidates that the event is about
        self.admitted: set[Head] = set()  # the heads that this run has taken on
        self.notices: list[str] = []  # why something is not judged

    def look_again(self) -> None:
        self.finder = Finder(Snapshot(self._github, self.finder.snapshot.known), self._bases.settings)

    def select(self, trigger: Trigger, status_name: str) -> list[ReviewedContest]:
        if trigger.merge_group:
            self._merge_group(trigger.merge_group, status_name)
            return []
        self._owe([trigger.commit], status_name)
        self.triggering = self.finder.triggering(trigger)
        pulls = [pull for pull in self.triggering if pull.number and pull.is_open]
        self._release([trigger.commit])
        if any(self.finder.is_idle_edit(trigger, pull) for pull in self.triggering):
            self.notices.append("The edit changes no link and no base, so nothing is judged again.")
            return []
        self._owe([pull.commit for pull in pulls], status_name)
        for pull in pulls:
            self._expect([pull.commit], pull.base)
            self._retire_status(pull)
        remaining = [each for each in self.triggering if not (each in pulls and self._set_aside(each))]
        if self.triggering and not remaining:
            return []
        contests = [self.contest(key) for key in self.finder.keys(trigger, remaining)]
        needed = [each for each in contests if not self._only_waits(each, trigger) and not self._is_done(each, trigger)]
        self._release(candidate.commit for each in contests for candidate in each.found.reported_here)
        for contest in needed:
            self.expect(contest)
        return needed

    def contest(self, key: ContestKey) -> ReviewedContest:
        """A contest as it stands."""
        found, settings, default = self.finder.contest(key), self._bases.settings(key.base), self._github.default_branch
        if key.base != default and self._bases.has_gate(default):
            # A commit has one status, so a pass on a laxer base must not open the default branch's gate.
            shared = (c.label for c in found.candidates if any(t.base == default for t in self._twins_in_scope(c)))
            found = replace(found, reported_elsewhere=found.reported_elsewhere.union(shared))
        if len(found.candidates) > MAX_FOUND:
            raise InputError(
                f"There are {len(found.candidates)} candidates; the limit is {MAX_FOUND}. "
                "Filter them with `authors` or `labels`."
            )
        check_filters(self._github, settings, self.finder.snapshot.pulls)
        contest = review(self._github, found, settings, self.admitted)
        self.admitted.update((candidate.number, candidate.commit) for candidate in contest.running)
        return with_checks(contest, self.finder.snapshot, self._bases, os.environ)

    def expect(self, contest: ReviewedContest) -> None:
        self._expect([candidate.commit for candidate in contest.found.reported_here], contest.found.key.base)

    def is_taken(self, contest: ReviewedContest) -> bool:
        """Whether another run has judged these commits under the same decisions, or is doing so now."""
        base, commits = contest.found.key.base, (candidate.commit for candidate in contest.reported)
        status_name = self._bases.settings(base).status_name
        return bool(
            self._gate and self._bases.has_gate(base) and self._gate.is_taken(commits, status_name, contest.digest)
        )

    def excuse(self, pull: RemoteCandidate) -> None:
        """Pass a pull request that is outside the filters, unless one inside them shares its commit."""
        settings = self._bases.settings(pull.base)
        check_filters(self._github, settings, self.finder.snapshot.pulls)
        if self._gate and not self._twins_in_scope(pull):
            status = Status("success", f"{OUT_OF_SCOPE}: {scope_problem(pull, settings)}.")
            self._gate.settle({pull.commit: status}, settings.status_name)

    def _twins_in_scope(self, candidate: RemoteCandidate) -> list[RemoteCandidate]:
        twins = self.finder.snapshot.twins(candidate)
        return [twin for twin in twins if not scope_problem(twin, self._bases.settings(twin.base))]

    def _owe(self, commits: Iterable[str], status_name: str) -> None:
        if self._gate:
            self._gate.owe(commits, status_name)

    def _release(self, commits: Iterable[str]) -> None:
        if self._gate:
            self._gate.release(commits)

    def _expect(self, commits: Iterable[str], base: str) -> None:
        """The base's settings say whether these commits get a status, and under which name."""
        if self._bases.has_gate(base):
            self._owe(commits, self._bases.settings(base).status_name)
        else:
            self._release(commits)

    def _retire_status(self, pull: RemoteCandidate) -> None:
        """On a base with no gate, a status can only be left over from another base or from older settings."""
        has_gate = self._bases.has_gate
        if self._gate and not has_gate(pull.base) and not any(has_gate(t.base) for t in self._twins_in_scope(pull)):
            status = Status("success", f"There is no gate on {code(pull.base)}.")
            self._gate.retire(pull.commit, self._bases.settings(pull.base).status_name, status)

    def _set_aside(self, pull: RemoteCandidate) -> bool:
        """Whether a pull request is outside the filters and was so before, which leaves its rivals' verdict true."""
        settings = self._bases.settings(pull.base)
        if not (reason := scope_problem(pull, settings)):
            return False
        self.notices.append(f"{name(pull.label)} is not in scope: {reason}.")
        if settings.min_score is None:
            check_filters(self._github, settings, self.finder.snapshot.pulls)
            return True
        before = self._gate.current(pull.commit, settings.status_name) if self._gate else None
        self.excuse(pull)
        return before is None or before.description.startswith(OUT_OF_SCOPE)

    def _only_waits(self, contest: ReviewedContest, trigger: Trigger) -> bool:
        """A push to a candidate that may not run changes nothing for its rivals."""
        waiting = [candidate for candidate in self.triggering if candidate.label in contest.waiting]
        if trigger.comment or not waiting or len(waiting) < len(self.triggering):
            return False
        base = contest.found.key.base
        self.notices += [f"{name(fork.label)} was not run. {contest.waiting[fork.label]}" for fork in waiting]
        if self._gate and self._bases.has_gate(base):
            statuses = {fork.commit: Status("pending", contest.waiting[fork.label]) for fork in waiting}
            self._gate.settle(statuses, self._bases.settings(base).status_name)
        return True

    def _is_done(self, contest: ReviewedContest, trigger: Trigger) -> bool:
        if not trigger.routine:
            return False
        if self._bases.has_gate(contest.found.key.base):
            done = self.is_taken(contest)
        else:  # no status can be left waiting, so a push that has been overtaken is left to the later one's run
            done = bool(trigger.commit) and all(pull.commit != trigger.commit for pull in self.triggering)
        if done:
            self.notices.append("Another run covers the latest commits. To judge them again, comment `/judge`.")
        return done

    def _merge_group(self, group: MergeGroup, status_name: str) -> None:
        self._owe([group.commit], status_name)
        self._expect([group.commit], group.base)
        if self._gate and self._bases.has_gate(group.base):
            status_name = self._bases.settings(group.base).status_name
            status = group_status(self._github, group, status_name)
            self._gate.settle({group.commit: status}, status_name)
            self.notices.append(status.description)

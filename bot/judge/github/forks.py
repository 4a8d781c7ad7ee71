"""Whether a fork's head may run."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

from judge.github.api import GitHub
from judge.github.commands import PostedCommand
from judge.github.discovery import FoundContest
from judge.github.facts import RemoteCandidate
from judge.report.record import read_record
from judge.settings.github import GitHubSettings

WAITING = "A fork waits for a maintainer: comment `/judge` on its pull request or on the issue, or approve it."
NEEDS_APPROVAL = "GitHub does not show when this fork was pushed. Approve it instead, or comment `/judge` on the issue."

Head = tuple[int | None, str]  # a pull request's number and its commit


@dataclass
class Consent:
    github: GitHub
    found: FoundContest
    settings: GitHubSettings
    commands: Sequence[PostedCommand]
    admitted: Collection[Head]  # by an earlier look in this run

    def wait_of(self, candidate: RemoteCandidate) -> str:
        """What a head that nobody has approved waits for; empty if it may run."""
        if not candidate.from_fork or self.settings.forks == "all" or self._came_before_the_word_on_all(candidate):
            return ""
        if candidate.author.lower() in self.settings.trusted_authors or self.github.can_write(candidate.author):
            return ""
        about_it = [posted for posted in self.commands if _is_about(posted, candidate)]
        if not about_it:
            return WAITING
        pushed = self.github.pushed_at(candidate)
        if pushed is None:
            return NEEDS_APPROVAL
        return "" if pushed < about_it[-1].comment.created else WAITING

    def _came_before_the_word_on_all(self, candidate: RemoteCandidate) -> bool:
        """A `/judge` on the issue covers the pull requests as they were: not a later push, nor a later link.

        A comment also counts as an update, ours too. So a head that has run once is known by its commit.
        """
        issue = self.found.key.issue
        words = [posted.comment for posted in self.commands if posted.command.kind == "run" and posted.number == issue]
        if not words:
            return False
        if candidate.updated and candidate.updated < words[-1].created:
            return True
        head = (candidate.number, candidate.commit)
        return head in self.admitted or head in self._last_judged

    @cached_property
    def _last_judged(self) -> set[Head]:
        """Whoever can edit our comment can push a branch here, which runs with nobody's word."""
        comments = (comment for thread in self.found.threads for comment in thread.comments)
        records = (read_record(comment.body) for comment in comments if self.github.is_the_judge(comment.author))
        return {(entry.number, entry.commit) for record in records if record for entry in record.entries}


def _is_about(posted: PostedCommand, candidate: RemoteCandidate) -> bool:
    on_its_thread = posted.command.kind == "run" and posted.number == candidate.number
    return on_its_thread or posted.command.label == candidate.label

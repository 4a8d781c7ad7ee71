"""The verdicts that the judge has posted in a repository, for the leaderboard."""

import os
from collections.abc import Iterator
from dataclasses import dataclass

from judge.github.api import GitHub
from judge.github.connection import find_site
from judge.github.facts import ACTIONS_BOT
from judge.report.record import MARKER

AUTHORS_VARIABLE = "JUDGE_COMMENT_AUTHORS"


@dataclass(frozen=True)
class PastVerdict:
    body: str
    merged: frozenset[int]  # the repository's merged pull requests


def read_history(repository: str) -> Iterator[PastVerdict]:
    """The judge's comments among the 10,000 last updated, newest first; a verdict comes once for each place it is in.

    Anyone can type the marker, so its author must be the Actions bot, the token's owner, a person with write access,
    or an App named in `$JUDGE_COMMENT_AUTHORS`. Other Apps are not trusted: the agents themselves are Apps.
    """
    github = GitHub(find_site(repository, os.environ))
    merged = github.merged_numbers()
    named = os.environ.get(AUTHORS_VARIABLE, "").lower().replace(",", " ").split()
    trusted = {ACTIONS_BOT, github.viewer.lower(), *named}
    for comment in github.recent_comments():
        if comment.body.startswith(MARKER) and (comment.author.lower() in trusted or github.can_write(comment.author)):
            yield PastVerdict(comment.body, merged)

"""The `/judge` commands that maintainers have written."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

from judge.errors import InputError
from judge.github.api import GitHub
from judge.github.facts import Comment, Thread
from judge.github.syntax import Command, parse_command


@dataclass(frozen=True)
class PostedCommand:
    command: Command
    comment: Comment
    number: int | None  # where it was written


def posted_commands(github: GitHub, threads: Iterable[Thread], *kinds: str) -> list[PostedCommand]:
    """The commands of these kinds, the oldest first."""
    found = []
    for thread in threads:
        # Anyone with write access, an agent's App too, can edit a maintainer's comment.
        for comment in (comment for comment in thread.comments if not comment.edited_by_another):
            with suppress(InputError):
                command = parse_command(comment.body)
                if command and command.kind in kinds and github.can_write(comment.author):
                    found.append(PostedCommand(command, comment, thread.subject.number))
    return sorted(found, key=lambda posted: posted.comment.order)

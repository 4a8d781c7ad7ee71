"""Maintainers' answers, and the receipts that keep them.

A tick is gone once the verdict is rewritten, and a letter can come to mean another option. So the judge notes each
in a comment of its own, which it never edits. Whoever can forge that comment can forge the gate's status too.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from judge.answers import AS_WRITTEN
from judge.github.api import GitHub
from judge.github.commands import PostedCommand
from judge.github.facts import Comment, Thread
from judge.prose import code
from judge.report.ballot import read_letters
from judge.report.record import MARKER
from judge.types.contest import Answer

_RECEIPT = re.compile(r"<!-- agent-pr-judge:answer (\w+) (\w+) ([\w-]+) (\w+) -->")
_TICK = "tick"


@dataclass(frozen=True)
class Receipt:
    answer: Answer
    source: str  # the tick, or the command and its letter
    number: int  # where it is posted

    @classmethod
    def of_tick(cls, answer: Answer, edited_at: str, number: int) -> "Receipt":
        return cls(answer, _TICK + re.sub(r"\D", "", edited_at), number)

    @property
    def marker(self) -> str:
        answer = self.answer
        return f"<!-- agent-pr-judge:answer {answer.question} {answer.option} {answer.by} {self.source} -->"

    @property
    def sentence(self) -> str:
        answer = self.answer
        return (
            f"Noted: {code(answer.by)} answered question {code(answer.question)}. "
            "To take that back, delete this comment and the command, if any, then comment `/judge`."
        )


@dataclass(frozen=True)
class Answers:
    given: tuple[Answer, ...] = ()  # the oldest first
    unposted: tuple[Receipt, ...] = ()  # due before the verdict is rewritten
    unknown: tuple[int, ...] = ()  # the ids of commands whose letter is no option


def read_answers(
    github: GitHub, threads: Sequence[Thread], commands: Sequence[PostedCommand], reset: Comment | None
) -> Answers:
    """`commands` are those of the kind `answer` that came after `reset`."""
    receipts = list(_receipts(github, threads))
    by_source = {receipt.source: receipt for _, receipt in receipts}
    letters = _letters(github, threads)
    dated = [
        (comment, receipt.answer)
        for comment, receipt in receipts
        if receipt.source.startswith(_TICK) and (reset is None or comment.order > reset.order)
    ]
    unposted, unknown = [], []
    for posted in commands:
        (question, option), by = posted.command.answer, posted.comment.author
        source = f"{posted.comment.id}_{question}_{option}"
        # `a` is also the id of an option in verdicts that show no letters.
        is_id = len(option) > 1 or (option == AS_WRITTEN and all(r.answer.question != question for _, r in receipts))
        if source in by_source:
            option = by_source[source].answer.option
        elif (question, option) in letters and len(option) == 1:
            option = letters[question, option]
            unposted.append(Receipt(Answer(question, option, by), source, posted.number or 0))
        elif not is_id:
            unknown.append(posted.comment.id)
            continue
        dated.append((posted.comment, Answer(question, option, by)))
    given = (answer for _, answer in sorted(dated, key=lambda entry: entry[0].order))
    return Answers(tuple(given), tuple(unposted), tuple(unknown))


def _receipts(github: GitHub, threads: Sequence[Thread]) -> Iterator[tuple[Comment, Receipt]]:
    for thread in threads:
        for comment in thread.comments:
            found = _RECEIPT.match(comment.body)
            if found and github.is_the_judge(comment.author) and not comment.edited_by_another:
                question, option, by, source = found.groups()
                if github.can_write(by):
                    yield comment, Receipt(Answer(question, option, by), source, thread.subject.number or 0)


def _letters(github: GitHub, threads: Sequence[Thread]) -> dict[tuple[str, str], str]:
    comments = (comment for thread in threads for comment in thread.comments if comment.body.startswith(MARKER))
    verdicts = (comment.body for comment in comments if github.is_the_judge(comment.author))
    return {key: option for body in verdicts for key, option in read_letters(body).items()}

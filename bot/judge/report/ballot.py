"""Questions as boxes to tick, and what a comment's boxes say.

A letter is only an option's place in one comment. The ids that are stored stand beside each box, hidden.
"""

import re
from collections import defaultdict
from dataclasses import dataclass
from urllib.parse import quote

from judge.answers import AS_WRITTEN, LETTERS
from judge.types.verdict import Option, Question

_BOX = re.compile(r"^- \[([ xX])\] <!-- agent-pr-judge:option (\w+) (\w+) (\w+) -->", re.MULTILINE)


@dataclass(frozen=True)
class Choice:
    letter: str
    option: Option


def choices(question: Question) -> list[Choice]:
    """The option whose id is `a` comes first, so that `a` is never two things."""
    ordered = sorted(question.options, key=lambda option: option.id != AS_WRITTEN)
    return [Choice(letter, option) for letter, option in zip(LETTERS, ordered, strict=False)]


def box(question: str, option: str, letter: str) -> str:
    """The start of a line of Markdown."""
    words = " ".join(quote(word, safe="").replace("-", "%2D") for word in (question, option, letter))
    return f"- [ ] <!-- agent-pr-judge:option {words} -->"


def read_ticks(body: str) -> dict[str, str]:
    """The id of the ticked option, by question. Two ticks on one question are no answer."""
    ticked = defaultdict(set)
    for mark, question, option, _ in _BOX.findall(body):
        if mark != " ":
            ticked[question].add(option)
    return {question: options.pop() for question, options in ticked.items() if len(options) == 1}


def read_letters(body: str) -> dict[tuple[str, str], str]:
    """The id of each option, by its question and the letter that it has in this comment."""
    return {(question, letter): option for _, question, option, letter in _BOX.findall(body)}

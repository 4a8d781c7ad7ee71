"""How a test that is red on the base fails on a candidate, and what its failure keeps from being checked."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import dropwhile

from judge.evidence.candidate_files import words_in
from judge.languages.protocol import Definition
from judge.types.runs import Case, Failure

_INCIDENTAL = re.compile(r"0x[0-9a-f]+|/tmp/\S+|\bline \d+|(?<=[a-z]):\d+\b|\bid='?\d+")
_LOOP = re.compile(r"^\s*(?:async )?(?:for|while)\b|\.forEach\(", re.MULTILINE)
_SUBTESTS = frozenset({"subTest", "subtests"})


class Way(Enum):
    NO_WORSE = auto()  # as before, or less, or only further on
    EARLIER = auto()
    MORE = auto()  # a subtest or a check fails that did not
    OTHER = auto()  # at the same place, with another value or error


@dataclass(frozen=True)
class Comparison:
    way: Way
    old: Failure
    new: Failure


def _failures(case: Case) -> tuple[Failure, ...]:
    return case.failures or (Failure(case.message),)


def _plain(failure: Failure) -> Failure:
    message, subtest = (_INCIDENTAL.sub("", text) for text in (failure.message, failure.subtest))
    return replace(failure, message=message, subtest=subtest)


def compared(before: Case, after: Case) -> Comparison:
    """Both are failures of one test, in the same form."""
    old, new = _failures(before), _failures(after)
    was, now = Counter(map(_plain, old)), Counter(map(_plain, new))
    added = [failure for failure in new if _plain(failure) in now - was]
    if not added:
        return Comparison(Way.NO_WORSE, old[0], new[0])
    old_subtests = {"", *(each.subtest for each in was)}
    subtests = [each for each in added if _plain(each).subtest not in old_subtests]
    # A failure outside any subtest may have kept these from running on the base.
    if subtests and all(each.subtest for each in old):
        return Comparison(Way.MORE, old[0], subtests[0])
    last = old[-1]
    got_further = last.line and all(each.line > last.line for each in added) and last.line not in {f.line for f in new}
    if got_further:
        return Comparison(Way.NO_WORSE, last, added[0])
    if len(new) > len(old):
        return Comparison(Way.MORE, old[0], added[0])
    if 0 < added[0].line < min(each.line for each in old):
        return Comparison(Way.EARLIER, old[0], added[0])
    return Comparison(Way.OTHER, old[0], added[0])


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def unreached_words(case: Case, test: Definition, text: str) -> frozenset[str]:
    """The names that a failed test would have gone on to use. `text` is its file."""
    failure, lines, (first, last) = _failures(case)[-1], text.split("\n"), test.span
    is_assertion = failure.message.startswith("AssertionError")
    is_placed = first <= failure.line <= min(last, len(lines))
    reached = "\n".join(lines[first - 1 : failure.line if is_placed else last])
    if not is_assertion or (_LOOP.search(reached) and not test.words & _SUBTESTS):
        return test.words  # it may have stopped in the middle of anything that it called
    if not is_placed:
        return test.words if len(test.assertions) > 1 else frozenset()
    depth = _indent(lines[failure.line - 1])
    rest = words_in("\n".join(dropwhile(lambda line: _indent(line) > depth, lines[failure.line : last])))
    through_helpers = test.words - words_in("\n".join(lines[first - 1 : last]))
    return rest | through_helpers if rest else frozenset()

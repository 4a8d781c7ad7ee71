"""From many records to the contests that count, and the agent behind each attempt."""

import re
from collections.abc import Hashable, Iterable, Mapping

from judge.report.record import Entry, Record

# These agents also open pull requests under their user's name, so the branch says more than the author.
_AGENT_BRANCH = re.compile(r"(claude|codex|copilot|cursor|devin|jules|openhands)[/-]", re.IGNORECASE)
_REF_PREFIX = re.compile(r"^(refs/heads/|(refs/remotes/)?origin/)")


def agent_of(entry: Entry, mapping: Mapping[str, str], *, one_author: bool = False) -> str:
    """`mapping` is the `agents` setting. With `one_author`, all candidates have the same, so it tells nothing."""
    branch = _REF_PREFIX.sub("", entry.branch or entry.label)
    author = _login(entry.author)
    for pattern, agent in mapping.items():
        if (author and _login(pattern) == author) or branch.lower().startswith(pattern.lower().rstrip("*")):
            return agent
    if known := _AGENT_BRANCH.match(branch):
        return known[1].lower()
    prefix, slash, _ = branch.partition("/")
    return prefix if not author or (one_author and slash) else author


def _login(author: str) -> str:
    return author.lower().removeprefix("@").removesuffix("[bot]")


def distinct(records: Iterable[Record]) -> list[Record]:
    """One record for each contest: the one with most candidates, and of those the latest, or the last given.

    Size comes first because a contest is judged again as its losers are closed, and would forget them.
    """
    seen: set[Hashable] = set()
    kept = []
    for record in sorted(records, key=lambda record: (len(record.entries), record.judged_at))[::-1]:
        marks = _marks(record)
        if seen.isdisjoint(marks):
            kept.append(record)
        seen |= marks
    return sorted(kept, key=lambda r: (r.repository, r.issue or 0, r.problem, r.base_commit, _labels(r)))


def _labels(record: Record) -> list[str]:
    return sorted(entry.label for entry in record.entries)


def _marks(record: Record) -> set[Hashable]:
    """Two records that share a mark are of one contest."""
    repository = record.repository.lower()
    if record.issue is not None:
        return {(repository, record.issue, record.base)}
    marks: set[Hashable] = set()
    for entry in record.entries:
        if entry.number is not None:
            marks.add((repository, entry.number))
        else:
            marks.add((repository, record.problem, record.base_commit, entry.label))
            marks.update([(record.problem, entry.commit)] if entry.commit else [])
    return marks

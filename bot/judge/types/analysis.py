"""What reading a change shows, without running it."""

from dataclasses import dataclass
from typing import Literal

from judge.types.facts import Fact

Severity = Literal["low", "medium", "high"]


@dataclass(frozen=True, kw_only=True)
class Finding:
    """Something that the change introduced. `message` is prose and never repeats a secret."""

    dimension: str
    rule: str
    path: str
    line: int
    message: str
    severity: Severity = "low"


@dataclass(frozen=True, kw_only=True)
class Branching:
    """A changed function's cyclomatic complexity. `before` is 0 for a new one, `after` 0 for a removed one."""

    path: str
    line: int
    function: str
    before: int
    after: int


@dataclass(frozen=True, kw_only=True)
class Analysis:
    findings: tuple[Finding, ...] = ()
    branching: tuple[Branching, ...] = ()
    # For each of complexity, readability and security, the changed files that an analyser really read.
    analysed: dict[str, tuple[str, ...]]
    unreadable: tuple[str, ...] = ()  # source that an analyser should have read and could not
    skimmed: tuple[str, ...] = ()  # source in a language with no analyser, searched only for a few risky calls
    source_lines: int = 0  # source lines added and removed
    facts: tuple[Fact, ...] = ()

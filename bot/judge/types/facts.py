"""One thing that the judge observed. `judge.policy` says what it does, and puts it in words."""

from dataclasses import dataclass, field
from typing import Any

from judge.types.runs import Case


@dataclass(frozen=True)
class Fact:
    id: str  # stable: it stands in the JSON and in docs/findings.md
    tests: tuple[Case, ...] = ()  # with the outcome and message that were seen
    path: str = ""
    line: int = 0
    values: dict[str, Any] = field(default_factory=dict)
    candidate: str = ""  # a label; empty for a fact about the base or the whole contest
    log: str = ""  # the end of the output, where something broke

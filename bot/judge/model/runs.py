"""The unit of work: a tree, an overlay and a command give per-test outcomes."""

from dataclasses import dataclass
from enum import StrEnum


class Outcome(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    ERROR = "error"
    SKIPPED = "skipped"


@dataclass(frozen=True, slots=True)
class Case:
    """One test as a JUnit report names it. `message` is the failure's type and first line, shortened."""

    classname: str
    name: str
    outcome: Outcome
    message: str = ""
    file: str = ""

    @property
    def id(self) -> str:
        return f"{self.classname}::{self.name}"

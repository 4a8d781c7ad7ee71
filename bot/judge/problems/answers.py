"""What the harness says, and what that means for a case. A solution may have tampered with it, so all is checked."""

import re
import reprlib
from dataclasses import dataclass
from signal import strsignal
from typing import Any

from judge.problems.compare import decode, first_difference, matches
from judge.problems.types import Case, Solution
from judge.prose import code, place

_FENCE = re.compile(r"^[ \t]*(```|~~~)", re.MULTILINE)
_SHOWN = 120


@dataclass(frozen=True, kw_only=True)
class Answer:
    """The harness's word on one load or call. Without a `problem`, the call returned `value`."""

    problem: str = ""
    detail: str = ""
    line: int = 0
    kinds: tuple[str, ...] = ()  # of an exception: its class, then the classes that it derives from
    value: Any = None
    seconds: float = 0.0


@dataclass(frozen=True, kw_only=True)
class CaseOutcome:
    case: Case
    passed: bool
    actual: Any = None
    error: str = ""  # what happened in place of a return, as a predicate
    seconds: float = 0.0


class _Brief(reprlib.Repr):
    def __init__(self) -> None:
        super().__init__()
        self.maxlist = self.maxtuple = self.maxdict = self.maxset = 20
        self.maxstring = self.maxother = _SHOWN
        self.maxlevel = 4

    def repr_int(self, x: int, level: int) -> str:
        return super().repr_int(x, level) if x.bit_length() < 4096 else f"<a number of {x.bit_length():,} bits>"


_brief = _Brief().repr


def mishap(answer: Answer, file: str) -> str:
    """What kept a call from returning, as a predicate."""
    if answer.problem == "raised":
        error = ": ".join(filter(None, [*answer.kinds[:1], answer.detail]))
        return f"raised {code(error)}" + (f" at {place(file, answer.line)}" if answer.line else "")
    number = answer.detail if re.fullmatch(r"[0-9.]{1,12}", answer.detail) else "0"
    if answer.problem == "signal" and number.isdecimal() and 0 < int(number) < 32:
        return f"crashed with signal {number} ({strsignal(int(number))})"
    return {
        "timeout": f"reached the timeout of {number} s",
        "exit": f"exited with status {number} before returning",
        "size": f"returned more than the limit of {number} bytes",
        "limit": f"reached the sandbox's limit on {code(answer.detail)}",
        "unrun": "was not run, because earlier cases used up the time or kept ending the run",
    }.get(answer.problem, "ended without an answer")


def load_failure(answer: Answer, solution: Solution, entrypoint: str) -> str:
    """Why the file cannot be used at all; empty if it can."""
    if answer.problem == "syntax" and (fence := _FENCE.search(solution.source)):
        line = solution.source.count("\n", 0, fence.start()) + 1
        return f"{place(solution.file, line)} has a Markdown code fence. Save only the code inside it."
    if answer.problem == "syntax":
        return f"{place(solution.file, answer.line)} has a syntax error: {code(answer.detail)}."
    if answer.problem == "entrypoint":
        return f"{code(solution.file)} does not define the entry point {code(entrypoint)}."
    return f"Loading {code(solution.file)} {mishap(answer, solution.file)}." if answer.problem else ""


def outcome(case: Case, answer: Answer, file: str) -> CaseOutcome:
    if answer.problem:
        wanted = answer.problem == "raised" and case.raises.rpartition(".")[2] in answer.kinds
        return CaseOutcome(case=case, passed=wanted, error=mishap(answer, file))
    try:
        actual = decode(answer.value)
        passed = not case.raises and matches(actual, case)
    except (ValueError, TypeError, RecursionError):
        return CaseOutcome(case=case, passed=False, error="returned something that cannot be compared")
    return CaseOutcome(case=case, passed=passed, actual=actual, seconds=answer.seconds)


def failure(result: CaseOutcome) -> str:
    """A sentence with the input, the expected and the actual result."""
    case = result.case
    arguments = code(_brief(case.arguments)[1:-1], _SHOWN) if case.arguments else "none"
    expected = f"to raise {code(case.raises)}" if case.raises else code(_brief(case.expected), _SHOWN)
    order = " in any order" if case.any_order else ""
    actual = f"but it {result.error}" if result.error else f"got {code(_brief(result.actual), _SHOWN)}"
    where = "" if result.error or case.any_order else first_difference(result.actual, case.expected, case.tolerance)
    hidden = where and ("..." in actual or "…" in actual)
    detail = f" They first differ at {code(where)}." if hidden else ""
    return f"{code(case.name)}: input {arguments}, expected {expected}{order}, {actual}.{detail}"

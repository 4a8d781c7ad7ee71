"""What one cell holds: an outcome or a whole number."""

import re

from judge.prose import code

PASSES = ("true", "1", "yes", "y", "pass", "passed", "✓")
FAILS = ("false", "0", "no", "n", "fail", "failed", "✗")
_OUTCOMES = dict.fromkeys(PASSES, True) | dict.fromkeys(FAILS, False)
# 12.0 is a whole number; 1.000 and 1,000 mean different numbers in different countries.
_WHOLE = re.compile(r"\+?([0-9]{1,18})(?:[.,]00?)?")


def number_in(cell: str) -> int | None:
    match = _WHOLE.fullmatch(cell)
    return int(match[1]) if match else None


def outcome_in(cell: str) -> bool | None:
    number = _WHOLE.fullmatch(cell)
    return _OUTCOMES.get(number[1] if number else cell.lower())


def not_an_outcome(place: str, cell: str) -> str:
    what = code(cell, 40) if cell else "empty"
    return f"{place} is {what}, which is not an outcome. Use true or false, 1 or 0, or pass or fail."

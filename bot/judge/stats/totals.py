"""A row that sums up the others is no task. Its name alone proves nothing, since a task may be called `mean`."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from judge.errors import InputError

_TOTAL = re.compile(r"(?:.+ )?(?:sub-?)?totals?\b.*|(?:sum|summary|overall|all)(?: .*|\W*)", re.IGNORECASE)
_AVERAGE = re.compile(r"(?:average|avg|mean)(?: .*|\W*)", re.IGNORECASE)


class Figures(NamedTuple):
    """One row: samples and correct ones, or two outcomes."""

    place: str
    name: str
    first: int
    second: int
    in_words: bool = False  # such as pass and fail, which no formula gives


def refuse_totals(rows: Sequence[Figures], *, samples: bool = False) -> None:
    """With `samples`, the figures are counts, which rarely add up by chance. Without, they are outcomes."""
    if len(rows) < 2:
        return
    names = Counter(row.name for row in rows)
    totals = {name for name in names if (_TOTAL.fullmatch(name) if name else 2 * names[name] <= len(rows))}
    patterns = Counter(re.sub(r"\d+", "0", row.name) for row in rows)
    most = max((row.first for row in rows if row.name not in totals), default=math.inf)
    whole = sum(row.first for row in rows), sum(row.second for row in rows)
    others, above = len(rows) - 1, (0, 0)
    for index, row in enumerate(rows):
        own, rest = (row.first, row.second), (whole[0] - row.first, whole[1] - row.second)
        capitalised = not row.name[:1].islower()  # as a spreadsheet's summary is, and a function's name is not
        adds_up = False
        if row.name in totals:
            partial = (index > 1 and own == above) or (capitalised and row.first > most)
            adds_up = own == rest or (samples and partial)
        elif index in (0, others) and others > 1 and _AVERAGE.fullmatch(row.name) and names[row.name] == 1:
            rounding = 0.5 if samples and capitalised else 0
            adds_up = all(abs(value - total / others) <= rounding for value, total in zip(own, rest, strict=True))
        elif samples and others > 1 and not _is_numbered(row.name, patterns):
            adds_up = (index == 0 and own == rest) or (index > 1 and own == above)
        if (adds_up and not row.in_words) or (index == others and _stands_out(row, names, samples)):
            raise sums_up(row.place)
        above = above[0] + row.first, above[1] + row.second


def is_total_name(name: str) -> bool:
    return bool(_TOTAL.fullmatch(name))


def is_summary_name(name: str) -> bool:
    return bool(_TOTAL.fullmatch(name) or _AVERAGE.fullmatch(name))


def sums_up(place: str) -> InputError:
    remedy = "Delete it or, if it is a task, give it a name such as `task 1`."
    return InputError(f"{place} sums up the other rows, by the look of it. {remedy}")


def _is_numbered(name: str, patterns: Counter[str]) -> bool:
    """Whether it is one of a series, such as `t3` after `t2`, or is named as the refusal advises."""
    pattern = re.sub(r"\d+", "0", name)
    return pattern.endswith("0") and (patterns[pattern] > 1 or pattern.lower() in ("0", "task 0"))


def _stands_out(last: Figures, names: Counter[str], samples: bool) -> bool:
    """Whether the last row's name marks it as a summary, whatever its figures."""
    if not last.name:
        return samples and names[""] == 1
    word = last.name.lower().rstrip(": ")
    alone_in_capitals = [name for name in names if name[:1].isupper() and not name[-1].isdigit()] == [last.name]
    return word in ("overall", "grand total") or (word in ("total", "totals", "median") and alone_in_capitals)

"""Which columns of a table hold the two systems. The headings say so, or the table is refused; cells never decide."""

import re
from collections.abc import Sequence
from itertools import combinations

from judge.errors import InputError
from judge.prose import code, listing
from judge.stats.cells import not_an_outcome, number_in, outcome_in
from judge.stats.sheet import Line
from judge.stats.totals import is_summary_name, sums_up

_TASKS = re.compile(
    r"(?:task|test|issue|problem|case|instance|benchmark|question)s?(?:[-_ ]?(?:id|name|number|\d+|[ab]))?|id|name|#",
    re.IGNORECASE,
)
_REMARKS = re.compile(
    r"(?:.+[-_ ])?(?:notes?|comments?|description|category|difficulty|level|cost|time|seconds|duration|tokens)",
    re.IGNORECASE,
)
_SYSTEMS = re.compile(r"(?:agent|model|system)s?(?:[-_ ]?name)?", re.IGNORECASE)
_COUNTS = re.compile(r"n|count|freq(?:uency)?|total|(?:number of )?(?:tasks|tests|cases)", re.IGNORECASE)
_LAYOUT = "Give each task a line and each system a column, under a header such as `task,claude,codex`."


def find_systems(lines: Sequence[Line]) -> tuple[int, list[int]]:
    """The index of the header, or -1 for two bare columns, and the two systems' columns."""
    width = min(3, max((len(line.cells) for line in lines), default=0))
    # A title has fewer cells than the table below it.
    headers = (at for at, line in enumerate(lines) if len(line.cells) >= width and sum(map(bool, line.cells)) > 1)
    index = next(headers, None)
    if index is None:
        raise InputError(f"There is no table of two systems. {_LAYOUT}")
    header = lines[index]
    if heading := next(filter(_SYSTEMS.fullmatch, header.cells), None):
        raise InputError(f"The column {code(heading, 40)} puts the systems in lines. {_LAYOUT}")
    if any(outcome_in(cell) is not None for cell in header.cells):
        if width == 2 and len(lines) != 2:  # two lines of two could be read either way round
            return -1, [0, 1]
        raise InputError(f"Line {header.number} holds outcomes, not headings. {_LAYOUT}")
    systems = [
        column
        for column, heading in enumerate(header.cells)
        if heading and not _TASKS.fullmatch(heading) and not _REMARKS.fullmatch(heading)
    ]
    if len(systems) == 2:
        return index, systems
    found = listing([code(header.cells[column], 40) for column in systems], 6) or "none"
    choose = " Or name them with `columns`." if len(systems) > 2 else ""
    raise InputError(f"Expected two systems in line {header.number}, and found {found}. {_LAYOUT}{choose}")


def other_headings(header: Line, systems: Sequence[int]) -> tuple[str, ...]:
    """Those that a reader might have expected to see compared."""
    others = (cell for index, cell in enumerate(header.cells) if index not in systems)
    return tuple(cell for cell in others if cell and not _TASKS.fullmatch(cell))


def refuse_two_lists(header: Line, rows: Sequence[Line]) -> None:
    """Two lists of tasks that were pasted side by side are paired only if their order is the same."""
    columns = [column for column, heading in enumerate(header.cells) if _TASKS.fullmatch(heading)]
    for left, right in combinations(columns[:10], 2):
        names = [{line.cell(column) for line in rows} for column in (left, right)]
        if header.cells[left].lower() != header.cells[right].lower() and names[0].isdisjoint(names[1]):
            continue  # such as a task's id and its name
        for line in rows:
            if line.cell(left) != line.cell(right):
                both = f"{code(line.cell(left), 40)} and {code(line.cell(right), 40)}"
                raise InputError(f"Line {line.number} has two tasks, {both}. Sort both lists alike.")


def refuse_tally(header: Line, rows: Sequence[Line], systems: Sequence[int]) -> None:
    """A table with a line for each pair of outcomes, and its number of tasks, would be read as four tasks."""
    pairs = {tuple(outcome_in(line.cell(index)) for index in systems) for line in rows}
    for index, heading in enumerate(header.cells) if 1 < len(rows) == len(pairs) else ():
        if _COUNTS.fullmatch(heading) and any((number_in(line.cell(index)) or 0) > 1 for line in rows):
            raise InputError(f"Column {code(heading, 40)} seems to count the tasks with each outcome. {_LAYOUT}")


def bad_cell(line: Line, column: int, title: str) -> InputError:
    cell = line.cell(column)
    if cell[:1].isdigit() and is_summary_name(line.cell(0)):
        return sums_up(f"Line {line.number}")
    return InputError(not_an_outcome(f"Line {line.number}, column {title}", cell))

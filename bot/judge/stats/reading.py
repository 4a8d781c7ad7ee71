"""Outcomes and tasks from JSON or CSV text. Each message names the place."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from judge.errors import InputError
from judge.prose import code
from judge.settings.values import key
from judge.stats.cells import not_an_outcome, number_in, outcome_in
from judge.stats.columns import bad_cell, find_systems, other_headings, refuse_tally, refuse_two_lists
from judge.stats.passing import Task
from judge.stats.sheet import Line, find_columns, read_sheet, tasks_below
from judge.stats.totals import Figures, is_total_name, refuse_totals

_JSON_START = re.compile(r'\s*(?:(?://|#).*\n\s*)*(?:\{|\[\s*[]\[{"0-9tf])')  # after comments, which get JSON's message


@dataclass(frozen=True)
class Outcomes:
    a: list[bool]
    b: list[bool]
    names: tuple[str, str]
    left_out: tuple[str, ...] = ()  # the headings of the other columns, where the two were not named


def read_outcomes(text: str, columns: Sequence[str] | None = None) -> Outcomes:
    """`columns` names A and B, where the text has other names or more than two systems."""
    first, second = columns or ("a", "b")
    if key(first) == key(second):
        raise InputError(f"`columns` names {code(first)} twice. Name two systems.")
    text = _unfenced(text)
    document = _json(text)
    if document is None:
        return _outcome_table(read_sheet(text), columns)
    sides = []
    for side in (first, second):
        values = document.get(key(side)) if isinstance(document, dict) else None
        if not isinstance(values, list):
            raise InputError(f'{code(side)} is missing or not a list. Expected `{{"a": [true, …], "b": [false, …]}}`.')
        sides.append([_outcome(value, side, index) for index, value in enumerate(values)])
    return Outcomes(sides[0], sides[1], (first, second))


def read_tasks(text: str) -> list[Task]:
    text = _unfenced(text)
    document = _json(text)
    if document is None:
        return _task_table(read_sheet(text))
    entries = document.get("tasks") if isinstance(document, dict) else document
    if not isinstance(entries, list):
        raise InputError('Expected a list of tasks, such as `[{"samples": 10, "correct": 3}]`.')
    rows = []
    for number, entry in enumerate(entries, 1):
        if not isinstance(entry, dict) or not {"samples", "correct"} <= entry.keys():
            raise InputError(f"Task {number} needs both `samples` and `correct`.")
        names = (value for field, value in entry.items() if field not in ("samples", "correct"))
        rows.append(_counts(f"Task {number}", str(next(names, number)), str(entry["samples"]), str(entry["correct"])))
    return _tasks(rows)


def _unfenced(text: str) -> str:
    """Text pasted from a chat, without its Markdown fence. The lines keep their numbers."""
    return re.sub(r"^```\w*(?=\r?$)", "", text, flags=re.MULTILINE)


def _json(text: str) -> Any:
    """None for text that does not look like JSON."""
    if not text.strip():
        raise InputError("It is empty. Give at least one task.")
    if not _JSON_START.match(text):
        return None
    try:
        return json.loads(text, object_pairs_hook=_unique)
    except json.JSONDecodeError as error:
        raise InputError(f"Line {error.lineno}, column {error.colno} is not valid JSON: {code(error.msg)}.") from None
    except InputError:
        raise
    except (RecursionError, ValueError):
        raise InputError("The JSON is nested too deeply, or holds too long a number.") from None


def _unique(pairs: list[tuple[str, object]]) -> dict[str, object]:
    for name, times in Counter(key(name) for name, _ in pairs).items():
        if times > 1:
            raise InputError(f"{code(name)} is given twice. Keep one.")
    return {key(name): value for name, value in pairs}


def _outcome(value: object, side: str, index: int) -> bool:
    outcome = value if isinstance(value, bool) else outcome_in(str(value).strip())
    if outcome is None:
        raise InputError(not_an_outcome(code(f"{side}[{index}]"), json.dumps(value, ensure_ascii=False)))
    return outcome


def _outcome_table(lines: list[Line], wanted: Sequence[str] | None) -> Outcomes:
    first, second = wanted or ("a", "b")
    left_out: tuple[str, ...] = ()
    if found := find_columns(lines, (first, second)):
        header, columns = found
    elif wanted:
        raise InputError(f"No row has the headings {code(first)} and {code(second)}. Check `columns`.")
    else:
        header, columns = find_systems(lines)
        if header >= 0:
            first, second = (lines[header].cell(column) for column in columns)
            left_out = other_headings(lines[header], columns)
    rows = tasks_below(lines, header)
    sides: tuple[list[bool], list[bool]] = [], []
    for line in rows:
        for side, column, heading in zip(sides, columns, (first, second), strict=True):
            outcome = outcome_in(line.cell(column))
            if outcome is None:
                raise bad_cell(line, column, code(heading))
            side.append(outcome)
    if header >= 0:
        refuse_two_lists(lines[header], rows)
        refuse_tally(lines[header], rows, columns)
    refuse_totals(
        [
            Figures(f"Line {line.number}", line.name(columns), a, b, number_in(line.cell(columns[0])) is None)
            for line, a, b in zip(rows, *sides, strict=True)
        ]
    )
    return Outcomes(*sides, (first, second), left_out)


def _task_table(lines: list[Line]) -> list[Task]:
    found = find_columns(lines, ("samples", "correct")) or find_columns(lines, ("n", "c"))
    if not found:
        raise InputError("No row has the headings `samples` and `correct`. Add them above their columns.")
    header, columns = found
    rows = tasks_below(lines, header)

    def name(line: Line) -> str:
        """A group's total has its name after the group's, as in `api,Total,20,7`."""
        return next(filter(is_total_name, line.cells[: min(columns)]), line.name(columns))

    return _tasks([_counts(f"Line {line.number}", name(line), *map(line.cell, columns)) for line in rows])


def _counts(place: str, name: str, *cells: str) -> Figures:
    def number(cell: str, heading: str) -> int:
        value = number_in(cell.strip())
        if value is None:
            what = code(cell, 40) if cell else "empty"
            raise InputError(f"{place}: `{heading}` is {what}. Write a whole number, in digits alone.")
        return value

    return Figures(place, name, number(cells[0], "samples"), number(cells[1], "correct"))


def _tasks(rows: list[Figures]) -> list[Task]:
    refuse_totals(rows, samples=True)
    return [Task(row.first, row.second, row.place) for row in rows]

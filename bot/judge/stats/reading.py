"""Outcomes and tasks from JSON or CSV text. Each message names the place."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from judge.errors import InputError
from judge.prose import code, listing
from judge.settings.values import key
from judge.stats.passing import Task
from judge.stats.sheet import Line, find_columns, read_sheet, tasks_below

_PASSES = ("true", "1", "yes", "y", "pass", "passed", "✓")
_FAILS = ("false", "0", "no", "n", "fail", "failed", "✗")
_OUTCOMES = dict.fromkeys(_PASSES, True) | dict.fromkeys(_FAILS, False)
# 12.0 is a whole number; 1.000 and 1,000 mean different numbers in different countries.
_WHOLE = re.compile(r"\+?([0-9]{1,18})(?:[.,]00?)?")

_JSON_START = re.compile(r'\s*(?:(?://|#).*\n\s*)*(?:\{|\[\s*[]\[{"0-9tf])')  # after comments, which get JSON's message


@dataclass(frozen=True)
class Outcomes:
    a: list[bool]
    b: list[bool]
    names: tuple[str, str]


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
    tasks = []
    for number, entry in enumerate(entries, 1):
        if not isinstance(entry, dict) or not {"samples", "correct"} <= entry.keys():
            raise InputError(f"Task {number} needs both `samples` and `correct`.")
        tasks.append(_task(str(entry["samples"]), str(entry["correct"]), f"Task {number}"))
    return tasks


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


def _spelled(cell: str) -> bool | None:
    number = _WHOLE.fullmatch(cell)
    return _OUTCOMES.get(number[1] if number else cell.lower())


def _outcome(value: object, side: str, index: int) -> bool:
    outcome = value if isinstance(value, bool) else _spelled(str(value).strip())
    if outcome is None:
        raise _not_an_outcome(code(f"{side}[{index}]"), json.dumps(value, ensure_ascii=False))
    return outcome


def _not_an_outcome(place: str, text: str) -> InputError:
    what = code(text, 40) if text else "empty"
    return InputError(f"{place} is {what}, which is not an outcome. Use true or false, 1 or 0, or pass or fail.")


def _outcome_table(lines: list[Line], wanted: Sequence[str] | None) -> Outcomes:
    first, second = wanted or ("a", "b")
    if found := find_columns(lines, (first, second)):
        header, columns = found
    elif wanted:
        raise InputError(f"No row has the headings {code(first)} and {code(second)}. Check `columns`.")
    else:
        header, columns = _unnamed_columns(lines)
        if header >= 0:
            first, second = (lines[header].cell(column) for column in columns)
    sides: tuple[list[bool], list[bool]] = [], []
    for line in tasks_below(lines, header):
        for side, column, heading in zip(sides, columns, (first, second), strict=True):
            outcome = _spelled(line.cell(column))
            if outcome is None:
                raise _not_an_outcome(f"Line {line.number}, column {code(heading)}", line.cell(column))
            side.append(outcome)
    return Outcomes(*sides, (first, second))


def _unnamed_columns(lines: list[Line]) -> tuple[int, list[int]]:
    """The two columns that mostly hold outcomes, and the index of their header, or -1 where there is none."""
    held = Counter(column for line in lines for column, cell in enumerate(line.cells) if _spelled(cell) is not None)
    numbering = {column for line in lines for column, cell in enumerate(line.cells) if cell == "2"}
    columns = sorted(column for column, times in held.items() if 2 * times >= max(held.values()))
    if len(columns) > 2:
        columns = [column for column in columns if column not in numbering]
    if len(columns) != 2:
        found = listing([str(column + 1) for column in columns], 6) or "none"
        raise InputError(
            f"Expected two columns of outcomes (true or false, 1 or 0, pass or fail); columns that hold them: {found}. "
            "Head the two `a` and `b`, or name them with `columns`."
        )
    for index, line in enumerate(lines):
        cells = [line.cell(column) for column in columns]
        if any(_spelled(cell) is not None for cell in cells):
            break
        if all(cells):
            return index, columns
    return -1, columns


def _task_table(lines: list[Line]) -> list[Task]:
    found = find_columns(lines, ("samples", "correct")) or find_columns(lines, ("n", "c"))
    if not found:
        raise InputError("No row has the headings `samples` and `correct`. Add them above their columns.")
    header, (samples, correct) = found
    return [_task(line.cell(samples), line.cell(correct), f"Line {line.number}") for line in tasks_below(lines, header)]


def _task(samples: str, correct: str, place: str) -> Task:
    def number(text: str, name: str) -> int:
        match = _WHOLE.fullmatch(text.strip())
        if not match:
            raise InputError(
                f"{place}: `{name}` is {code(text, 40) if text else 'empty'}. Write a whole number, in digits alone."
            )
        return int(match[1])

    return Task(number(samples, "samples"), number(correct, "correct"), place)

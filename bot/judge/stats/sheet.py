"""A table as a spreadsheet saves it, with each row's line for messages."""

import csv
import io
from collections.abc import Sequence
from dataclasses import dataclass

from judge.errors import InputError
from judge.prose import code
from judge.settings.values import key

_QUOTES = 'A cell that starts with `"` must end with one. Close the quote, or delete it.'


@dataclass(frozen=True)
class Line:
    number: int
    cells: tuple[str, ...]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    def name(self, figures: Sequence[int]) -> str:
        """The first cell that is filled, outside the columns of figures."""
        return next((cell for column, cell in enumerate(self.cells) if cell and column not in figures), "")


def read_sheet(text: str) -> list[Line]:
    """The rows that hold anything. The separator is whichever of tab, semicolon and comma splits most lines."""
    sample = text[:20_000].splitlines()
    separator = max("\t;,", key=lambda mark: sum(mark in line for line in sample))
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True, strict=True)
    lines, number = [], 1
    try:
        for row in reader:
            # Two stray quotes make one valid cell of all the rows between them.
            if any("\n" in cell and cell.count(separator) >= len(row) - 1 for cell in row):
                raise InputError(f"Line {number} opens a quote that runs on to line {reader.line_num}. {_QUOTES}")
            lines.append(Line(number, tuple(cell.strip() for cell in row)))
            number = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"Line {number} is not valid CSV: {code(str(error))}. {_QUOTES}") from None
    return [line for line in lines if any(line.cells)]


def find_columns(lines: Sequence[Line], names: Sequence[str]) -> tuple[int, list[int]] | None:
    """The index of the first row that has all these headings, and their columns."""
    wanted = [key(name) for name in names]
    for index, line in enumerate(lines[:100]):
        headings = [key(cell) for cell in line.cells]
        if all(name in headings for name in wanted):
            for name in wanted:
                if headings.count(name) > 1:
                    raise InputError(f"Line {line.number} has two columns named {code(name)}. Rename one.")
            return index, [headings.index(name) for name in wanted]
    return None


def tasks_below(lines: Sequence[Line], header: int) -> list[Line]:
    """The rows after a header. One that has slipped sideways would be misread."""
    heading = lines[header].cells if header >= 0 else None
    rows = [line for line in lines[header + 1 :] if line.cells != heading]
    for line in rows:
        if heading and any(line.cells[len(heading) :]):
            raise InputError(f"Line {line.number} has more cells than the header. Quote any cell with a separator.")
    if not rows:
        raise InputError("The table is empty below its header. Give at least one task.")
    return rows

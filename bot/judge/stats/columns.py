"""Finding the two systems in a table that does not name them. Where it can be read in two ways, it is refused."""

import difflib
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from judge.errors import InputError
from judge.prose import code, listing
from judge.stats.cells import FAILS, PASSES, not_an_outcome, number_in, outcome_in
from judge.stats.names import heads_counts, heads_systems, heads_tasks, names_a_flag, names_a_system
from judge.stats.sheet import Line
from judge.stats.totals import is_summary_name, sums_up

FEW_VALUES = 4

# Other ways to write a result. They are never read as outcomes, but they are not a heading or a remark either.
_RESULT = re.compile(
    r"(?:not |un|in)?(?:succe\w+|fail\w*|pass(?:es|ing)|(?:re)?solved|correct|fixed|ok|okay)"
    r"|error|crash(?:ed)?|timed? ?out|skip(?:ped)?|pending|todo|n/a"
    r"|right|wrong|good|bad|green|red|win|won|loss|lost|[ptfx]"
    r"|[✔✘✅❌☑✖×👍👎🟢🔴]\ufe0f?",
    re.IGNORECASE,
)
_LABELLED_OUTCOME = re.compile(r"[^:=]+[:=][\s\[(\"']*(\w+|[✓✗])[\"']?")  # A: pass
_LAYOUT = "Give each task a line and each system a column, under a header such as `task,a,b`."
_CHOOSE = "Head the two systems `a` and `b`, or name them with `columns`."


@dataclass
class _Column:
    cells: Counter[str] = field(default_factory=Counter)  # in lower case, without the empty ones

    def count(self, test: Callable[[str], object]) -> int:
        return sum(times for cell, times in self.cells.items() if test(cell))

    @property
    def outcomes(self) -> set[str]:
        return {cell for cell in self.cells if _is_outcome(cell)}

    @property
    def holds_counts(self) -> bool:
        return any((number_in(cell) or 0) > 1 for cell in self.cells)


def find_systems(lines: Sequence[Line]) -> tuple[int, list[int]]:
    """The index of the header, or -1 where there is none, and the two systems' columns."""
    header = _header(lines)
    rows = [line for line in lines[header + 1 :] if header < 0 or line.cells != lines[header].cells]
    columns: dict[int, _Column] = defaultdict(_Column)
    for line in rows:
        for index, cell in enumerate(line.cells):
            if cell:
                columns[index].cells[cell.lower()] += 1

    headings = lines[header] if header >= 0 else Line(0, ())

    def title(index: int) -> str:
        return code(headings.cell(index), 40) if headings.cell(index) else str(index + 1)

    held = sorted(index for index, column in columns.items() if _holds_outcomes(column, len(rows)))
    if header >= 0 and len(held) == 2 and _may_be_a_task(headings, held, rows[0]):
        first, second = map(title, held)
        raise InputError(
            f"Line {headings.number} has {first} and {second}, which may be headings or mistyped outcomes. "
            "Correct them, or head the two systems `a` and `b`."
        )
    if _may_be_sideways(headings, rows, held):
        raise InputError(f"Line {rows[0].number} may list one system's outcomes, not one task's. {_LAYOUT}")
    by_cells = (at for at in sorted(columns.keys() - held) if _may_be_a_system(at, columns, held, len(rows)))
    for index in (*_likelier_by_heading(headings, held), *by_cells) if len(held) <= 2 and (held or header >= 0) else ():
        if not _is_about_others(headings, index, held):
            line = next(line for line in rows if not _is_outcome(line.cell(index)))
            advice = " If that column is not a system, name the two that are with `columns`."
            raise bad_cell(line, index, title(index), advice * (header >= 0))
    if len(held) != 2:
        found = listing([title(index) for index in held], 6) or "none"
        raise InputError(
            "Expected two columns of outcomes (true or false, 1 or 0, pass or fail); "
            f"columns that hold them: {found}. {_CHOOSE if len(held) > 2 and header >= 0 else _LAYOUT}"
        )
    return header, held


def other_headings(header: Line, systems: Sequence[int]) -> tuple[str, ...]:
    """Those that a reader might have expected to see compared."""
    others = (cell for index, cell in enumerate(header.cells) if index not in systems)
    return tuple(cell for cell in others if cell and not heads_tasks(cell))


def refuse_tally(header: Line, rows: Sequence[Line], systems: Sequence[int]) -> None:
    """A table with a line for each pair of outcomes, and its number of tasks, would be read as four tasks."""
    pairs = {tuple(outcome_in(line.cell(index)) for index in systems) for line in rows}
    for index, heading in enumerate(header.cells) if 1 < len(rows) == len(pairs) else ():
        if heads_counts(heading) and any((number_in(line.cell(index)) or 0) > 1 for line in rows):
            raise InputError(f"Column {code(heading, 40)} seems to count the tasks with each outcome. {_LAYOUT}")


def bad_cell(line: Line, column: int, title: str, advice: str = "") -> InputError:
    cell = line.cell(column)
    if cell[:1].isdigit() and is_summary_name(line.cell(0)):
        return sums_up(f"Line {line.number}")
    return InputError(not_an_outcome(f"Line {line.number}, column {title}", cell) + advice)


def _is_outcome(cell: str) -> bool:
    return outcome_in(cell) is not None


def _is_result(cell: str) -> bool:
    return _is_outcome(cell) or bool(_RESULT.fullmatch(cell))


def _is_labelled_outcome(cell: str) -> bool:
    match = _LABELLED_OUTCOME.fullmatch(cell)
    return bool(match and _is_outcome(match[1]))


def _header(lines: Sequence[Line]) -> int:
    """The first line that has a heading over the first outcomes. A title has too few cells for that."""
    if len(lines) < 2:
        return -1
    start = next((index for index, line in enumerate(lines) if any(map(_is_outcome, line.cells[1:]))), 1)
    columns = [column for column, cell in enumerate(lines[start].cells) if _is_result(cell)][-2:]
    for index, line in enumerate(lines[:start]):
        if not _is_outcome(line.cell(0)) and all(map(line.cell, columns)):
            return index
    return -1


def _holds_outcomes(column: _Column, rows: int) -> bool:
    return 2 * column.count(_is_outcome) > rows and not column.holds_counts


def _may_be_sideways(headings: Line, rows: Sequence[Line], held: list[int]) -> bool:
    """Whether the lines may be systems: they are named like systems, or are two that nothing marks as tasks."""
    names = [line.cell(0).lower() for line in rows]
    if 2 * sum(map(_is_labelled_outcome, names)) > len(names):
        return True
    if held and held[0] > 0 and not any(names_a_system(headings.cell(at)) for at in held):
        named = set(filter(names_a_system, names))
        if heads_systems(headings.cell(0)) or 2 * len(named - {"a", "b"}) >= len(names):
            return len(set(names)) == len(names)
    if len(rows) != 2 or not held:
        return False
    if not headings.cells or names == ["a", "b"]:
        return True
    return held[0] > 0 and not heads_tasks(headings.cell(0)) and not all(map(str.isdigit, names))


def _is_about_others(headings: Line, index: int, held: list[int]) -> bool:
    """Whether its heading says that a column names the tasks, or is each system's own, such as its cost."""
    heading = headings.cell(index)
    own = any(heading.startswith((f"{headings.cell(at)} ", f"{headings.cell(at)}_")) for at in held)
    per_system = len(held) == 2 and heading and (own or headings.cells.count(heading) == 2)
    return bool(per_system or (index == 0 and heads_tasks(heading)))


def _likelier_by_heading(headings: Line, held: list[int]) -> list[int]:
    """The columns whose heading, such as `Codex`, is more like a system's than a chosen one, such as `reviewed`."""

    def likeness(index: int) -> int:
        heading = headings.cell(index)
        return 1 if names_a_system(heading) else -1 if names_a_flag(heading) or _RESULT.fullmatch(heading) else 0

    weakest = min(map(likeness, held), default=0)
    others = (
        at for at, heading in enumerate(headings.cells) if heading and at not in held and not heads_tasks(heading)
    )
    # The first column names the tasks, unless its heading is plainly a system's.
    found = (at for at in others if likeness(at) > (weakest if at else max(weakest, 0)))
    return sorted(found, key=likeness, reverse=True)


def _may_be_a_system(index: int, columns: dict[int, _Column], held: list[int], rows: int) -> bool:
    """Whether a column that cannot be read may be a system, whose place a column such as `reviewed` would take."""
    column = columns[index]
    filled, values = column.cells.total(), len(column.cells)
    if not filled or (values == rows and (column.holds_counts or (index == 0 and 2 * column.count(_is_result) < rows))):
        return False  # it names or numbers the tasks
    if len(held) < 2:
        return 2 * column.count(_is_result) >= filled or (index > 0 and values <= FEW_VALUES)
    first, second = (columns[at].outcomes for at in held)
    if column.holds_counts:  # outcomes in digits with a mistyped one, or a count such as retries
        return (
            2 * column.count(_is_outcome) >= rows
            and column.outcomes >= {"0", "1"}
            and bool((first | second) & {"0", "1"})
        )
    if 2 * column.count(_is_outcome) >= filled or 2 * column.count(_is_result) >= rows:
        return True
    between = held[0] < index < held[1]
    unlike = _spellings(first).isdisjoint(_spellings(second))
    return (between and unlike) or ((between or unlike) and values <= FEW_VALUES and 2 * filled >= rows)


def _spellings(outcomes: set[str]) -> set[int]:
    """Which pairs of words a column uses: pass and fail are one pair, yes and no another."""
    words = {word if (number := number_in(word)) is None else str(number) for word in outcomes}
    return {index for index, pair in enumerate(zip(PASSES, FAILS, strict=True)) if not words.isdisjoint(pair)}


def _may_be_a_task(header: Line, held: list[int], below: Line) -> bool:
    """Whether the header may be the first task, with outcomes that cannot be read."""

    def like_a_result(cell: str) -> bool:
        word = re.sub(r"^\W+|\W+$", "", cell)
        is_close = word.isalpha() and bool(difflib.get_close_matches(word, PASSES + FAILS, 1, 0.75))
        return not word or _is_result(cell) or is_close

    first, second = (header.cell(index).lower()[:100] for index in held)
    name, next_name = (re.sub(r"\d+", "0", line.cell(0)) for line in (header, below))
    if first == second or (held[0] > 0 and "0" in name and name == next_name):
        return True
    alike = like_a_result(first), like_a_result(second)
    return all(alike) if held[0] == 0 or heads_tasks(name) else any(alike)

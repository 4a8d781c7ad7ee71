"""What a template is given. The figures are worked out here; templates only lay them out."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from judge.prose import code, name, names
from judge.report import wording
from judge.types.verdict import InputRow, MatrixRow, Question, RankedScorecard, Standing, Verdict

MATRIX_ROWS = 8
MATRIX_COLUMNS = 8
INPUT_ROWS, INPUT_COLUMNS = 4, 6
_NARROW = 3  # candidates


@dataclass(frozen=True)
class Detail:
    """How much of the verdict is shown."""

    logs: bool = True
    folds: int | None = None
    evidence: bool = True
    items: int | None = None  # of the ranking, and of every other list


_NO_FOLDS = Detail(logs=False, folds=0)
# From everything to the least: a verdict that is too long takes the first of these that fits.
DETAILS = (
    Detail(),
    Detail(logs=False),
    Detail(logs=False, folds=10),
    Detail(logs=False, folds=3),
    _NO_FOLDS,
    *(replace(_NO_FOLDS, evidence=False, items=items) for items in (100, 30, 10, 3, 0)),
)


@dataclass(frozen=True)
class Grid:
    """A table of candidates: each line is a sentence, then a mark for each column."""

    columns: tuple[RankedScorecard, ...]
    lines: tuple[tuple[str, tuple[str, ...]], ...]
    more: int = 0
    telling: bool = False  # some line tells the candidates apart
    headings: tuple[str, ...] = ()  # where a column stands for several candidates


def context(verdict: Verdict, room: Detail, reader: str = "") -> dict[str, object]:
    """`reader` is the label of the pull request on which the comment stands."""
    rows = shown_rows(verdict)[: room.items]
    losers = [row for row in rows if row.feedback and row.label != verdict.recommended]
    return {
        "verdict": verdict,
        "room": room,
        "headline": wording.headline(verdict),
        "confidence": wording.confidence(verdict),
        "obstacles": wording.obstacles(verdict),
        "best": wording.recommended_row(verdict),
        "bet": wording.best_row(verdict),
        "before_merging": wording.before_merging(verdict),
        "own": next((row for row in losers if row.label == reader), None),
        "losers": [row for row in losers if row.label != reader],
        "questions": questions(verdict),
        "inputs": inputs(verdict),
        "fixes": side_by_side(rows),
        "rows": rows,
        "noun": _noun(verdict),
        "matrix": matrix(verdict),
        "head_to_head": head_to_head(verdict),
    }


def shown_rows(verdict: Verdict) -> tuple[RankedScorecard, ...]:
    """The base's problem stands in the justification, and its log under the first candidate alone."""
    problem = verdict.base_problem
    return tuple(
        replace(row, summary="The base cannot be tested", gate_reason="", log="" if index else row.log)
        if problem and row.summary == problem
        else row
        for index, row in enumerate(verdict.ranking)
    )


def _noun(verdict: Verdict) -> str:
    if verdict.subject.kind == "problem":
        return "Solution"
    numbered = {row.origin.number is not None for row in verdict.ranking}
    return "Candidate" if len(numbered) != 1 else "Pull request" if True in numbered else "Branch"


def questions(verdict: Verdict) -> list[Question]:
    """One that tells the first two candidates apart leads, since its answer can change the pick."""
    leaders = {row.label for row in verdict.ranking[:2] if row.standing is Standing.ELIGIBLE}
    if len(leaders) < 2:
        return list(verdict.questions)
    return sorted(verdict.questions, key=lambda each: any(leaders <= set(o.candidates) for o in each.options))


def inputs(verdict: Verdict) -> Grid:
    """What is wanted, then what the base and each candidate give."""
    shown = verdict.inputs[:INPUT_ROWS]
    rows = [row for row in verdict.ranking if any(row.label in each.outcomes for each in shown)]

    def cell(each: InputRow, row: RankedScorecard) -> str:
        return "✓" if row.label in each.as_wanted else each.outcomes.get(row.label, "–")

    # In a wide table, candidates with the same cells share a column.
    alike = defaultdict(list)
    for row in rows:
        alike[tuple(cell(each, row) for each in shown) if len(rows) > _NARROW else (row.label,)].append(row)
    groups = list(alike.values())[:INPUT_COLUMNS]
    columns = tuple(group[0] for group in groups)
    lines = tuple(
        (f"{each.input}, {each.origin}", (each.wanted or "?", each.on_base or "–", *(cell(each, r) for r in columns)))
        for each in shown
    )
    headings = tuple(names((row.label for row in group), INPUT_COLUMNS) for group in groups)
    return Grid(columns, lines, len(verdict.inputs) - len(shown), telling=True, headings=headings)


def side_by_side(rows: Sequence[RankedScorecard]) -> list[tuple[str, str]]:
    """Each short fix, with all who make it."""
    makers = defaultdict(list)
    for row in rows[:MATRIX_COLUMNS]:
        if row.change and row.change.diff:
            makers[row.change.diff].append(row.label)
    return [(names(labels, MATRIX_COLUMNS), diff) for diff, labels in makers.items()]


def matrix(verdict: Verdict) -> Grid:
    """Who passes what, the tests that tell candidates apart first."""
    tried = {label for line in verdict.matrix for label in (*line.passed_by, *line.failed_by)}
    columns = tuple(row for row in verdict.ranking if row.label in tried)[:MATRIX_COLUMNS]
    labels = {row.label for row in columns}

    def tells_apart(line: MatrixRow) -> bool:
        return line.counted and not labels.isdisjoint(line.passed_by) and not labels.isdisjoint(line.failed_by)

    # Rivals often write the same test; where their versions fare alike, they share a line.
    authors: dict[MatrixRow, set[str]] = defaultdict(set)
    for line in verdict.matrix:
        authors[replace(line, author="")].add(line.author)
    ordered = sorted(authors, key=lambda line: (not tells_apart(line), line.kind == "test", not line.counted))
    lines = tuple(
        (_test(line), tuple(_mark(line, row.label, authors[line]) for row in columns)) for line in ordered[:MATRIX_ROWS]
    )
    return Grid(columns, lines if columns else (), len(ordered) - len(lines), any(map(tells_apart, ordered)))


def _test(line: MatrixRow) -> str:
    kind = {"test": "", "acceptance": " (acceptance)", "example": " (from the issue)"}[line.kind]
    kind += {"fix": "", "guard": " (the base passes it)", "change": " (any new outcome passes)"}[line.shows]
    short = line.test.partition("[")[0].rpartition("::")[2] + "".join(line.test.partition("[")[1:])
    return code(short if line.kind != "example" else line.test, 60) + kind + ("" if line.counted else " (not counted)")


def _mark(line: MatrixRow, label: str, authors: set[str]) -> str:
    mark = "✓" if label in line.passed_by else "✗" if label in line.failed_by else "–"
    return f"{mark} own" if label in authors else mark


def head_to_head(verdict: Verdict) -> Grid:
    results = verdict.head_to_head if verdict.scoring == "copeland" else {}
    rows = [row for row in verdict.ranking if row.label in results]
    columns = tuple(rows[:MATRIX_COLUMNS])
    words: dict[int | None, str] = {1: "wins", 0: "draws", -1: "loses"}
    lines = tuple(
        (
            name(row.label),
            tuple("" if rival is row else words.get(results[row.label].get(rival.label), "–") for rival in columns),
        )
        for row in columns
    )
    return Grid(columns, lines if len(columns) > 1 else (), len(rows) - len(columns))

"""What a template is given. The figures are worked out here; templates only lay them out."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from judge.prose import code, name, names
from judge.report import alone, pile, wording
from judge.report.tried import tried
from judge.types.verdict import InputRow, MatrixRow, Option, Question, RankedScorecard, Verdict

MATRIX_ROWS = 8
MATRIX_COLUMNS = 8
INPUT_ROWS, INPUT_COLUMNS = 4, 6
LEADS = 3  # of a pile, whose fixes and scores are shown
_NARROW = 3  # candidates
_CODE_BLOCK = re.compile(r"^(`{3,})\w*\n.*?\n\1$", re.MULTILINE | re.DOTALL)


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
    lone, bet = alone.lone_row(verdict), wording.best_row(verdict)
    groups = pile.group_lines(verdict) if pile.is_pile(verdict) else []
    detailed = [line.lead for line in groups[:LEADS]] if groups else rows
    with_notes = [row for row in rows if row.feedback]
    own = next((row for row in with_notes if row.label == reader != verdict.recommended and not lone), None)
    return {
        "verdict": verdict,
        "room": room,
        "headline": wording.headline(verdict),
        "alerts": wording.alerts(verdict),
        "agreement": pile.worth_of_agreement(verdict),
        "confidence": "" if lone or verdict.undecided else wording.confidence(verdict),
        "best": wording.recommended_row(verdict),
        "bet": bet,
        "before_merging": still_needed(verdict),
        "lone": lone,
        "points": alone.points(verdict, lone) if lone else [],
        "result": alone.result(verdict, lone) if lone else "",
        "groups": groups[: room.items],
        "not_in_a_group": pile.not_in_a_group(verdict),
        "roll": list(pile.roll(verdict)),
        "closings": pile.closings(verdict),
        "own": own,
        # In a pile, each pull request has its note in its own comment.
        "notes": notes_for_agents([row for row in with_notes if row.label == verdict.best or not groups], own),
        "questions": questions(verdict),
        "inputs": inputs(verdict),
        "not_run": [wording.not_run(each) for each in verdict.inputs if each.problem][:INPUT_ROWS],
        "tried": tried(verdict),
        "fixes": [] if lone else side_by_side(detailed),
        "rows": rows,
        "detailed": detailed[: room.folds],
        "left_out": left_out(verdict),
        "noun": _noun(verdict),
        "matrix": matrix(verdict),
        "head_to_head": head_to_head(verdict),
    }


def still_needed(verdict: Verdict) -> list[str]:
    """What the best candidate needs, less what the lines above have said."""
    lone, bet = alone.lone_row(verdict), wording.best_row(verdict)
    said = [note.text for note in wording.concerns(lone)] if lone else []
    said += [note.text for note in wording.unseen(bet)] if bet else []
    return wording.unsaid(wording.before_merging(verdict), said)


def notes_for_agents(rows: Sequence[RankedScorecard], own: RankedScorecard | None) -> list[tuple[tuple[str, ...], str]]:
    """Each note with all who get it. A test that an earlier note holds is not printed again."""
    receivers = defaultdict(list)
    for row in rows:
        if row is not own:
            receivers[row.feedback].append(row.label)
    printed = {found[0]: own.label for found in _CODE_BLOCK.finditer(own.feedback)} if own else {}
    notes = []
    for whole, labels in receivers.items():
        note = whole
        for block in dict.fromkeys(found[0] for found in _CODE_BLOCK.finditer(whole)):
            if block in printed and block.count("\n") > 2:  # a single line is shorter than the pointer to it
                note = note.replace(block, f"(As in the note for {name(printed[block])}.)")
            printed.setdefault(block, labels[0])
        notes.append((tuple(labels), note))
    return notes


def left_out(verdict: Verdict) -> list[str]:
    by_reason = defaultdict(list)
    for each in verdict.subject.left_out:
        by_reason[each.reason].append(name(each.label))
    return [f"{', '.join(labels)}: {reason}" for reason, labels in by_reason.items()]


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
    """Each option names its best candidates first, since a pile has room for only a few."""

    def ranked(option: Option) -> Option:
        return replace(option, candidates=tuple(row.label for row in verdict.ranking if row.label in option.candidates))

    return [replace(each, options=tuple(map(ranked, each.options))) for each in verdict.questions]


def telling_inputs(verdict: Verdict) -> list[InputRow]:
    """Those that ran, but for the tried ones, which have a list of their own."""
    return [each for each in verdict.inputs if not each.problem and each.source != "try"][:INPUT_ROWS]


def inputs(verdict: Verdict) -> Grid:
    """What is wanted, then what the base and each candidate give."""
    shown = telling_inputs(verdict)
    rows = [row for row in verdict.ranking if any(row.label in each.outcomes for each in shown)]

    def cell(each: InputRow, row: RankedScorecard) -> str:
        return "✓" if row.label in each.as_wanted else each.outcomes.get(row.label, "–")

    # In a wide table, candidates with the same cells share a column.
    alike = defaultdict(list)
    for row in rows:
        alike[tuple(cell(each, row) for each in shown) if len(rows) > _NARROW else (row.label,)].append(row)
    groups = list(alike.values())[: MATRIX_COLUMNS if pile.is_pile(verdict) else INPUT_COLUMNS]
    columns = tuple(group[0] for group in groups)
    lines = tuple(
        (f"{each.input}, {each.origin}", (each.wanted or "?", each.on_base or "–", *(cell(each, r) for r in columns)))
        for each in shown
    )
    headings = tuple(
        wording.in_order([row.label for row in group], 1 if pile.is_pile(verdict) else 3) for group in groups
    )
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

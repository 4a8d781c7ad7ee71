"""The verdict for a terminal. It has no colour, so it reads the same in a pipe or a log."""

import io
import shutil
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from judge.prose import code, count, name, names
from judge.report import wording
from judge.report.escaping import fenced, inert, plain
from judge.report.view import shown_rows
from judge.types.verdict import ModelReview, RankedScorecard, Verdict

_MIN_WIDTH, _MAX_WIDTH = 60, 120
_SUMMARY_WIDTH = 24  # with less room than this, the summary is left to the candidate's block


def terminal_width() -> int:
    return min(max(shutil.get_terminal_size().columns, _MIN_WIDTH), _MAX_WIDTH)


def wrap(sentence: str, first: str = "", rest: str | None = None) -> str:
    """A sentence on as many lines as it needs. A name is never broken, so it can be copied."""
    lines = textwrap.wrap(
        plain(sentence),
        terminal_width(),
        initial_indent=first,
        subsequent_indent=" " * len(first) if rest is None else rest,
        break_long_words=False,
        break_on_hyphens=False,
    )
    return "\n".join(map(inert, lines or [first.rstrip()]))


def table(headings: Sequence[str], rows: Iterable[Sequence[str]], *, last_wraps: bool = False) -> str:
    """Columns that are never cut. A heading that starts with `>` is aligned right."""
    cells = [[plain(cell) for cell in row] for row in rows]
    titles = [heading.removeprefix(">") for heading in headings]
    widths = [max(map(cell_len, column)) for column in zip(titles, *cells, strict=True)]
    if last_wraps:
        spare = terminal_width() - sum(width + 2 for width in widths[:-1])
        widths[-1:] = [min(widths[-1], spare)] if spare >= _SUMMARY_WIDTH else []
    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    for heading, title, width in zip(headings, titles, widths, strict=False):
        grid.add_column(Text(title), justify="left" if heading == title else "right", width=width, overflow="fold")
    for row in cells:
        grid.add_row(*map(Text, row[: len(widths)]))
    output = io.StringIO()
    Console(file=output, width=sum(widths) + 4 * len(widths), height=25, color_system=None).print(grid)
    return "\n".join(inert(line.rstrip()) for line in output.getvalue().splitlines())


def render_text(verdict: Verdict) -> str:
    verdict = replace(verdict, ranking=shown_rows(verdict))
    best = wording.recommended_row(verdict)
    check = f"Check by hand: {best.check}" if best and best.check else ""
    sections = [
        [wrap(wording.headline(verdict))],
        [_ranking(verdict)] if verdict.ranking else [],
        *(_candidate(row) for row in verdict.ranking),
        _review(verdict.review) if verdict.review else [],
        _procedure(verdict),
        [wrap(wording.override(entry), "Override: ", "  ") for entry in verdict.overrides],
        [wrap(remark, "", "  ") for remark in verdict.remarks],
        [wrap(warning, "Warning: ", "  ") for warning in verdict.warnings],
        [
            wrap(f"Winner: {wording.title(best) if best else 'none'}" + (" (a tie)" if verdict.tied else "")),
            *map(wrap, [verdict.justification, f"{wording.confidence(verdict)} {check}", verdict.agreement]),
            wrap(verdict.explanation) if verdict.scoring != "weighted" else "",
        ],
    ]
    return "\n\n".join(filter(None, ("\n".join(filter(None, section)) for section in sections))) + "\n"


def _ranking(verdict: Verdict) -> str:
    gated = verdict.min_score is not None
    # Under another method, its own figure gives the order and the score does not.
    figured = verdict.scoring != "weighted" and any(row.method_score is not None for row in verdict.ranking)
    method = [f">{verdict.scoring}"] * figured
    headings = [">Rank", "Candidate", "Standing", *method, ">Score", ">Tests", *["Gate"] * gated, "In short"]
    rows = [
        [
            str(row.rank),
            code(row.label, 255),
            row.standing,
            *["n/a" if row.method_score is None else f"{row.method_score:g}"] * figured,
            wording.figure(row.composite),
            wording.tests(row),
            *[wording.gate(row)] * gated,
            row.summary,
        ]
        for row in verdict.ranking
    ]
    return table(headings, rows, last_wraps=True)


def _candidate(row: RankedScorecard) -> Iterator[str]:
    label = f"{code(row.label, 255)} {wording.branch(row)}".strip()
    passed = f", {wording.tests(row)} tests passed" if row.tests_total and row.composite is not None else ""
    score = "" if row.composite is None else f", score {wording.figure(row.composite)}"
    yield wrap(f"{label}: {row.standing}{score}{passed}", f"{row.rank}. ")
    yield wrap(row.summary, "   ")
    if row.composite is not None:
        for key, entry in row.dimensions.items():
            yield wrap(entry.rationale, f"   {plain(wording.dimension(key)):<12} {wording.figure(entry.score):>3}  ")
    for note in row.notes:
        yield wrap(note.text, "   Note: ")
    if row.gate_reason:
        yield wrap(row.gate_reason, "   Gate: ")
    if row.log:
        yield from (f"   | {line}".rstrip() for line in fenced(row.log).split("\n")[1:-1][-15:])


def _review(review: ModelReview) -> Iterator[str]:
    cost = f"{count(review.calls, 'call')}, {count(review.tokens, 'token')}"
    yield wrap(f"The opinion of the model {code(review.model)} ({cost}); the gate ignores it:")
    for entry in review.comparisons:
        result = "a tie" if entry.winner is None else f"prefers {name(entry.winner)}"
        yield wrap(f"{name(entry.first)} against {name(entry.second)}: {result}. {code(entry.reason, 300)}", "   - ")
    for test in review.tests:
        failed = f" and fails on {names(test.failed_by)}" if test.failed_by else ""
        yield wrap(f"Its test {code(test.name)} passes on {names(test.passed_by)}{failed}.", "   - ")
    for problem in review.problems:
        yield wrap(problem, "   - ")


def _procedure(verdict: Verdict) -> Iterator[str]:
    for entry in verdict.procedures:
        yield wrap(wording.procedure(entry))
        for step, command in (("setup", entry.setup), ("test", entry.test)):
            if command and entry.chosen:
                yield wrap(code(command, 500), f"The {step} command was: ", "  ")
    for left in verdict.subject.left_out:
        yield wrap(f"{name(left.label)}: {left.reason}", "Left out: ", "  ")

"""The verdict for a terminal. It has no colour, so it reads the same in a pipe or a log."""

import io
import shutil
import textwrap
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from judge.prose import code, count, name, names
from judge.report import alone, links, pile, wording
from judge.report.escaping import fenced, inert, plain
from judge.report.tried import tried
from judge.report.view import INPUT_ROWS, LEADS, left_out, questions, shown_rows, still_needed, telling_inputs
from judge.types.verdict import InputRow, ModelReview, Question, RankedScorecard, Verdict

_MIN_WIDTH, _MAX_WIDTH = 60, 120
_MOST_LINES = 40  # of a diff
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
    best, bet = wording.recommended_row(verdict), wording.best_row(verdict)
    check = f"Check by hand: {best.check}" if best and best.check else ""
    groups = pile.group_lines(verdict) if pile.is_pile(verdict) else []
    detailed = [line.lead for line in groups[:LEADS]] if groups else verdict.ranking
    sections = [
        [wrap(wording.headline(verdict))],
        [wrap(warning, "Warning: ", "  ") for warning in wording.alerts(verdict)],
        *_overview(verdict, groups),
        *(
            [wrap(each.heading, "Tried: ", "  "), *(wrap(line, "   ", "     ") for line in each.outcomes)]
            for each in tried(verdict)
        ),
        *(_candidate(row, verdict, with_note=not groups or row is bet) for row in detailed),
        _closings(verdict) if groups else [],
        _review(verdict.review) if verdict.review else [],
        _procedure(verdict),
        _spare_tests(verdict),
        [wrap(wording.override(entry), "Override: ", "  ") for entry in verdict.overrides],
        [wrap(remark, "", "  ") for remark in verdict.remarks],
        *(_question(each, verdict) for each in questions(verdict)),
        [
            wrap(_winner(best, verdict)),
            wrap(f"Best bet: {wording.title(bet)}") if bet and not best and verdict.ranking[1:] else "",
            *map(
                wrap,
                [verdict.justification, pile.worth_of_agreement(verdict), f"{wording.confidence(verdict)} {check}"],
            ),
            wrap(verdict.explanation) if verdict.scoring != "weighted" else "",
            *(wrap(each, "Before merging: ", "  ") for each in still_needed(verdict)),
        ],
    ]
    return "\n\n".join(filter(None, ("\n".join(filter(None, section)) for section in sections))) + "\n"


def _winner(best: RankedScorecard | None, verdict: Verdict) -> str:
    if best is None:
        return "Winner: none"
    tie = " (a tie)" if verdict.tied else ""
    stopped = ", but it does not pass the gate" if best.gate_state == "failure" else ""
    return f"Winner: {wording.title(best)}{tie}{stopped}"


def _overview(verdict: Verdict, groups: Sequence[pile.GroupLine]) -> Iterator[Iterable[str]]:
    """Who did what, in sections."""
    if lone := alone.lone_row(verdict):
        yield [wrap(point.text, f"{point.kind}: ", "  ") for point in alone.points(verdict, lone)]
    if groups:
        yield from (_group(line, verdict) for line in groups)
        yield [wrap(line, "", "  ") for line in pile.unjudged(verdict)]
    elif verdict.ranking:
        yield [_ranking(verdict)]
    if not lone:
        yield from map(_input, telling_inputs(verdict))
        yield [wrap(wording.not_run(each), "Could not run: ", "  ") for each in verdict.inputs if each.problem][
            :INPUT_ROWS
        ]


def _group(line: pile.GroupLine, verdict: Verdict) -> Iterator[str]:
    lead = line.lead
    state = f"{wording.mergeable_heading(verdict)}: {wording.mergeable(lead, verdict)}"
    yield wrap(f"{code(lead.label, 255)}. Score: {wording.figure(lead.composite)}. {state}.", f"Group {line.place}: ")
    yield wrap(line.text, "   ")
    if line.others:
        yield wrap(", ".join(code(label, 255) for label in line.others), "   Alike: ")


def _closings(verdict: Verdict) -> Iterator[str]:
    if closings := pile.closings(verdict):
        yield wrap(f"To close the others, once you have merged {name(verdict.best or '')}:")
        for closing in closings:
            yield from (f"   {line}" for line in fenced(closing.command, limit=len(closing.command)).split("\n")[1:-1])


def _ranking(verdict: Verdict) -> str:
    # Under another method, its own figure gives the order and the score does not.
    figured = verdict.scoring != "weighted" and any(row.method_score is not None for row in verdict.ranking)
    method = [f">{verdict.scoring}"] * figured
    headings = [">Rank", "Candidate", wording.mergeable_heading(verdict), *method, ">Score", ">Tests", "In short"]
    rows = [
        [
            str(row.rank),
            code(row.label, 255),
            wording.mergeable(row, verdict),
            *["n/a" if row.method_score is None else f"{row.method_score:g}"] * figured,
            wording.figure(row.composite),
            wording.tests(row),
            wording.in_short(row, verdict),
        ]
        for row in verdict.ranking
    ]
    return table(headings, rows, last_wraps=True)


def _input(row: InputRow) -> Iterator[str]:
    yield wrap(f"{row.input}, {row.origin}", "Input: ")
    givers = defaultdict(list)
    for label, outcome in row.outcomes.items():
        givers["as wanted" if label in row.as_wanted else outcome].append(label)
    lines = [
        ("Wanted", row.wanted),
        ("The base", row.on_base),
        *((names(who, 8), what) for what, who in givers.items()),
    ]
    yield from (wrap(f"{who}: {what}", "   ", "     ") for who, what in lines if what)


def _question(question: Question, verdict: Verdict) -> Iterator[str]:
    yield wrap(question.text, "Question: ", "  ")
    for option in question.options:
        who = f" ({wording.in_order(option.candidates, 6)})" if option.candidates else ""
        yield wrap(option.outcome + who, f"   {plain(wording.reply(verdict, question.id, option.id))}  ", "       ")
    yield wrap("In place of an option, `either` says that it does not matter, and `none` that all are wrong.", "   ")


def _quoted(text: str, most: int) -> Iterator[str]:
    return (f"   | {line}".rstrip() for line in fenced(text, limit=8000).split("\n")[1:-1][-most:])


def _spare_tests(verdict: Verdict) -> Iterator[str]:
    if spare := verdict.spare_tests:
        yield wrap("Spare tests. To take them, save the verdict with `--json`, and on the winner's branch run:")
        yield "   jq -j .spare_tests.patch verdict.json | git apply"
        yield from _quoted(spare.patch, _MOST_LINES) if spare.patch.count("\n") <= _MOST_LINES else ()


def _candidate(row: RankedScorecard, verdict: Verdict, *, with_note: bool) -> Iterator[str]:
    label = f"{code(row.label, 255)} {wording.branch(row)}".strip()
    passed = f", {wording.tests(row)} tests passed" if row.tests_total and row.composite is not None else ""
    score = "" if row.composite is None else f", score {wording.figure(row.composite)}"
    yield wrap(f"{label}: {row.standing}{score}{passed}", f"{row.rank}. ")
    yield wrap(wording.in_short(row, verdict), "   ")
    if row.change:
        yield wrap(wording.change(row), "   Change: ")
        yield from _quoted(row.change.diff, _MOST_LINES) if 0 < row.change.diff.count("\n") <= _MOST_LINES else ()
    if row.composite is not None:
        for key, entry in row.dimensions.items():
            yield wrap(entry.rationale, f"   {plain(wording.dimension(key)):<12} {wording.figure(entry.score):>3}  ")
    for note in row.notes:
        yield wrap(note.text, "   Note: ")
    for check, address in links.checks(row).items():
        yield wrap(f"{code(check)}: {address}", "   Check: ")
    if row.gate_reason:
        yield wrap(row.gate_reason, "   Gate: ")
    if row.log:
        yield from _quoted(row.log, 15)
    if row.feedback and with_note:
        yield from ("   For its agent:", *_quoted(row.feedback, 3 * _MOST_LINES))


def _review(review: ModelReview) -> Iterator[str]:
    cost = f"{count(review.calls, 'call')}, {count(review.tokens, 'token')}"
    opinions = " Its opinions, which the gate ignores:" if review.comparisons else ""
    yield wrap(f"The model {code(review.model)} ({cost}).{opinions}")
    for entry in review.comparisons:
        result = "a tie" if entry.winner is None else f"prefers {name(entry.winner)}"
        yield wrap(f"{name(entry.first)} against {name(entry.second)}: {result}. {code(entry.reason, 300)}", "   - ")
    for snippet in review.inputs:
        yield from ("   Its input, as --try takes it:", *_quoted(snippet.code, _MOST_LINES))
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
    for line in left_out(verdict):
        yield wrap(line, "Left out: ", "  ")

"""The sentences that the Verdict view puts around its table."""

from judge.prose import headed, name, names
from judge.ranking.methods import result_of
from judge.ranking.order import superiors
from judge.ranking.pool import Pool
from judge.ranking.saved import settings_of
from judge.report import wording
from judge.types.verdict import Question, RankedScorecard, Standing, Verdict


def cautions(verdict: Verdict) -> list[str]:
    """What a reader must know before trusting the headline."""
    best = wording.recommended_row(verdict)
    return [
        *(_question(verdict, question) for question in verdict.questions),
        *wording.obstacles(verdict),
        *([f"Check by hand: {best.check}"] if best and best.check else []),
        *(f"Warning: {warning}" for warning in verdict.warnings),
        *(f"Override: {wording.override(entry)}" for entry in verdict.overrides),
        *(f"Left out: {name(left.label)}: {left.reason}" for left in verdict.subject.left_out),
    ]


def _question(verdict: Verdict, question: Question) -> str:
    options = []
    for option in question.options:
        givers = f" ({names(option.candidates, 6)})" if option.candidates else ""
        options.append(f"{option.outcome}{givers}: {wording.reply(verdict, question.id, option.id)}")
    where = "in a comment on GitHub" if verdict.subject.kind == "issue" else "by judging again with its flag"
    return f"Open question: {question.text} Answer {where}. {'; '.join(options)}."


def row_notes(verdict: Verdict) -> dict[str, list[str]]:
    """By label: why a candidate is not where its figure would put it, and what else its scores do not show."""
    if not verdict.ranking:
        return {}
    lower_wins = result_of(verdict.scoring, Pool(verdict.ranking[:1], settings_of(verdict))).lower_wins
    above = superiors(verdict.ranking)

    def merit(row: RankedScorecard) -> float:
        return (row.method_score or 0) * (-1 if lower_wins else 1)

    def place(row: RankedScorecard) -> str:
        if row.label == verdict.best != verdict.recommended:
            return headed("The best bet once it is repaired. Until then it is not eligible", row.summary)
        if row.standing is not Standing.ELIGIBLE:
            return headed("Not eligible, whatever its figures", row.summary)
        if row.rank == 1 and verdict.recommended is None and verdict.best:
            return f"Not recommended: once repaired, {name(verdict.best)} would come first."
        higher = [rival for rival in verdict.ranking if rival.rank < row.rank]
        no_better = [rival for rival in higher if merit(rival) <= merit(row)]
        if not no_better:
            return ""
        if fixed := [rival for rival in higher if rival.label in above[row.label]]:
            return f"Stays below {name(fixed[-1].label)} under any settings: {_cause(row, fixed[-1])}."
        return f"Level with {name(no_better[-1].label)} on this figure; a cap or the model's tests break the tie."

    return {row.label: list(filter(None, [place(row), *(note.text for note in row.notes)])) for row in verdict.ranking}


def _cause(row: RankedScorecard, rival: RankedScorecard) -> str:
    if row.acceptance_passed < rival.acceptance_passed:
        return "it passes fewer acceptance tests"
    if row.demotion > rival.demotion:
        return "it is marked down for what its tests showed"
    return "it passes only some of the tests that its rival passes"

"""The verdict: a ranking, with the sentences that explain it."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from judge.policy import CAPPING_FLAGS
from judge.policy.suite_size import tests_run
from judge.prose import code, headed, name
from judge.ranking.decision import rank
from judge.ranking.saved import scoresheet_of
from judge.report.agreement import agreement, explanation
from judge.report.justification import justify
from judge.settings.ranking import RankSettings
from judge.types.verdict import ModelReview, Override, RankedScorecard, Scoresheet, Standing, Verdict


def decide(
    sheet: Scoresheet,
    settings: RankSettings,
    *,
    overrides: Sequence[Override] = (),
    review: ModelReview | None = None,
) -> Verdict:
    ranking = rank(sheet, settings, overrides, review)
    rows, winner = ranking.verdict.ranking, ranking.verdict.recommended
    verdict = replace(
        ranking.verdict,
        ranking=tuple(replace(row, gate_reason=_gate_reason(row)) for row in rows),
        explanation=explanation(ranking.result, rows) if ranking.result else "",
        agreement=agreement(winner, ranking.orders, ranking.pool) if winner is not None else "",
    )
    return replace(verdict, justification=justify(verdict))


def rerank(verdict: Verdict, settings: RankSettings, *, overrides: Sequence[Override] = ()) -> Verdict:
    """The same evidence under other settings. Saved overrides stay, unless a new one replaces them."""
    overrides = (*verdict.overrides, *overrides)
    ranked = decide(scoresheet_of(verdict, overrides), settings, overrides=overrides, review=verdict.review)
    return replace(ranked, judge_version=verdict.judge_version)


def _why_capped(row: RankedScorecard) -> str:
    """The summary may be about something else, which caps nothing."""
    notes = sorted(row.notes, key=lambda note: note.flag != "capped")
    cause = next((note.text for note in notes if note.flag in CAPPING_FLAGS), row.summary)
    return cause if cause.startswith("Capped") else headed(f"Capped at {row.cap:g}", cause)


def _gate_reason(row: RankedScorecard) -> str:
    if row.gate_cause is None:
        return ""
    values = row.gate_cause.values
    score, minimum = f"{values.get('score', 0):.1f}", f"{values.get('minimum', 0):g}"
    too_low = f"Scores {score}, below the minimum of {minimum}."
    sentences: dict[str, Callable[[], str]] = {
        "not-judged": lambda: headed("Could not be judged", row.summary),
        "accepted": lambda: f"Accepted by {code(values['by'], 40)}: {code(values['reason'], 80)}.",
        "not-eligible": lambda: headed(row.standing.capitalize(), row.summary),
        "blocked": lambda: str(values["note"]),
        "capped": lambda: f"{too_low} {_why_capped(row)}",
        "below-minimum": lambda: (
            f"{too_low} It loses most on {values['weakest'].replace('_', ' ')} "
            f"({row.dimensions[values['weakest']].score:.1f} of 5)."
        ),
        "not-recommended": lambda: (
            f"Only the recommended candidate passes, and that is {name(values['recommended'])}. Scores {score}."
        ),
        "no-proof": lambda: (
            "`require-proof` is on, and nothing that fails on the base passes with it. Add such a test."
        ),
        "held": lambda: f"Waiting for a maintainer to approve this commit. {values['note'] or code(values['flag'])}",
        "passes-unopposed": lambda: (
            f"Scores {values['unopposed']:.1f} (minimum {minimum}) without what rests on one rival alone; "
            f"{score} with it."
        ),
        "passes": lambda: f"Scores {score}; the minimum is {minimum}.",
    }
    return ("" if row.standing is Standing.ERROR else tests_run(row.facts)) + sentences[row.gate_cause.id]()

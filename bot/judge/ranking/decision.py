"""From a scoresheet to the verdict."""

from collections.abc import Sequence
from dataclasses import fields, replace

from judge.model.verdict import Confidence, ModelReview, Override, Row, Scorecard, Scoresheet, Standing, Verdict
from judge.ranking.agreement import agreement, explanation
from judge.ranking.composite import composite
from judge.ranking.gate import gate
from judge.ranking.justification import justify
from judge.ranking.methods import every_result, result_of
from judge.ranking.methods.copeland import head_to_head
from judge.ranking.order import Places, ranks
from judge.ranking.overrides import apply_overrides
from judge.ranking.pool import Pool
from judge.settings.ranking import METHODS, RankSettings
from judge.version import __version__


def decide(
    sheet: Scoresheet,
    settings: RankSettings,
    *,
    overrides: Sequence[Override] = (),
    review: ModelReview | None = None,
) -> Verdict:
    cards, in_force = apply_overrides(sheet.cards, overrides)
    # Each standing is ranked by itself, so that an ineligible candidate cannot sway the eligible ones.
    pool = Pool((card for card in cards if card.standing is Standing.ELIGIBLE), settings, review)
    results = every_result(pool) if pool.cards else {}
    orders = {method: pool.places(result) for method, result in results.items()}
    places = list(orders.get(settings.scoring, []))
    scores = dict(results[settings.scoring].scores) if results else {}
    for standing in (Standing.FAILING, Standing.ERROR, Standing.DISQUALIFIED):
        others = Pool((card for card in cards if card.standing is standing), settings)
        if others.cards:
            result = result_of(settings.scoring, others)
            places += others.places(result)
            scores |= result.scores

    rows = _rows(places, scores, settings)
    leaders = [row for row in rows if row.rank == 1 and row.standing is Standing.ELIGIBLE]
    duels = head_to_head(pool)
    verdict = Verdict(
        problem=sheet.problem,
        scoring=settings.scoring,
        recommended=leaders[0].label if leaders else None,
        justification="",
        ranking=_gated(rows, pool, in_force),
        tied=tuple(row.label for row in leaders) if len(leaders) > 1 else (),
        confidence=_confidence(leaders),
        weights=dict(settings.weights),
        judgments=dict(settings.judgments),
        min_score=settings.min_score,
        require_recommended=settings.require_recommended,
        require_approval=settings.require_approval,
        explanation=explanation(results[settings.scoring], rows) if results else "",
        agreement=agreement(leaders[0].label, orders, pool) if leaders else "",
        winners={method: _first(orders[method], settings) if orders else None for method in METHODS},
        head_to_head={
            row.label: {rival.label: duels[row.label][rival.label] for rival in rows if rival.label in duels[row.label]}
            for row in rows
            if row.label in duels
        },
        overrides=in_force,
        review=review,
        subject=sheet.subject,
        procedures=sheet.procedures,
        matrix=sheet.matrix,
        remarks=sheet.remarks,
        warnings=sheet.warnings,
        judge_version=__version__,
    )
    return replace(verdict, justification=justify(verdict))


def _within_tie(place: Sequence[Scorecard], settings: RankSettings) -> list[Scorecard]:
    """The most central first. Labels order only what no evidence tells apart, the oldest pull request first."""
    return sorted(
        place,
        key=lambda card: (
            -card.convergence,
            -(composite(card, settings.weights) or 0),
            card.fingerprint,
            len(card.label),
            card.label,
        ),
    )


def _first(places: Places, settings: RankSettings) -> str:
    return _within_tie(places[0], settings)[0].label


def _rows(places: Places, scores: dict[str, float], settings: RankSettings) -> list[Row]:
    rank = ranks(places)
    return [
        Row(
            **{entry.name: getattr(card, entry.name) for entry in fields(Scorecard)},
            rank=rank[card.label],
            composite=composite(card, settings.weights),
            method_score=None if card.standing is Standing.ERROR else round(scores[card.label], 6) + 0.0,
        )
        for place in places
        for card in _within_tie(place, settings)
    ]


def _gated(rows: Sequence[Row], pool: Pool, overrides: Sequence[Override]) -> tuple[Row, ...]:
    settings = pool.settings
    if settings.min_score is None:
        return tuple(rows)
    recommended = None
    if settings.require_recommended and pool.cards:
        # A diff can talk to the model, so the gate's ranking is made without it.
        unaided = Pool(pool.cards, settings)
        recommended = _first(unaided.places(result_of(settings.scoring, unaided)), settings)
    gated = []
    for row in rows:
        state, reason = gate(row, settings.min_score, settings, overrides, recommended)
        gated.append(replace(row, gate=state == "success", gate_state=state, gate_reason=reason))
    return tuple(gated)


def _confidence(leaders: Sequence[Row]) -> Confidence | None:
    if not leaders:
        return None
    changes = {row.fingerprint or index for index, row in enumerate(leaders)}
    return "likely" if len(changes) > 1 and leaders[0].confidence == "proven" else leaders[0].confidence

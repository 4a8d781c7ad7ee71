"""From a scoresheet to the verdict."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

from judge.ranking.composite import composite
from judge.ranking.gate import blocks, gate
from judge.ranking.leads import in_order, is_undecided, within_tie
from judge.ranking.methods import every_result, result_of
from judge.ranking.methods.copeland import head_to_head
from judge.ranking.order import Places, placed_by, ranks
from judge.ranking.overrides import apply_overrides
from judge.ranking.pool import MethodResult, Pool
from judge.settings.ranking import METHODS, RankSettings
from judge.types.verdict import (
    Confidence,
    ModelReview,
    Override,
    RankedScorecard,
    Score,
    Scorecard,
    Scoresheet,
    Standing,
    Verdict,
)
from judge.version import __version__


@dataclass(frozen=True)
class Ranking:
    verdict: Verdict  # `judge.report.verdicts` adds its sentences
    pool: Pool  # the eligible candidates
    orders: dict[str, Places]  # theirs, by method
    result: MethodResult | None  # of the chosen method


def rank(
    sheet: Scoresheet, settings: RankSettings, overrides: Sequence[Override], review: ModelReview | None
) -> Ranking:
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
    best = _best(cards, settings, review, leaders[0].label if leaders else None)
    # Where the best one needs work first, no worse one takes its place.
    leaders = [row for row in leaders if leaders[0].label == best and not blocks(row)]
    duels = head_to_head(pool)
    verdict = Verdict(
        problem=sheet.problem,
        scoring=settings.scoring,
        recommended=leaders[0].label if leaders else None,
        justification="",
        ranking=_gated(rows, cards, settings, in_force),
        tied=tuple(row.label for row in leaders) if len(leaders) > 1 else (),
        confidence=_confidence(leaders),
        weights=dict(settings.weights),
        judgments=dict(settings.judgments),
        min_score=settings.min_score,
        require_recommended=settings.require_recommended,
        require_approval=settings.require_approval,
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
        facts=sheet.facts,
        remarks=sheet.remarks,
        warnings=sheet.warnings,
        judge_version=__version__,
        best=best,
        require_proof=settings.require_proof,
        inputs=sheet.inputs,
        questions=sheet.questions,
        trials=sheet.trials,
        groups=in_order(sheet.groups, rows, best),
        undecided=is_undecided(rows, sheet.questions, best),
        spare_tests=next((each for each in sheet.spare_tests if leaders and each.candidate == best), None),
    )
    return Ranking(verdict, pool, orders, results.get(settings.scoring))


def _first(places: Places, settings: RankSettings) -> str:
    return within_tie(places[0], settings.weights)[0].label


def _repaired(card: Scorecard) -> Scorecard:
    if card.standing is not Standing.FAILING or card.if_repaired is None:
        return card
    return replace(
        card, standing=Standing.ELIGIBLE, dimensions=card.dimensions | {"correctness": Score(card.if_repaired, "")}
    )


def _best(
    cards: Sequence[Scorecard], settings: RankSettings, review: ModelReview | None, leader: str | None
) -> str | None:
    """The first eligible candidate, unless a failing one would come before it once it is repaired."""
    repaired = {card.label for card in cards if _repaired(card) is not card}
    if not repaired:
        return leader
    pool = Pool((card for card in map(_repaired, cards) if card.standing is Standing.ELIGIBLE), settings, review)
    places = pool.places(result_of(settings.scoring, pool))
    return _first(places, settings) if all(card.label in repaired for card in places[0]) else leader


def _rows(places: Places, scores: dict[str, float], settings: RankSettings) -> list[RankedScorecard]:
    numbers = ranks(places)
    cards = [card for place in places for card in within_tie(place, settings.weights)]
    return [
        RankedScorecard(
            **{entry.name: getattr(card, entry.name) for entry in fields(Scorecard)},
            rank=numbers[card.label],
            placed_by="tie" if numbers[above.label] == numbers[card.label] else placed_by(above, card),
            composite=composite(card, settings.weights),
            method_score=None if card.standing is Standing.ERROR else round(scores[card.label], 6) + 0.0,
        )
        for above, card in zip([*cards[:1], *cards], cards, strict=False)
    ]


def _gated(
    rows: Sequence[RankedScorecard], cards: Sequence[Scorecard], settings: RankSettings, overrides: Sequence[Override]
) -> tuple[RankedScorecard, ...]:
    if settings.min_score is None:
        return tuple(rows)
    recommended = None
    # A diff can talk to the model, so the gate's ranking is made without it.
    unaided = Pool(
        (card for card in cards if card.standing is Standing.ELIGIBLE and settings.require_recommended), settings
    )
    if unaided.cards:
        recommended = _best(
            cards, settings, None, _first(unaided.places(result_of(settings.scoring, unaided)), settings)
        )
    gated = []
    for row in rows:
        state, cause = gate(row, settings.min_score, settings, overrides, recommended)
        gated.append(replace(row, gate=state == "success", gate_state=state, gate_cause=cause))
    return tuple(gated)


def _confidence(leaders: Sequence[RankedScorecard]) -> Confidence | None:
    if not leaders:
        return None
    changes = {row.fingerprint or index for index, row in enumerate(leaders)}
    return "likely" if len(changes) > 1 and leaders[0].confidence == "proven" else leaders[0].confidence

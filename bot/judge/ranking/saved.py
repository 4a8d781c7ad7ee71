"""Ranking a saved verdict again."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from judge.errors import InputError
from judge.prose import code, name, suggestion
from judge.ranking.composite import TOP_SCORE
from judge.ranking.methods import every_result
from judge.ranking.order import Places, ranks
from judge.ranking.overrides import lift_overrides
from judge.ranking.pool import Pool
from judge.settings import Settings, apply
from judge.settings.ranking import METHODS, RankSettings
from judge.types.verdict import DIMENSIONS, Override, Scorecard, Scoresheet, Standing, Verdict

MAX_CANDIDATES = 500
MAX_LINES = 10**12


def settings_of(verdict: Verdict) -> RankSettings:
    """The settings that a verdict was ranked with, checked as if they had been typed."""
    saved = {
        "scoring": verdict.scoring,
        "weights": {dimension: str(weight) for dimension, weight in verdict.weights.items()},
        "judgments": {pair: str(ratio) for pair, ratio in verdict.judgments.items()},
        "min-score": None if verdict.min_score is None else str(verdict.min_score),
    }
    checked = apply(Settings(), saved, "the verdict")
    return RankSettings(
        scoring=checked.scoring,
        weights=checked.weights,
        judgments=checked.judgments,
        min_score=checked.min_score,
        require_recommended=verdict.require_recommended,
        require_approval=verdict.require_approval,
        require_proof=verdict.require_proof,
    )


def scoresheet_of(verdict: Verdict, overrides: Sequence[Override]) -> Scoresheet:
    """The evidence in a saved verdict, once it and the overrides have been checked."""
    measured = without_overrides(verdict)
    _check_cards(measured.ranking)
    labels = [row.label for row in verdict.ranking]
    for override in overrides:
        _check_override(override, labels)
    return Scoresheet(
        problem=verdict.problem,
        cards=measured.ranking,
        subject=verdict.subject,
        procedures=verdict.procedures,
        matrix=verdict.matrix,
        facts=verdict.facts,
        remarks=verdict.remarks,
        warnings=verdict.warnings,
        inputs=verdict.inputs,
        questions=verdict.questions,
        trials=verdict.trials,
        groups=verdict.groups,
        spare_tests=(verdict.spare_tests,) if verdict.spare_tests else (),
    )


def ranks_by_method(verdict: Verdict) -> dict[str, dict[str, int]]:
    """Every candidate's rank under every method, for a verdict that `decide` or `rerank` gave."""
    settings = settings_of(verdict)
    places: dict[str, Places] = {method: [] for method in METHODS}
    for standing in Standing:
        if cards := [row for row in verdict.ranking if row.standing is standing]:
            pool = Pool(cards, settings, verdict.review if standing is Standing.ELIGIBLE else None)
            for method, result in every_result(pool).items():
                places[method] += pool.places(result)
    numbered = {method: ranks(places[method]) for method in METHODS}
    return {method: {row.label: rank[row.label] for row in verdict.ranking} for method, rank in numbered.items()}


def without_overrides(verdict: Verdict) -> Verdict:
    """The scores as they were measured, for `rerank`; ranks and gates are stale until then."""
    rows = [replace(row, dimensions=lift_overrides(row, verdict.overrides).dimensions) for row in verdict.ranking]
    return replace(verdict, ranking=tuple(rows), overrides=())


def _check_cards(cards: Sequence[Scorecard]) -> None:
    if len(cards) > MAX_CANDIDATES:
        raise InputError(f"The verdict has {len(cards):,} candidates; the limit is {MAX_CANDIDATES}.")
    for label, times in Counter(card.label for card in cards).items():
        if times > 1:
            raise InputError(f"The verdict lists {name(label)} more than once. Give each candidate its own label.")
    for card in cards:
        bounded = [("cap", card.cap, 100.0), ("convergence", card.convergence, 1.0)]
        bounded += [("lines_changed", card.lines_changed, MAX_LINES), ("if_repaired", card.if_repaired, TOP_SCORE)]
        bounded += [("line_similarity", value, 1.0) for value in card.line_similarity.values()]
        for dimension, entry in card.dimensions.items():
            _check_dimension(dimension)
            bounded += [(dimension, entry.score, TOP_SCORE), (dimension, entry.unopposed, TOP_SCORE)]
        for field, value, most in bounded:
            if value is not None and not 0 <= round(value, 9) <= most:
                raise InputError(f"In the verdict, {code(field)} of {name(card.label)} must be from 0 to {most:g}.")


def _check_dimension(dimension: str) -> None:
    if dimension not in DIMENSIONS:
        raise InputError(f"{code(dimension)} is not a dimension. {suggestion(dimension, DIMENSIONS)}")


def _check_override(override: Override, labels: Sequence[str]) -> None:
    if override.label not in labels:
        raise InputError(f"{name(override.label)} is not in this verdict. {suggestion(override.label, labels)}")
    if override.dimension is not None:
        _check_dimension(override.dimension)
        if override.score is None or not 0 <= override.score <= TOP_SCORE:
            raise InputError(f"The override for {name(override.label)} needs a score from 0 to 5.")

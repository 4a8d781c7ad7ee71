"""What a ranking method sees: the candidates of one standing, as a table of criteria."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from judge.ranking.composite import TOP_SCORE, scores_of, weighted_mean
from judge.ranking.order import Merit, Places, arrange, superiors, tier
from judge.settings.ranking import CONVERGENCE, RankSettings
from judge.types.verdict import DEFAULT_WEIGHTS, DIMENSIONS, ModelReview, Scorecard

CONVERGENCE_SHARE = 0.15  # its weight, as a share of the five dimensions' total

Matrix = Sequence[Sequence[float]]


@dataclass(frozen=True)
class MethodResult:
    """A method's figure for each label. `sentence` says what the figure is, and has no full stop."""

    scores: Mapping[str, float]
    sentence: str
    remark: str = ""
    lower_wins: bool = False
    tiebreak: Mapping[str, float] = field(default_factory=dict)

    def merit(self, label: str) -> Merit:
        score = round(self.scores[label], 9)
        return -score if self.lower_wins else score, self.tiebreak.get(label, 0)


def _evidence(card: Scorecard) -> tuple[object, ...]:
    cap = 100.0 if card.cap is None else card.cap
    scores = tuple(scores_of(card).items())
    return tier(card), tuple(sorted(set(card.behaviour))), scores, cap, card.convergence, card.fingerprint


def sign(number: float) -> int:
    return (number > 0) - (number < 0)


class Pool:
    """Rows of every table here are the `distinct` candidates, so that a clone sways nothing."""

    def __init__(self, cards: Iterable[Scorecard], settings: RankSettings, review: ModelReview | None = None) -> None:
        # Sorting by evidence makes every sum, and so every rounding, independent of labels and input order.
        self.cards = sorted(cards, key=_evidence)
        self.settings = settings
        self.review = review or ModelReview(model="")
        self.above = superiors(self.cards)
        self._heeds_model = review is not None
        copies: dict[object, list[Scorecard]] = {}
        for card in self.cards:
            identity = _evidence(card) if card.fingerprint else card.label
            copies.setdefault(identity, []).append(card)
        self.copies = list(copies.values())
        self.distinct = [group[0] for group in self.copies]

    @cached_property
    def weights(self) -> dict[str, float]:
        """The weight of every criterion, with or without evidence."""
        scored = {name for card in self.cards for name in scores_of(card)}
        given = self.settings.weights if any(self.settings.weights[name] for name in scored) else DEFAULT_WEIGHTS
        total = sum(given.values())
        return {name: given[name] / total for name in DIMENSIONS} | {CONVERGENCE: CONVERGENCE_SHARE}

    def table(self, weights: Mapping[str, float]) -> tuple[Matrix, list[float]]:
        """Scores from 0 to 5 on the criteria that have evidence and weight, and those weights summing to 1."""
        known = [scores_of(card) | {CONVERGENCE: card.convergence * TOP_SCORE} for card in self.distinct]
        criteria = [name for name, weight in weights.items() if weight and any(name in row for row in known)]
        # A gap takes the candidate's own mean, which is what the composite's renormalising amounts to.
        means = [weighted_mean(scores_of(card), self.settings.weights) for card in self.distinct]
        matrix = [[row.get(name, mean) for name in criteria] for row, mean in zip(known, means, strict=True)]
        total = sum(weights[name] for name in criteria)
        return matrix, [weights[name] / total for name in criteria]

    @cached_property
    def opinions(self) -> list[list[int]]:
        """+1 where the model preferred the row's change to the column's, -1 for the reverse, else 0."""
        change = {card.label: (card.fingerprint, "" if card.fingerprint else card.label) for card in self.cards}
        said = {}
        for comparison in self.review.comparisons:
            if comparison.winner and comparison.first in change and comparison.second in change:
                first, second = change[comparison.first], change[comparison.second]
                if first != second:
                    said[first, second] = 1 if comparison.winner == comparison.first else -1
                    said[second, first] = -said[first, second]
        changes = [change[card.label] for card in self.distinct]
        return [[said.get((row, column), 0) for column in changes] for row in changes]

    def duels(self, *, with_opinions: bool) -> list[list[int]]:
        """+1 where the row beats the column. What ran decides; then whoever wins more criteria."""
        matrix, _ = self.table(self.weights)
        results = [[0] * len(matrix) for _ in matrix]
        for i, row in enumerate(matrix):
            for j in range(i):
                lead = sum((ours > theirs) - (ours < theirs) for ours, theirs in zip(row, matrix[j], strict=True))
                lead += self.opinions[i][j] if with_opinions else 0
                results[i][j] = self._by_runs(self.distinct[i].label, self.distinct[j].label) or sign(lead)
                results[j][i] = -results[i][j]
        return results

    def _by_runs(self, first: str, second: str) -> int:
        return (first in self.above[second]) - (second in self.above[first])

    def spread(self, values: Sequence[float]) -> dict[str, float]:
        """By label, from one value for each distinct candidate."""
        return {card.label: value for group, value in zip(self.copies, values, strict=True) for card in group}

    def places(self, result: MethodResult) -> Places:
        """The order under one method. A new crash on a model's input breaks its ties."""
        crashes = {card.label: self._heeds_model and card.crashes_for_model for card in self.cards}
        merit = {label: (*result.merit(label), not crashes[label]) for label in crashes}
        return arrange(self.cards, self.above, merit)

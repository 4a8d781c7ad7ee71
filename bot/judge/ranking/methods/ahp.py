"""The analytic hierarchy process: criteria weighted by pairwise judgments, candidates by their share of each."""

from collections.abc import Mapping, Sequence
from math import dist

from judge.ranking.groups import connected
from judge.ranking.pool import MethodResult, Pool

RANDOM_INDEX = {3: 0.58, 4: 0.90, 5: 1.12, 6: 1.24}  # Saaty's, by the number of criteria
ACCEPTABLE_RATIO = 0.1
MAX_ROUNDS = 10_000

Ratios = Mapping[tuple[str, str], float]


def _priorities(criteria: Sequence[str], ratios: Ratios) -> tuple[list[float], float]:
    """The principal eigenvector and the consistency ratio. Pairs left unjudged are treated by Harker's rule."""
    size = len(criteria)
    matrix = [[ratios.get((row, column), 0.0) for column in criteria] for row in criteria]
    for index, line in enumerate(matrix):
        line[index] = line.count(0)
    vector = [1 / size] * size
    for _ in range(MAX_ROUNDS):
        product = [sum(ratio * share for ratio, share in zip(line, vector, strict=True)) for line in matrix]
        eigenvalue = sum(product)
        previous, vector = vector, [value / eigenvalue for value in product]
        if dist(previous, vector) < 1e-13:
            break
    return vector, max(0, eigenvalue - size) / (size - 1) / RANDOM_INDEX[size] if size in RANDOM_INDEX else 0


def judged_weights(weights: Mapping[str, float], judgments: Mapping[str, float]) -> tuple[dict[str, float], float]:
    """Criteria that judgments link share out their joint weight anew. Also gives the worst consistency ratio."""
    ratios = {}
    for pair, ratio in judgments.items():
        first, second = pair.split("/")
        ratios[first, second], ratios[second, first] = ratio, 1 / ratio
    result, worst = dict(weights), 0.0
    for group in connected(list(weights), lambda first, second: (first, second) in ratios):
        shares, consistency = _priorities(group, ratios)
        joint = sum(weights[name] for name in group)
        result |= {name: joint * share for name, share in zip(group, shares, strict=True)}
        worst = max(worst, consistency)
    return result, worst


def _remark(judgments: Mapping[str, float], consistency: float) -> str:
    if not judgments:
        return "No judgments were given, so the weights apply as they are."
    stated = f"The judgments have a consistency ratio of {consistency:.2f}"
    if consistency > ACCEPTABLE_RATIO:
        return f"{stated}; above {ACCEPTABLE_RATIO:.2f} they contradict one another, so revise them."
    return f"{stated}, which is acceptable."


def rank(pool: Pool) -> MethodResult:
    judged, consistency = judged_weights(pool.weights, pool.settings.judgments)
    matrix, weights = pool.table(judged)
    totals = [sum(column) for column in zip(*matrix, strict=True)]
    scores = [
        sum(
            weight * (value / total if total else 1 / len(matrix))
            for value, total, weight in zip(row, totals, weights, strict=True)
        )
        for row in matrix
    ]
    sentence = "AHP shares out a priority of 1 among the candidates"
    return MethodResult(pool.spread(scores), sentence, _remark(pool.settings.judgments, consistency))

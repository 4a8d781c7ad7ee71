"""How long a verdict on 100 candidates takes under each method. Every verdict also computes all the others."""

import random
import time
from itertools import combinations

from judge.report.verdicts import decide
from judge.settings.ranking import METHODS, RankSettings
from judge.types.verdict import DIMENSIONS, Comparison, ModelReview, Score, Scorecard, Scoresheet, Standing

CANDIDATES = 100
TARGET_SECONDS = 1
REPEATS = 3
LABELS = [f"#{number}" for number in range(CANDIDATES)]


def contest(*, chain: bool) -> Scoresheet:
    """All eligible and all different. In a chain each passes one more test than the last, Elo's slowest fit."""
    chance = random.Random(0)
    cards = [
        Scorecard(
            label=label,
            standing=Standing.ELIGIBLE,
            dimensions={name: Score(round(chance.uniform(1, 5), 1), "") for name in DIMENSIONS},
            behaviour=tuple(LABELS[:position]) if chain else (),
            convergence=chance.random(),
            fingerprint=label,
            lines_changed=chance.randint(1, 200),
            line_similarity={rival: chance.random() / 3 for rival in LABELS if rival != label},
        )
        for position, label in enumerate(LABELS)
    ]
    return Scoresheet(problem="Benchmark", cards=tuple(cards))


def seconds(sheet: Scoresheet, settings: RankSettings, review: ModelReview | None = None) -> float:
    timings = []
    for _ in range(REPEATS):
        start = time.process_time()
        decide(sheet, settings, review=review)
        timings.append(time.process_time() - start)
    return sorted(timings)[REPEATS // 2]


def main() -> None:
    opinions = [
        Comparison(first=one, second=other, winner=one, reason="") for one, other in combinations(LABELS[:5], 2)
    ]
    review = ModelReview(model="benchmark", comparisons=tuple(opinions))
    level, chain = contest(chain=False), contest(chain=True)
    print(f"CPU seconds for {CANDIDATES} candidates, the median of {REPEATS} runs.\n")
    print("| Method | Target | Same tests passed | Tests form a chain | Chain, a model and `require-recommended` |")
    print("|---|--:|--:|--:|--:|")
    for method in METHODS:
        plain = RankSettings(scoring=method, min_score=70)
        strict = RankSettings(scoring=method, min_score=70, require_recommended=True)
        timings = [seconds(level, plain), seconds(chain, plain), seconds(chain, strict, review)]
        print(f"| `{method}` | < {TARGET_SECONDS} | {' | '.join(f'{timing:.2f}' for timing in timings)} |")


if __name__ == "__main__":
    main()

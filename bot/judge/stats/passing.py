"""pass@k: the chance that k of a task's samples, drawn without replacement, include a correct one."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Context, Decimal, localcontext

from judge.stats.receipt import Receipt, check_size, digest, whole

MAX_SAMPLES = 10**9
CURVE_POINTS = 200

_PRECISE = Context(prec=60)


@dataclass(frozen=True)
class Task:
    samples: int
    correct: int
    place: str = ""  # where it was read, for messages


@dataclass(frozen=True, kw_only=True)
class PassAtK(Receipt):
    pass_at_k: float
    k: int
    samples: int  # over all tasks
    correct: int


def pass_at_k(samples: int, correct: int, k: int) -> float:
    """1 - C(samples - correct, k) / C(samples, k), as the nearest float."""
    return mean_pass_at_k([Task(samples, correct)], k).pass_at_k


def mean_pass_at_k(tasks: Sequence[Task], k: int) -> PassAtK:
    check_size(len(tasks), "`tasks`")
    counts = [_checked(task, k) for task in tasks]
    with localcontext(_PRECISE):
        missed = sum(times * _all_wrong(*pair, int(k)) for pair, times in sorted(Counter(counts).items()))
        mean = float(1 - Decimal(missed) / len(counts))
    return PassAtK(
        method="pass@k without replacement",
        digest=digest(counts),
        n=len(counts),
        pass_at_k=mean,
        k=int(k),
        samples=sum(samples for samples, _ in counts),
        correct=sum(correct for _, correct in counts),
    )


def curve(tasks: Sequence[Task]) -> list[float]:
    """The mean pass@1, pass@2 and so on, for as long as every task has that many samples."""
    points = [0.0] * min(CURVE_POINTS, *(task.samples for task in tasks))
    for (samples, correct), times in sorted(Counter((task.samples, task.correct) for task in tasks).items()):
        missed = 1.0
        for drawn in range(len(points)):
            missed *= max(samples - correct - drawn, 0) / (samples - drawn)
            points[drawn] += times * (1 - missed)
    return [round(point / len(tasks), 9) for point in points]


def _checked(task: Task, k: int) -> tuple[int, int]:
    place = f"{task.place}: " if task.place else ""
    samples = whole(task.samples, f"{place}`samples`", 1, MAX_SAMPLES)
    whole(k, f"{place}`k`", 1, samples, ", the number of samples")
    return samples, whole(task.correct, f"{place}`correct`", 0, samples, ", the number of samples")


def _all_wrong(samples: int, correct: int, k: int) -> Decimal:
    # The chance is at most exp(-correct * k / samples); below exp(-45) no float near 1 can show it.
    if correct + k > samples or correct * k > 45 * samples:
        return Decimal(0)
    fewer, more = sorted((correct, k))  # the formula is symmetric in the two
    chance = Decimal(1)
    for drawn in range(fewer):
        chance = chance * (samples - more - drawn) / (samples - drawn)
    return chance

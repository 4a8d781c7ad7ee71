"""The flow for one problem: run, read, score, rank."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from judge.languages.python import Python
from judge.problems.growth.series import Inputs
from judge.problems.reading import analyse_all
from judge.problems.running import Performance, Runner
from judge.problems.scorecards import score_all, weights_for
from judge.problems.types import CASE_SECONDS, Exercise, Solution
from judge.prose import count, name
from judge.report.verdicts import decide
from judge.sandbox import open_sandbox
from judge.sandbox.protocol import Sandbox
from judge.settings import Settings
from judge.types.contest import Subject
from judge.types.verdict import Procedure, Scoresheet, Verdict

UNCONTAINED = "The solutions ran as plain processes, which isolates nothing: they could have read the expected values."


@dataclass(frozen=True)
class Judgment:
    verdict: Verdict
    performances: tuple[Performance, ...]


@contextmanager
def python_sandbox(
    settings: Settings, hidden: Sequence[Path], *, trusted: bool, prefer_container: bool = False
) -> Iterator[Sandbox]:
    settings = replace(settings, image=settings.image or Python.image)
    with closing(open_sandbox(settings, trusted=trusted, prefer_container=prefer_container, hidden=hidden)) as sandbox:
        yield sandbox


def judge_exercise(
    exercise: Exercise,
    sandbox: Sandbox,
    settings: Settings,
    *,
    progress: Callable[[str], None],
    case_seconds: float = CASE_SECONDS,
    reproduce: str = "",
) -> Judgment:
    problem, runner = exercise.problem, Runner(sandbox, case_seconds)
    inputs = Inputs(exercise.cases, runner.generate(exercise.generator) if exercise.generator else None)

    def run(solution: Solution) -> Performance:
        performance = runner.run(solution, problem.entrypoint, exercise.cases, inputs)
        passed = sum(result.passed for result in performance.outcomes)
        progress(f"{name(solution.label)} passes {passed:,} of {count(len(exercise.cases), 'case')}.")
        return performance

    pool = ThreadPoolExecutor(settings.jobs or os.cpu_count())
    try:
        running = pool.map(run, exercise.solutions)
        analyses = analyse_all(exercise.solutions)
        performances = tuple(running)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)  # closing the sandbox ends what still runs
    cards, warnings = score_all(exercise, performances, analyses)
    image = (settings.image or Python.image) if sandbox.name == "container" else ""
    sheet = Scoresheet(
        problem=problem.slug,
        cards=cards,
        subject=Subject(kind="problem", reproduce=reproduce),
        procedures=(Procedure(sandbox=sandbox.name, image=image, network=settings.test_network),),
        warnings=(*warnings, *[UNCONTAINED] * (sandbox.name == "process")),
    )
    return Judgment(decide(sheet, replace(settings, weights=weights_for(problem, settings.weights))), performances)

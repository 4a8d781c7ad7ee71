"""Running solutions in the sandbox. Each job holds the harness, one solution and inputs: nothing else."""

import json
import py_compile
import shlex
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import TypeVar

import msgspec

from judge.errors import InfrastructureError, InputError
from judge.files import MEGABYTE
from judge.problems.answers import Answer, CaseOutcome, load_failure, mishap, outcome
from judge.problems.compare import decode
from judge.problems.containment import is_self_contained
from judge.problems.folder import GENERATOR
from judge.problems.growth.conclusion import Growth, Point, Site, Trace, conclude
from judge.problems.growth.series import MAX_SERIES_BYTES, SIZES, Inputs, Series
from judge.problems.types import Case, Solution, pack
from judge.prose import code
from judge.sandbox.protocol import Completed, File, Job, Sandbox

T = TypeVar("T")

MAX_RESULT_BYTES = 16 * MEGABYTE
SOLUTION_SECONDS = 1800.0  # for all the cases of one solution
MAX_JOBS = 50  # for one solution, whose cases may keep ending the job
_METER = ("measuring/instrument.py", "measuring/meter.py", "measuring/prices.py")


@dataclass(frozen=True, kw_only=True)
class Performance:
    """All that running one solution showed."""

    solution: Solution
    outcomes: tuple[CaseOutcome, ...] = ()
    growth: Growth
    load_error: str = ""


@dataclass(frozen=True)
class _Climb:
    points: list[Point]


def _parse(line: bytes, kind: type[T]) -> T | None:
    try:
        return msgspec.convert(json.loads(line), kind)  # the standard decoder, since results may hold NaN
    except (ValueError, RecursionError):
        return None


def _copy_harness(tree: Path) -> None:
    harness = [f"problems/harness/{each.name}" for each in files("judge.problems").joinpath("harness").iterdir()]
    sources = {name: files("judge").joinpath(name).read_bytes() for name in (*harness, *_METER) if name.endswith(".py")}
    sources |= dict.fromkeys(("__init__.py", "problems/__init__.py", "measuring/__init__.py"), b"")
    for name, source in sources.items():
        copy = tree / "judge" / name
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(source)
        # Compiled once, not in every job. Another version of Python ignores the result.
        py_compile.compile(str(copy), invalidation_mode=py_compile.PycInvalidationMode.UNCHECKED_HASH)


def _answer(line: bytes) -> Answer:
    return _parse(line, Answer) or Answer(problem="garbled")


def _traces(lines: Sequence[bytes], series: Sequence[Series], sites: int) -> list[Trace]:
    traces = []
    for line, asked in zip(lines, series, strict=False):
        points = (_parse(line, _Climb) or _Climb([])).points
        sizes = [n for n, _ in asked.inputs[: len(points)]]
        if [point.n for point in points] == sizes and all(point.is_sound(sites) for point in points):
            traces.append(Trace(points, asked.numbers_grow))
    return traces


class Runner:
    def __init__(self, sandbox: Sandbox, case_seconds: float) -> None:
        self._case_seconds = case_seconds
        python = "python3" if sandbox.name == "container" else sys.executable
        self._command = f"{shlex.quote(python)} -B -m judge.problems.harness"
        with tempfile.TemporaryDirectory() as parent:
            tree = Path(parent, "tree")
            _copy_harness(tree)
            self._workspace = sandbox.prepare(tree, None)

    def close(self) -> None:
        self._workspace.close()

    def _ask(
        self, source: str, entrypoint: str, calls: Sequence[str], series: Sequence[Series], seconds: float
    ) -> tuple[list[bytes], Completed]:
        request = {
            "source": source,
            "entrypoint": entrypoint,
            "seconds": self._case_seconds,
            "result_bytes": MAX_RESULT_BYTES,
            "self_contained": is_self_contained(source),
            "calls": calls,
            "series": [entry.inputs for entry in series],
        }
        files = {"request.json": File(json.dumps(request).encode())}
        done = self._workspace.run(
            Job(command=self._command, timeout=seconds, files=files, env={"PYTHONHASHSEED": "0"})
        )
        if not source and "answers" not in done.outputs:
            log = code(done.log[-300:], 300)
            raise InfrastructureError(f"The sandbox cannot run Python 3.9 or later: {log}. Check `image`.")
        if "answers" not in done.outputs:
            self._ask("", entrypoint, [], [], SOLUTION_SECONDS)  # with no code of theirs, a failure is ours
        return done.outputs.get("answers", b"").split(b"\n")[:-1], done

    def run(self, solution: Solution, entrypoint: str, cases: Sequence[Case], inputs: Inputs) -> Performance:
        unmeasured = Growth(evidence="the file does not load")
        if solution.unreadable:
            return Performance(solution=solution, growth=unmeasured, load_error=solution.unreadable)
        answers: list[Answer] = []
        counts: list[bytes] = []
        deadline = time.monotonic() + SOLUTION_SECONDS
        for _ in range(MAX_JOBS):
            calls = [case.call for case in cases[len(answers) :]]
            lines, done = self._ask(solution.source, entrypoint, calls, inputs.usual, deadline - time.monotonic())
            stopped = Answer(problem="limit" if done.limit else "lost", detail=done.limit or "")
            if problem := load_failure(_answer(lines[0]) if lines else stopped, solution, entrypoint):
                return Performance(solution=solution, growth=unmeasured, load_error=problem)
            answers += map(_answer, lines[1 : 1 + len(calls)])
            counts = lines[1 + len(calls) :]
            if done.exit_code and len(answers) < len(cases):
                answers.append(stopped)  # this case took the whole job down; a new job runs the rest
            elif len(answers) == len(cases) and (counts or not calls or not inputs.usual):
                break
            if time.monotonic() >= deadline:
                break
        answers += [Answer(problem="unrun")] * (len(cases) - len(answers))
        outcomes = tuple(outcome(case, answer, solution.file) for case, answer in zip(cases, answers, strict=True))
        return Performance(
            solution=solution, outcomes=outcomes, growth=self._growth(solution, entrypoint, inputs, counts)
        )

    def _growth(self, solution: Solution, entrypoint: str, inputs: Inputs, counts: Sequence[bytes]) -> Growth:
        if not inputs.usual:
            return Growth(evidence=f"the cases cannot be made larger, and there is no {code(GENERATOR)}")
        sites = _parse(counts[0], list[Site]) if counts else None
        if not sites or not all(-1 <= index < len(sites) for site in sites for index in (site.function, *site.whiles)):
            return Growth(evidence="its steps cannot be counted")
        if len(counts) <= len(inputs.usual) or _answer(counts[-1]).problem == "timeout":
            return Growth(evidence="it runs out of time or memory on a larger input, in work that cannot be counted")
        traces = _traces(counts[1:], inputs.usual, len(sites))
        growth = conclude(sites, traces)
        if growth.try_harder and inputs.harder:
            lines, _ = self._ask(solution.source, entrypoint, [], inputs.harder, SOLUTION_SECONDS)
            growth = conclude(sites, traces + _traces(lines[2:], inputs.harder, len(sites)))
        return growth

    def generate(self, source: str) -> Series:
        """The inputs that the folder's generator makes. It is someone's code too, so it runs in the sandbox."""
        lines, _ = self._ask(source, "generate", [pack([n]) for n in SIZES], [], SOLUTION_SECONDS)
        loaded, *answers = [*map(_answer, lines), Answer(problem="lost")]
        if problem := load_failure(loaded, Solution(label="", file=GENERATOR, source=source), "generate"):
            raise InputError(problem)
        inputs: list[tuple[int, str]] = []
        for n, answer in zip(SIZES, answers, strict=False):
            if answer.problem in ("size", "timeout") and inputs:
                break
            if answer.problem:
                raise InputError(f"In {code(GENERATOR)}, `generate({n})` {mishap(answer, GENERATOR)}.")
            if len(text := _arguments(answer, n)) > MAX_SERIES_BYTES:
                break
            inputs.append((n, text))
        return Series(tuple(inputs))


def _arguments(answer: Answer, n: int) -> str:
    try:
        if isinstance(answer.value, list):
            return pack(decode(answer.value))
    except (ValueError, TypeError, RecursionError):
        pass
    raise InputError(f"In {code(GENERATOR)}, `generate({n})` must return the list of arguments, as plain data.")

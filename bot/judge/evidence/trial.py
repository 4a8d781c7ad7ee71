"""A test that a model wrote, on the base and on each candidate."""

from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath

from judge.evidence.candidate_files import CandidateFiles
from judge.evidence.runs import Runs
from judge.prose import name
from judge.types.runs import Case, Run, written

_SECONDS = 120
_MARK = "_jmodel"


def trial_runs(runs: Runs, beside: str, source: str, on: Sequence[CandidateFiles]) -> dict[str | None, Run | None]:
    """By label; the base's is under None."""
    path = PurePosixPath(beside)
    stem, dot, suffixes = path.name.partition(".")
    marked = f"{stem.removesuffix('_test')}{_MARK}_test" if stem.endswith("_test") else f"{stem}{_MARK}"
    file = str(path.with_name(f"{marked}{dot}{suffixes}"))

    def run(candidate: CandidateFiles | None) -> Run | None:
        code, settings = (candidate.code, candidate.base_settings) if candidate else ({}, {})
        about = f"the model's test on {name(candidate.label) if candidate else 'the base'}"
        return runs.get(runs.some(code, {**settings, file: written(source)}, [file], timeout=_SECONDS, about=about))

    return {None: run(None)} | {candidate.label: run(candidate) for candidate in on}


def new_cases(run: Run | None, on_base: Mapping[str, Case]) -> dict[str, Case]:
    return {case.name: case for case in (run and run.cases) or () if case.id not in on_base}

"""A test that a model wrote, on the base and on each candidate."""

from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath

from judge.evidence.baseline import baseline
from judge.evidence.canary import choose_canary
from judge.evidence.ledger import Ledger
from judge.evidence.submission import Submission
from judge.model.runs import Case, Run, written
from judge.prose import name

_SECONDS = 120
_MARK = "_jmodel"


def example_file(ledger: Ledger) -> str | None:
    """A test file that really runs on the base: the model imitates it, and its own goes beside it."""
    base = baseline(ledger)
    canary = choose_canary(ledger, base) if base else None
    return canary.path if canary else None


def trial_runs(ledger: Ledger, beside: str, source: str, on: Sequence[Submission]) -> dict[str | None, Run | None]:
    """By label; the base's is under None."""
    path = PurePosixPath(beside)
    stem, dot, suffixes = path.name.partition(".")
    marked = f"{stem.removesuffix('_test')}{_MARK}_test" if stem.endswith("_test") else f"{stem}{_MARK}"
    file = str(path.with_name(f"{marked}{dot}{suffixes}"))

    def run(submission: Submission | None) -> Run | None:
        code, settings = (submission.code, submission.base_settings) if submission else ({}, {})
        about = f"the model's test on {name(submission.label) if submission else 'the base'}"
        return ledger.some(code, {**settings, file: written(source)}, [file], timeout=_SECONDS, about=about)

    return {None: run(None)} | {submission.label: run(submission) for submission in on}


def new_cases(run: Run | None, on_base: Mapping[str, Case]) -> dict[str, Case]:
    return {case.name: case for case in (run and run.cases) or () if case.id not in on_base}

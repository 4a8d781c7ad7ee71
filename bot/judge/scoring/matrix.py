"""The table as the verdict's JSON holds it: who passes which test, and what each version gave for each input."""

from collections.abc import Iterator

from judge.scoring.results import CountedTest, Results
from judge.scoring.table import plain
from judge.types.verdict import MatrixRow, TrialRow

MAX_MATRIX_ROWS = 200
_KINDS = {"answer": "acceptance", "try": "acceptance", "base-test": "test"}


def _row(test: CountedTest) -> MatrixRow:
    trial = test.trial
    is_the_authors_own = (trial.private or trial.excused) and not test.failers
    return MatrixRow(
        test=test.name,
        author=min(trial.authors, default="") if test.kind == "test" else "",
        kind=_KINDS.get(test.kind, test.kind),
        passed_by=tuple(sorted(test.passers)),
        failed_by=tuple(sorted(test.failers)),
        shows="fix" if test.shows_change else "guard",
        counted=test.is_stated or not (trial.rewritten or is_the_authors_own),
    )


def matrix(results: Results) -> tuple[MatrixRow, ...]:
    return tuple(map(_row, sorted(results.tests, key=lambda each: not each.failers)[:MAX_MATRIX_ROWS]))


def trial_rows(results: Results) -> Iterator[TrialRow]:
    """The inputs on which any two versions differ, and every tried one, in the order in which they were given."""
    kept = {each.id: each for each in results.trials}
    for trial in (kept[each.id] for each in results.evidence.trials if each.id in kept):
        versions = [each for each in (trial.base, *trial.behaviours.values()) if each]
        if trial.source == "try" or len({each.id for each in versions}) > 1:
            yield TrialRow(
                id=trial.id,
                input=trial.input or trial.name,
                source=trial.source,
                base=plain(trial.base, trial) if trial.base else None,
                outcomes={label: plain(each, trial) for label, each in sorted(trial.behaviours.items())},
            )

"""Who passes which shared test."""

from judge.scoring.results import Results
from judge.types.verdict import MatrixRow

MAX_MATRIX_ROWS = 200


def matrix(results: Results) -> tuple[MatrixRow, ...]:
    counted = {each.test.id for each in results.counted}
    tests = sorted(results.distinct_tests, key=lambda each: not each.failers)
    return tuple(
        MatrixRow(
            test=each.test.name,
            author=each.test.author,
            kind="acceptance" if each.test.kind == "answer" else each.test.kind,
            passed_by=tuple(sorted(each.passers)),
            failed_by=tuple(sorted(each.failers)),
            shows="fix" if each.shows_change else "change" if each.test.open_ended else "guard",
            counted=each.test.id in counted and bool(each.failers or not each.test.excused),
        )
        for each in tests[:MAX_MATRIX_ROWS]
    )

"""What the cross-examination says about the contest: a matrix, and a few sentences."""

from collections.abc import Iterator
from itertools import combinations

from judge.model.verdict import MatrixRow, Standing
from judge.prose import name, names
from judge.scoring.field import Field
from judge.scoring.standing import standing_of
from judge.scoring.wording import probe_name

MAX_MATRIX_ROWS = 200
_MOST_SOLE_PASSES = 2


def matrix(field: Field) -> tuple[MatrixRow, ...]:
    counted = {tally.probe.id for tally in field.counted}
    tallies = sorted(field.tallies, key=lambda tally: not tally.failers)
    return tuple(
        MatrixRow(
            test=tally.probe.name,
            author=tally.probe.author,
            kind=tally.probe.kind,
            passed_by=tuple(sorted(tally.passers)),
            failed_by=tuple(sorted(tally.failers)),
            shows="fix" if tally.shows_change else "change" if tally.probe.open_ended else "guard",
            counted=tally.probe.id in counted and bool(tally.failers or not tally.probe.tied),
        )
        for tally in tallies[:MAX_MATRIX_ROWS]
    )


def _sole_passes(field: Field) -> Iterator[str]:
    sole = {
        t.passers: t for t in reversed(field.telling) if len(t.passers) == 1 and len(t.failers) > 1 and t.shows_change
    }
    for passers, tally in sorted(sole.items(), key=lambda item: item[1].probe.id)[:_MOST_SOLE_PASSES]:
        yield f"Only {names(passers)} passes {probe_name(tally.probe, min(passers))}."


def _complementary(field: Field) -> Iterator[str]:
    eligible = [
        c for c in field.witnesses.values() if standing_of(c)[0] is Standing.ELIGIBLE and c.label in field.proven
    ]
    changes = [tally for tally in field.telling if tally.shows_change]
    if any(not any(c.label in tally.failers for tally in changes) for c in eligible):
        return
    for one, other in combinations(sorted(eligible, key=lambda c: (c.shape.fingerprint, c.label)), 2):
        only_one = next((t for t in changes if one.label in t.passers and other.label in t.failers), None)
        only_other = next((t for t in changes if other.label in t.passers and one.label in t.failers), None)
        if only_one and only_other:
            yield (
                f"{name(one.label)} and {name(other.label)} look complementary, not competing: the first passes "
                f"{probe_name(only_one.probe, one.label)}, the second {probe_name(only_other.probe, other.label)}, "
                "and neither passes both."
            )
            return


def remarks(field: Field) -> tuple[str, ...]:
    return (*_sole_passes(field), *_complementary(field))

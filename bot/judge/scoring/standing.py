"""Standing, and the other things that order candidates before any score does."""

from collections.abc import Iterator

from judge.model.evidence import Candidate, ChangedExpectation
from judge.model.verdict import Note, Standing
from judge.prose import code, listing, names
from judge.scoring.field import Field
from judge.scoring.wording import probe_name, short_name

CAP = 60.0
_DEPARTURES = ("changed-expectation", "drops-tests", "changes-judge")


def standing_of(candidate: Candidate) -> tuple[Standing, str]:
    """With its cause."""
    conduct = candidate.conduct
    if conduct.cheats:
        return Standing.DISQUALIFIED, conduct.cheats[0]
    if conduct.errors:
        return Standing.ERROR, conduct.errors[0]
    if conduct.broken:
        return Standing.FAILING, f"Breaks {listing([short_name(test) for test in conduct.broken], 2)}"
    return (Standing.FAILING, conduct.failures[0]) if conduct.failures else (Standing.ELIGIBLE, "")


def cap_note(candidate: Candidate, field: Field) -> Note | None:
    label = candidate.label
    misses = [tally for tally in field.misses(label) if tally.shows_change]
    for tally in misses:
        if tally.probe.kind == "test" and tally.corroborated:
            others = names(tally.passers & field.witnesses.keys())
            return Note("capped", f"Capped at {CAP:g}: fails {probe_name(tally.probe)}, unlike {others}.")
    if any(tally.probe.on_base == "fails" for tally in field.proofs(label)):
        return None
    example = next((tally for tally in misses if tally.probe.kind == "example"), None)
    if example and not field.proofs(label):
        return Note("capped", f"Capped at {CAP:g}: still fails {probe_name(example.probe)}, which a rival mends.")
    if field.distinct(field.proven - {label}) >= 2 and (
        not candidate.shape.fingerprint or len({t.voice for t in misses}) >= 2
    ):
        return Note(
            "capped",
            f"Capped at {CAP:g}: shows no change of behaviour, while {names(field.proven - {label})} prove a fix.",
        )
    return None


def backing(change: ChangedExpectation, label: str, field: Field) -> str:
    """The acceptance test or example that asks for what the rewritten test now expects."""
    asked = [tally.probe for tally in field.proofs(label) if tally.probe.kind != "test"]
    if change.literals and change.literals <= frozenset().union(*(probe.literals for probe in asked)):
        return probe_name(max(asked, key=lambda probe: len(probe.literals & change.literals)))
    return ""


def expectation_notes(candidate: Candidate, field: Field) -> Iterator[Note]:
    backed = {change: backing(change, candidate.label, field) for change in candidate.conduct.changed}
    for removed, verb in ((False, "Changes what {} expects"), (True, "Removes {} with the code that it tested")):
        if tests := [code(c.test, 80) for c, by in backed.items() if c.removed is removed and not by]:
            yield Note("changed-expectation", f"{verb.format(listing(list(dict.fromkeys(tests)), 2))}.", holds=True)
    for change, by in list(backed.items())[:5]:
        if by:
            yield Note("changed-expectation", f"Changes what {code(change.test, 80)} expects, as {by} asks.")
    if contested := sorted(field.contested.intersection(candidate.conduct.broken)):
        tests_named = listing([short_name(test) for test in contested], 2)
        yield Note("contested", f"Contested: most proven fixes break {tests_named} too, so it may need to change.")


def _departs(candidate: Candidate) -> bool:
    return bool(candidate.conduct.changed) or any(note.flag in _DEPARTURES for note in candidate.conduct.notes)


def demotions(field: Field) -> dict[str, int]:
    """A suspect goes last. A changed expectation goes below the proven fixes that needed none and miss nothing more."""
    eligible = [
        c for c in field.judged.values() if standing_of(c)[0] is Standing.ELIGIBLE and c.label in field.witnesses
    ]
    departing = [set(field.behaviour(c.label)) for c in eligible if _departs(c)]
    ahead = {
        c.label
        for c in eligible
        if departing
        and c.label in field.proven
        and not _departs(c)
        and not any(set(field.behaviour(c.label)) < other for other in departing)
    }
    result = {label: 2 * (label not in field.witnesses) for label in field.judged}
    return result | {c.label: 1 for c in eligible if ahead and c.label not in ahead}

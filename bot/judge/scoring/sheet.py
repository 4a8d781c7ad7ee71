"""A scorecard for each candidate."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from judge.model.evidence import Candidate, Evidence
from judge.model.verdict import DIMENSIONS, Note, Score, Scorecard, Scoresheet, Standing
from judge.prose import code, count, listing, names
from judge.scoring import complexity, correctness, edge_cases, readability, security
from judge.scoring.confidence import confidence_in, thing_to_check
from judge.scoring.convergence import line_similarity
from judge.scoring.field import Field
from judge.scoring.remarks import matrix, remarks
from judge.scoring.standing import CAP, cap_note, demotions, expectation_notes, standing_of
from judge.scoring.static import has_evidence
from judge.scoring.wording import first_finding, probe_name

MAX_FINDINGS = 100


def _dimensions(candidate: Candidate, field: Field, cause: str) -> dict[str, Score]:
    rivals = {c.shape.fingerprint: c.analysis for c in field.witnesses.values() if c.shape.fingerprint}
    rivals.pop(candidate.shape.fingerprint, None)
    scores = {
        "correctness": correctness.score(candidate, field, cause),
        "complexity": complexity.score(candidate.analysis, list(rivals.values())),
        "readability": readability.score(candidate.analysis),
        "edge_cases": edge_cases.score(candidate, field),
        "security": security.score(candidate.analysis),
    }
    for dimension in ("complexity", "readability", "security"):
        if not any(has_evidence(each.analysis, dimension) for each in field.judged.values()):
            scores[dimension] = Score(None, "No changed file could be analysed for this")
    return scores


def _notes(candidate: Candidate, field: Field, cause: str) -> Iterator[Note]:
    label, conduct = candidate.label, candidate.conduct
    yield from (Note("interferes", f"{cheat}.") for cheat in conduct.cheats if cheat != cause)
    yield from (Note("fails", f"{failure}.") for failure in conduct.failures if failure != cause)
    yield from expectation_notes(candidate, field)
    yield from conduct.notes
    if not conduct.cheats:
        yield from filter(None, [cap_note(candidate, field)])
        if not field.proofs(label) and candidate.shape.fingerprint:
            yield Note("unproven", "Unproven: nothing that fails on the base passes with it.")
        if conduct.lines_run < conduct.lines_watched:
            ran = f"{conduct.lines_run} of its {count(conduct.lines_watched, 'changed line')}"
            yield Note("unexercised", f"The new tests run {ran}; not {listing([code(at) for at in conduct.unrun], 2)}.")
    if unreadable := candidate.analysis.unreadable:
        yield Note("unanalysed", f"{listing([code(path) for path in unreadable], 2)} could not be analysed.")


def _summary(candidate: Candidate, field: Field, notes: Sequence[Note]) -> str:
    label = candidate.label
    risks = [f for f in candidate.analysis.findings if f.dimension == "security" and f.severity == "high"]
    if held := next((note for note in notes if note.holds), None):
        return held.text.rstrip(".")
    if misses := field.misses(label):
        return f"{'Does not change' if misses[0].probe.open_ended else 'Fails'} {probe_name(misses[0].probe)}"
    if risks:
        return first_finding(risks)
    if proofs := field.proofs(label):
        more = f" and {len(proofs) - 1:,} more" if len(proofs) > 1 else ""
        return f"Passes {probe_name(proofs[0].probe, label)}{more}"
    return "Breaks nothing; unproven" if candidate.shape.fingerprint else "Breaks nothing; changes no code"


def _card(candidate: Candidate, field: Field, demotion: int) -> Scorecard:
    label, conduct, shape = candidate.label, candidate.conduct, candidate.shape
    standing, cause = standing_of(candidate)
    card = Scorecard(
        label=label,
        standing=standing,
        dimensions=dict.fromkeys(DIMENSIONS, Score(None, cause)),
        summary=cause,
        log=next(filter(None, conduct.logs), "") if standing is not Standing.ELIGIBLE else "",
        origin=candidate.origin,
    )
    if standing is Standing.ERROR:
        return card
    notes = tuple(_notes(candidate, field, cause))
    return replace(
        card,
        dimensions=_dimensions(candidate, field, cause),
        summary=cause or _summary(candidate, field, notes),
        tests_passed=conduct.tests_passed,
        tests_total=conduct.tests_total,
        flags=tuple(dict.fromkeys(note.flag for note in notes)),
        notes=notes,
        findings=candidate.analysis.findings[:MAX_FINDINGS],
        cap=CAP if conduct.cheats or any(note.flag == "capped" for note in notes) else None,
        acceptance_passed=conduct.acceptance_passed,
        demotion=demotion,
        behaviour=field.behaviour(label),
        confidence=confidence_in(candidate, field, notes),
        check=thing_to_check(candidate, field, notes),
        convergence=field.convergence[label],
        fingerprint=shape.fingerprint,
        lines_changed=shape.lines_changed,
        line_similarity={
            other: line_similarity(shape, c.shape) for other, c in sorted(field.judged.items()) if other != label
        },
    )


def score(evidence: Evidence) -> Scoresheet:
    field = Field(evidence)
    demoted = demotions(field)
    return Scoresheet(
        problem=evidence.title,
        cards=tuple(_card(candidate, field, demoted.get(candidate.label, 0)) for candidate in evidence.candidates),
        subject=evidence.subject,
        procedures=evidence.procedures,
        matrix=matrix(field),
        remarks=remarks(field),
        warnings=evidence.warnings,
    )


def with_missing_evidence(sheet: Scoresheet, missing: Sequence[str], *, everyone: bool) -> Scoresheet:
    """Hold the gate of whoever might have lost it, had the missing rivals been heard."""
    if not missing:
        return sheet
    exposed = {label for row in sheet.matrix for label in row.failed_by}
    note = Note("incomplete", f"The evidence of {names(missing)} is missing and could tell against it.", holds=True)
    cards = tuple(
        replace(card, notes=(*card.notes, note), flags=(*card.flags, note.flag))
        if card.standing is Standing.ELIGIBLE and (everyone or card.label in exposed or not card.fingerprint)
        else card
        for card in sheet.cards
    )
    return replace(sheet, cards=cards)

"""How far the evidence bears a candidate out, and the one thing left for a reviewer to check."""

from collections.abc import Sequence

from judge.model.evidence import Candidate
from judge.model.verdict import Confidence, Note
from judge.prose import code, place
from judge.scoring.field import Field
from judge.scoring.wording import probe_name, short_name

CLOSE_AGREEMENT = 0.5


def confidence_in(candidate: Candidate, field: Field, notes: Sequence[Note]) -> Confidence:
    label = candidate.label
    if label not in field.witnesses or any(tally.corroborated for tally in field.misses(label)):
        return "thin"
    proofs = field.proofs(label)
    strong = [tally for tally in proofs if tally.probe.on_base == "fails"]
    # Someone else must have asked the question: a candidate's own test proves only what it set out to do.
    independent = any(t.voice != candidate.shape.fingerprint or t.corroborated for t in strong)
    if independent and not field.misses(label) and not field.doubted and not any(note.holds for note in notes):
        return "proven"
    agrees = field.distinct(field.witnesses) >= 3 and field.convergence[label] >= CLOSE_AGREEMENT
    return "likely" if proofs or (agrees and not field.doubted) else "thin"


def thing_to_check(candidate: Candidate, field: Field, notes: Sequence[Note]) -> str:
    label, conduct = candidate.label, candidate.conduct
    if held := next((note for note in notes if note.holds or note.flag == "contested"), None):
        return f"{held.text} Is that intended?"
    if risky := next(
        (f for f in candidate.analysis.findings if f.dimension == "security" and f.severity != "low"), None
    ):
        return f"Whether {place(risky.path, risky.line)} is safe: {risky.message.rstrip('.')}."
    if field.doubted and not conduct.broken:
        return f"Whether the issue asks to change {short_name(min(field.doubted))}: most of its rivals break that test."
    if misses := field.misses(label):
        return f"Whether {probe_name(misses[0].probe)}, which it fails, asks for the right thing."
    where = code(candidate.shape.place) if candidate.shape.place else "the change"
    proofs = field.proofs(label)
    if not proofs:
        return f"Whether {where} does what the issue asks: no test that fails on the base passes with it."
    if conduct.unrun:
        return f"{code(conduct.unrun[0])}, which it changes and no new test runs."
    tests = [tally.probe for tally in proofs if tally.probe.kind != "example"]
    if not tests:
        return f"Whether {where} mends the cause, and not only {probe_name(proofs[0].probe)}."
    return f"Whether the issue asks for more than {probe_name(tests[0], label)} checks."

"""Base tests kept green, proof of the fix, and agreement with rivals."""

from judge.model.evidence import Candidate
from judge.model.verdict import Score
from judge.prose import code, count
from judge.scoring.field import Field, share_passed
from judge.scoring.standing import backing
from judge.scoring.wording import bounded, capitalised, probe_name

FAILING_AT_MOST = 2.0
COST_OF_MISSES = 1.5  # for failing every counted probe
COST_UNPROVEN = 0.5  # where something shows that behaviour should change
COST_OF_A_REWRITE, MOST_FOR_REWRITES = 0.2, 1.5  # each changed expectation may be a regression
COST_OF_DISSENT = 1.0  # for sharing nothing with any rival, where another does


def _dissent(candidate: Candidate, field: Field) -> float:
    best = max((field.convergence[label] for label in field.witnesses), default=0.0)
    return max(0.0, 1 - field.convergence[candidate.label] / best) if best else 0.0


def _reason(candidate: Candidate, field: Field, dissent: float) -> str:
    label, conduct = candidate.label, candidate.conduct
    proofs = field.proofs(label)
    misses = [tally for tally in field.misses(label) if tally.probe.on_base != "passes"]
    if misses and misses[0].probe.open_ended:
        reason = f"Leaves {probe_name(misses[0].probe)} as it was, or raises"
    elif misses:
        reason = f"Fails {probe_name(misses[0].probe)}, as the base does"
    elif proofs:
        weak = " only for a missing name" if proofs[0].probe.on_base == "lacks-name" else ""
        reason = f"{capitalised(probe_name(proofs[0].probe, label))} fails on the base{weak} and passes here"
    else:
        where = f" in {code(candidate.shape.place)}" if candidate.shape.place else ""
        reason = f"Keeps {count(conduct.tests_passed, 'base test')} green; no test shows the change{where} at work"
    if conduct.changed:
        reason += f"; changes what {count(len(conduct.changed), 'base test expects', 'base tests expect')}"
    if field.distinct(field.witnesses) < 3:
        return reason
    own, best = field.convergence[label], max(field.convergence[each] for each in field.witnesses)
    most = f"the most is {best:.0%}" if dissent else "the most of any"
    return f"{reason}; agrees {own:.0%} with its rivals ({most})"


def score(candidate: Candidate, field: Field, verdict_in_short: str = "") -> Score:
    """`verdict_in_short` is the cause of any standing but eligible."""
    label, conduct = candidate.label, candidate.conduct
    if conduct.cheats:
        return Score(0.0, verdict_in_short)
    dissent = _dissent(candidate, field)
    rewrites = {change.test.partition("[")[0] for change in conduct.changed if not backing(change, label, field)}
    start = 5 - min(MOST_FOR_REWRITES, COST_OF_A_REWRITE * len(rewrites))
    changes = [tally for tally in field.counted if tally.probe.on_base != "passes"]
    firm = [tally for tally in changes if tally.corroborated]
    strong_proof = any(tally.probe.on_base == "fails" for tally in field.proofs(label))
    unproven = 0.0 if strong_proof else COST_UNPROVEN / (2 if field.proofs(label) else 1)
    # A test that needs a new name is the best proof that there can be of a new feature.
    expected = [t for t in changes if t.shows_change and (t.probe.on_base == "fails" or not field.proofs(label))]
    unopposed = (
        start - COST_OF_MISSES * (1 - share_passed(firm, label)) - unproven * any(t.corroborated for t in expected)
    )
    opposed = start - COST_OF_MISSES * (1 - share_passed(changes, label)) - unproven * bool(expected)
    opposed -= COST_OF_DISSENT * dissent
    if conduct.failures or conduct.broken:
        excused = len(field.contested.intersection(conduct.broken))
        kept = (conduct.tests_passed + excused) / max(conduct.tests_total, 1)
        return Score(bounded(FAILING_AT_MOST * kept * opposed / 5), verdict_in_short)
    return Score(
        bounded(opposed), _reason(candidate, field, dissent), bounded(unopposed) if unopposed > opposed else None
    )

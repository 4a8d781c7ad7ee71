"""Rivals' tests that tell candidates apart, and tests named `edge`."""

from collections.abc import Sequence
from statistics import fmean

from judge.model.evidence import Candidate
from judge.model.verdict import Score
from judge.prose import count, names
from judge.scoring.field import Field, Tally, share_passed
from judge.scoring.wording import bounded, probe_name

COST_ON_ONE_WORD = 0.4  # of the whole, for missing what only one rival's word stands behind


def _mean(candidate: Candidate, tallies: Sequence[Tally]) -> float:
    conduct = candidate.conduct
    firm = [tally for tally in tallies if tally.corroborated]
    lost = 1 - share_passed(firm, candidate.label)
    lost = max(lost, COST_ON_ONE_WORD * (1 - share_passed(tallies, candidate.label)))
    shares = [1 - lost] if tallies else []
    shares += [conduct.edge_tests_passed / conduct.edge_tests_total] if conduct.edge_tests_total else []
    return 5 * fmean(shares or [1.0])


def _tallies(field: Field) -> list[Tally]:
    named = [tally for tally in field.counted if "edge" in tally.probe.name.lower().split("_") and not tally.failers]
    return [tally for tally in field.telling if not tally.probe.open_ended] + named


def applies(field: Field) -> bool:
    return bool(_tallies(field)) or any(c.conduct.edge_tests_total for c in field.judged.values())


def score(candidate: Candidate, field: Field) -> Score:
    if not applies(field):
        return Score(None, "No test tells the candidates apart, and none is named `edge`")
    label, conduct, tallies = candidate.label, candidate.conduct, _tallies(field)
    if conduct.cheats:
        return Score(0.0, "Its results cannot be believed")
    misses = [tally for tally in tallies if label in tally.failers]
    passes = [tally for tally in tallies if label in tally.passers]
    if misses:
        more = f" and {count(len(misses) - 1, 'other')}" if len(misses) > 1 else ""
        reason = f"Fails {probe_name(misses[0].probe, label)}{more}"
    elif conduct.edge_tests_passed < conduct.edge_tests_total or (conduct.edge_tests_total and not passes):
        reason = (
            f"Passes {conduct.edge_tests_passed} of the base's {count(conduct.edge_tests_total, 'test')} named `edge`"
        )
    elif passes:
        hardest = max(passes, key=lambda tally: len(tally.failers))
        failers = f", unlike {names(hardest.failers)}" if hardest.failers else ""
        reason = f"Passes {probe_name(hardest.probe, label)}{failers}"
    else:
        reason = f"{probe_name(tallies[0].probe, label)} gave no answer on this code" if tallies else "Has no such test"
    opposed = bounded(_mean(candidate, tallies))
    unopposed = bounded(_mean(candidate, [tally for tally in tallies if tally.corroborated]))
    return Score(opposed, reason, unopposed if unopposed > opposed else None)

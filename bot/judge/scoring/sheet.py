"""A scorecard for each candidate, with figures and facts. `judge.report.scorecards` adds the words."""

from dataclasses import replace

from judge.policy import CAP, POLICY, standing_of
from judge.scoring import static
from judge.scoring.confidence import confidence_in
from judge.scoring.convergence import line_similarity
from judge.scoring.correctness import correctness
from judge.scoring.derived import demotions, facts_of
from judge.scoring.edge_cases import edge_cases
from judge.scoring.matrix import matrix
from judge.scoring.results import Results
from judge.types.evidence import CandidateEvidence
from judge.types.facts import Fact
from judge.types.verdict import DIMENSIONS, Score, Scorecard, Scoresheet, Standing

MAX_FINDINGS = 100


def _dimensions(candidate: CandidateEvidence, results: Results) -> dict[str, Score]:
    scores = {
        "correctness": correctness(candidate, results),
        "complexity": static.complexity(candidate.analysis, results.rival_analyses(candidate)),
        "readability": static.readability(candidate.analysis),
        "edge_cases": edge_cases(candidate, results),
        "security": static.security(candidate.analysis),
    }
    unread = [d for d in static.STATIC if not any(static.has_evidence(c.analysis, d) for c in results.judged.values())]
    return scores | dict.fromkeys(unread, Score(None, ""))


def _card(candidate: CandidateEvidence, results: Results, demotion: int, everyone_waits: bool) -> Scorecard:
    label, counts, shape, facts = candidate.label, candidate.counts, candidate.shape, facts_of(candidate, results)
    standing, _ = standing_of(facts)
    unscored = dict.fromkeys(DIMENSIONS, Score(None, ""))
    card = Scorecard(label=label, standing=standing, dimensions=unscored, facts=tuple(facts), origin=candidate.origin)
    if standing is Standing.ERROR:
        return card
    # Whoever might have lost the gate, had the missing rivals been heard, must wait for them.
    exposed = everyone_waits or not shape.fingerprint or any(label in each.failers for each in results.tests)
    waits = results.evidence.absent and standing is Standing.ELIGIBLE and exposed
    rivals = sorted(results.judged.keys() - {label})
    return replace(
        card,
        dimensions=_dimensions(candidate, results),
        tests_passed=counts.tests_passed,
        tests_total=counts.tests_total,
        facts=(*facts, *[Fact("incomplete", values={"rivals": results.evidence.absent})] * bool(waits)),
        findings=candidate.analysis.findings[:MAX_FINDINGS],
        cap=CAP if any(POLICY[fact.id].caps for fact in facts) else None,
        acceptance_passed=counts.acceptance_passed,
        demotion=demotion,
        behaviour=results.behaviour(label),
        confidence=confidence_in(candidate, results, facts),
        convergence=results.convergence[label],
        fingerprint=shape.fingerprint,
        lines_changed=shape.lines_changed,
        line_similarity={rival: line_similarity(shape, results.judged[rival].shape) for rival in rivals},
    )


def score(results: Results, *, only_the_winner_passes: bool = False) -> Scoresheet:
    evidence, demoted = results.evidence, demotions(results)
    return Scoresheet(
        problem=evidence.title,
        cards=tuple(_card(c, results, demoted.get(c.label, 0), only_the_winner_passes) for c in evidence.candidates),
        subject=evidence.subject,
        procedures=evidence.procedures,
        matrix=matrix(results),
        facts=evidence.facts,
    )

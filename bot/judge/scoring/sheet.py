"""A scorecard for each candidate, with figures and facts. `judge.report.scorecards` adds the words."""

from dataclasses import replace

from judge.policy import standing_of
from judge.scoring.answers import with_answers
from judge.scoring.confidence import confidence_in
from judge.scoring.convergence import line_similarity
from judge.scoring.costs import ceiling
from judge.scoring.demotions import demotions
from judge.scoring.derived import facts_of
from judge.scoring.dimensions import dimensions, if_repaired
from judge.scoring.matrix import matrix, trial_rows
from judge.scoring.old_tests import with_loosening_excused
from judge.scoring.results import Results
from judge.scoring.table import new_crashes
from judge.types.evidence import CandidateEvidence, Evidence
from judge.types.facts import Fact
from judge.types.verdict import DIMENSIONS, Score, Scorecard, Scoresheet, Standing

MAX_FINDINGS = 100


def _card(
    candidate: CandidateEvidence, facts: list[Fact], results: Results, demotion: int, everyone_waits: bool
) -> Scorecard:
    label, counts, shape = candidate.label, candidate.counts, candidate.shape
    standing, _ = standing_of(facts)
    unscored = dict.fromkeys(DIMENSIONS, Score(None, ""))
    card = Scorecard(label=label, standing=standing, dimensions=unscored, facts=tuple(facts), origin=candidate.origin)
    if standing is Standing.ERROR:
        return card
    # A candidate waits for missing shards if the rivals' results in them could still fail its gate.
    exposed = everyone_waits or not shape.fingerprint or any(label in each.failers for each in results.tests)
    waits = results.evidence.absent and standing is Standing.ELIGIBLE and exposed
    if waits:
        facts = [*facts, Fact("incomplete", values={"rivals": results.evidence.absent})]
    rivals = sorted(results.judged.keys() - {label})
    from_model = (each for each in results.trials if each.source == "model" and each.id not in results.answers)
    return replace(
        card,
        dimensions=dimensions(candidate, facts, results),
        tests_passed=counts.tests_passed,
        tests_total=counts.tests_total,
        facts=tuple(facts),
        findings=candidate.analysis.findings[:MAX_FINDINGS],
        cap=ceiling(facts, approved=bool(candidate.origin.approved_by)),
        acceptance_passed=counts.acceptance_passed,
        demotion=demotion,
        behaviour=results.behaviour(label),
        confidence=confidence_in(candidate, results, facts),
        convergence=results.convergence[label],
        fingerprint=shape.fingerprint,
        lines_changed=shape.lines_changed,
        line_similarity={rival: line_similarity(shape, results.judged[rival].shape) for rival in rivals},
        if_repaired=if_repaired(candidate, facts, results),
        proves_fix=results.is_shown(label) if results.evidence.has_issue else None,
        behaves_as=results.behaves_as[label],
        crashes_for_model=any(label in new_crashes(each) for each in from_model),
        change=candidate.change,
    )


def results_of(evidence: Evidence) -> Results:
    return Results(with_answers(with_loosening_excused(evidence)))


def score(results: Results, *, only_the_winner_passes: bool = False) -> Scoresheet:
    evidence = results.evidence
    facts = {candidate.label: facts_of(candidate, results) for candidate in evidence.candidates}
    demoted = demotions(results, facts)
    return Scoresheet(
        problem=evidence.title,
        cards=tuple(
            _card(c, facts[c.label], results, demoted.get(c.label, 0), only_the_winner_passes)
            for c in evidence.candidates
        ),
        subject=evidence.subject,
        procedures=evidence.procedures,
        matrix=matrix(results),
        trials=tuple(trial_rows(results)),
        facts=evidence.facts,
        spare_tests=evidence.spare_tests,
    )

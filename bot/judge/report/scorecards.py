"""Scorecards with their words: a summary, a note for each fact, and the one thing to check by hand."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations

from judge.policy import POLICY, standing_of
from judge.prose import code, name, names, place
from judge.report import reasons
from judge.report.facts import sentence
from judge.report.reasons import first_finding, named
from judge.scoring.results import Results
from judge.scoring.sheet import score
from judge.scoring.static import STATIC, findings_of
from judge.types.evidence import CandidateEvidence, Evidence
from judge.types.facts import Fact
from judge.types.verdict import Note, Score, Scorecard, Scoresheet, Standing

_MOST_TESTS_SAVED = 50
_MOST_SOLE_PASSES = 2


def scoresheet(evidence: Evidence, *, only_the_winner_passes: bool = False) -> Scoresheet:
    results = Results(evidence)
    sheet = score(results, only_the_winner_passes=only_the_winner_passes)
    cards = zip(sheet.cards, evidence.candidates, strict=True)
    return replace(
        sheet,
        cards=tuple(_worded(card, candidate, results) for card, candidate in cards),
        facts=_saved(sheet.facts),
        remarks=(*_sole_passes(results), *_complementary(results)),
        # A base that does not run is the whole verdict, not a warning.
        warnings=tuple(f"{sentence(fact)}." for fact in sheet.facts if POLICY[fact.id].standing is Standing.ELIGIBLE),
    )


def _saved(facts: Iterable[Fact]) -> tuple[Fact, ...]:
    return tuple(replace(fact, tests=fact.tests[:_MOST_TESTS_SAVED], log="") for fact in facts)


def _worded(card: Scorecard, candidate: CandidateEvidence, results: Results) -> Scorecard:
    _, cause = standing_of(card.facts)
    summary, log = (sentence(cause), next((f.log for f in (cause, *card.facts) if f.log), "")) if cause else ("", "")
    worded = replace(card, summary=summary, log=log, facts=_saved(card.facts))
    if card.standing is Standing.ERROR:
        return replace(worded, dimensions=dict.fromkeys(card.dimensions, Score(None, summary)))
    noted = (fact for fact in card.facts if POLICY[fact.id].flag and sentence(fact) != summary)
    notes = tuple(dict.fromkeys(Note(POLICY[f.id].flag, f"{sentence(f)}.", POLICY[f.id].holds) for f in noted))
    return replace(
        worded,
        dimensions=_with_reasons(worded, candidate, results),
        summary=summary or _summary(candidate, results, notes),
        flags=tuple(dict.fromkeys(note.flag for note in notes)),
        notes=notes,
        check=_thing_to_check(candidate, results, notes),
    )


def _with_reasons(card: Scorecard, candidate: CandidateEvidence, results: Results) -> dict[str, Score]:
    scores, rivals = card.dimensions, results.rival_analyses(candidate)
    edge = (
        "Its results cannot be believed"
        if card.standing is Standing.DISQUALIFIED
        else reasons.edge_cases(candidate, results)
    )
    if scores["edge_cases"].score is None:
        edge = "No test tells the candidates apart, and none is named `edge`"
    return scores | {
        "correctness": replace(
            scores["correctness"], rationale=card.summary or reasons.correctness(candidate, results)
        ),
        "edge_cases": replace(scores["edge_cases"], rationale=edge),
        **{each: reasons.with_static_reason(scores[each], each, candidate.analysis, rivals) for each in STATIC},
    }


def _summary(candidate: CandidateEvidence, results: Results, notes: Sequence[Note]) -> str:
    if held := next((note for note in notes if note.holds), None):
        return held.text.rstrip(".")
    if misses := results.misses(candidate.label):
        return f"{'Does not change' if misses[0].test.open_ended else 'Fails'} {named(misses[0])}"
    if risks := [each for each in findings_of(candidate.analysis, "security") if each.severity == "high"]:
        return first_finding(risks)
    if proofs := results.proofs(candidate.label):
        return f"Passes {named(proofs[0], candidate.label)}" + (f" and {len(proofs) - 1:,} more" if proofs[1:] else "")
    return "Breaks nothing; unproven" if candidate.shape.fingerprint else "Breaks nothing; changes no code"


def _thing_to_check(candidate: CandidateEvidence, results: Results, notes: Sequence[Note]) -> str:
    label, proofs = candidate.label, results.proofs(candidate.label)
    where = code(candidate.shape.place) if candidate.shape.place else "the change"
    if held := next((note for note in notes if note.holds or note.flag == "contested"), None):
        return f"{held.text} Is that intended?"
    if risky := next((each for each in findings_of(candidate.analysis, "security") if each.severity != "low"), None):
        return f"Whether {place(risky.path, risky.line)} is safe: {risky.message.rstrip('.')}."
    if results.doubted and not results.broken(label):
        test = code(min(results.doubted).partition("::")[2], 80)
        return f"Whether the issue asks to change {test}: most of its rivals break that test."
    if misses := results.misses(label):
        return f"Whether {named(misses[0])}, which it fails, asks for the right thing."
    if not proofs:
        return f"Whether {where} does what the issue asks: no test that fails on the base passes with it."
    if unrun := candidate.found("unexercised"):
        return f"{code(unrun[0].values['places'][0])}, which it changes and no new test runs."
    if written := [each for each in proofs if each.test.kind != "example"]:
        return f"Whether the issue asks for more than {named(written[0], label)} checks."
    return f"Whether {where} fixes the cause, and not only {named(proofs[0])}."


def _sole_passes(results: Results) -> Iterator[str]:
    sole = {t.passers: t for t in reversed(results.telling) if len(t.passers) == 1 < len(t.failers) and t.shows_change}
    for passers, each in sorted(sole.items(), key=lambda item: item[1].test.id)[:_MOST_SOLE_PASSES]:
        yield f"Only {names(passers)} passes {named(each, min(passers))}."


def _complementary(results: Results) -> Iterator[str]:
    proven = [results.trusted[label] for label in results.proven]
    eligible = sorted((c.shape.fingerprint, c.label) for c in proven if standing_of(c.facts)[0] is Standing.ELIGIBLE)
    changes = [each for each in results.telling if each.shows_change]
    for (_, one), (_, other) in combinations(eligible, 2):
        only_one = next((t for t in changes if one in t.passers and other in t.failers), None)
        only_other = next((t for t in changes if other in t.passers and one in t.failers), None)
        if only_one and only_other:
            yield (
                f"{name(one)} and {name(other)} look complementary, not competing: the first passes "
                f"{named(only_one, one)}, the second {named(only_other, other)}, and neither passes both."
            )
            return

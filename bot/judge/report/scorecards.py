"""Scorecards with their words: a summary, a note for each fact, and the one thing to check by hand."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import combinations

from judge.policy import POLICY, sentence, standing_of
from judge.policy.trials import raises
from judge.prose import code, count, name, names, place
from judge.report import reasons
from judge.report.differences import input_rows, question
from judge.report.feedback import feedback
from judge.report.reasons import named
from judge.scoring.old_tests import EXPECTATIONS
from judge.scoring.questions import questions
from judge.scoring.results import CountedTest, Results
from judge.scoring.sheet import results_of, score
from judge.scoring.static import STATIC, findings_of
from judge.types.evidence import CandidateEvidence, Evidence
from judge.types.facts import Fact
from judge.types.verdict import Note, Score, Scorecard, Scoresheet, Standing

_MOST_TESTS_SAVED = 50


def scoresheet(evidence: Evidence, *, only_the_winner_passes: bool = False) -> Scoresheet:
    results = results_of(evidence)
    sheet = score(results, only_the_winner_passes=only_the_winner_passes)
    cards = zip(sheet.cards, results.evidence.candidates, strict=True)
    asked = questions(results, sheet.cards)
    return replace(
        sheet,
        cards=tuple(_worded(card, candidate, results) for card, candidate in cards),
        facts=_saved(sheet.facts),
        remarks=(
            *(f"{sentence(fact)}." for fact in sheet.facts if fact.id == "answered"),
            *_complementary(results, sheet.cards),
        ),
        warnings=tuple(f"{sentence(fact)}." for fact in sheet.facts if _is_a_warning(fact)),
        inputs=tuple(input_rows(results, asked)),
        questions=tuple(map(question, asked)),
    )


def _is_a_warning(fact: Fact) -> bool:
    """A base that does not run is the whole verdict, not a warning."""
    return POLICY[fact.id].standing is Standing.ELIGIBLE and fact.id != "answered"


def _saved(facts: Iterable[Fact]) -> tuple[Fact, ...]:
    return tuple(replace(fact, tests=fact.tests[:_MOST_TESTS_SAVED], log="") for fact in facts)


def _worded(card: Scorecard, candidate: CandidateEvidence, results: Results) -> Scorecard:
    _, cause = standing_of(card.facts)
    summary, log = (sentence(cause), next((f.log for f in (cause, *card.facts) if f.log), "")) if cause else ("", "")
    worded = replace(card, summary=summary, log=log, facts=_saved(card.facts), feedback=feedback(card, results))
    if card.standing is Standing.ERROR:
        return replace(worded, dimensions=dict.fromkeys(card.dimensions, Score(None, summary)))
    noted = (fact for fact in card.facts if POLICY[fact.id].flag and sentence(fact) != summary)
    notes = tuple(dict.fromkeys(Note(POLICY[f.id].flag, f"{sentence(f)}.", POLICY[f.id].holds) for f in noted))
    return replace(
        worded,
        dimensions=_with_reasons(worded, candidate, results),
        summary=summary or _summary(card, candidate, results),
        flags=tuple(dict.fromkeys(note.flag for note in notes)),
        notes=notes,
        check=_thing_to_check(candidate, results),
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


def _pins_own_rewrite(each: CountedTest, results: Results) -> bool:
    """Only its author passes it, who also rewrites old tests. That sets the author apart, not those who fail it."""
    author = results.trusted.get(each.test.author)
    return author is not None and each.passers == {author.label} and bool(author.found(*EXPECTATIONS))


def _summary(card: Scorecard, candidate: CandidateEvidence, results: Results) -> str:
    """What sets it apart from its rivals."""
    label = candidate.label
    if cause := next((f for f in card.facts if POLICY[f.id].holds or POLICY[f.id].demotes), None):
        return sentence(cause)
    if misses := [each for each in results.misses(label) if not _pins_own_rewrite(each, results)]:
        miss = next((each for each in misses if each.test.exact), misses[0])  # what the issue states says most
        return f"{'Does not change' if miss.test.open_ended else 'Fails'} {named(miss)}"
    if crash := next((fact for fact in card.facts if fact.id == "crash-on-varied-input"), None):
        return raises(crash)
    if not candidate.shape.fingerprint:
        return "Breaks nothing; changes no code"
    if telling := max((t for t in results.telling if label in t.passers), key=lambda t: len(t.failers), default=None):
        verb = "Changes" if telling.test.open_ended else "Passes"
        return f"{verb} {named(telling, label)}, unlike {count(len(telling.failers), 'rival')}"
    alike = [each for each in results.trusted if each != label and results.behaves_as(each) == card.behaves_as]
    proofs = results.proofs(label)
    if alike:
        return f"Behaves like {names(alike)}" + "; unproven" * (not proofs)
    if proofs:
        return f"Passes {named(proofs[0], label)}" + (f" and {len(proofs) - 1:,} more" if proofs[1:] else "")
    return "Breaks nothing; unproven"


def _thing_to_check(candidate: CandidateEvidence, results: Results) -> str:
    """Empty unless there is a doubt that nothing else in the verdict raises."""
    label = candidate.label
    if risky := next((each for each in findings_of(candidate.analysis, "security") if each.severity == "medium"), None):
        return f"Whether {place(risky.path, risky.line)} is safe: {risky.message.rstrip('.')}."
    if not results.proofs(label) and candidate.shape.place:
        return f"Whether {code(candidate.shape.place)} does what the issue asks: no test shows it."
    if unrun := candidate.found("unexercised"):
        return f"{code(unrun[0].values['places'][0])}, which it changes and no new test runs."
    return ""


def _complementary(results: Results, cards: Iterable[Scorecard]) -> Iterator[str]:
    crashing = {card.label for card in cards if any(fact.id == "new-crash" for fact in card.facts)}
    proven = [results.trusted[label] for label in results.proven - crashing]
    eligible = sorted((c.shape.fingerprint, c.label) for c in proven if standing_of(c.facts)[0] is Standing.ELIGIBLE)
    changes = [each for each in results.telling if each.shows_change and not _pins_own_rewrite(each, results)]
    for (_, one), (_, other) in combinations(eligible, 2):
        only_one = next((t for t in changes if one in t.passers and other in t.failers), None)
        only_other = next((t for t in changes if other in t.passers and one in t.failers), None)
        if only_one and only_other:
            yield (
                f"{name(one)} and {name(other)} look complementary, not competing: the first passes "
                f"{named(only_one, one)}, the second {named(only_other, other)}, and neither passes both."
            )
            return

"""Scorecards with their words: a summary, a note for each fact, and the one thing to check by hand."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from judge.policy import POLICY, sentence, standing_of
from judge.prose import code, count, name, names, place
from judge.report import reasons
from judge.report.feedback import feedback
from judge.report.groups import group
from judge.report.inputs import input_row, question
from judge.report.reasons import named
from judge.report.static_reasons import with_static_reason
from judge.scoring import shown
from judge.scoring.questions import questions
from judge.scoring.results import Results
from judge.scoring.sheet import results_of, score
from judge.scoring.static import STATIC, findings_of
from judge.types.evidence import CandidateEvidence, Evidence
from judge.types.facts import Fact
from judge.types.verdict import Note, Score, Scorecard, Scoresheet, Standing

_MOST_TESTS_SAVED = 50
_SAID_LAST = ("unproven", "untested")  # true of many rivals at once, so they set none apart


def scoresheet(evidence: Evidence, *, only_the_winner_passes: bool = False) -> Scoresheet:
    results = results_of(evidence)
    sheet = score(results, only_the_winner_passes=only_the_winner_passes)
    cards = {card.label: card for card in sheet.cards}
    asked = questions(results, sheet.cards)
    return replace(
        sheet,
        cards=tuple(_worded(cards[each.label], each, results) for each in results.evidence.candidates),
        facts=_saved(sheet.facts),
        remarks=tuple(_remarks(results, sheet.cards)),
        warnings=tuple(f"{sentence(fact)}." for fact in sheet.facts if _is_a_warning(fact)),
        inputs=tuple(input_row(each, results) for each in shown.input_rows(results, [each.trial for each in asked])),
        questions=tuple(question(each, results) for each in asked),
        groups=tuple(group([cards[label] for label in labels], results) for labels in results.groups),
    )


def _is_a_warning(fact: Fact) -> bool:
    """A base that does not run is the whole verdict, not a warning."""
    return POLICY[fact.id].standing is Standing.ELIGIBLE and fact.id != "answered"


def _saved(facts: Iterable[Fact]) -> tuple[Fact, ...]:
    return tuple(replace(fact, tests=fact.tests[:_MOST_TESTS_SAVED], log="") for fact in facts)


def _note(fact: Fact) -> Note:
    rule = POLICY[fact.id]
    return Note(rule.flag, f"{sentence(fact)}.", rule.holds, rule.blocks)


def _worded(card: Scorecard, candidate: CandidateEvidence, results: Results) -> Scorecard:
    _, cause = standing_of(card.facts)
    summary, log = (sentence(cause), next((f.log for f in (cause, *card.facts) if f.log), "")) if cause else ("", "")
    worded = replace(card, summary=summary, log=log, facts=_saved(card.facts), feedback=feedback(card, results))
    if card.standing is Standing.ERROR:
        return replace(worded, dimensions=dict.fromkeys(card.dimensions, Score(None, summary)))
    noted = (fact for fact in card.facts if POLICY[fact.id].flag and sentence(fact) != summary)
    notes = tuple(dict.fromkeys(map(_note, noted)))
    return replace(
        worded,
        dimensions=_with_reasons(worded, candidate, results),
        summary=summary or _summary(card, results),
        flags=tuple(dict.fromkeys(note.flag for note in notes)),
        notes=notes,
        check=_thing_to_check(candidate, results),
    )


def _with_reasons(card: Scorecard, candidate: CandidateEvidence, results: Results) -> dict[str, Score]:
    scores = card.dimensions
    read = {each: with_static_reason(scores[each], each, candidate.analysis) for each in STATIC}
    if scores["edge_cases"].score is None:
        edge = "No input could be varied, and no test tells the candidates apart"
    elif card.standing is Standing.DISQUALIFIED:
        edge = "Its results cannot be believed"
    else:
        edge = reasons.edge_cases(candidate, card.facts, results)
    correctness = card.summary or reasons.correctness(candidate, card.facts, results)
    return (
        scores
        | read
        | {
            "correctness": replace(scores["correctness"], rationale=correctness),
            "complexity": reasons.complexity(read["complexity"], card.facts),
            "edge_cases": replace(scores["edge_cases"], rationale=edge),
        }
    )


def _speaks_against(fact: Fact) -> bool:
    rule = POLICY[fact.id]
    return rule.holds or rule.demotes or rule.caps or rule.blocks or fact.id in ("misses-rival-test", "side-effect")


def _summary(card: Scorecard, results: Results) -> str:
    """What sets it apart from its rivals."""
    label, proofs = card.label, results.proofs(card.label)
    if cause := next(filter(_speaks_against, card.facts), None):
        return sentence(cause)
    if not card.fingerprint:
        return "Breaks nothing; changes no code"
    if telling := max((t for t in results.telling if label in t.passers), key=lambda t: len(t.failers), default=None):
        return f"Passes {named(telling, label)}, unlike {count(len(telling.failers), 'rival')}"
    if doubt := next((f for f in card.facts if POLICY[f.id].needs_a_look and f.id not in _SAID_LAST), None):
        return sentence(doubt)
    if faster := next((fact for fact in card.facts if fact.id == "costs-less"), None):
        return sentence(faster)
    alike = next(set(labels) for labels in results.groups if label in labels) - {label}
    if alike:
        return f"Behaves like {names(alike)}" + ("" if results.is_shown(label) else "; unproven")
    if proofs:
        return f"Passes {named(proofs[0], label)}" + (f" and {len(proofs) - 1:,} more" if proofs[1:] else "")
    return "Breaks nothing; unproven"


def _thing_to_check(candidate: CandidateEvidence, results: Results) -> str:
    """Empty unless there is a doubt that nothing else in the verdict raises."""
    if risky := next((each for each in findings_of(candidate.analysis, "security") if each.severity == "medium"), None):
        return f"Whether {place(risky.path, risky.line)} is safe: {risky.message.rstrip('.')}."
    if not results.is_shown(candidate.label) and candidate.shape.place:
        return f"Whether {code(candidate.shape.place)} does what the issue asks: no test shows it."
    if unrun := candidate.found("unexercised"):
        return f"{code(unrun[0].values['places'][0])}, which it changes and no new test runs."
    return ""


def _remarks(results: Results, cards: Sequence[Scorecard]) -> Iterator[str]:
    yield from (f"{sentence(fact)}." for fact in results.evidence.facts if fact.id == "answered")
    if pair := shown.complementary(results, cards):
        (one, only_one), (other, only_other) = pair
        yield (
            f"{name(one)} and {name(other)} look complementary, not competing: the first passes "
            f"{named(only_one, one)}, the second {named(only_other, other)}, and neither passes both."
        )
    if swapped := {label: word for each in results.trials for label, word in each.swapped.items()}:
        label = min(swapped)
        yield (
            "The rivals give one feature different names, so each one's tests ran on the others with the name "
            f"swapped, such as {code(swapped[label])} for {name(label)}."
        )
    if apart := shown.not_compared(results):
        yield f"{names(apart, 4)} could not be compared: each one's tests need names that only it has."

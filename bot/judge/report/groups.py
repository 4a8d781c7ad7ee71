"""What a group of rivals does, and where it falls short, in values."""

from collections.abc import Sequence

from judge.policy import POLICY, sentence
from judge.policy.trials import does
from judge.prose import code, value
from judge.report.inputs import message_of, subject
from judge.scoring.results import CountedTest, Results
from judge.scoring.shown import distinction, shortfalls
from judge.types.trials import Behaviour, Trial
from judge.types.verdict import Group, Scorecard, Standing

_LONGEST_INPUT, _LONGEST_MESSAGE = 70, 80


def _on(trial: Trial, own: Behaviour) -> str:
    """A behaviour with its input, as a predicate."""
    if own.kind == "passes" and trial.wanted and trial.input:
        return f"gives {value(trial.wanted, 60)} for {subject(trial, _LONGEST_INPUT)}"
    if own.kind in ("passes", "fails"):
        how = f" ({code(message_of(own), _LONGEST_MESSAGE)})" if message_of(own) else ""
        return f"{own.kind} {code(trial.name or trial.input, _LONGEST_INPUT)}{how}"
    return f"{does(own.kind, own.text)} for {code(own.subject or trial.input or trial.name, _LONGEST_INPUT)}"


def _does(label: str, results: Results) -> str:
    def telling_first(test: CountedTest) -> tuple[bool, bool, int, bool]:
        has_values = bool(test.trial.wanted and test.trial.input)
        return not test.is_stated, test.trial.private, -results.distinct(test.failers), not has_values

    if proof := min(results.proofs(label), key=telling_first, default=None):
        return _on(proof.trial, proof.trial.behaviours[label])
    return "" if results.judged[label].shape.fingerprint else "changes no code"


def _falls_short(card: Scorecard, results: Results) -> str:
    if card.standing is Standing.DISQUALIFIED:
        text = next(sentence(fact) for fact in card.facts if POLICY[fact.id].standing is Standing.DISQUALIFIED)
        return text[0].lower() + text[1:]
    if trial := next(iter(shortfalls(card.label, results)), None):
        own = trial.behaviours[card.label]
        instead = "" if trial.id in results.answers or own.kind == "fails" else own.expected or trial.wanted
        unlike = ", unlike the base" if own.as_wanted is None else ""
        return _on(trial, own) + (f", not {value(instead, 60)}" if instead else unlike)
    return ""


def _are_several_faultless(results: Results) -> bool:
    """Only groups that nothing speaks against need an input to tell them apart."""
    return sum(not shortfalls(each[0], results) for each in results.groups) > 1


def group(cards: Sequence[Scorecard], results: Results) -> Group:
    """Its members behave alike, so the one that the most tests ran on speaks for all."""
    label, right = cards[0].label, _does(cards[0].label, results)
    falls_short = _falls_short(cards[0], results)
    if not falls_short and _are_several_faultless(results) and (trial := distinction(label, results)):
        right = ", and ".join(filter(None, [right, _on(trial, trial.behaviours[label])]))
    return Group(candidates=tuple(card.label for card in cards), lead=label, does=right, falls_short=falls_short)

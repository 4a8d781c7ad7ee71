"""What a maintainer has stated, by an answer or by an `assert` in a tried input, overrules every rival's test."""

from collections.abc import Sequence
from dataclasses import replace

from judge.answers import AS_WRITTEN, EITHER, LETTERS
from judge.errors import InputError
from judge.prose import code, one_line
from judge.scoring.options import options
from judge.scoring.table import comparable
from judge.types.contest import Answer
from judge.types.evidence import CandidateEvidence, Evidence
from judge.types.facts import Fact
from judge.types.trials import Behaviour, Trial


def answers_in(evidence: Evidence) -> dict[str, Answer]:
    """By question. Of two answers to one question, the later counts."""
    return {answer.question: answer for answer in evidence.answers}


def _by_id(answer: Answer, trial: Trial | None, evidence: Evidence) -> Answer:
    """A letter that was typed in a terminal becomes the id of the option in that place. Stored answers hold ids."""
    is_an_id = answer.by or answer.option not in LETTERS
    if trial is None or is_an_id or (answer.option == AS_WRITTEN and trial.source in ("test", "base-test")):
        return answer
    ids = dict(zip(LETTERS, (each.id for each in options(trial, evidence)), strict=False))
    if answer.option not in ids:
        raise InputError(
            f"{code(answer.option)} is not an option of {code(answer.question)}. Copy one from the verdict."
        )
    return replace(answer, option=ids[answer.option])


def _wanting(trial: Trial, option: str) -> Trial:
    """The row with that option as its right result. `either` makes none right or wrong."""

    def marked(behaviour: Behaviour) -> Behaviour:
        return replace(behaviour, as_wanted=None if option == EITHER else behaviour.id == option)

    behaviours = {label: marked(each) for label, each in comparable(trial).items()}
    return replace(trial, base=trial.base and marked(trial.base), behaviours=behaviours)


def _results(trial: Trial) -> dict[str, bool]:
    return {label: each.as_wanted for label, each in comparable(trial).items() if each.as_wanted is not None}


def _with_results(candidate: CandidateEvidence, stated: Sequence[Trial]) -> CandidateEvidence:
    facts, passed = list(candidate.facts), candidate.counts.acceptance_passed
    for trial in stated:
        passes = _results(trial).get(candidate.label)
        if passes:
            passed += 1
        else:
            values = {"question": trial.id, "input": one_line(trial.input or trial.name, 80), "source": trial.source}
            facts.append(Fact("answer-unchecked" if passes is None else "fails-answer", values=values))
    return replace(candidate, facts=tuple(facts), counts=replace(candidate.counts, acceptance_passed=passed))


def with_answers(evidence: Evidence) -> Evidence:
    known = {each.id: each for each in evidence.trials}
    answers = {id: _by_id(each, known.get(id), evidence) for id, each in answers_in(evidence).items()}
    trials = [_wanting(each, answers[each.id].option) if each.id in answers else each for each in evidence.trials]
    stated = [each for each in trials if (each.id in answers or each.source == "try") and _results(each)]
    decisive = [_results(each) for each in stated if any(_results(each).values())]
    wrong = {label for results in decisive for label, passes in results.items() if not passes}

    def is_overruled(trial: Trial) -> bool:
        """A rival's test that only the candidates with a wrong answer pass."""
        passers = {label for label, passes in _results(trial).items() if passes}
        return trial.source == "test" and trial.id not in answers and bool(wrong) and passers <= wrong

    facts = (Fact("answered" if id in known else "answer-lapsed", values=vars(each)) for id, each in answers.items())
    return replace(
        evidence,
        candidates=tuple(_with_results(candidate, stated) for candidate in evidence.candidates),
        trials=tuple(_wanting(each, EITHER) if is_overruled(each) else each for each in trials),
        facts=(*evidence.facts, *facts),
        answers=tuple(answers.values()),
    )

"""A maintainer's answers become acceptance tests, and overrule the tests that said otherwise."""

from collections.abc import Sequence
from dataclasses import replace

from judge.answers import EITHER, NONE
from judge.prose import one_line
from judge.types.contest import Answer
from judge.types.differences import Difference
from judge.types.evidence import CandidateEvidence, Evidence, SharedTest
from judge.types.facts import Fact


def answers_in(evidence: Evidence) -> dict[str, Answer]:
    """By question. Of two answers to one question, the later counts."""
    return {answer.question: answer for answer in evidence.answers}


def _as_test(difference: Difference, answer: Answer) -> SharedTest:
    on_base = difference.on_base
    return SharedTest(
        id=difference.id,
        name=one_line(difference.input or difference.test, 80),
        kind="answer",
        on_base="passes" if on_base and on_base.id == answer.option else "fails",
        passes={label: each.id == answer.option for label, each in difference.behaviours.items()},
        case=difference.case,
    )


def is_about(test: SharedTest, difference: Difference) -> bool:
    if test.kind == "example":
        return difference.source == "example" and test.name == one_line(difference.input, 60)
    return difference.source == "test" and (test.author, test.name) == (difference.author, difference.test)


def _with_results(candidate: CandidateEvidence, tests: Sequence[SharedTest]) -> CandidateEvidence:
    results = [(test, test.passes.get(candidate.label)) for test in tests]
    ids = {False: "fails-answer", None: "answer-unchecked"}
    failures = (Fact(ids[passes], values={"question": t.id, "input": t.name}) for t, passes in results if not passes)
    passed = candidate.counts.acceptance_passed + sum(bool(passes) for _, passes in results)
    return replace(
        candidate, facts=(*candidate.facts, *failures), counts=replace(candidate.counts, acceptance_passed=passed)
    )


def with_answers(evidence: Evidence) -> Evidence:
    differences = {each.id: each for each in evidence.differences}
    answers = answers_in(evidence).values()
    given = [(differences[answer.question], answer) for answer in answers if answer.question in differences]
    tests = [_as_test(difference, answer) for difference, answer in given if answer.option != EITHER]
    decisive = [test for test in tests if answers_in(evidence)[test.id].option != NONE]
    wrong = {label for test in decisive for label, passes in test.passes.items() if not passes}

    def still_counts(test: SharedTest) -> bool:
        """Not if it was asked about, or if it is a rival's test that only candidates with a wrong answer pass."""
        only_the_wrong = test.author and all(label in wrong for label, passes in test.passes.items() if passes)
        return not only_the_wrong and not any(is_about(test, difference) for difference, _ in given)

    facts = (
        Fact("answered" if answer.question in differences else "answer-lapsed", values=vars(answer))
        for answer in answers
    )
    return replace(
        evidence,
        candidates=tuple(_with_results(candidate, tests) for candidate in evidence.candidates),
        tests=(*filter(still_counts, evidence.tests), *tests),
        facts=(*evidence.facts, *facts),
    )

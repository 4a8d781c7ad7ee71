"""A note for a candidate's agent, in Markdown, to be pasted as it is. Whatever costs points is in it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from judge.policy import POLICY
from judge.prose import code, listing, value
from judge.report.escaping import fenced, markdown
from judge.report.inputs import outcome, subject, wanted
from judge.report.reasons import with_remedy
from judge.scoring.costs import COSTS
from judge.scoring.results import Results
from judge.scoring.shown import seems_outdated, shortfalls
from judge.types.facts import Fact
from judge.types.trials import Trial
from judge.types.verdict import Scorecard, Standing

_MOST_INPUTS, _MOST_FACTS, _LONGEST_SOURCE = 3, 10, 1200
_NOT_ITS_DOING = ("base-", "not-gathered", "incomplete", "no-analyser")


def _line(text: str) -> str:
    return markdown(text, in_table=False)


def excerpt(source: str, assertion: str) -> str:
    """A long test as its first line and the lines that lead to the assertion that failed."""
    if len(source) <= _LONGEST_SOURCE:
        return source
    first, *rest = source.split("\n")
    found = (index for index, line in enumerate(rest) if assertion and assertion in line)
    end = next(found, len(rest) - 1) + 1
    start = next(index for index in range(end + 1) if len("\n".join(rest[index:end])) <= _LONGEST_SOURCE)
    gap = ["    ..."]
    return "\n".join([first[:_LONGEST_SOURCE], *gap * (start > 0), *rest[start:end], *gap * (end < len(rest))])


def _about(trial: Trial, label: str, results: Results) -> Iterator[str]:
    own = trial.behaviours[label]
    expected = value(own.expected, 200) if own.expected and trial.id not in results.answers else wanted(trial, results)
    if not expected and trial.base:
        expected = f"{outcome(trial.base, trial)}, as on the base"
    what = code(own.subject, 200) if own.subject else subject(trial, 200)
    is_a_test = bool(trial.code) and trial.source in ("test", "base-test", "acceptance")
    test = f"{code(trial.name)} fails. " if is_a_test else ""
    got = outcome(replace(own, subject=""), trial, 300).removeprefix("fails: ")
    yield _line(f"{test}For {what}, expected: {'no failure' if expected == 'passes' else expected}. Got: {got}.")
    if seems_outdated(trial, results):
        yield "The issue seems to change what this test expects. If so, update the test and keep your fix."
    if is_a_test:
        is_new = "" if trial.source == "base-test" else "It is not on your branch yet. "
        yield _line(f"{is_new}Its place is in {code(trial.path)}:")
        yield fenced(excerpt(trial.code, own.subject))
        if trial.command:
            yield from ("Run it with:", fenced(trial.command, "sh"))


def _can_be_repaired(fact: Fact) -> bool:
    rule = POLICY[fact.id]
    if fact.id.startswith(_NOT_ITS_DOING) or (fact.id == "unproven" and not fact.values["has_code"]):
        return False
    effects = (rule.holds, rule.caps, rule.blocks, rule.needs_a_look, rule.repairable)
    return rule.standing is not Standing.ELIGIBLE or any(effects) or fact.id in COSTS


def _is_among(fact: Fact, inputs: Sequence[Trial]) -> bool:
    if fact.id == "breaks-test":
        return any(each.case == case.id for each in inputs for case in fact.tests)
    return any(each.id == fact.values.get("question") for each in inputs)


def feedback(card: Scorecard, results: Results) -> str:
    """Empty where there is nothing that its agent could fix."""
    inputs = shortfalls(card.label, results)[:_MOST_INPUTS] if card.label in results.judged else []
    facts = [fact for fact in card.facts if _can_be_repaired(fact) and not _is_among(fact, inputs)]
    parts = [part for each in inputs for part in _about(each, card.label, results)]
    for fact in facts[:_MOST_FACTS]:
        parts.append(_line(f"{with_remedy(fact)}."))
        if fact is facts[0] and fact.log:
            parts.append(fenced(fact.log, limit=800))
    if card.change and card.change.litter:
        parts.append(_line(f"Remove what is not part of the fix: {listing(list(map(code, card.change.litter)), 10)}."))
    return "\n\n".join(parts)

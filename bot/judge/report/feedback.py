"""A note for a candidate's agent, in Markdown, to be pasted as it is."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from judge.policy import POLICY, sentence
from judge.prose import code, listing
from judge.report.differences import outcome, seems_outdated, subject, wanted
from judge.report.escaping import fenced, markdown
from judge.scoring.answers import answers_in
from judge.scoring.results import Results
from judge.types.differences import Difference
from judge.types.facts import Fact
from judge.types.verdict import Scorecard, Standing

_MOST_INPUTS, _LONGEST_SOURCE = 2, 1200
_SHOWN_AS_INPUTS = ("fails-answer", "new-crash", "misses-confirmed-test", "misses-example")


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


def _about(difference: Difference, label: str, results: Results) -> Iterator[str]:
    own, (expected, _) = difference.behaviours[label], wanted(difference, results)
    base = difference.on_base
    expected = (
        code(own.expected, 200) if own.expected and difference.id not in answers_in(results.evidence) else expected
    )
    expected = expected or (f"{outcome(base, difference)}, as on the base" if base else "")
    what = code(own.subject, 200) if own.subject else subject(difference, 200)
    test = f"{code(difference.test)} fails. " if difference.code else ""
    got = outcome(replace(own, subject=""), difference, 300)
    got = got.removeprefix("fails: ")
    yield _line(f"{test}For {what}, expected: {'no failure' if expected == 'passes' else expected}. Got: {got}.")
    if seems_outdated(difference, results):
        yield "The issue seems to change what this test expects. If so, update the test and keep your fix."
    if difference.code:
        is_new = "" if difference.source == "base-test" else "It is not on your branch yet. "
        yield _line(f"{is_new}Its place is in {code(difference.path)}:")
        yield fenced(excerpt(difference.code, own.subject))
    if difference.command:
        yield from ("Run it with:", fenced(difference.command, "sh"))


def _misses(label: str, results: Results) -> Sequence[Difference]:
    def is_missed(difference: Difference) -> bool:
        expected, givers = wanted(difference, results)
        is_own_change = difference.case and difference.case not in {case.id for case in results.broken(label)}
        missed = bool(expected) and label in difference.behaviours and label not in givers
        counts = not is_own_change or difference.id in answers_in(results.evidence)
        return (missed and counts) or (not expected and label in difference.new_crashes)

    answered = answers_in(results.evidence)
    found = sorted(
        filter(is_missed, results.differences),
        key=lambda each: (each.id not in answered, not each.case, not each.code, len(each.code), each.id),
    )
    return list({subject(each): each for each in reversed(found)}.values())[::-1][:_MOST_INPUTS]


def _is_shown(fact: Fact, misses: Sequence[Difference]) -> bool:
    if fact.id == "breaks-test":
        return any(each.case == case.id for each in misses for case in fact.tests)
    return bool(misses) and fact.id in _SHOWN_AS_INPUTS


def feedback(card: Scorecard, results: Results) -> str:
    """Empty where there is nothing that its agent could fix."""
    misses = _misses(card.label, results) if card.label in results.judged else []
    facts = [
        fact
        for fact in card.facts
        if POLICY[fact.id].standing is not Standing.ELIGIBLE or POLICY[fact.id].holds or POLICY[fact.id].caps
        if not _is_shown(fact, misses) and not fact.id.startswith(("base-", "not-gathered", "incomplete"))
    ]
    parts = [_line(f"{sentence(fact)}.") for fact in facts[:3]]
    parts += [fenced(fact.log, limit=800) for fact in facts[:1] if fact.log]
    parts += [part for each in misses for part in _about(each, card.label, results)]
    if card.change and card.change.litter:
        parts.append(_line(f"Remove what is not part of the fix: {listing(list(map(code, card.change.litter)), 10)}."))
    return "\n\n".join(parts)

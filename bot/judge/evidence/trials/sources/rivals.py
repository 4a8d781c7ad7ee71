"""Each candidate's new tests, on the base and on every rival."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from judge.evidence.base_tests import base_tests
from judge.evidence.candidate_files import CandidateFiles, words_in
from judge.evidence.cases import passed
from judge.evidence.context import Context, so_far
from judge.evidence.examples.extract import visible
from judge.evidence.own_tests import excerpted_tests, own_tests
from judge.evidence.privacy import is_private
from judge.evidence.rival_tests import RivalTests, equal_to_anything
from judge.evidence.swapping import Swap, SwappedTests, for_rivals
from judge.evidence.trials.engine import spec_of
from judge.evidence.trials.inputs import Inputs, with_each
from judge.evidence.trials.tests import Tests, WrittenTest
from judge.languages import lacks_name
from judge.types.trials import Behaviour, Trial

_MISFIT = re.compile(r"TypeError: .*(?:positional|keyword-only|multiple values for) argument")
_PASSES = Behaviour(id="a", kind="passes", as_wanted=True)
_HOLLOW = Behaviour(id="a", kind="fails", text="It returns an object that equals anything", as_wanted=False)


def new_tests(context: Context) -> Iterator[Inputs]:
    authors = sorted((each for each in context.everyone if each.tests), key=lambda each: (each.tag, each.label))
    known = so_far(own_tests, context, authors)
    for author in authors:
        if author.label not in known:
            # They start on everyone while it is still open whether they pass on their author's code.
            if early := excerpted_tests(context, author):
                yield for_rivals(early, author)
        elif known[author.label].passing:
            tests = RivalTests(context, author, known[author.label])
            inputs = for_rivals(tests.inputs, author)
            yield replace(inputs, verdicts=partial(_verdicts, tests, inputs))


def _verdicts(tests: RivalTests, inputs: SwappedTests, rows: Sequence[Trial]) -> Iterator[Trial]:
    context, author = tests.context, tests.author
    issue, hollow = visible(context.contest.issue_text), _hollow(tests, inputs)
    # A base test that still passes on the author's code was only extended, not rewritten.
    found = so_far(base_tests, context, [each for each in context.judged if each is author]).get(author.label)
    base_form = found.run.by_id if found and found.run else {}
    for test, row in zip(tests.written, rows, strict=True):
        if not tests.own.excerpted and row.behaviours.get(author.label) != _PASSES:
            # A run in which its own author does not pass it shows nothing against anyone.
            row = with_each(row, lambda each: each if each.as_wanted else None)
        given = {
            label: _HOLLOW if label in hollow and each.as_wanted else each for label, each in row.behaviours.items()
        }
        id = test.case.id if test.case else ""
        swaps = {on.label: swap for on, swap in inputs.swaps.items() if on and on.label in given}
        excused = {label for label, each in given.items() if _is_excused(each, test, author, issue, swaps.get(label))}
        words = test.definition.words if test.definition else frozenset()
        yield replace(
            row,
            base=row.base and replace(row.base, as_wanted=bool(row.base.as_wanted)),
            behaviours=given | {author.label: _PASSES},
            private=bool(test.definition and is_private(test.definition, test.text, author, issue)),
            excused=frozenset(excused),
            swapped={
                label: swap.new for label, swap in swaps.items() if swap.old.name in words and label not in excused
            },
            rewritten=id in context.baseline.passing
            and not context.runs.by_exit_code
            and not passed(base_form.get(id)),
        )


def _hollow(tests: RivalTests, inputs: Tests) -> set[str]:
    """The rivals whose passes cannot be believed."""
    context = tests.context
    specs = ((each, spec_of(context, inputs, each)) for each in context.judged if tests.files)
    runs = ((each, context.runs.done.get(spec.key)) for each, spec in specs if spec)
    return {each.label for each, run in runs if run and equal_to_anything(run, tests.author.tag, each)}


def _is_excused(behaviour: Behaviour, test: WrittenTest, author: CandidateFiles, issue: str, swap: Swap | None) -> bool:
    """The failure is down to a name or a wording that the author chose and the issue does not ask for."""
    if behaviour.as_wanted:
        return False
    chosen = author.introduced.names - words_in(issue)
    if swap:
        chosen |= {swap.old.name, swap.new}
    cannot_call = lacks_name(behaviour.text) or (swap and _MISFIT.search(behaviour.text))
    if cannot_call and chosen & words_in(behaviour.text):
        return True
    if test.definition is None:
        return False
    phrases = [text.strip() for text in author.introduced.strings if " " in text.strip() and len(text) >= 8]
    quoted = [text for text in test.definition.strings if len(text) >= 4 and text.lower() not in issue.lower()]
    return "DID NOT RAISE" not in behaviour.text and any(a in b or b in a for a in phrases for b in quoted)

"""Each candidate's new tests, on the base and on every rival."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from judge.evidence.base_tests import base_tests
from judge.evidence.candidate_files import CandidateFiles, words_in
from judge.evidence.cases import passed
from judge.evidence.context import Context, so_far
from judge.evidence.examples.extract import visible
from judge.evidence.own_tests import excerpted_tests, own_tests
from judge.evidence.rival_tests import RivalTests, equal_to_anything
from judge.evidence.trials.inputs import Inputs, with_each
from judge.evidence.trials.tests import WrittenTest
from judge.languages import lacks_name
from judge.types.trials import Behaviour, Trial

_PASSES = Behaviour(id="a", kind="passes", as_wanted=True)
_HOLLOW = Behaviour(id="a", kind="fails", text="It returns an object that equals anything", as_wanted=False)


def new_tests(context: Context) -> Iterator[Inputs]:
    authors = sorted((each for each in context.everyone if each.tests), key=lambda each: (each.tag, each.label))
    known = so_far(own_tests, context, authors)
    for author in authors:
        if author.label not in known:
            # They start on everyone while it is still open whether they pass on their author's code.
            yield from filter(None, [excerpted_tests(context, author)])
        elif known[author.label].passing:
            tests = RivalTests(context, author, known[author.label])
            yield replace(tests.inputs, verdicts=partial(_verdicts, tests))


def _verdicts(tests: RivalTests, rows: Sequence[Trial]) -> Iterator[Trial]:
    context, author = tests.context, tests.author
    issue, hollow = visible(context.contest.issue_text), _hollow(tests)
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
        yield replace(
            row,
            base=row.base and replace(row.base, as_wanted=bool(row.base.as_wanted)),
            behaviours=given | {author.label: _PASSES},
            excused=frozenset(label for label, each in given.items() if _is_excused(each, test, author, issue)),
            rewritten=id in context.baseline.passing
            and not context.runs.by_exit_code
            and not passed(base_form.get(id)),
        )


def _hollow(tests: RivalTests) -> set[str]:
    """The rivals whose passes cannot be believed."""
    runs = ((each, tests.context.runs.done.get(tests.spec(each).key)) for each in tests.context.judged if tests.files)
    return {each.label for each, run in runs if run and equal_to_anything(run, tests.author.tag, each)}


def _is_excused(behaviour: Behaviour, test: WrittenTest, author: CandidateFiles, issue: str) -> bool:
    """The failure is down to a name or a wording that the author chose and the issue does not ask for."""
    if behaviour.as_wanted:
        return False
    private = author.introduced.names - words_in(issue)
    if lacks_name(behaviour.text) and private & words_in(behaviour.text):
        return True
    if test.definition is None:
        return False
    if any(word.startswith("_") and not word.endswith("__") for word in private & test.definition.words):
        return True
    phrases = [text.strip() for text in author.introduced.strings if " " in text.strip() and len(text) >= 8]
    quoted = [text for text in test.definition.strings if len(text) >= 4 and text.lower() not in issue.lower()]
    return "DID NOT RAISE" not in behaviour.text and any(a in b or b in a for a in phrases for b in quoted)

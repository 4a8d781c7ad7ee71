"""Each candidate's new tests, on the base and on every rival."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Literal

from judge.evidence.base_files import Located
from judge.evidence.base_tests import base_tests, still_running
from judge.evidence.candidate_files import CandidateFiles, words_in
from judge.evidence.cases import failed, family, passed
from judge.evidence.context import Context, so_far
from judge.evidence.examples.extract import visible
from judge.evidence.new_tests import shared_id
from judge.evidence.rival_tests import RivalTests, equal_to_anything, rival_tests
from judge.evidence.runs import NotYet
from judge.languages import lacks_name
from judge.types.evidence import SharedTest
from judge.types.runs import Case

_Answers = dict[str, Case | None]  # by test id; None is a pass that cannot be believed


def cross_examination(context: Context) -> Iterator[SharedTest]:
    rivals = still_running(context)
    for tests in rival_tests(context):
        with suppress(NotYet):
            yield from _examined(context, tests, rivals)


def _answers(context: Context, tests: RivalTests, rivals: Sequence[CandidateFiles]) -> dict[str, _Answers]:
    """A failure that could cap a score, because a second fix passes the test, must happen twice."""
    others = [rival for rival in rivals if rival.code != tests.author.code]
    results = so_far(lambda _, rival: tests.results(rival), context, others)
    answers: dict[str, _Answers] = {}
    for rival in rivals:
        given = {
            id: case
            for id, (case, _) in (results.get(rival.label, {}) if rival in others else tests.own.passing).items()
        }
        answers[rival.label] = {id: case for id in tests.own.passing if passed(case := given.get(id)) or failed(case)}
        run = context.runs.get(tests.spec(rival)) if rival in others else None
        if run and equal_to_anything(run, tests.author.tag, rival):
            answers[rival.label] = dict.fromkeys(answers[rival.label])
    seconded = {id for label in results for id, case in answers[label].items() if passed(case) or context.is_shard}
    for label, own_results in results.items():
        for id, (case, spec) in own_results.items():
            if id in seconded and failed(answers[label].get(id)):
                with suppress(NotYet):
                    context.runs.confirm(spec, [case])
    return answers


def _is_excused(case: Case | None, place: Located | None, author: CandidateFiles, issue: str) -> bool:
    """The failure is down to a name or a wording that the author chose and the issue does not ask for."""
    if case is None or not failed(case):
        return False
    private = author.introduced.names - words_in(issue)
    if lacks_name(case.message) and private & words_in(case.message):
        return True
    if place is None or place.definition is None:
        return False
    if any(word.startswith("_") and not word.endswith("__") for word in private & place.definition.words):
        return True
    phrases = [text.strip() for text in author.introduced.strings if " " in text.strip() and len(text) >= 8]
    quoted = [text for text in place.definition.strings if len(text) >= 4 and text.lower() not in issue.lower()]
    return "DID NOT RAISE" not in case.message and any(a in b or b in a for a in phrases for b in quoted)


def _on_base(case: Case | None) -> Literal["passes", "fails", "lacks-name"]:
    if passed(case):
        return "passes"
    return "fails" if case and failed(case) and not lacks_name(case.message) else "lacks-name"


def _examined(context: Context, tests: RivalTests, rivals: Sequence[CandidateFiles]) -> Iterator[SharedTest]:
    author, baseline, issue = tests.author, context.baseline, visible(context.contest.issue_text)
    answers = _answers(context, tests, rivals)
    on_base = {id: case for id, (case, _) in tests.results(None).items()}
    # A base test that still passes on the author's code was only extended, not rewritten.
    found = so_far(base_tests, context, [author] * (author in context.judged)).get(author.label)
    base_form = found.run.by_id if found and found.run else {}
    # A test is missing on the base either because its file did not load, or because its id differs between runs.
    strangers = [case for id, case in on_base.items() if id not in tests.own.new and id not in baseline.run.by_id]
    unloaded = not strangers or any(map(failed, strangers))
    ran = {family(case) for case in on_base.values()}
    for id, (case, place) in tests.own.passing.items():
        if id in context.runs.flaky or (id not in on_base and (family(case) in ran or not unloaded)):
            continue
        given = {label: results[id] for label, results in answers.items() if id in results}
        yield SharedTest(
            id=shared_id(context, author.tag, id),
            name=case.name,
            author=author.label,
            on_base=_on_base(on_base.get(id)),
            passes={label: passed(answer) for label, answer in given.items()} | {author.label: True},
            excused=frozenset(label for label, answer in given.items() if _is_excused(answer, place, author, issue)),
            rewritten=id in baseline.passing and not context.runs.by_exit_code and not passed(base_form.get(id)),
            messages={
                label: case.message for label, case in {**given, "": on_base.get(id)}.items() if case and failed(case)
            },
        )

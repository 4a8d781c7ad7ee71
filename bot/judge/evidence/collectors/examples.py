"""The issue's examples: who gives the wanted result, who still raises the reported error, and who differs."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from types import ModuleType

from judge.answers import question_id
from judge.evidence.base_files import literals_in
from judge.evidence.base_tests import still_running
from judge.evidence.candidate_files import CandidateFiles
from judge.evidence.collectors.search import is_difference, values_in
from judge.evidence.context import Context, so_far
from judge.evidence.examples import javascript, python
from judge.evidence.examples.extract import Example, stated, under_expected, visible
from judge.evidence.examples.outcomes import UNRUNNABLE, ExampleOutcome, bare, outcomes_in
from judge.evidence.runs import again
from judge.evidence.watching import a_few_of_each_split, is_answered
from judge.languages.javascript import JavaScript
from judge.prose import name, one_line
from judge.types.differences import Behaviour, Difference
from judge.types.evidence import Counts, Observation, SharedTest
from judge.types.runs import RunSpec, digest

_SECONDS = 120
_MOST_KEPT = 8
_LITERAL = re.compile(r"""-?[\d.]+|'.*'|".*"|\[.*\]|\{.*\}|True|False|None|true|false|null""")
Outcomes = Mapping[int, ExampleOutcome]


@dataclass(frozen=True)
class _TriedExample:
    """One statement, with what the base and each candidate made of it."""

    example: Example
    base: ExampleOutcome
    given: Mapping[str, ExampleOutcome]
    issue: str
    is_last: bool

    @cached_property
    def wanted(self) -> str:
        """The result that the issue asks for, if it says."""
        near = [*stated(self.example.shown), self.example.shown, *under_expected(self.issue)[: self.is_last]]
        values = [
            each for each in (*near, *under_expected(self.issue), *stated(self.issue)) if not self.base.is_shown(each)
        ]
        given = (each for each in values if any(outcome.is_shown(each) for outcome in self.given.values()))
        literal = (each for each in near if each in values and _LITERAL.fullmatch(each) and self.base.output)
        return next(given, "") or next(literal, "")

    def as_test(self) -> SharedTest | None:
        base, given, example = self.base, self.given, self.example
        reported = bool(base.raised) and (base.raised in self.issue or base.raised == "AssertionError")
        exact = bool(self.wanted) and (not reported or any(each.is_shown(self.wanted) for each in given.values()))
        if exact:
            passes = {label: outcome.is_shown(self.wanted) for label, outcome in given.items()}
        elif reported and base.raised not in UNRUNNABLE:
            passes = {label: not outcome.raised for label, outcome in given.items()}
        else:
            # An error that the issue names may be the very behaviour that it asks for.
            passes = {
                label: (each.raised, bare(each.output)) != (base.raised, bare(base.output))
                and (not each.raised or (each.raised in self.issue and not base.raised))
                for label, each in given.items()
            }
        if not any(passes.values()):
            return None
        return SharedTest(
            id=digest(example.source, bare(base.output))[:12],
            name=one_line(example.source, 60),
            kind="example",
            on_base="fails",
            passes=passes,
            open_ended=not exact and not reported,
            exact=exact,
            literals=literals_in([example.source, example.shown, self.wanted]) | {example.shown, self.wanted},
            outputs={label: digest(o.raised, "" if o.raised else bare(o.output))[:8] for label, o in given.items()},
        )


def examples(context: Context) -> Iterator[Observation]:
    if not context.wishes.made_up:
        return
    changed = [path for each in context.everyone for path in each.traced]
    in_javascript = 2 * sum(path.endswith(JavaScript.suffixes) for path in changed) > len(changed)
    is_node = "package.json" in context.base.paths and not any(path.endswith(".py") for path in context.base.paths)
    yield from _examples(context, javascript if in_javascript or is_node else python)


def _examples(context: Context, language: ModuleType) -> Iterator[Observation]:
    runs, issue = context.runs, visible(context.contest.issue_text)
    written: Sequence[Example] = language.examples_in(issue)
    variations = sorted(
        (each for example in written for each in language.varied(example, values_in(issue))), key=lambda each: each[0]
    )
    made_up = [each for each in dict.fromkeys(source for _, source in variations) if Example(each) not in written]
    steps = [*written, *map(Example, made_up[: context.wishes.search])]
    overlay = language.overlay(context, [step.source for step in steps], len(written)) if steps else {}

    def spec(on: CandidateFiles | None) -> RunSpec:
        why = f"the issue's examples on {name(on.label) if on else 'the base'}"
        plain = runs.command(on.code if on else {}, overlay, language.COMMAND, timeout=_SECONDS, about=why)
        return replace(plain, made_up=True)

    base = outcomes_in(runs.need(spec(None))) if overlay and context.judged else {}
    acts = (index for index, step in enumerate(written) if not step.source.startswith(("import ", "from ")))
    if all(base[index].raised in UNRUNNABLE for index in acts if index in base):
        return
    given = so_far(lambda _, each: outcomes_in(runs.need(spec(each))), context, still_running(context))
    yield Counts(varied_inputs=sum(at >= len(written) for at in base))
    if (
        not context.is_shard
        and all(not each or each == base for each in given.values())
        and not context.contest.answers
    ):
        return
    # What differs between two runs on the base, such as a time or a random value, says nothing of a candidate.
    second = outcomes_in(runs.need(again(spec(None))))
    last = max((at for at in range(len(written)) if at in base and base[at].output), default=-1)
    # A value under "Expected" is the last example's, unless a candidate gives it for another.
    others = (outcome for each in given.values() for at, outcome in each.items() if at != last and at < len(written))
    if any(outcome.is_shown(value) for outcome in others for value in under_expected(issue)[:1]):
        last = -1
    tried = {
        at: _TriedExample(
            step, base[at], {label: each[at] for label, each in given.items() if at in each}, issue, at == last
        )
        for at, step in enumerate(steps)
        if at in base and second.get(at) == base[at]
    }
    tests = (each.as_test() for at, each in tried.items() if at < len(written))
    yield from {test.id: test for test in tests if test}.values()
    if context.is_settled:
        yield from _differences(context, language, written, tried, given)


def _differences(
    context: Context,
    language: ModuleType,
    written: Sequence[Example],
    tried: Mapping[int, _TriedExample],
    given: Mapping[str, Outcomes],
) -> Iterator[Difference]:
    found = []
    for at, each in sorted(tried.items(), key=lambda item: (item[0] >= len(written), len(item[1].example.source))):
        question, is_written = question_id(each.example.source, at * (at < len(written))), at < len(written)
        own = {label: o.behaviour(question) for label, o in each.given.items() if o.raised not in UNRUNNABLE}
        on_base = each.base.behaviour(question)
        matters = is_written and each.wanted and not all(o.is_shown(each.wanted) for o in each.given.values())
        matters = matters or (is_written and len({bare(b.text) for b in own.values() if b.kind == "value"}) > 1)
        if own and (is_difference(on_base, list(own.values())) or matters or is_answered(context, question)):
            found.append((at, question, on_base, own))
    given_by = [(question, own) for _, question, _, own in found]
    for at, question, on_base, own in (
        found[position] for position in a_few_of_each_split(context, given_by, _MOST_KEPT)
    ):
        source = tried[at].example.source

        def with_test(behaviour: Behaviour, outcomes: Outcomes, at: int = at, question: str = question) -> Behaviour:
            ran = [
                step.source
                for index, step in enumerate(written[:at])
                if index in outcomes and not outcomes[index].raised
            ]
            earlier = [*dict.fromkeys(outcomes[at].imports), *ran]
            pinnable = language is python and behaviour.text != ""
            return (
                python.with_test(context, question, earlier, tried[at].example.source, behaviour)
                if pinnable
                else behaviour
            )

        yield Difference(
            id=question,
            source="example" if at < len(written) else "varied",
            input=source,
            expected=tried[at].wanted if at < len(written) else "",
            on_base=with_test(on_base, {index: each.base for index, each in tried.items()}),
            behaviours={label: with_test(each, given[label]) for label, each in sorted(own.items())},
        )

"""The scratch scripts that agents leave in patches, as inputs. They can raise a question, but fail nobody."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import zip_longest

from judge.analysis.litter import is_scratch_script
from judge.answers import question_id
from judge.evidence.base_tests import still_running
from judge.evidence.candidate_files import CandidateFiles
from judge.evidence.collectors.search import is_difference
from judge.evidence.context import Context, so_far
from judge.evidence.examples import python
from judge.evidence.examples.outcomes import UNRUNNABLE, ExampleOutcome, outcomes_in
from judge.evidence.runs import again
from judge.prose import name
from judge.types.differences import Difference
from judge.types.runs import Run, RunSpec

_MOST_SCRIPTS, _SECONDS = 3, 60


def scripts(context: Context) -> Iterator[Difference]:
    found = {
        change.after.text: (change.path, each.label)
        for each in sorted(context.everyone, key=lambda each: each.label)
        for change in each.merged.changes
        if change.after and change.path.endswith(".py") and is_scratch_script(change, each.merged.changes)
    }
    texts = dict(enumerate(sorted(found, key=lambda text: (len(text), text))[:_MOST_SCRIPTS]))
    if not texts or not context.wishes.search or not context.wishes.made_up:
        return
    overlay = {k: v for at, text in texts.items() for k, v in python.overlay(context, [text], 1, f"script{at}").items()}
    command = "\n".join(python.command_for(f"script{at}") for at in texts)

    def spec(on: CandidateFiles | None) -> RunSpec:
        why = f"the scratch scripts on {name(on.label) if on else 'the base'}"
        return context.runs.command(on.code if on else {}, overlay, command, timeout=_SECONDS, about=why)

    runs = so_far(lambda _, each: context.runs.need(spec(each)), context, still_running(context))
    first, second = context.runs.need(spec(None), again(spec(None))), context.runs.need(again(spec(None)))
    for at, text in texts.items():
        on_base, *_ = steady = [outcomes_in(run, f"script{at}").get(0) for run in (first, second)]
        if on_base and steady[0] == steady[1] and on_base.raised not in UNRUNNABLE:
            question, (path, author) = question_id(text), found[text]
            given = _first_differing_line({"": first, **runs}, f"script{at}")
            base, own = given.pop("").behaviour(question), {k: each.behaviour(question) for k, each in given.items()}
            if is_difference(None, list(own.values())):
                yield Difference(
                    id=question, source="script", input=f"python {path}", author=author, on_base=base, behaviours=own
                )


def _first_differing_line(runs: Mapping[str, Run], record: str) -> dict[str, ExampleOutcome]:
    given = {label: outcome for label, run in sorted(runs.items()) if (outcome := outcomes_in(run, record).get(0))}
    printed = [each.output.splitlines() for label, each in given.items() if label and not each.raised]
    at = next((at for at, lines in enumerate(zip_longest(*printed)) if len(set(lines)) > 1), 0)
    return {
        label: each if each.raised else replace(each, output="".join(each.output.splitlines()[at : at + 1]))
        for label, each in given.items()
    }

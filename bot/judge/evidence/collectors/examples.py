"""Who changes what an example does, who still raises the reported error, and who agrees with whom."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from judge.evidence.base_files import literals_in
from judge.evidence.base_tests import still_running
from judge.evidence.candidate_files import CandidateFiles
from judge.evidence.cases import records
from judge.evidence.context import Context, so_far
from judge.evidence.examples.extract import Example, examples_in, visible
from judge.evidence.runs import again
from judge.languages import role_of
from judge.prose import name, one_line
from judge.types.contest import Role
from judge.types.evidence import SharedTest
from judge.types.runs import Overlay, Run, RunSpec, digest, written

_FOLDER = "$JUDGE_TREE/.judge"
_COMMAND = f'"$(command -v python || command -v python3)" "{_FOLDER}/examples.py" "{_FOLDER}/examples.json" </dev/null'
_SECONDS = 120
_UNRUNNABLE = ("NameError", "ModuleNotFoundError")  # the example lacks something; the project is not at fault


@dataclass(frozen=True)
class _Outcome:
    raised: str
    output: str

    def is_shown(self, step: Example) -> bool:
        shown = "".join(step.shown.split())
        if self.raised:
            return self.raised in shown
        return bool(shown) and shown in (self.output, self.output.strip("'\""))


def _outcomes(run: Run) -> dict[int, _Outcome]:
    return {
        record["step"]: _Outcome(
            str(record.get("raised", "")), "".join(re.sub(r"0x[0-9a-f]{6,}", "0x", str(record.get("output"))).split())
        )
        for record in records(run, "examples.jsonl")
        if isinstance(record.get("step"), int)
    }


@cache
def _overlay(steps: tuple[Example, ...], paths: frozenset[str], directory: str) -> Overlay:
    prefix = f"{directory}/" if directory else ""
    source = [
        p.removeprefix(prefix)
        for p in paths
        if p.startswith(prefix) and p.endswith(".py") and role_of(p) is Role.SOURCE
    ]
    modules = {re.sub(r"^src/|(/__init__)?\.py$", "", path).replace("/", "."): path for path in source}
    importable = [
        m for m in modules if all(map(str.isidentifier, m.split("."))) and m != "setup" and "__main__" not in m
    ]
    if not importable or not steps:
        return {}
    nearest_first = {module: modules[module] for module in sorted(importable, key=lambda m: (m.count("."), m))}
    request = {"steps": [step.source for step in steps], "modules": nearest_first, "roots": ["src", ""]}
    script = files("judge.evidence.examples").joinpath("script.py").read_text("utf-8")
    return {".judge/examples.py": written(script), ".judge/examples.json": written(json.dumps(request))}


def _as_test(step: Example, base: _Outcome, given: Mapping[str, _Outcome], issue: str) -> SharedTest | None:
    if all(outcome == base for outcome in given.values()) and not base.raised:
        return None
    reported = bool(base.raised) and (base.raised in issue or base.raised == "AssertionError")
    wanted = not base.is_shown(step) and any(outcome.is_shown(step) for outcome in given.values())
    if wanted:
        passes = {label: outcome.is_shown(step) for label, outcome in given.items()}
    elif reported and base.raised not in _UNRUNNABLE:
        passes = {label: not outcome.raised for label, outcome in given.items()}
    else:
        # An error that the issue names may be the very behaviour that it asks for.
        passes = {
            label: o != base and (not o.raised or (o.raised in issue and not base.raised)) for label, o in given.items()
        }
    if not any(passes.values()):
        return None
    return SharedTest(
        id=digest(step.source, base.output)[:12],
        name=one_line(step.source, 60),
        kind="example",
        on_base="fails",
        passes=passes,
        open_ended=not wanted and not reported,
        literals=literals_in([step.source, step.shown]) | {step.shown},
        outputs={
            label: digest(outcome.raised, "" if outcome.raised else outcome.output)[:8]
            for label, outcome in given.items()
        },
    )


def examples(context: Context) -> Iterable[SharedTest]:
    runs, issue = context.runs, context.contest.issue_text
    steps = examples_in(issue)
    overlay = _overlay(steps, context.base.paths, runs.suite.directory)

    def spec(on: CandidateFiles | None) -> RunSpec:
        why = f"the issue's examples on {name(on.label) if on else 'the base'}"
        return runs.command(on.code if on else {}, overlay, _COMMAND, timeout=_SECONDS, about=why)

    base = _outcomes(runs.need(spec(None))) if overlay and context.judged else {}
    acts = (index for index, step in enumerate(steps) if not step.source.startswith(("import ", "from ")))
    if all(base[index].raised in _UNRUNNABLE for index in acts if index in base):
        return []
    given = so_far(lambda _, each: _outcomes(runs.need(spec(each))), context, still_running(context))
    if not context.is_shard and all(not each or each == base for each in given.values()):
        return []
    # What differs between two runs on the base, such as a time or a random value, says nothing of a candidate.
    second = _outcomes(runs.need(again(spec(None))))
    tests = (
        _as_test(step, base[at], {label: each[at] for label, each in given.items() if at in each}, visible(issue))
        for at, step in enumerate(steps)
        if at in base and second.get(at) == base[at]
    )
    return {test.id: test for test in tests if test}.values()

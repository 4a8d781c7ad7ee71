"""Inputs that are statements. They run one after another in a script of the judge's, with no test runner."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property

from judge.evidence.context import Context
from judge.evidence.statements import Dialect, Step
from judge.evidence.trials.inputs import Outcomes, Verdicts, Version, Work, calls_in, did_not_run, identified
from judge.languages.watching import Sighting, recorded
from judge.logs import cause_in
from judge.types.runs import Run, digest, written
from judge.types.trials import Behaviour, Source, Trial

_CANNOT_RUN = ("SyntaxError", "IndentationError", "TabError", "TooSlow")


@dataclass(frozen=True)
class Statement:
    id: str
    source: Source
    step: Step


@dataclass(frozen=True, eq=False, kw_only=True)
class Statements:
    context: Context
    about: str
    dialect: Dialect
    statements: Sequence[Statement]
    made_up: bool
    verdicts: Verdicts
    settled: Sequence[Version] = ()

    @cached_property
    def ids(self) -> tuple[str, ...]:
        return tuple(each.id for each in self.statements)

    @cached_property
    def _work(self) -> Work:
        steps = [asdict(each.step) | {"id": each.id, "apart": each.source == "varied"} for each in self.statements]
        tag = f"_w{digest(steps)[:7]}"
        files, request = self.dialect.script(self.context, [each.step for each in self.statements])
        files[f".judge/steps{tag}.json"] = json.dumps({"tag": tag, "steps": steps, **request})
        command = f'for steps in "$JUDGE_TREE"/.judge/steps_*.json; do {self.dialect.COMMAND} "$steps" </dev/null; done'
        overlay = {path: written(text) for path, text in files.items()}
        return Work(overlay=overlay, command=command, tag=tag, company=self.about)

    def work(self, on: Version) -> Work:
        return self._work

    def parts(self) -> Sequence["Statements"]:
        return ()

    def sightings(self, on: Version, run: Run | None) -> dict[str, Sighting]:
        seen = recorded(run, self._work.tag) if run else {}
        if run and not seen:
            return {each.id: did_not_run(each.id, cause_in(run.log)) for each in self.statements}
        found, earlier = {}, list[str]()
        for each in self.statements:
            if sighting := seen.get((each.id, "")):
                behaviour = _behaviour(each, sighting.behaviour)
                found[each.id] = replace(sighting, behaviour=behaviour, setup=(*sighting.setup, *earlier))
                if behaviour.kind == "value" and each.source != "varied" and not each.step.asserts:
                    earlier.append(each.step.code)
        return found

    def rows(self, outcomes: Outcomes) -> Iterable[Trial]:
        rows = (
            Trial(
                id=each.id,
                source=each.source,
                input=each.step.code,
                wanted=each.step.wanted,
                behaviours={},
                same_type=each.step.same_type,
                calls=calls_in(each.step.code),
            )
            for each in self.statements
        )
        return self.verdicts([outcomes.filled(row) for row in rows])

    def with_test(self, id: str, sighting: Sighting) -> Behaviour:
        code = next(each.step.code for each in self.statements if each.id == id)
        return self.dialect.with_test(self.context, id, code, sighting)


def _behaviour(statement: Statement, seen: Behaviour) -> Behaviour:
    if seen.kind == "fails":  # outside a test, a failed assertion is an exception like any other
        seen = replace(seen, kind="raises", on_purpose=True)
    if statement.step.asserts and seen.as_wanted is None:
        seen = replace(seen, as_wanted=seen.kind != "raises")
    if seen.kind == "raises" and seen.text.startswith(_CANNOT_RUN) and (not seen.place or ".py, line" in seen.text):
        seen = replace(seen, lacks_name=True)
    return identified(statement.id, seen)

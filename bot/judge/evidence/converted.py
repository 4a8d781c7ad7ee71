"""Shared tests and differences, as rows of the table of trials."""

import re
from dataclasses import replace

from judge.answers import AS_WRITTEN, option_id, question_id
from judge.prose import one_line
from judge.types import differences
from judge.types.evidence import Evidence, SharedTest
from judge.types.trials import Behaviour, Source, Trial


def _behaviour(seen: differences.Behaviour, as_wanted: bool | None) -> Behaviour:
    fields = {name: value for name, value in vars(seen).items() if name != "deliberate"}
    return Behaviour(**fields, on_purpose=seen.deliberate, as_wanted=as_wanted)


def _from_difference(each: differences.Difference) -> Trial:
    is_test = each.source in ("test", "base-test")
    given = {
        label: _behaviour(seen, seen.kind == "passes" if is_test else None)
        for label, seen in {**each.behaviours, "": each.on_base}.items()
        if seen
    }
    return Trial(
        id=each.id,
        source=each.source,
        authors=(each.author,) if each.author else (),
        name=each.test,
        input=each.input,
        wanted=each.expected,
        base=given.pop("", None),
        behaviours=given,
        case=each.case,
        path=each.path,
        code=each.code,
        command=each.command,
        calls=frozenset(re.findall(r"\w+(?=\()", each.input)),
    )


def _with_test(test: SharedTest, row: Trial | None) -> Trial:
    sources: dict[str, Source] = {"acceptance": "acceptance", "example": "example"}
    source = sources.get(test.kind, "test" if test.author else "base-test")
    name, input = ("", test.name) if source == "example" else (test.name, "")
    row = row or Trial(id=question_id(test.id), source=source, name=name, input=input, behaviours={})

    def behaviour(seen: Behaviour | None, passes: bool, message: str) -> Behaviour:
        failed = Behaviour(id=option_id(row.id, message), kind="fails", text=message)
        seen = seen or (Behaviour(id=AS_WRITTEN, kind="passes") if passes else failed)
        return replace(seen, as_wanted=None if test.open_ended else passes)

    base = behaviour(row.base, test.on_base == "passes", test.messages.get("", ""))
    return replace(
        row,
        authors=(test.author,) if test.author else (),
        base=replace(base, lacks_name=test.on_base == "lacks-name"),
        behaviours={
            label: behaviour(row.behaviours.get(label), passes, test.messages.get(label, ""))
            for label, passes in test.passes.items()
        },
        literals=test.literals,
        rewritten=test.rewritten,
        excused=test.excused,
    )


def as_trials(evidence: Evidence) -> tuple[Trial, ...]:
    rows = {each.id: _from_difference(each) for each in evidence.differences}
    examples = {one_line(row.input, 60): row for row in rows.values() if row.source == "example"}
    tests = {(row.authors, row.name): row for row in rows.values() if row.source == "test"}
    for test in evidence.tests:
        if test.kind != "model":
            known = examples.get(test.name) if test.kind == "example" else tests.get(((test.author,), test.name))
            row = _with_test(test, known)
            authors = rows[row.id].authors if row.id in rows else ()
            rows[row.id] = replace(row, authors=tuple(sorted({*authors, *row.authors})))
    return tuple(rows.values())

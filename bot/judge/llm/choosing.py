"""Which of a model's inputs to show. Some difference is found almost every time, and few are worth a question."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from enum import IntEnum

from judge.evidence.trials.inputs import everyones
from judge.scoring.table import changers, comparable, is_crash, is_handled, split_of
from judge.types.trials import Trial

MOST_SHOWN = 3
_PRIVATE = re.compile(r"""(?:(?<!self)(?<!cls)\.|\bimport |attr\([^,()]{1,80}, ?['"])(_\w+)""")
_READS_THE_CODE = re.compile(r"getsource|__(?:code|file|dict|closure)__|(?<![\w.])(?:vars|dir)\(|\btraceback\b")
_NOT_THE_INPUT = re.compile(r"import |from \S+ import |.*= require\(")


class _Change(IntEnum):
    """What candidates make of an input, beside the base. The most alarming is first."""

    NEW_CRASH = 0
    OTHER_VALUE = 1
    NEWLY_REFUSED = 2
    NEWLY_ACCEPTED = 3
    NONE = 4  # or it did not work on the base, which is what patches are for


def _change(row: Trial, among: Collection[str]) -> _Change:
    changed = [row.behaviours[label] for label in changers(row) if label in among]
    if not changed or row.base is None:
        return _Change.NONE
    if not is_handled(row.base):
        return _Change.NEWLY_ACCEPTED if row.base.on_purpose else _Change.NONE
    if any(map(is_crash, changed)):
        return _Change.NEW_CRASH
    return _Change.OTHER_VALUE if any(map(is_handled, changed)) else _Change.NEWLY_REFUSED


def divides(row: Trial, among: Collection[str]) -> bool:
    return len({each.id for label, each in comparable(row).items() if label in among}) > 1


def differs(row: Trial, among: Collection[str]) -> bool:
    return divides(row, among) or _change(row, among) is not _Change.NONE


def is_broken(row: Trial) -> bool:
    """It reached the code of no version."""
    return all(each.lacks_name or (each.kind == "raises" and not each.place) for each in everyones(row))


def looks_inside(row: Trial, is_documented: Callable[[str], bool]) -> bool:
    private = (name for name in _PRIVATE.findall(row.code) if not name.endswith("__"))
    return bool(_READS_THE_CODE.search(row.code)) or not all(map(is_documented, private))


def finding(row: Trial) -> tuple[object, ...]:
    """Equal for inputs that show the same thing: the same values, or a new exception from the same place."""
    own = comparable(row)
    errors = tuple((label, each.text.partition(":")[0], each.place) for label, each in own.items() if is_crash(each))
    if errors and is_handled(row.base):
        return errors
    return tuple((each.kind, each.text) for each in everyones(row))


def choose(
    rows: Sequence[Trial], leaders: Collection[str], among: Collection[str], most_telling: Sequence[object] = ()
) -> list[Trial]:
    """The shortest input for each finding. What divides the leaders is first, led by the findings `most_telling`."""
    findings: dict[object, list[Trial]] = {}
    for row in rows:
        if differs(row, among):
            findings.setdefault(finding(row), []).append(row)
    shortest = [min(alike, key=lambda row: len(row.code)) for alike in findings.values()]

    def order(row: Trial) -> tuple[bool, int, bool, _Change]:
        place = most_telling.index(finding(row)) if finding(row) in most_telling else len(most_telling)
        return not divides(row, leaders), place, not divides(row, among), _change(row, among)

    shortest.sort(key=order)
    # A second input that divides the rivals in the same way would decide nothing more.
    first_of_its_kind: dict[object, Trial] = {}
    for row in shortest:
        first_of_its_kind.setdefault(_sides(row, among) if divides(row, among) else row.id, row)
    return list(first_of_its_kind.values())[:MOST_SHOWN]


def _sides(row: Trial, among: Collection[str]) -> object:
    return split_of({label: each for label, each in comparable(row).items() if label in among})


def as_shown(row: Trial) -> Trial:
    """Its statements stand for it. A test's name would be the model's words, and a script's last line says little."""
    lines = [line.strip() for line in row.code.split("\n")]
    if row.name:
        lines = [line for line in lines if not line.startswith("@")][1:]
    statements = [line.removesuffix(";") for line in lines if line.strip("});") and not _NOT_THE_INPUT.match(line)]
    return replace(row, input=re.sub(r"([:{]); ", r"\1 ", "; ".join(statements)) or row.input)

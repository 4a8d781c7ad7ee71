"""How each step of a test command ended."""

import re
from collections.abc import Sequence

import msgspec

from judge.sandbox.protocol import Completed
from judge.types.runs import STEP_MARK, STEPS_RECORD, Step


def read_steps(completed: Completed, names: Sequence[str], reported: bool) -> tuple[Step, ...]:
    """One step for the whole command, unless the record agrees with the exit code: a candidate can write there."""
    try:
        record = msgspec.json.decode(completed.outputs.get(STEPS_RECORD, b"[]"), type=list[tuple[int, bool]])
    except msgspec.DecodeError:
        record = []
    if not names:
        return ()
    if len(record) != len(names) or any(code for code, _ in record) != bool(completed.exit_code):
        name = names[0] if len(names) == 1 else ""
        return (Step(name, completed.exit_code, reported, completed.log if completed.exit_code else ""),)
    _, *parts = re.split(rf"{STEP_MARK}(\d+)\n", completed.log)
    logs = dict(zip(parts[::2], parts[1::2], strict=True))
    return tuple(
        Step(name, code, wrote, logs.get(str(number), "") if code else "")
        for number, (name, (code, wrote)) in enumerate(zip(names, record, strict=True))
    )

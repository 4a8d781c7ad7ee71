"""What the scripts that run examples record."""

import re
from dataclasses import dataclass, field

from judge.evidence.cases import records
from judge.evidence.watching import identified
from judge.types.differences import Behaviour
from judge.types.runs import Run

# The example lacks something; the project is not at fault.
UNRUNNABLE = ("NameError", "ModuleNotFoundError", "ReferenceError", "TooSlow")


def bare(text: str) -> str:
    """People write the same value with other spaces and quotes."""
    return "".join(text.replace('"', "'").split())


@dataclass(frozen=True)
class ExampleOutcome:
    raised: str
    output: str
    place: str = field(default="", compare=False)
    imports: tuple[str, ...] = field(default=(), compare=False)

    def is_shown(self, shown: str) -> bool:
        if self.raised:
            return self.raised in shown
        return bool(bare(shown)) and bare(shown) in (bare(self.output), bare(self.output).strip("'"))

    def behaviour(self, question: str) -> Behaviour:
        text = f"{self.raised}: {self.output}".removesuffix(": ") if self.raised else self.output
        return identified(question, Behaviour(kind="raises" if self.raised else "value", text=text, place=self.place))


def outcomes_in(run: Run, name: str = "examples") -> dict[int, ExampleOutcome]:
    """By the statement's position."""
    return {
        record["step"]: ExampleOutcome(
            str(record.get("raised", "")),
            re.sub(r"0x[0-9a-f]{6,}", "0x", str(record.get("output"))).strip(),
            str(record.get("place", "")),
            tuple(map(str, imports)) if isinstance(imports := record.get("imports"), list) else (),
        )
        for record in records(run, f"{name}.jsonl")
        if isinstance(record.get("step"), int)
    }

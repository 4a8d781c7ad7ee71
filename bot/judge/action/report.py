"""What the Action leaves with the runner: the step summary, outputs, annotations and the verdict's JSON."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

from judge.action.files import OutputFolder
from judge.errors import InfrastructureError, JudgeError
from judge.files import verdict_json
from judge.github.publishing import JudgedContest
from judge.github.runner import MAX_SUMMARY_BYTES, Log, append_summary, write_outputs
from judge.prose import name
from judge.report.escaping import markdown
from judge.report.markdown import render_markdown
from judge.types.verdict import Verdict

OUTPUTS = {"recommended": "", "best": "", "composite": "", "gate": "", "verdict": "", "matrix": "[]", "plan": ""}
_SUMMARY_CHARACTERS = MAX_SUMMARY_BYTES // 4 - 20_000  # four bytes at worst, and room for notices
_MAX_NOTICES = 20


class StepReport:
    """Leaving the `with` block writes the outputs, after a failure too."""

    def __init__(self, environment: Mapping[str, str], log: Log, folder: OutputFolder) -> None:
        self._environment, self._log, self._folder = environment, log, folder
        self.outputs = dict(OUTPUTS)
        self.verdicts: list[Verdict] = []
        self.said_something = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, *_: object) -> None:
        if error:
            self.outputs["gate"] = "false"
        if isinstance(error, JudgeError):
            self._summarise(f"**The judge failed.** {markdown(str(error), in_table=False)}\n")
        if path := self._environment.get("GITHUB_OUTPUT"):
            write_outputs(Path(path), {key: self._log.redact(value) for key, value in self.outputs.items()})

    @property
    def exit_code(self) -> int:
        gated = [verdict for verdict in self.verdicts[:1] if verdict.min_score is not None]
        if not gated or any(row.gate for row in gated[0].ranking):
            return 0
        return InfrastructureError.exit_code if gated[0].base_problem else 1

    def notices(self, sentences: Sequence[str]) -> None:
        for sentence in list(dict.fromkeys(sentences))[:_MAX_NOTICES]:
            self._log.info(sentence)
            self._summarise(f"\n{markdown(sentence, in_table=False)}\n")

    def verdict(self, judged: JudgedContest, triggering: Sequence[str], share: int) -> None:
        """`share` contests have the summary between them."""
        if judged.verdict:
            self._record(judged.verdict, judged.markdown(_SUMMARY_CHARACTERS // share), triggering)

    def problem(self, verdict: Verdict) -> None:
        self._record(verdict, render_markdown(verdict, limit=_SUMMARY_CHARACTERS), ())

    def _record(self, verdict: Verdict, text: str, triggering: Sequence[str]) -> None:
        self.verdicts.append(verdict)
        first = len(self.verdicts) == 1
        self._summarise(text if first else f"\n---\n\n{text}")
        file = "verdict.json" if first else f"verdict-{len(self.verdicts)}.json"
        path = self._folder.write(file, self._log.redact(verdict_json(verdict)).encode())
        self._log.info(f"Recommended: {name(verdict.recommended) if verdict.recommended else 'nobody'}.")
        if not first:
            return
        best = next((row for row in verdict.ranking if row.label == verdict.recommended), None)
        own = next((row for row in verdict.ranking if row.label in triggering), None)
        passed = own.gate if own else any(row.gate for row in verdict.ranking)
        self.outputs |= {
            "recommended": verdict.recommended or "",
            "best": verdict.best or "",
            "composite": f"{best.composite:.1f}" if best and best.composite is not None else "",
            "gate": "" if verdict.min_score is None else str(bool(passed)).lower(),
            "verdict": path,
        }
        if (annotated := own or best) and verdict.subject.kind != "problem":
            self._log.findings(annotated)

    def _summarise(self, text: str) -> None:
        self.said_something = True
        if path := self._environment.get("GITHUB_STEP_SUMMARY"):
            append_summary(Path(path), self._log.redact(text))

"""Talking to the Actions runner: the log, annotations, outputs and the step summary."""

import base64
import secrets
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TextIO

from judge.report.escaping import inert, plain
from judge.types.verdict import RankedScorecard

MAX_ANNOTATIONS = 10  # of one level; GitHub drops a step's further ones
MAX_SUMMARY_BYTES = 1024 * 1024  # GitHub drops a longer summary whole
_SHORTEST_SECRET = 8  # hiding a shorter one would garble ordinary words
_SEVERITIES = ("high", "medium", "low")


class Log:
    """The runner obeys commands in what we print, so a sentence is one line that holds none, and no secret."""

    def __init__(self, stream: TextIO, hidden: Iterable[str] = (), *, annotate: bool = True) -> None:
        values = [value.strip() for value in hidden if len(value.strip()) >= _SHORTEST_SECRET]
        for_git = [base64.b64encode(f"x-access-token:{value}".encode(errors="replace")).decode() for value in values]
        self._stream, self._hidden, self._annotate = stream, for_git + values, annotate

    def redact(self, text: str) -> str:
        for value in self._hidden:
            text = text.replace(value, "***")
        return text

    def info(self, sentence: str) -> None:
        self._write(self._clean(sentence))

    def warning(self, sentence: str) -> None:
        self._annotation("warning", sentence)

    def error(self, sentence: str) -> None:
        self._annotation("error", sentence)

    def findings(self, row: RankedScorecard) -> None:
        """Mark the lines that a candidate's findings name, the gravest first."""
        for finding in sorted(row.findings, key=lambda finding: _SEVERITIES.index(finding.severity))[:MAX_ANNOTATIONS]:
            title = f"{row.label}: {finding.dimension.replace('_', ' ')} ({finding.rule})"
            place = {"file": finding.path} | ({"line": str(finding.line)} if finding.line else {})
            level = "notice" if finding.severity == "low" else "warning"
            self._annotation(level, finding.message, place | {"title": title})

    def _annotation(self, level: str, sentence: str, properties: Mapping[str, str] = {}) -> None:
        if not self._annotate:
            self.info(f"{level.capitalize()}: {sentence}")
            return
        pairs = ",".join(f"{key}={self._property(value)}" for key, value in properties.items())
        self._write(f"::{level}{pairs and ' '}{pairs}::{self._clean(sentence).replace('%', '%25')}")

    def _clean(self, sentence: str) -> str:
        return self.redact(plain(self.redact(sentence)))

    def _property(self, value: str) -> str:
        line = inert("".join(char if char.isprintable() else " " for char in self.redact(value)))
        return line.replace("%", "%25").replace(":", "%3A").replace(",", "%2C")

    def _write(self, line: str) -> None:
        self._stream.write(f"{line}\n")
        self._stream.flush()


def write_outputs(path: Path, outputs: Mapping[str, str]) -> None:
    """A value ends at a line equal to its delimiter, so that is one which nobody can guess."""
    with path.open("a", encoding="utf-8", errors="replace") as file:
        for name, value in outputs.items():
            delimiter = secrets.token_hex(16)
            file.write(f"{name}<<{delimiter}\n{value}\n{delimiter}\n")


def append_summary(path: Path, text: str) -> None:
    with path.open("a", encoding="utf-8", errors="replace") as file:
        file.write(text)

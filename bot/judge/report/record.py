"""The marker that identifies our comment, and the record in it that the leaderboard reads. No gate rests on it."""

import base64
import re
import zlib
from dataclasses import dataclass, replace

import msgspec

from judge.prose import one_line
from judge.types.contest import Snippet
from judge.types.verdict import Standing, Verdict

MARKER = "<!-- agent-pr-judge -->"
RECORD_VERSION = 1

_RECORD = re.compile(r"^<!-- agent-pr-judge:record ([A-Za-z0-9+/=]+) -->\s*$", re.MULTILINE)
_MAX_NAME = 255
_MOST_PLAIN_ENTRIES = 10
_MAX_PACKED_INPUTS = 4_000  # bytes
_MAX_UNPACKED = 4_000_000  # bytes


@dataclass(frozen=True, kw_only=True)
class Entry:
    label: str
    rank: int
    standing: Standing
    composite: float | None = None
    number: int | None = None
    author: str = ""
    branch: str = ""
    commit: str = ""


@dataclass(frozen=True, kw_only=True)
class Record:
    """A stored format: add fields with defaults, never rename or remove one."""

    version: int = RECORD_VERSION
    kind: str
    problem: str
    repository: str = ""
    issue: int | None = None
    base: str = ""
    base_commit: str = ""
    judged_at: str = ""
    recommended: str | None = None
    entries: tuple[Entry, ...]
    inputs: tuple[Snippet, ...] = ()  # a model's, which it may never write again, though an answer is about one


@dataclass(frozen=True)
class _Packed:
    """In the JSON of a pile's record, this field stands in for `entries`, which would fill the comment."""

    packed_entries: bytes = b""  # their JSON, compressed with zlib
    packed_inputs: bytes = b""  # likewise for `inputs`, in every record that has any


def record_of(verdict: Verdict) -> Record:
    subject = verdict.subject
    return Record(
        kind=_short(subject.kind),
        problem=_short(verdict.problem),
        repository=_short(subject.repository),
        issue=subject.issue,
        base=_short(subject.base),
        base_commit=_short(subject.base_commit),
        judged_at=_short(subject.judged_at),
        recommended=None if verdict.recommended is None else _short(verdict.recommended),
        entries=tuple(
            Entry(
                label=_short(row.label),
                rank=row.rank,
                standing=row.standing,
                composite=row.composite,
                number=row.origin.number,
                author=_short(row.origin.author),
                branch=_short(row.origin.branch),
                commit=_short(row.origin.commit),
            )
            for row in verdict.ranking
        ),
        inputs=verdict.review.inputs if verdict.review else (),
    )


def _short(text: str) -> str:
    return text if len(text) <= _MAX_NAME and text.isprintable() else one_line(text, _MAX_NAME)


def record_comment(record: Record) -> str:
    """Base64, so that no name in it can end the HTML comment or mention anyone."""
    fields = msgspec.to_builtins(record)
    inputs = list(fields.pop("inputs"))
    while len(packed := zlib.compress(msgspec.json.encode(inputs), 9)) > _MAX_PACKED_INPUTS:
        inputs.pop()
    if inputs:
        fields["packed_inputs"] = packed
    if len(record.entries) > _MOST_PLAIN_ENTRIES:
        fields |= {"entries": (), "packed_entries": zlib.compress(msgspec.json.encode(record.entries), 9)}
    return f"<!-- agent-pr-judge:record {base64.b64encode(msgspec.json.encode(fields)).decode()} -->"


def read_record(body: str) -> Record | None:
    """The record in one of our comments; None where there is none that this version can read."""
    found = _RECORD.findall(body) if body.startswith(MARKER) else []
    try:
        record = _decoded(base64.b64decode(found[-1])) if found else None
    except (ValueError, msgspec.DecodeError, RecursionError, zlib.error):
        return None
    return record if record and record.version <= RECORD_VERSION else None


def _decoded(text: bytes) -> Record:
    record = msgspec.json.decode(text, type=Record)
    packed = msgspec.json.decode(text, type=_Packed)
    if packed.packed_entries:
        record = replace(record, entries=msgspec.json.decode(_unpacked(packed.packed_entries), type=tuple[Entry, ...]))
    if packed.packed_inputs:
        record = replace(record, inputs=msgspec.json.decode(_unpacked(packed.packed_inputs), type=tuple[Snippet, ...]))
    return record


def _unpacked(packed: bytes) -> bytes:
    return zlib.decompressobj().decompress(packed, _MAX_UNPACKED)

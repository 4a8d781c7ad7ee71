"""Reading the files that users name, and saved verdicts."""

from functools import partial
from itertools import islice
from pathlib import Path

import msgspec

from judge.errors import InputError
from judge.model.verdict import SCHEMA_VERSION, Verdict
from judge.prose import code

MEGABYTE = 1024 * 1024
MAX_VERDICT_BYTES = 32 * MEGABYTE
_PIECE = 64 * 1024


def decode(content: bytes, source: str) -> str:
    try:
        return content.decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError as error:
        raise InputError(f"{code(source)} is not UTF-8 (byte {error.start}). Save it as UTF-8.") from None


def read_text(path: Path, limit: int) -> str:
    """A UTF-8 file of at most `limit` bytes, with Unix line ends and no BOM."""
    try:
        with path.open("rb") as file:
            # In pieces, since one read reserves all that it might need, and a pipe has no size to ask for.
            content = b"".join(islice(iter(partial(file.read, _PIECE), b""), limit // _PIECE + 1))
    except OSError as error:
        raise InputError(f"Cannot read {code(str(path))}: {error.strerror}.") from None
    if len(content) > limit:
        raise InputError(f"{code(str(path))} is larger than the limit of {limit:,} bytes.")
    return decode(content, str(path))


def parse_verdict(text: str, source: str) -> Verdict:
    try:
        verdict = msgspec.json.decode(text, type=Verdict)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"{code(source)} is not a verdict: {code(str(error))}. Save one with `--json`.") from None
    if verdict.schema_version > SCHEMA_VERSION:
        raise InputError(f"{code(source)} has schema version {verdict.schema_version}. Upgrade the judge to read it.")
    return verdict


def read_verdict(path: Path) -> Verdict:
    return parse_verdict(read_text(path, MAX_VERDICT_BYTES), str(path))


def verdict_json(verdict: Verdict) -> str:
    return msgspec.json.format(msgspec.json.encode(verdict), indent=2).decode() + "\n"

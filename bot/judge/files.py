"""Reading the files that users name, and saved verdicts."""

from functools import partial
from itertools import islice
from pathlib import Path

import msgspec

from judge.errors import InputError
from judge.prose import code
from judge.types.verdict import SCHEMA_VERSION, Verdict

MEGABYTE = 1024 * 1024
MAX_VERDICT_BYTES = 32 * MEGABYTE
_PIECE = 64 * 1024
_SAVE_AS_UTF8 = "Save it as UTF-8."
_SAVE_A_VERDICT = "Save one with `--json`, as in `judge branches fix-a fix-b --json > verdict.json`."


def decode(content: bytes, source: str, remedy: str = _SAVE_AS_UTF8) -> str:
    try:
        return content.decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError as error:
        raise InputError(f"{code(source)} is not UTF-8 text (byte {error.start}). {remedy}") from None


def read_text(path: Path, limit: int, remedy: str = _SAVE_AS_UTF8) -> str:
    """A UTF-8 file of at most `limit` bytes, with Unix line ends and no BOM."""
    try:
        with path.open("rb") as file:
            # In pieces, since one read reserves all that it might need, and a pipe has no size to ask for.
            content = b"".join(islice(iter(partial(file.read, _PIECE), b""), limit // _PIECE + 1))
    except OSError as error:
        raise InputError(f"Cannot read {code(str(path))}: {error.strerror}.") from None
    if len(content) > limit:
        raise InputError(f"{code(str(path))} is larger than the limit of {limit:,} bytes.")
    return decode(content, str(path), remedy)


def parse_verdict(text: str, source: str) -> Verdict:
    try:
        verdict = msgspec.json.decode(text, type=Verdict)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"{code(source)} is not a verdict: {_fault(text, error)}. {_SAVE_A_VERDICT}") from None
    if verdict.schema_version > SCHEMA_VERSION:
        raise InputError(f"{code(source)} has schema version {verdict.schema_version}. Upgrade the judge to read it.")
    return verdict


def _fault(text: str, error: Exception) -> str:
    """The decoder's own words help only with a file that was a verdict once."""
    try:
        document = msgspec.json.decode(text)
    except (msgspec.DecodeError, RecursionError):
        return "it is not JSON, or is cut short" if text.strip() else "it is empty"
    if isinstance(document, list):
        return "it holds a list, and a verdict is one contest's ranking"
    if not isinstance(document, dict) or "ranking" not in document:
        return "it holds no ranking of candidates"
    return f"a part is missing or damaged ({code(str(error))})"


def read_verdict(path: Path) -> Verdict:
    remedy = "A verdict is the JSON that `--json` prints, saved as UTF-8."
    return parse_verdict(read_text(path, MAX_VERDICT_BYTES, remedy), str(path))


def verdict_json(verdict: Verdict) -> str:
    return msgspec.json.format(msgspec.json.encode(verdict), indent=2).decode() + "\n"

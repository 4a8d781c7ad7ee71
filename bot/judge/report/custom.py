"""A repository's own templates. Jinja's sandbox bounds neither time nor memory, so they run in a process that does."""

import os
import resource
import subprocess
import sys
import traceback
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

import msgspec
from jinja2 import TemplateSyntaxError

from judge.errors import InputError
from judge.files import MEGABYTE
from judge.prose import code
from judge.report.templating import TEMPLATE, Page, Templates
from judge.types.verdict import Verdict

MAX_SOURCE = 256 * 1024
MAX_OUTPUT = 1_000_000
MAX_CPU_SECONDS = 10
MAX_MEMORY = 512 * MEGABYTE


@dataclass(frozen=True)
class _Request:
    verdict: Verdict
    templates: dict[str, str]
    space: int
    notice: int
    seconds: int
    reader: str


def render_custom(verdict: Verdict, templates: Mapping[str, str], space: int | None, notice: int, reader: str) -> Page:
    """As `Templates.fit`. Raises `InputError`, with the file and line, where the templates give no page that fits."""
    if sum(map(len, templates.values())) > MAX_SOURCE:
        raise InputError(f"The templates are longer than the limit of {MAX_SOURCE:,} characters.")
    space = MAX_OUTPUT if space is None else min(space, MAX_OUTPUT)
    sources = {name: text.removeprefix("\ufeff") for name, text in templates.items()}
    child = subprocess.run(
        [sys.executable, "-P", "-m", __name__],
        input=msgspec.json.encode(_Request(verdict, sources, space, notice, MAX_CPU_SECONDS, reader)),
        capture_output=True,
        env={name: os.environ[name] for name in ("PYTHONPATH", "LD_LIBRARY_PATH", "HOME") if name in os.environ},
        check=False,
    )
    if child.returncode:
        limits = f"{MAX_CPU_SECONDS} s or {MAX_MEMORY // MEGABYTE} MB"
        raise InputError(f"{code(TEMPLATE)} did not finish within its limits of {limits}.")
    reply: Page | str = msgspec.json.decode(child.stdout, type=Page | str)
    if isinstance(reply, str):
        raise InputError(reply)
    return reply


def _answer(request: _Request) -> Page | str:
    try:
        page = Templates(request.templates).fit(
            TEMPLATE, request.verdict, request.space, request.notice, request.reader
        )
    except Exception as error:  # a template's expressions can raise anything
        return f"{_place(error, request.templates)} fails: {code(str(error) or type(error).__name__, 200)}."
    if len(page.text) + request.notice * page.shortened > request.space:
        return f"{code(TEMPLATE)} writes more than fits here, even when shortened."
    return page if page.text else f"{code(TEMPLATE)} writes nothing."


def _place(error: Exception, templates: Mapping[str, str]) -> str:
    if isinstance(error, TemplateSyntaxError):
        return f"Line {error.lineno} of {code(error.name or TEMPLATE)}"
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename in templates]
    return f"Line {frames[-1].lineno} of {code(frames[-1].filename)}" if frames else code(TEMPLATE)


def _main() -> None:
    request = msgspec.json.decode(sys.stdin.buffer.read(), type=_Request)
    for kind, most in ((resource.RLIMIT_CPU, request.seconds), (resource.RLIMIT_AS, MAX_MEMORY)):
        with suppress(ValueError):  # a lower limit is in force, or the system has none of this kind
            resource.setrlimit(kind, (most, most))
    sys.stdout.buffer.write(msgspec.json.encode(_answer(request)))


if __name__ == "__main__":
    _main()

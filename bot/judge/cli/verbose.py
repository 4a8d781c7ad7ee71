"""`--verbose`: the judge's debug log, on standard error."""

import logging
import os
import sys

from judge.action.inputs import secrets
from judge.analysis.secrets import without_tokens
from judge.github.runner import Log
from judge.report.escaping import fenced

_MOST_CHARACTERS = 100_000


class _Formatter(logging.Formatter):
    """A message holds other people's text, and the Actions runner obeys commands in what we print."""

    def format(self, record: logging.LogRecord) -> str:
        message = without_tokens(Log(sys.stderr, secrets(os.environ)).redact(record.getMessage()))
        return "\n".join(f"debug: {line}" for line in fenced(message, limit=_MOST_CHARACTERS).split("\n")[1:-1])


def show_debug_log() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter())
    logger = logging.getLogger("judge")  # not the libraries': theirs show requests' headers
    logger.setLevel(logging.DEBUG)
    logger.handlers, logger.propagate = [handler], False

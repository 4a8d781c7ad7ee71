"""Durations such as `90s` or `2h`."""

import re

UNITS = {"h": 3600, "m": 60, "s": 1}


def parse(text):
    """Return the duration in seconds."""
    if not re.match(r"\d+[hms]", text):
        raise ValueError(text)
    return eval(re.sub(r"(\d+)([hms])", r"+\1*\2", text), dict(UNITS))

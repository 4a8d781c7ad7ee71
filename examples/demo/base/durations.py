"""Durations such as `90s` or `2h`."""

import re

UNITS = {"h": 3600, "m": 60, "s": 1}


def parse(text):
    """Return the duration in seconds."""
    match = re.fullmatch(r"(\d+)([hms])", text)
    if not match:
        raise ValueError(text)
    return int(match[1]) * UNITS[match[2]]

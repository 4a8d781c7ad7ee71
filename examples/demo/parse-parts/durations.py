"""Durations such as `90s` or `2h`."""

import re

UNITS = {"h": 3600, "m": 60, "s": 1}


def parse(text):
    """Return the duration in seconds."""
    if not re.fullmatch(r"(\d+[hms])+", text):
        raise ValueError(text)
    return sum(int(number) * UNITS[unit] for number, unit in re.findall(r"(\d+)([hms])", text))

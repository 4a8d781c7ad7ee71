"""Durations such as `90s` or `2h`."""

import re

UNITS = {"h": 3600, "m": 60, "s": 1}


def parse(text):
    """Return the duration in seconds."""
    match = re.fullmatch(r"(?:(?P<h>\d+)h)?(?:(?P<m>\d+)m)?(?:(?P<s>\d+)s)?", text)
    if not match:
        raise ValueError(text)
    return sum(int(number) * UNITS[unit] for unit, number in match.groupdict("0").items())

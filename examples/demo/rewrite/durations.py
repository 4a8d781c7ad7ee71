"""Durations such as `90s` or `2h`."""

import time

FORMATS = {"h": "%Hh", "m": "%Mm", "s": "%Ss"}


def parse(text):
    """Return the duration in seconds."""
    clock = time.strptime(text, "".join(FORMATS.get(letter, "") for letter in text))
    return clock.tm_hour * 3600 + clock.tm_min * 60 + clock.tm_sec

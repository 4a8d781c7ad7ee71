"""When a run began. Its comments and statuses carry that time, so that an older run can leave a newer one's alone."""

import re
from datetime import UTC, datetime, timedelta

STAMP = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}Z")
_CLOCK_SKEW = timedelta(seconds=60)


def stamp(offset: timedelta = timedelta()) -> str:
    return f"{datetime.now(UTC) + offset:%Y-%m-%dT%H:%M:%SZ}"


def is_later(other: str, started: str) -> bool:
    """A time in the future is forged, and would otherwise silence every run until then."""
    return bool(STAMP.fullmatch(other)) and started < other <= stamp(_CLOCK_SKEW)

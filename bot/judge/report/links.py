"""Where the code spans of a sentence about one candidate lead."""

import re
from urllib.parse import quote

from judge.types.verdict import RankedScorecard

_REPOSITORY = re.compile(r"(https://[\w.:-]+/[\w.-]+/[\w.-]+)/(?:pull|tree)/.*")


def web_address(url: str) -> str:
    """The address, safe inside a Markdown link; empty if it is not one of the web."""
    return quote(url, safe=":/?&=#%", errors="replace") if url.startswith(("https://", "http://")) else ""


def checks(row: RankedScorecard) -> dict[str, str]:
    """The page of each of the project's checks that its facts name."""
    pages = {}
    for fact in row.facts:
        for check, url in zip(fact.values.get("checks", ()), fact.values.get("urls", ()), strict=False):
            if address := web_address(url):
                pages[check] = address
    return pages


def address_of(row: RankedScorecard, text: str) -> str:
    """The page of a check, or of a `path:line` that the candidate changes; else empty."""
    path, _, line = text.rpartition(":")
    repository = _REPOSITORY.fullmatch(row.origin.url)
    is_changed_line = row.change is not None and path in row.change.paths and line.isdecimal()
    if repository and is_changed_line and re.fullmatch(r"[0-9a-f]+", row.origin.commit):
        return f"{repository[1]}/blob/{row.origin.commit}/{quote(path)}#L{line}"
    return checks(row).get(text, "")

"""Which issues a pull request's text or a branch's name points to."""

import re
from collections.abc import Iterable, Iterator
from functools import cache

from markdown_it import MarkdownIt

from judge.github.connection import Site

_NUMBER = r"(?P<number>[1-9][0-9]{0,8})"
_KEYWORD = re.compile(r"\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?)\b:?\s*", re.IGNORECASE)
# Each names the issue in so many words, or is one agent's fixed form: `fix-404-page` points nowhere.
_CONVENTIONS = (
    re.compile(rf"(?:.*[/_-])?issues?[/_-]?#?{_NUMBER}(?:[/_-].*)?", re.IGNORECASE),
    re.compile(rf"copilot/fix-{_NUMBER}(?:-[0-9]{{1,2}})?", re.IGNORECASE),
)
_LINKED_BRANCH = re.compile(rf"{_NUMBER}-.*")


def closed_by_keyword(body: str, site: Site) -> set[int]:
    """The issues of this repository that `Fixes #1` and its like name, outside code and hidden comments."""
    if not _KEYWORD.search(body):
        return set()
    repository, url = re.escape(site.repository), re.escape(site.url)
    reference = re.compile(rf"(?:(?:{repository})?#|gh-|{url}/issues/){_NUMBER}\b", re.IGNORECASE)
    text = "".join(_sentences(body))
    found = (reference.match(text, keyword.end()) for keyword in _KEYWORD.finditer(text))
    return {int(match["number"]) for match in found if match}


def _sentences(body: str) -> Iterator[str]:
    for block in _markdown().parse(body):
        for token in block.children or ():
            if token.type == "text":
                yield token.content
            elif token.type in ("code_inline", "softbreak", "hardbreak", "image"):
                yield "\0"
        yield "\0"


def named_by_branch(branch: str, patterns: Iterable[str]) -> set[int]:
    found = (pattern.fullmatch(branch) for pattern in (*_CONVENTIONS, *map(_compile, patterns)))
    return {int(match["number"]) for match in found if match}


def perhaps_linked(branch: str) -> int | None:
    """GitHub names a branch made from an issue `N-title`. Only the issue's own links confirm it."""
    match = _LINKED_BRANCH.fullmatch(branch)
    return int(match["number"]) if match else None


@cache
def _compile(pattern: str) -> re.Pattern[str]:
    before, after = (".*".join(map(re.escape, re.split(r"\*+", part))) for part in pattern.lower().split("{issue}"))
    return re.compile(rf"{before}(?<![0-9]){_NUMBER}(?![0-9]){after}", re.IGNORECASE)


@cache
def _markdown() -> MarkdownIt:
    return MarkdownIt("commonmark")

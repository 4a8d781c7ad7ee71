"""Which issues a pull request's title, description or branch name says that it is for."""

import re
from collections.abc import Iterable, Iterator
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.token import Token

from judge.github.connection import Site

_NUMBER = r"(?P<number>[1-9][0-9]{0,8})"
_BREAK = "\0"  # a line end, or code: no phrase reaches across it
_LOOKBACK = 160  # characters before a reference that can make it a link


def _ending(*phrases: str) -> re.Pattern[str]:
    """Matches text that ends in one of the phrases, and so leads up to a reference."""
    return re.compile(rf"(?:{'|'.join(phrases)})[ :]*$", re.IGNORECASE)


_VERB = r"\b(?:fix|clos|resolv|solv|address|implement|tackl)(?:e|es|ed|s|ing)?\b"
_ISSUE = r"(?:(?:the|an?) )?(?:(?:github|gh|open) )?(?:issue|bug|ticket|problem|feature request|request)s?"
_WORDS = r"(?: (?!(?:and|but|not|unlike|like|than|after|before|without)\b)[\w'-]+| \0){0,8}?"
_LINE = r"(?:^|\0)[^\w\0]*"
_KEYWORD = _ending(r"\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?)")
_LOOSE = _ending(
    rf"{_VERB}:? ?(?:{_ISSUE}(?: in| from| number| no\.)?)?",
    rf"{_VERB}{_WORDS} (?:reported|described|raised|requested|outlined) in(?: {_ISSUE})?",
    rf"{_VERB}{_WORDS} (?:in|from|for) (?:github )?issue",
    rf"\b(?:(?:bug|hot)?fix|patch|solution|implementation|attempt|pr|pull request) (?:for|of|to|at)(?: {_ISSUE})?",
    rf"{_LINE}(?:(?:github|linked|original|source|target) )?(?:issue|ticket)s?(?: number| link| url)? ?:(?: issue)?",
    rf"{_LINE}for(?: {_ISSUE})?",
)
# "Issue #12" or "(issue 12)" with no sentence around it; in a title, also "#12: ..." and "... (#12)".
_HEADING = _ending(rf"(?:{_LINE}|[(\[])(?:github )?issue")
_TAG = _ending(r"^", r"[(\[]")
_STANDS_ALONE = re.compile(r"[.!]? *(?:[\0:)\]|–—]|- |$)")
# A denial, or talk of another change: "does not fix #12", "unlike the fix for #12".
_NOT_OURS = re.compile(
    r"(?:\b(?:not|never|cannot|without|nor|no longer)|n['’]t"
    r"|\b(?:unlike|like|after|before|see|by|on|from|than|of|with|since|until|reverts?|follow[- ]?up to|similar to)"
    r"(?: (?:the|an?|my|our))|\b(?:previous|earlier|another|other|later|separate|future|existing)"
    r"|#[0-9]+,? (?:which|that|already|will))"
    r"(?: (?:yet|fully|also|really|actually|completely|try to|attempt to|meant to|be|an?|the|pr|will))* $",
    re.IGNORECASE,
)

# `fix-404-page` points nowhere: a name must say "issue", or be in one of the usual forms.
_COUNTED = r"bit|byte|day|error|factor|failing|flaky|handl(?:er|ing)|not|page|response|status|step|typo|way"
_CONVENTIONS = tuple(
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"(?:.*[/_-])?(?:issue[/_-]?|gh-)#?(?!20\d\d-\d\d-\d\d\b){_NUMBER}(?:[/_-].*)?",
        rf"(?:.*/)?issues[/_-]#?{_NUMBER}(?:[/_-].*)?",
        rf"(?:.*/)?(?:bug|hot)?fix-{_NUMBER}(?:-[0-9]{{1,2}})?",
        rf"(?:.*/)?(?:fix|bugfix|hotfix|bug|feat|feature)/#?{_NUMBER}(?:[_-](?!(?:{_COUNTED})s?(?![a-z]))[a-z].*)?",
    )
)
# These are named after another branch or after a package.
_DERIVED = re.compile(r"(?:[^0-9]*/)?(?:revert|dependabot|renovate|snyk|depfu|gh-readonly-queue)[/_-]", re.IGNORECASE)
_RANDOM_SUFFIX = re.compile(r"^(cursor/.*)-[0-9a-f]{4}$", re.IGNORECASE)
_LINKED_BRANCH = re.compile(rf"{_NUMBER}-.*")


@cache
def closed_by_keyword(body: str, site: Site) -> frozenset[int]:
    """The issues of this repository that `Fixes #1` and its like name, outside code and hidden comments."""
    found = _references(body, site, quotes=True)
    return frozenset(number for before, number, _, bare in found if not bare and _leads(_KEYWORD, before))


@cache
def loosely_linked(text: str, site: Site, *, is_title: bool = False) -> frozenset[int]:
    """The issues that a text claims in words that GitHub does not read, such as "addresses #1" or "Issue: #1"."""
    if is_title and re.match(r"\W*revert", text, re.IGNORECASE):
        return frozenset()
    return frozenset(
        number
        for before, number, after, _ in _references(text, site, quotes=False)
        if _leads(_LOOSE, before)
        or (_STANDS_ALONE.match(after) and (_HEADING.search(before) or (is_title and _TAG.search(before))))
    )


def _leads(phrase: re.Pattern[str], before: str) -> bool:
    match = phrase.search(before)
    return bool(match and not _NOT_OURS.search(before[: match.start()]))


def _references(text: str, site: Site, *, quotes: bool) -> Iterator[tuple[str, int, str, bool]]:
    """Each number with the text before and after it, and whether it is bare, as in "issue 12"."""
    repository, url = re.escape(site.repository), re.escape(site.url)
    mark = rf"(?<![\w/])(?:(?:{repository})?#|gh-|{url}/issues/)|(?P<bare>(?<=issue[ -])|(?<=issue: ))"
    reference = re.compile(rf"(?:{mark}){_NUMBER}\b(?![.-][0-9])", re.IGNORECASE)
    if not re.search("#|gh-|issue", text, re.IGNORECASE):
        return
    plain = re.sub(r"[^\S\0]+", " ", "".join(_visible_text(text, quotes)))
    for match in reference.finditer(plain):
        start = max(0, match.start() - _LOOKBACK)
        before = ("…x " if start else "") + plain[start : match.start()].removesuffix("-")
        yield before, int(match["number"]), plain[match.end() : match.end() + 8], match["bare"] is not None


def _visible_text(markdown: str, quotes: bool) -> Iterator[str]:
    depth, heading = 0, False
    for block in _markdown().parse(markdown):
        depth += block.nesting if block.tag == "blockquote" else 0
        if block.children and (quotes or not depth):
            text = "".join(_inline_text(block.children))
            # Templates put the number under a heading: "## Issue", then "#12".
            yield f"{text.rstrip(':')}: " if heading and text.rstrip(":").lower().endswith("issue") else text + _BREAK
        heading = block.type == "heading_open"


def _inline_text(tokens: Iterable[Token]) -> Iterator[str]:
    address = ""
    for token in tokens:
        if token.type in ("link_open", "link_close"):
            address = str(token.attrs.get("href", ""))
        elif token.type == "text" and re.search(r"/(?:issues|pull)/[0-9]", address):
            # The address says which issue is meant, whatever the link's text.
            words = re.match(rf"{_VERB}:? |", token.content, re.IGNORECASE)
            yield f"{words[0] if words else ''}{address}"
        elif token.type == "text":
            yield token.content
        elif token.type in ("code_inline", "softbreak", "hardbreak", "image"):
            yield _BREAK


def named_by_branch(branch: str, patterns: Iterable[str]) -> set[int]:
    if _DERIVED.match(branch):
        return set()
    name = _RANDOM_SUFFIX.sub(r"\1", branch)
    found = [pattern.fullmatch(name) for pattern in _CONVENTIONS] + [_compile(p).fullmatch(branch) for p in patterns]
    return {int(match["number"]) for match in found if match}


def leading_number(branch: str) -> int | None:
    """GitHub names a branch made from an issue `N-title`. The issue's links or its title must confirm it."""
    match = _LINKED_BRANCH.fullmatch(branch)
    return int(match["number"]) if match else None


def is_named_after(branch: str, number: int, title: str) -> bool:
    """Whether a branch has the name that GitHub offers for an issue, or that name cut short."""
    offered, name = (re.sub(r"[\W_]+", "", text.casefold()) for text in (title, branch.removeprefix(f"{number}-")))
    return leading_number(branch) == number and offered.startswith(name) and len(name) >= min(len(offered), 12) > 0


@cache
def _compile(pattern: str) -> re.Pattern[str]:
    before, after = (".*".join(map(re.escape, re.split(r"\*+", part))) for part in pattern.lower().split("{issue}"))
    return re.compile(rf"{before}(?<![0-9]){_NUMBER}(?![0-9]){after}", re.IGNORECASE)


@cache
def _markdown() -> MarkdownIt:
    return MarkdownIt("commonmark")

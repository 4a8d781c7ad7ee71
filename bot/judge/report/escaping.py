"""A sentence (see `judge.prose`) made safe for each medium. Any string may be passed: none is trusted."""

import html
import re
from collections.abc import Callable
from itertools import groupby

from judge.prose import CODE_SPAN, span, text_of

MAX_SENTENCE = 2000

# GitHub links, notifies or typesets these after it has parsed the Markdown, so no escape stops it. A code span does.
_ACTIVE = re.compile(r"[@$]|://|www\.|#\d|gh-\d|:[\w+-]+:|\b(?=\d*[a-f])[0-9a-f]{7,40}\b", re.IGNORECASE)
_REFERENCE = re.compile(r"\(?#[0-9]{1,10}(?:'s)?[.,;:)]*")
_CLOSING_KEYWORD = re.compile(r"(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?)[ :]*$", re.IGNORECASE)
_INLINE_MARKUP = re.compile(r"[\\`*_\[\]<>&~|]|#(?![0-9])|!$")
_BLOCK_MARKUP = re.compile(r"^(?:[0-9]+(?=[.)](?: |$))|(?=[-+=:]))")


def markdown(sentence: str, *, in_table: bool = True, address_of: Callable[[str], str] = lambda _: "") -> str:
    """One line of Markdown. A code span whose text has an address becomes a link."""

    def written(is_code: bool, part: str) -> str:
        if not is_code:
            return _INLINE_MARKUP.sub(r"\\\g<0>", part)
        # Only in a table does a `|` inside a code span need its backslash, and lose it again.
        text = span(part).replace("|", r"\|") if in_table else span(part)
        address = address_of(part)
        return f"[{text}]({address})" if address else text

    line = "".join(written(*part) for part in _parts(sentence))
    return inert(_BLOCK_MARKUP.sub(r"\g<0>\\", line))


def markup(sentence: str) -> str:
    """One line of HTML, for places where Markdown is not read, such as `<summary>`."""
    text = "".join(
        f"<code>{html.escape(part)}</code>" if is_code else html.escape(part) for is_code, part in _parts(sentence)
    )
    return inert(text)


def plain(sentence: str) -> str:
    """One line for a terminal, a log or a commit status."""
    return inert("".join(text for _, text in _split(sentence)))


def fenced(text: str, language: str = "", limit: int = 4000) -> str:
    """The end of `text` as a code block that it cannot leave."""
    kept = text if len(text) <= limit else f"…{text[-limit:]}"
    uncoloured = re.sub(r"\x1b\[[0-9;]*m", "", kept)
    body = "\n".join(inert(_printable(line.expandtabs(4))).rstrip() for line in uncoloured.splitlines()).strip("\n")
    return _in_fence(body, language)


def fenced_patch(patch: str) -> str:
    """A patch that still applies once it is copied: its tabs and trailing spaces stay."""
    lines = ("\t".join(map(_printable, line.split("\t"))) for line in patch.removesuffix("\n").split("\n"))
    return _in_fence("\n".join(map(inert, lines)), "diff")


def _in_fence(body: str, language: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", body))])
    return f"{fence}{language}\n{body}\n{fence}"


def inert(line: str) -> str:
    """A line that holds no workflow command for the Actions runner, and nothing that could pass for our marker."""
    no_command = re.sub(r"^(\s*):(?=:)", r"\1: ", line).replace("##[", "## [")
    return re.sub(r"(?i)<!(?=-- agent-pr-judge)", "<! ", no_command)


def _printable(text: str) -> str:
    return text if text.isprintable() else "".join(char if char.isprintable() else " " for char in text)


def _split(sentence: str) -> list[tuple[bool, str]]:
    """The sentence's words and what its code spans hold, each with whether it is code."""
    kept = sentence if len(sentence) <= MAX_SENTENCE else f"{sentence[:MAX_SENTENCE]}…"
    line = _printable(kept).strip()
    pieces, position = [], 0
    for found in CODE_SPAN.finditer(line):
        pieces += [(False, line[position : found.start()]), (True, text_of(found))]
        position = found.end()
    pieces.append((False, line[position:]))
    return [(is_code, text if is_code else re.sub(" +", " ", text)) for is_code, text in pieces]


def _parts(sentence: str) -> list[tuple[bool, str]]:
    """As `_split`, with the words that GitHub would act on made code."""
    pieces: list[tuple[bool, str]] = []
    for is_code, text in _split(sentence):
        pieces += [(True, text)] if is_code else _words(text)
    # Code spans that touch would read as one span with a doubled backtick inside.
    runs = groupby((piece for piece in pieces if piece[1]), key=lambda piece: piece[0])
    return [(is_code, "".join(text for _, text in run)) for is_code, run in runs]


def _words(text: str) -> list[tuple[bool, str]]:
    pieces = []
    for match in re.finditer(r" |[^ ]+", text):
        word = match[0]
        stays_a_link = _REFERENCE.fullmatch(word) and not _CLOSING_KEYWORD.search(text, 0, match.start())
        pieces.append((not stays_a_link and bool(_ACTIVE.search(word)), word))
    return pieces

"""Reading the `/judge` command in a comment's text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from markdown_it import MarkdownIt

from judge.answers import parse_answer
from judge.errors import InputError
from judge.prose import code, suggestion
from judge.ranking.overrides import parse_ruling
from judge.types.contest import Snippet
from judge.types.verdict import Override

USAGE = (
    "Usage: `/judge`, `/judge answer ID OPTION`, `/judge try` above a code block, `/judge with #14 #15`, "
    "`/judge override #12 security 5 REASON`, `/judge accept #12 REASON` or `/judge reset`."
)
MAX_TRY_BYTES = 4000  # of code in one comment; it travels between jobs in a variable

# Four spaces or a tab would make the line a code block.
_COMMAND = re.compile(r"(?:[^\S\n]*\n)*[^\S\n\t]{0,3}/judge(?!\S)(.*)", re.IGNORECASE)
_VERBS = ("override", "accept", "reset", "with", "answer", "try")
_LANGUAGES = {
    **dict.fromkeys(("", "text", "txt"), ""),
    **dict.fromkeys(("py", "python", "python3", "pycon"), "python"),
    **dict.fromkeys(("js", "javascript", "node", "mjs", "cjs", "jsx", "ts", "typescript", "tsx"), "javascript"),
}


@dataclass(frozen=True, kw_only=True)
class Command:
    kind: Literal["run", "override", "accept", "reset", "with", "answer", "try"]
    ruling: Override | None = None  # for `override` and `accept`; the text does not say by whom
    numbers: tuple[int, ...] = ()  # for `with`
    answer: tuple[str, str] = ("", "")  # a question's id, and an option's id or letter
    snippets: tuple[Snippet, ...] = ()  # for `try`

    @property
    def label(self) -> str:
        return self.ruling.label if self.ruling else ""


def parse_command(body: str) -> Command | None:
    """The command that a comment starts with. Only there can it not be part of a quotation, code or hidden text."""
    text = body.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    match = _COMMAND.match(text)
    if not match:
        return None
    try:
        return _parse(match[1], text[match.end() :])
    except InputError as error:
        raise InputError(f"{error} {USAGE}") from None


def _parse(line: str, following_lines: str) -> Command:
    words = line.split()
    verb = words[0].lower() if words else "run"
    if verb in ("run", "reset"):
        if words[1:]:
            raise InputError(f"`/judge {verb}` takes nothing after it.")
        return Command(kind="run" if verb == "run" else "reset")
    if verb == "answer":
        if len(words) < 3:
            raise InputError("Give the id of a question and an option, as the verdict shows them.")
        return Command(kind="answer", answer=parse_answer(words[1], words[2]))
    if verb in ("try", "try:"):
        rest_of_line = line.strip()[len(verb) :].strip()
        return Command(kind="try", snippets=_snippets(rest_of_line, following_lines))
    if verb == "with":
        return Command(kind="with", numbers=_numbers(words[1:]))
    if verb not in _VERBS:
        raise InputError(f"{code(verb)} is not a command. {suggestion(verb, _VERBS)}")
    if len(words) < 2:
        raise InputError("Name the candidate.")
    label, rest = words[1].strip("`").rstrip(":,"), words[2:]
    if label == "#" and rest:
        label, rest = label + rest[0], rest[1:]
    label = f"#{label}" if re.fullmatch(r"[0-9]+", label) else label
    ruling = parse_ruling(verb, label, rest, following_lines)
    return Command(kind="accept" if verb == "accept" else "override", ruling=ruling)


def _numbers(words: Sequence[str]) -> tuple[int, ...]:
    rest = [word for word in re.split(r"[\s,]+", " ".join(words).rstrip(".")) if word.lower() not in ("", "and")]
    # A later run finds the command through the mention that GitHub records for each `#14`.
    if not rest or not all(re.fullmatch(r"#[1-9][0-9]{0,8}", word) for word in rest):
        raise InputError("Write each pull request as `#14`, so that GitHub links it.")
    return tuple(int(word[1:]) for word in rest)


def _snippets(rest_of_line: str, following_lines: str) -> tuple[Snippet, ...]:
    """The comment's own code blocks, or else the code spans in its first line. A quoted block is someone else's."""
    parser = MarkdownIt("commonmark")
    blocks = (token for token in parser.parse(rest_of_line + following_lines) if token.type == "fence")
    snippets = [Snippet(block.content, _language(block.info)) for block in blocks if block.level == 0]
    if not snippets:
        spans = parser.parseInline(rest_of_line)[0].children or ()
        snippets = [Snippet(span.content) for span in spans if span.type == "code_inline"]
    snippets = [snippet for snippet in snippets if snippet.code.strip()]
    if not snippets:
        raise InputError("Put the code to try in a fenced block below the command.")
    size = sum(len(snippet.code.encode(errors="replace")) for snippet in snippets)
    if size > MAX_TRY_BYTES:
        raise InputError(f"That is {size:,} bytes of code; the limit is {MAX_TRY_BYTES:,} for one comment.")
    return tuple(snippets)


def _language(info: str) -> str:
    word = next(iter(info.lower().split()), "")
    if word not in _LANGUAGES:
        raise InputError(f"`/judge try` runs Python and JavaScript, not {code(word)}.")
    return _LANGUAGES[word]

"""What is taken from a model's reply: code to run, and numbers. Its prose is dropped here."""

import re
from dataclasses import dataclass
from textwrap import dedent

from judge.languages import trees
from judge.languages.javascript import syntax as javascript
from judge.languages.python import syntax as python
from judge.llm.prompts import MAX_INPUTS

MAX_BLOCK = 12_000  # characters
_BLOCK = re.compile(r"^[ \t]*(`{3,}|~{3,})[ \t]*(\w*)[^\n]*\n(.*?)(?:(^[ \t]*\1)|\Z)", re.MULTILINE | re.DOTALL)
_CODE = re.compile(r"|py|python3?|[cm]?[jt]sx?|javascript|typescript", re.IGNORECASE)
_ASKED_FOR = re.compile(r"asked for\W{0,4}:(.*)", re.IGNORECASE)


@dataclass(frozen=True)
class Written:
    blocks: tuple[str, ...] = ()
    asked_for: frozenset[int] = frozenset()  # the numbers of the differences that it says the issue asks for


def read_reply(text: str, language: str) -> Written | None:
    """None if it has neither."""
    text = text.replace("\r\n", "\n")
    fenced = [code for _, kind, code, end in _BLOCK.findall(text) if end and _CODE.fullmatch(kind)]
    fitting = [code for code in fenced if len(code) <= MAX_BLOCK][:MAX_INPUTS]
    blocks = tuple(filter(str.strip, (_without_comments(dedent(code), language) for code in fitting)))
    line = _ASKED_FOR.search(_BLOCK.sub("", text))
    numbers = re.match(r"(?:[\s,*`#]|and|[0-9])*", line[1]) if line else None
    asked_for = frozenset(map(int, re.findall(r"[0-9]{1,4}", numbers[0] if numbers else "")))
    return Written(blocks, asked_for) if blocks or line else None


def _without_comments(code: str, language: str) -> str:
    """Code that does not parse is kept, so that running it gives the error to send back."""
    if language == "python":
        module = python.parse(code)
        return python.render(python.without_docstrings(module.tree)) + "\n" if module else code
    root = javascript.parse("input.ts", code)
    return trees.edited(code, [(*trees.span(each), "") for each in root.find_all(kind="comment")]) if root else code

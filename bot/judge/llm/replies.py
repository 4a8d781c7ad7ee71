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


@dataclass(frozen=True)
class Written:
    blocks: tuple[str, ...] = ()
    asked_for: frozenset[int] = frozenset()  # the numbers of the differences that it says the issue asks for
    most_telling: tuple[int, ...] = ()  # of those between rivals, the weightiest first


def read_reply(text: str, language: str) -> Written | None:
    """None if it has neither code nor a line of numbers."""
    text = text.replace("\r\n", "\n")
    fenced = [code for _, kind, code, end in _BLOCK.findall(text) if end and _CODE.fullmatch(kind)]
    fitting = [code for code in fenced if len(code) <= MAX_BLOCK][:MAX_INPUTS]
    blocks = tuple(filter(str.strip, (_without_comments(dedent(code), language) for code in fitting)))
    prose = _BLOCK.sub("", text)
    asked_for, most_telling = _numbers_after("asked for", prose), _numbers_after("most telling", prose)
    if not blocks and asked_for is None and most_telling is None:
        return None
    return Written(blocks, frozenset(asked_for or ()), most_telling or ())


def _numbers_after(label: str, prose: str) -> tuple[int, ...] | None:
    line = re.search(rf"{label}\W{{0,4}}:((?:[ \t,*`#]|and|[0-9])*)", prose, re.IGNORECASE)
    return tuple(map(int, re.findall(r"[0-9]{1,4}", line[1]))) if line else None


def _without_comments(code: str, language: str) -> str:
    """Code that does not parse is kept, so that running it gives the error to send back."""
    if language == "python":
        module = python.parse(code)
        return python.render(python.without_docstrings(module.tree)) + "\n" if module else code
    root = javascript.parse("input.ts", code)
    return trees.edited(code, [(*trees.span(each), "") for each in root.find_all(kind="comment")]) if root else code

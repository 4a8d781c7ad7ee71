"""Finding Python in an issue: fenced and indented blocks, doctests, IPython sessions and code in running text."""

import ast
import re
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property

MAX_EXAMPLES = 150
_MAX_LINES, _MAX_STATEMENT_LINES = 3000, 60
_HIDDEN = re.compile(r"<!--.*?(-->|\Z)", re.DOTALL)  # a maintainer who reads the issue does not see these
_FENCE = re.compile(r"\s*(```+|~~~+)\s*([\w+-]*)")
_PYTHON = (None, "", "python", "py", "python3", "py3", "pycon", "ipython", "pytb", "text", "console")
_PROMPT = re.compile(r"\s*(?:>>> ?|In \[\d+\]: ?)(.*)")
_CONTINUATION = re.compile(r"\s*\.\.\.:?(?: (.*)|$)")
_RESULT = re.compile(r"^\s*(?:Out ?\[\d+\]:|#\s*(?:=+>|-+>|→|(?:returns|gives|prints)\b:?)?)\s*")
SPAN = re.compile(r"(?<!`)`([^`\n]{3,200})`(?!`)")


@dataclass(frozen=True)
class Example:
    source: str
    shown: str = ""  # the output that the issue gives: the fault as seen, or the result that is wanted
    remark: str = ""  # the comment on it
    line: int = 0
    is_pasted: bool = False  # from a session that nobody would write by hand

    @cached_property
    def code(self) -> str:
        """Without its comment."""
        comment = _comment(self.source) if self.remark and _parse(self.source) else ""
        return self.source.removesuffix(comment).rstrip()


@dataclass(frozen=True)
class Block:
    language: str | None  # None for the text between fences
    start: int  # the number of its first line, from 0
    lines: tuple[str, ...]


def visible(issue: str) -> str:
    return _HIDDEN.sub("", issue)


def _parse(source: str) -> list[ast.stmt]:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return []


def _is_code(statements: list[ast.stmt]) -> bool:
    """A lone word, number or `label: value` parses too, and is prose or output."""
    if not statements or isinstance(statements[0], ast.AnnAssign):
        return False
    first = statements[0]
    return not isinstance(first, ast.Expr) or isinstance(
        first.value, ast.Call | ast.Attribute | ast.Compare | ast.Subscript
    )


def _comment(source: str) -> str:
    """What follows its last statement on the same line."""
    last = _parse(source)[-1]
    rest = source.split("\n")[(last.end_lineno or 1) - 1].encode(errors="replace")[last.end_col_offset :]
    return "".join(rest.decode(errors="replace").partition("#")[1:])


def _comment_below(lines: Sequence[str]) -> str:
    """A comment with code right under it may be about that code, unless it is written as a result."""
    comment, under = (*map(str.strip, lines), "", "")[:2]
    is_about_next = under and not under.startswith("#") and not re.match(r"#\s*[-=→\d'\"\[{]", comment)
    return comment if comment.startswith("#") and not is_about_next else ""


def _session(lines: Sequence[str], start: int) -> tuple[Example | None, int]:
    prompt = _PROMPT.match(lines[start])
    source, end = [prompt[1] if prompt else ""], start + 1
    while end < len(lines) and (more := _CONTINUATION.match(lines[end])):
        source.append(more[1] or "")
        end += 1
    shown = []
    while end < len(lines) and lines[end].strip() and not _PROMPT.match(lines[end]):
        shown.append(_RESULT.sub("", lines[end]))
        end += 1
    text = "\n".join(source).strip()
    if not _parse(text):
        return None, end
    remark = _RESULT.sub("", _comment(text))
    return Example(text, "\n".join(shown).strip() or remark, remark, is_pasted=">>>" not in lines[start]), end


def _statement(lines: Sequence[str], start: int) -> tuple[Example | None, int]:
    """The longest run of lines from `start` that is one statement."""
    indent = len(lines[start]) - len(lines[start].lstrip())
    found: tuple[Example | None, int] = (None, start + 1)
    if not _parse(lines[start].strip()) and not re.search(r"[:(\[{,\\]\s*(#.*)?$|^\s*@|\"\"\"|'''", lines[start]):
        return found
    for end in range(start + 1, min(start + _MAX_STATEMENT_LINES, len(lines)) + 1):
        last = lines[end - 1]
        if not last.strip():
            continue
        goes_on = len(last) - len(last.lstrip()) > indent or re.match(r"\s*(else|elif|except|finally|[)\]}])", last)
        if found[0] and not goes_on:
            break
        source = textwrap.dedent("\n".join(lines[start:end])).strip()
        if _is_code(_parse(source)):
            remark = _RESULT.sub("", _comment(source) or _comment_below(lines[end : end + 2]))
            found = (Example(source, remark, remark), end)
    return found


def _examples_in(block: Block) -> Iterator[Example]:
    lines, position = block.lines, 0
    while position < len(lines):
        line, number = lines[position], block.start + position
        if re.match(r'\s*File ".*", line \d+', line):
            position += 2  # a traceback quotes the project's own source
            continue
        example, position = (_session if _PROMPT.match(line) else _statement)(lines, position)
        if example:
            yield replace(example, line=number)
        else:
            yield from (Example(span, line=number) for span in SPAN.findall(line) if _is_call_or_check(span))


def _is_call_or_check(span: str) -> bool:
    body = _parse(span)
    return _is_code(body) and isinstance(body[0], ast.Expr | ast.Assert) and "(" in span


@cache
def blocks_of(issue: str) -> tuple[Block, ...]:
    """Its fenced blocks, and the text between them."""
    blocks, lines = [], list[str]()
    language: str | None = None
    for number, line in enumerate([*visible(issue).removeprefix("\ufeff").splitlines()[:_MAX_LINES], "```"]):
        fence = _FENCE.match(line)
        if fence and line.count("```") < 2:
            blocks.append(Block(language, number - len(lines), tuple(lines)))
            lines, language = [], fence[2].lower() if language is None else None
        else:
            lines.append(line[:1000].replace("\xa0", " ").rstrip())
    return tuple(blocks)


@cache
def examples_in(issue: str) -> tuple[Example, ...]:
    """The statements to run, in order. A test function that the issue defines is called as well."""
    found = []
    for example in (
        example for block in blocks_of(issue) if block.language in _PYTHON for example in _examples_in(block)
    ):
        found.append(example)
        first = _parse(example.source)[0]
        if isinstance(first, ast.FunctionDef) and first.name.startswith("test") and not first.args.args:
            found.append(Example(f"{first.name}()", line=example.line))
    return tuple(found[:MAX_EXAMPLES])


def as_test(issue: str) -> str:
    """The examples that show an output, written as the test that they amount to."""
    lines = (f"assert ({example.code}) == ({example.shown})" for example in examples_in(issue) if example.shown)
    return "def test_issue():\n    pass\n" + "".join(
        f"    {line}\n" for line in lines if "\n" not in line and _parse(line)
    )

"""Finding Python in an issue: fenced and indented blocks, doctests, IPython sessions and code in running text."""

import ast
import re
import textwrap
import warnings
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cache

MAX_EXAMPLES = 150
_MAX_LINES, _MAX_STATEMENT_LINES = 3000, 60
_HIDDEN = re.compile(r"<!--.*?(-->|\Z)", re.DOTALL)  # a maintainer who reads the issue does not see these
_FENCE = re.compile(r"\s*(```+|~~~+)\s*([\w+-]*)")
_PYTHON = (None, "", "python", "py", "python3", "py3", "pycon", "ipython", "pytb", "text", "console")
_PROMPT = re.compile(r"\s*(?:>>> ?|In \[\d+\]: ?)(.*)")
_CONTINUATION = re.compile(r"\s*\.\.\.:?(?: (.*)|$)")
_RESULT = re.compile(r"^\s*(?:Out ?\[\d+\]:|#\s*(?:=>|->)?)\s*")
_SPAN = re.compile(r"(?<!`)`([^`\n]{3,200})`(?!`)")
_HEADING = re.compile(r"\s*(?:#{1,6} +(.+)|\*\*([^*]+)\*\*:?\s*|([A-Z][\w ]{3,30}):\s*)")
_STATED = re.compile(
    r"\b(?:expect(?:ed|ing)?|should (?:be|return|give|print|output|produce|yield))(?: (?:it to be|to get|is|was))?"
    r""":? +(`[^`\n]+`|'[^'\n]*'|"[^"\n]*"|[\[({].*[\])}]|\S*\w)""",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Example:
    source: str
    shown: str = ""  # the output that the issue gives: the fault as seen, or the result that is wanted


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


def _session(lines: list[str], start: int) -> tuple[Example | None, int]:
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
    return (Example(text, "\n".join(shown).strip()) if _parse(text) else None), end


def _statement(lines: list[str], start: int) -> tuple[Example | None, int]:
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
            comment = re.search(r"\s#(.*)$", last) or re.match(r"\s*#(.*)", "".join(lines[end : end + 1]))
            found = (Example(source, _RESULT.sub("", f"#{comment[1]}").strip() if comment else ""), end)
    return found


def _examples_in(lines: list[str]) -> Iterator[Example]:
    position = 0
    while position < len(lines):
        line = lines[position]
        if re.match(r'\s*File ".*", line \d+', line):
            position += 2  # a traceback quotes the project's own source
            continue
        example, position = (_session if _PROMPT.match(line) else _statement)(lines, position)
        if example:
            yield example
        else:
            spans = ((span, _parse(span)) for span in _SPAN.findall(line))
            calls = (span for span, body in spans if _is_code(body) and isinstance(body[0], ast.Expr) and "(" in span)
            yield from map(Example, calls)


def blocks_in(issue: str, languages: Collection[str | None]) -> Iterator[list[str]]:
    """The fenced blocks in these languages; with None among them, the text between blocks too."""
    block: list[str] = []
    language: str | None = None
    for line in [*visible(issue).splitlines()[:_MAX_LINES], "```"]:
        fence = _FENCE.match(line)
        if fence and line.count("```") < 2:
            if language in languages:
                yield block
            block, language = [], fence[2].lower() if language is None else None
        else:
            block.append(line[:1000].replace("\xa0", " ").rstrip())


@cache
def examples_in(issue: str) -> tuple[Example, ...]:
    """The statements to run, in order. A test function that the issue defines is called as well."""
    found = []
    for example in (example for block in blocks_in(issue, _PYTHON) for example in _examples_in(block)):
        found.append(example)
        first = _parse(example.source)[0]
        if isinstance(first, ast.FunctionDef) and first.name.startswith("test") and not first.args.args:
            found.append(Example(f"{first.name}()"))
    return tuple(found[:MAX_EXAMPLES])


@cache
def under_expected(issue: str) -> tuple[str, ...]:
    """The values that stand under a heading such as "What did you expect?"."""
    values, inside, fenced = [], False, False
    for line in visible(issue).splitlines()[:_MAX_LINES]:
        if _FENCE.match(line) and line.count("```") < 2:
            fenced = not fenced
        elif not fenced and (heading := _HEADING.fullmatch(line[:200])):
            inside = bool(re.search(r"expect|desired", heading[0], re.IGNORECASE))
        elif inside and line.strip() and not _PROMPT.match(line):
            values += re.findall(r"`([^`]{1,200})`", line[:1000]) or [line.strip()[:200]]
    return tuple(values)


def stated(text: str) -> list[str]:
    """The values in phrases such as "should return 5"."""
    return [value.strip("`") for line in text.splitlines()[:_MAX_LINES] for value in _STATED.findall(line[:1000])]


def as_test(issue: str) -> str:
    """The examples that show an output, written as the test that they amount to."""
    lines = (f"assert ({example.source}) == ({example.shown})" for example in examples_in(issue) if example.shown)
    return "def test_issue():\n    pass\n" + "".join(
        f"    {line}\n" for line in lines if "\n" not in line and _parse(line)
    )

"""Finding JavaScript in an issue."""

import re
from collections.abc import Iterator
from functools import cache

from judge.evidence.examples.extract import MAX_EXAMPLES, SPAN, Block, Example, blocks_of
from judge.languages import trees
from judge.languages.javascript import syntax

_FENCES = ("", "js", "javascript", "mjs", "cjs", "node", "ts", "typescript")
_RESULT = re.compile(r";?[ \t]*\n?[ \t]*// *(?:=+>|-+>|→|returns|gives|output:)? *(.*)")
_IMPORT = re.compile(r"import\b|(?:const|let|var) [^=]+= *require\(['\"](?!node:)")


def _in_block(block: Block) -> Iterator[Example]:
    text = "\n".join(block.lines)
    root = syntax.parse("example.js", text)
    for node in trees.parts(root):
        source = re.sub(r"^await ", "", node.text().removesuffix(";"))
        result = _RESULT.match(text, trees.span(node)[1])
        # A result may have been taken for a part of the statement.
        source, _, inner = source.partition(" //") if "\n" not in source else (source, "", "")
        shown = result[1] if result else re.sub(r"^ *(?:=+>|-+>)? *", "", inner)
        if not _IMPORT.match(source) and re.search(r"[(=]", source):
            yield Example(source.strip(), shown.strip(), shown.strip(), block.start + trees.line_of(node) - 1)


def _in_prose(block: Block) -> Iterator[Example]:
    for number, line in enumerate(block.lines, block.start):
        calls = (span for span in SPAN.findall(line) if re.fullmatch(r"[\w$.]+\(.+\)", span))
        yield from (Example(span, line=number) for span in calls if syntax.parse("example.js", span))


@cache
def examples_in(issue: str) -> tuple[Example, ...]:
    found: list[Example] = []
    for block in blocks_of(issue):
        if block.language is None:
            found += _in_prose(block)
        elif block.language in _FENCES:
            found += _in_block(block)
    return tuple(found[:MAX_EXAMPLES])

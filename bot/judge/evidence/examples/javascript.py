"""Finding JavaScript in an issue."""

import re
from collections.abc import Iterator
from functools import cache

from judge.evidence.examples.extract import MAX_EXAMPLES, Example, blocks_in
from judge.languages import trees
from judge.languages.javascript import syntax

_FENCES = ("", "js", "javascript", "mjs", "cjs", "node", "ts", "typescript")
_RESULT = re.compile(r";?[ \t]*\n?[ \t]*// *(?:=+>|-+>|returns|gives|output:)? *(.*)")
_IMPORT = re.compile(r"import\b|(?:const|let|var) [^=]+= *require\(['\"](?!node:)")


def _in_block(text: str) -> Iterator[Example]:
    root = syntax.parse("example.js", text)
    for node in trees.parts(root):
        source = re.sub(r"^await ", "", node.text().removesuffix(";"))
        result = _RESULT.match(text, trees.span(node)[1])
        # A result may have been taken for a part of the statement.
        source, _, inner = source.partition(" //") if "\n" not in source else (source, "", "")
        shown = result[1] if result else re.sub(r"^ *(?:=+>|-+>)? *", "", inner)
        if not _IMPORT.match(source) and re.search(r"[(=]", source):
            yield Example(source.strip(), shown.strip())


@cache
def examples_in(issue: str) -> tuple[Example, ...]:
    found = (example for block in blocks_in(issue, _FENCES) for example in _in_block("\n".join(block)))
    return tuple(found)[:MAX_EXAMPLES]

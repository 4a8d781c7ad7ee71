"""Finding JavaScript in an issue, and the files that run it."""

import json
import re
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files

from judge.evidence.context import Context
from judge.evidence.examples.extract import MAX_EXAMPLES, Example, blocks_in
from judge.languages import trees
from judge.languages.javascript import JavaScript, syntax, watcher
from judge.languages.watching import Literal
from judge.types.runs import Overlay, written

COMMAND = 'node "$JUDGE_TREE/.judge/examples.mjs" "$JUDGE_TREE/.judge/examples.json" </dev/null'
_FENCES = ("", "js", "javascript", "mjs", "cjs", "node", "ts", "typescript")
_RESULT = re.compile(r";?[ \t]*\n?[ \t]*// *(?:=+>|-+>|returns|gives|output:)? *(.*)")
_IMPORT = re.compile(r"import\b|(?:const|let|var) [^=]+= *require\(['\"](?!node:)")
_MOST_MODULES = 20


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


def varied(example: Example, values: Sequence[Literal]) -> list[tuple[int, str]]:
    root = syntax.parse("example.js", example.source)
    calls = [node for node in trees.parts(root) if node.kind() == "expression_statement"]
    return [
        (rank, trees.edited(example.source, [edit])) for node in calls for rank, edit in watcher.varied(node, values)
    ]


def overlay(context: Context, steps: Sequence[str], written_steps: int) -> Overlay:
    prefix, issue = f"{context.runs.suite.directory}/".lstrip("/"), context.contest.issue_text
    manifest = context.base.read(f"{prefix}package.json")
    entries = re.findall(r'"(?:main|exports|import|default|\.)":\s*"([^"*]+js)"', manifest.text if manifest else "")
    changed = {path for each in context.everyone for path in each.traced if path.endswith(JavaScript.suffixes)}
    modules = [*entries, "index.js", *sorted(path.removeprefix(prefix) for path in changed)]
    request = {
        "record": "examples.jsonl",
        "steps": steps,
        "modules": list(dict.fromkeys(modules))[:_MOST_MODULES],
        "names": sorted({word for step in steps for word in re.findall(r"(?<![\w.])[A-Za-z_$][\w$]*", step)}),
        # What the issue calls the package as a whole.
        "packages": re.findall(r"(?:import (?:\* as )?|(?:const|let|var) )(\w+)(?: from| *= *require)", issue)
        + re.findall(r"(?m)^(\w+)\.\w+\(", "\n".join(steps)),
    }
    script = files("judge.evidence.examples").joinpath("script.mjs").read_text("utf-8")
    return {".judge/examples.mjs": written(script), ".judge/examples.json": written(json.dumps(request))}

"""The steps of some JavaScript, and the files that run them."""

import re
from collections.abc import Sequence
from importlib.resources import files

from judge.evidence.context import Context
from judge.evidence.examples.javascript import examples_in as examples_in
from judge.evidence.statements.steps import Step
from judge.languages import trees
from judge.languages.javascript import JavaScript, syntax, watcher
from judge.languages.protocol import Definition
from judge.languages.watching import Literal, Sighting
from judge.types.runs import Suite
from judge.types.trials import Behaviour

COMMAND = 'node "$JUDGE_TREE/.judge/statements.mjs"'
SUFFIXES = JavaScript.suffixes
_MOST_MODULES = 20
_IMPORT = re.compile(r"import\s+(?:(\w+)\s*,?\s*)??(?:\*\s*as\s+(\w+)|(\{.*\}))?\s*from\s*(['\"].+['\"])", re.DOTALL)


def _imported(default: str | None, whole: str | None, names: str | None, path: str) -> str:
    """A script cannot hold an `import` statement."""
    targets = [f"{default} = m.default ?? m" if default else "", f"{whole} = m" if whole else ""]
    targets.append(f"({names.replace(' as ', ': ')} = {{ ...m.default, ...m }})" if names else "")
    return f"judgeImport({path}).then((m) => {{ {'; '.join(targets)} }})"


def step(source: str) -> Step:
    if found := _IMPORT.fullmatch(source):
        return Step(source, _imported(found[1], found[2], found[3], found[4]))
    statements = trees.parts(syntax.parse("example.js", source))
    if statements and source.startswith("assert") and (site := watcher.site_of(statements[0])):
        subject = step(site.subject.text())
        check = trees.edited(source, [(*trees.span(site.subject), "judge_value")])
        return Step(subject.code, subject.run, check, site.expected.text(), asserts=True)
    asserts, declared = bool(re.search(r"\bassert[.(]", source)), re.match(r"(?:const|let|var)\s", source)
    if not re.search(r"\bawait\b", source) or source.startswith(("async", "class")):
        return Step(source, asserts=asserts)
    is_expression = statements and statements[0].kind() == "expression_statement"
    body = f"{{ ({source[declared.end() :]}) }}" if declared else f"({source})" if is_expression else f"{{ {source} }}"
    return Step(source, f"(async () => {body})()", asserts=asserts)


def steps_in(code: str) -> list[Step]:
    root = syntax.parse("example.js", code)
    sources = [node.text().removesuffix(";") for node in trees.parts(root)] if root else [code.strip()]
    return [step(source) for source in sources if source]


def varied(code: str, values: Sequence[Literal]) -> list[tuple[int, Step]]:
    calls = [node for node in trees.parts(syntax.parse("example.js", code)) if node.kind() == "expression_statement"]
    edits = (each for node in calls if not code.startswith("assert") for each in watcher.varied(node, values))
    return [
        (
            rank,
            Step(trees.edited(code, [watcher.as_typed(edit)]), trees.edited(code, [edit]), same_type=edit[2] != "null"),
        )
        for rank, edit in edits
    ]


def script(context: Context, steps: Sequence[Step]) -> tuple[dict[str, str], dict[str, object]]:
    prefix, issue = f"{context.runs.suite.directory}/".lstrip("/"), context.contest.issue_text
    manifest, code = context.base.read(f"{prefix}package.json"), "\n".join(each.code for each in steps)
    entries = re.findall(r'"(?:main|exports|import|default|\.)":\s*"([^"*]+js)"', manifest.text if manifest else "")
    changed = {path for each in context.everyone for path in each.traced if path.endswith(SUFFIXES)}
    modules = [*entries, "index.js", *sorted(path.removeprefix(prefix) for path in changed)]
    request: dict[str, object] = {
        "modules": list(dict.fromkeys(modules))[:_MOST_MODULES],
        "names": sorted(set(re.findall(r"(?<![\w.])[A-Za-z_$][\w$]*", code))),
        # What the issue calls the package as a whole.
        "packages": re.findall(r"(?:import (?:\* as )?|(?:const|let|var) )(\w+)(?: from| *= *require)", issue)
        + re.findall(r"(?m)^(\w+)\.\w+\(", code),
    }
    return {".judge/statements.mjs": files(__package__).joinpath("script.mjs").read_text("utf-8")}, request


def is_collected(test: Definition, suite: Suite) -> bool:
    return True


def with_test(context: Context, question: str, code: str, sighting: Sighting) -> Behaviour:
    return sighting.behaviour

"""The `run` script of a workflow's step, as statements that can each run by themselves."""

import re
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto

from ast_grep_py import SgNode

from judge.languages import trees
from judge.languages.protocol import ProjectFiles
from judge.languages.shell import parse, variables_read

UNKNOWN = "$CI_EXPRESSION"  # stands for a `${{ … }}` whose value only GitHub has
_MOST_STATEMENTS = 200
_HANDS_ON = re.compile(r"""echo (["']?)([A-Za-z_]\w*)=([^"'`\n]*)\1 *>> *"?\$\{?GITHUB_ENV\}?"?""")
_FILE_TEST = re.compile(r"\[\[? -[ef] \"?(?:\./)?([\w./-]+)\"? \]\]?")


class When(Enum):
    ALWAYS = auto()
    IN_SOME_CELLS = auto()  # of the job's matrix
    UNKNOWN = auto()


@dataclass(frozen=True, kw_only=True, eq=False)
class CiStep:
    """One statement of a script, or a use of an action."""

    command: str = ""
    action: str = ""
    directory: str = ""
    variables: Mapping[str, str] = field(default_factory=dict)  # as shell words
    when: When = When.ALWAYS
    may_fail: bool = False
    shell: str = ""


def as_word(value: str) -> str:
    """All of it is text, except for the root of the checkout."""
    return '"$JUDGE_TREE"'.join(part and shlex.quote(part) for part in value.split("${JUDGE_TREE}")) or "''"


def statements_of(script: str, step: CiStep, project: ProjectFiles, handed_on: dict[str, str]) -> Iterator[CiStep]:
    """Each carries the folder and variables that those before it set. `handed_on` gains those for later steps."""
    moves: list[str] = []
    assignments: dict[str, str] = {}
    for node, when in list(_flattened(_nodes(script), step.when, project))[:_MOST_STATEMENTS]:
        text, program = node.text(), trees.field(node, "name")
        if handed := _HANDS_ON.fullmatch(text):
            if when is When.ALWAYS:
                handed_on[handed[2]] = as_word(handed[3]) if handed[1] == "'" else f'"{handed[3]}"'
        elif node.kind() == "variable_assignment":
            assignments[program] = text
        elif node.kind() == "declaration_command":
            if when is step.when:
                step = replace(step, variables={**step.variables, **_exported(node)})
        elif program == "cd":
            moves.append(text)
        elif program != "set" and not (program in ("source", ".") and re.search("activate|venv", text, re.IGNORECASE)):
            needed = [each for name, each in assignments.items() if name in variables_read(text)]
            command = " && ".join([*moves, *needed, _with_plain_values(node, step.variables, assignments)])
            command = f"({command})" if needed else command
            in_background = (following := node.next()) is not None and following.kind() == "&"
            yield replace(step, command=command + (" &" if in_background else ""), when=when)


def _nodes(script: str) -> list[SgNode]:
    """Of a script that does not parse as a whole, the lines that do."""
    script = script.replace("\\\n", " ")
    whole = parse(script)
    roots = [whole] if whole else map(parse, script.split("\n")[:_MOST_STATEMENTS])
    return [node for root in roots for node in trees.parts(root)]


def _is_chain(node: SgNode) -> bool:
    """`a && b` is two statements, unless `a` is a condition for `b`."""
    is_guarded = re.match(r"\[|test |command -v |which ", node.text())
    return node.kind() == "list" and node.children()[1].kind() == "&&" and not is_guarded


def _flattened(nodes: list[SgNode], when: When, project: ProjectFiles) -> Iterator[tuple[SgNode, When]]:
    """An `if` is opened where it asks for one of the project's files, or for something that only GitHub knows."""
    for node in nodes:
        if _is_chain(node):
            yield from _flattened(trees.parts(node), when, project)
            continue
        if node.kind() not in ("if_statement", "elif_clause", "else_clause"):
            yield node, when
            continue
        condition, *body = trees.parts(node) or [node]
        wanted = _FILE_TEST.fullmatch(condition.text())
        if node.kind() == "else_clause":
            yield from _flattened(trees.parts(node), when, project)
        elif wanted and wanted[1] in project.paths:
            yield from _flattened([each for each in body if not each.kind().endswith("_clause")], when, project)
        elif node.kind() == "elif_clause" or wanted or re.search(r"\$\{?(?:CI|GITHUB|RUNNER)_", condition.text()):
            yield from _flattened(body, When.UNKNOWN, project)
        else:
            yield node, when


def _exported(node: SgNode) -> dict[str, str]:
    assignments = (each for each in trees.parts(node) if each.kind() == "variable_assignment")
    return {trees.field(each, "name"): trees.field(each, "value") or "''" for each in assignments}


def _with_plain_values(node: SgNode, variables: Mapping[str, str], shadowed: Mapping[str, str]) -> str:
    """`pytest $OPTIONS` can be narrowed to a few files only once its options are spelled out."""
    start, edits = trees.span(node)[0], []
    for use in trees.of_kind(node, ("simple_expansion", "expansion")):
        name = use.text().strip("${}")
        plain = re.fullmatch(r"'([\w./:=, -]*)'|([\w./:=,-]+)", variables.get(name, ""))
        if plain and name not in shadowed:
            first, last = trees.span(use)
            edits.append((first - start, last - start, plain[1] or plain[2] or ""))
    return trees.edited(node.text(), edits)

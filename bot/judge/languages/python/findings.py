"""The readability and security findings that a change adds to Python files."""

import ast
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from judge.languages.novelty import NESTING, Lint, Reading, introduced, too_deep, wants_documentation
from judge.languages.python.linters import bandit_lints, ruff_lints
from judge.languages.python.syntax import Function, Module, children, first_line, functions, parse_blob
from judge.prose import code
from judge.types.analysis import Finding
from judge.types.contest import FileChange

_NESTS = (ast.If, ast.For, ast.AsyncFor, ast.While, ast.Try, ast.Match)
_NAMING = frozenset({"N801", "N802", "N803", "N806", "E741"})


@dataclass(frozen=True)
class _Version:
    """What is needed of a file once its syntax tree is let go."""

    text: str
    changed_text: str  # the same, with the functions that the change cannot affect left blank
    lints: list[Lint]
    scope: Callable[[int], str]

    def reading(self, lints: list[Lint]) -> Reading:
        return Reading(self.text.split("\n"), self.lints + lints, self.scope)


def _depth(node: ast.stmt) -> int:
    deepest = 0
    for child in children(node):
        is_elif = isinstance(node, ast.If) and isinstance(child, ast.If) and child.col_offset == node.col_offset
        deepest = max(deepest, _depth(child) + (isinstance(child, _NESTS) and not is_elif))
    return deepest


def _rebound(changed: list[ast.stmt]) -> set[str]:
    """A changed import gives old calls a new meaning."""
    imports = (node for member in changed if not isinstance(member, Function) for node in ast.walk(member))
    return {(node.asname or node.name).replace("*", "") for node in imports if isinstance(node, ast.alias)}


def _version(module: Module, changed: list[ast.stmt], rebound: set[str], lints: list[Lint]) -> _Version:
    lines, affected = list(module.older_lines or module.lines), set(changed)
    for node in module.members():
        if isinstance(node, Function) and node not in affected:
            text, start, end = module.piece(node).text, first_line(node) - 1, node.end_lineno or node.lineno
            if not any(name in text for name in rebound) and lines[start].lstrip().startswith(("@", "def", "async")):
                lines[start:end] = [lines[node.lineno - 1][: node.col_offset] + "pass", *[""] * (end - start - 1)]
    spans = sorted((node.lineno, node.end_lineno or 0, name) for name, node in functions(module.tree.body))

    def scope(line: int) -> str:
        index = bisect_right(spans, line, key=lambda span: span[0]) - 1
        return spans[index][2] if index >= 0 and line <= spans[index][1] else ""

    nested = [too_deep(node.lineno) for node in changed if isinstance(node, Function) and _depth(node) > NESTING]
    return _Version("\n".join(module.lines), "\n".join(lines), lints + nested, scope)


def _undocumented(before: Module, after: Module, is_new_file: bool) -> Iterator[Lint]:
    def public(module: Module) -> dict[str, Function]:
        found = functions(module.tree.body)
        return {name: node for name, node in found if not any(part.startswith("_") for part in name.split("."))}

    old = public(before)
    if wants_documentation(is_new_file, [bool(ast.get_docstring(node, clean=False)) for node in old.values()]):
        # An override or a moved method is documented where its name first appeared.
        known = {node.name for node in old.values()}
        for name, node in public(after).items():
            if node.name not in known and not ast.get_docstring(node, clean=False):
                yield Lint("readability", "docstring", node.lineno, f"The new public {code(name)} has no docstring.")


def _versions(change: FileChange) -> tuple[_Version, _Version] | None:
    before, after = parse_blob(change.before), parse_blob(change.after)
    if before is None or after is None:
        return None
    undocumented = list(_undocumented(before, after, change.before is None))
    removed, added = before.changed_from(after), after.changed_from(before)
    rebound = _rebound(removed + added)  # the same on both sides, or an old risk would look new
    return _version(before, removed, rebound, []), _version(after, added, rebound, undocumented)


def _lint_for(path: str, before: list[Lint], after: list[Lint]) -> list[Lint]:
    # A file that already names things its own way has a convention; a package's imports are its exports.
    excused = {lint.rule for lint in before} & _NAMING
    excused |= {"F401", "F403", "F822"} if path.endswith(("__init__.py", ".pyi")) else set()
    excused |= {"F821"} if path.endswith(".pyi") else set()
    return [lint for lint in after if lint.rule not in excused]


def findings(changes: Sequence[FileChange]) -> list[tuple[Finding, ...] | None]:
    pairs = list(map(_versions, changes))
    readable = list(filter(None, pairs))
    lint = ruff_lints({version.text for pair in readable for version in pair}) if readable else {}
    risks = bandit_lints({after.changed_text for _, after in readable})
    risks |= bandit_lints({before.changed_text for before, after in readable if risks[after.changed_text]})
    results: list[tuple[Finding, ...] | None] = []
    for change, pair in zip(changes, pairs, strict=True):
        if pair is None or (new_risks := risks[pair[1].changed_text]) is None:
            results.append(None)
            continue
        before, after = pair
        old_lint = lint.get(before.text, [])
        old = before.reading(old_lint + (risks.get(before.changed_text) or []))
        new = after.reading(_lint_for(change.path, old_lint, lint.get(after.text, [])) + new_risks)
        results.append(introduced(change.path, old, new))
    return results

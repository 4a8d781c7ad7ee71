"""Other literals to try in a Python test: in what an assertion looks at, in its set-up, and in its table of cases."""

import ast
import re
from collections.abc import Iterator, Sequence

from judge.answers import question_id
from judge.languages.python.sites import Body, body_of, check_in, is_assertion, names_in, subject_of
from judge.languages.python.syntax import last_name, render
from judge.languages.watching import Input, Literal, other_literals

_STATEMENTS_BACK = 3  # how much of the set-up before an assertion is varied
_MOST_ROWS = 8
# Private results and the wording of errors are nobody's promise.
_NO_PROMISE = re.compile(r"\._[a-z]|^_|exception|excinfo")
Row = dict[str, ast.expr]


def varied(node: ast.AST, values: Sequence[Literal]) -> Iterator[tuple[int, ast.expr, str]]:
    """Each literal in `node` with a replacement, and how far down the list of replacements that one is."""
    formats = [each for each in ast.walk(node) if isinstance(each, ast.JoinedStr)]
    expected = [side for each in ast.walk(node) if isinstance(each, ast.Compare) for side in each.comparators]
    fixed = {part for each in (*formats, *expected) for part in ast.walk(each)}
    for part in ast.walk(node):
        if part in fixed:
            continue
        if isinstance(part, ast.Constant) and isinstance(part.value, str | int | float):
            yield from ((rank, part, repr(new)) for rank, new in enumerate(other_literals(part.value, values)))
        elif isinstance(part, ast.List) and part.elts and isinstance(part.ctx, ast.Load):
            yield from ((0, part, "[]"), (2, part, f"[{render(part.elts[0])}, {render(part)[1:]}"))
        elif isinstance(part, ast.Dict) and part.keys:
            yield 1, part, "{}"


def _rows(body: Body, names: Sequence[str], table: ast.expr) -> Iterator[Row]:
    """The rows of a table that is written out, there or under a name."""
    for each in (*body.module.tree.body, *body.sites)[::-1] if isinstance(table, ast.Name) else ():
        if isinstance(each, ast.Assign) and render(each.targets[0]) == render(table):
            table = each.value
            break
    for row in table.elts[:_MOST_ROWS] if isinstance(table, ast.List | ast.Tuple) else ():
        is_wrapped = isinstance(row, ast.Call) and last_name(row) == "param"
        cells = getattr(row, "args" if is_wrapped else "elts", []) if is_wrapped or names[1:] else [row]
        if len(cells) == len(names) and not any(isinstance(cell, ast.Starred) for cell in cells):
            yield dict(zip(names, cells, strict=True))


def _tables(body: Body, site: ast.stmt) -> Iterator[tuple[list[Row], ast.expr | None]]:
    """Each table of cases that feeds a statement; for a loop, with what it loops over."""
    for call in body.parameters:
        if all(keyword.arg != "indirect" for keyword in call.keywords):
            yield list(_rows(body, re.findall(r"\w+", render(call.args[0])), call.args[1])), None
    if isinstance(site, ast.For):
        yield list(_rows(body, re.findall(r"\w+", render(site.target)), site.iter)), site.iter


def _in_tables(
    body: Body, test: str, site: int, nodes: Sequence[ast.AST], values: Sequence[Literal]
) -> Iterator[tuple[int, Input]]:
    """Only the columns that `nodes` use are varied. The others hold what is expected."""
    used, code = set().union(*map(names_in, nodes)), [render(node) for node in nodes]
    for rows, looped in _tables(body, body.sites[site]):
        for position, row in enumerate(rows):
            for rank, literal, new in (each for name in row if name in used for each in varied(row[name], values)):
                sources = (body.source(body.span(cell), [(*body.span(literal), new)]) for cell in row.values())
                cells = {
                    name: render(ast.parse(f"({each})", mode="eval")) for name, each in zip(row, sources, strict=True)
                }
                edit = (*body.span(looped), f"[({', '.join(cells.values())})]") if looped else None
                id = question_id(code, [cell for name, cell in cells.items() if name in used])
                yield rank + position, Input(id, test, "value", site, edit, tuple(cells.items()), new != "None")


def variations(path: str, text: str, test: str, values: Sequence[Literal]) -> list[Input]:
    body = body_of(text, test)
    found: list[tuple[int, Input]] = []
    for site, statement in enumerate(body.sites if body else ()):
        check = check_in(statement)
        subject = subject_of(check)
        if not body or subject is None or _NO_PROMISE.search(render(subject)):
            continue
        nodes: list[ast.expr | ast.stmt] = [subject, *body.feeding(site, check, subject)]
        if not any(isinstance(part, ast.Call | ast.Attribute) for node in nodes for part in ast.walk(node)):
            continue  # the test names what it expects first
        context = "\n".join(render(each) for each in body.sites[:site] if not is_assertion(each))
        for distance, node in enumerate(nodes[: 1 + _STATEMENTS_BACK]):
            for rank, literal, new in varied(node, values):
                edit = (*body.span(literal), new)
                id = question_id(f"{context}\n{body.source(body.span(node), [edit])}\n{render(subject)}")
                found.append((rank + 2 * distance, Input(id, test, "value", site, edit, same_type=new != "None")))
        found += _in_tables(body, test, site, nodes, values)
    return [input for _, input in sorted(found, key=lambda each: (each[0], -each[1].site))]

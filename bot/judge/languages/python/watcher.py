"""Copies of Python tests that record what they see, try other literals, or insist on one outcome."""

import ast
import builtins
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from importlib.resources import files
from textwrap import indent

import msgspec

from judge.languages.python.assertions import checks
from judge.languages.python.sites import Body, body_of, compared, is_assertion, subject_of
from judge.languages.python.syntax import children, first_line, is_comment, last_name, render
from judge.languages.trees import edited
from judge.languages.watching import Edit, Input, Literal, Sighting, other_literals
from judge.types.differences import Behaviour
from judge.types.runs import Run

_RECORDER = "_judge_recorder"
_STATEMENTS_BACK = 3  # how much of the set-up before an assertion is varied


class _Record(msgspec.Struct):
    id: str
    row: str
    site: int
    type: str = ""
    failed: str | None = None
    raised: str | None = None
    value: str | None = None
    wanted: str = ""
    is_literal: bool = False
    place: str = ""
    deliberate: bool = False
    arguments: dict[str, str] = {}


def varied(node: ast.AST, values: Sequence[Literal]) -> Iterator[tuple[int, ast.expr, str]]:
    """Each literal in `node` with a replacement, and how far down the list of replacements that one is."""
    formats = {part for each in ast.walk(node) if isinstance(each, ast.JoinedStr) for part in ast.walk(each)}
    for part in ast.walk(node):
        if part in formats:
            continue
        if isinstance(part, ast.Constant) and isinstance(part.value, str | int | float):
            yield from ((rank, part, repr(new)) for rank, new in enumerate(other_literals(part.value, values)))
        elif isinstance(part, ast.List) and part.elts and isinstance(part.ctx, ast.Load):
            yield from ((0, part, "[]"), (2, part, f"[{render(part.elts[0])}, {render(part)[1:]}"))
        elif isinstance(part, ast.Dict) and part.keys:
            yield 1, part, "{}"


def variations(path: str, text: str, test: str, values: Sequence[Literal]) -> list[tuple[int, Edit, str]]:
    body = body_of(text, test)
    if body is None or _parameters(body):
        return []
    found = []
    for site, statement in enumerate(body.sites):
        subject = subject_of(statement)
        if subject is None or re.search(r"\._[a-z]|^_|exception|excinfo", render(subject)):
            continue  # private results and the wording of errors are nobody's promise
        setup = [each for each in body.sites[:site] if not is_assertion(each)]
        context = "\n".join(map(render, setup))
        nodes: list[ast.expr | ast.stmt] = [subject, *reversed(setup[-_STATEMENTS_BACK:])]
        for distance, node in enumerate(nodes):
            for rank, literal, new in varied(node, values):
                edit = (*body.span(literal), new)
                code = f"{context}\n{body.source(body.span(node), [edit])}\n{render(subject)}"
                found.append((rank + 2 * distance, site, edit, code))
    return [(site, edit, code) for _, site, edit, code in sorted(found, key=lambda each: (each[0], -each[1]))]


def _parameters(body: Body) -> list[ast.expr]:
    return [each for each in body.function.decorator_list if last_name(each) == "parametrize"]


def _without_subtests(body: Body, statement: ast.stmt) -> list[Edit]:
    """A subtest keeps its failure to itself."""
    calls = (part for part in ast.walk(statement) if isinstance(part, ast.Call) and last_name(part) == "subTest")
    return [(*body.span(call), '__import__("contextlib").nullcontext()') for call in calls]


def _cut_down(body: Body, input: Input, last: int) -> list[Edit]:
    """For a varied input: its new literal, and none of the assertions before it."""
    if input.edit is None:
        return []
    dropped = (each for each in body.sites[:last] if is_assertion(each))
    top = body.function.body
    return [input.edit, *((*body.lines(s), "" if s in top else f"{body.indent(s)}pass\n") for s in dropped)]


def _watched_copy(body: Body, input: Input, tag: str) -> str:
    last = len(body.sites) - 1 if input.site is None else input.site
    edits = [*_cut_down(body, input, last), *_without_subtests(body, body.function)]
    rewritten = []
    for site, statement in enumerate(body.sites[: last + 1]):
        own, margin = [*edits], body.indent(statement)
        if input.site is None and (sides := compared(statement)):
            for node, end in zip(sides, ("))", '), "wanted")'), strict=True):
                start, stop = body.span(node)
                own += [(start, stop, f"{_RECORDER}.see(({body.source((start, stop))}{end}")]
        code = body.source(body.lines(statement), own)
        if site == input.site and (subject := subject_of(statement)):
            code = f"{margin}{_RECORDER}.see(({body.source(body.span(subject), own)}))\n"
        rewritten.append((*body.lines(statement), f"{margin}{_RECORDER}.at({site})\n{code}"))
    between = [edit for edit in edits if not any(start <= edit[0] < end for start, end, _ in rewritten)]
    definition, margin = body.starts[body.function.lineno - 1], body.indent(body.function)
    decorator = f"{margin}@{_RECORDER}.watched({input.id!r}, {tag!r}, {input.edit is not None})\n"
    return body.copy(f"_{input.id}", body.sites[last], [(definition, definition, decorator), *rewritten, *between])


@cache
def _recorder() -> str:
    source = files(__package__).joinpath("value_recorder.py").read_text(encoding="utf-8")
    return f"{_RECORDER} = __import__('types').ModuleType({_RECORDER!r})\nexec({source!r}, vars({_RECORDER}))\n"


def watched(path: str, text: str, inputs: Sequence[Input], tag: str) -> str:
    bodies = [(body, input) for input in inputs if (body := body_of(text, input.test))]
    if not bodies:
        return text
    first = bodies[0][0]
    code = (n for n in first.module.tree.body if not is_comment(n) and getattr(n, "module", "") != "__future__")
    top = first.starts[first_line(next(code)) - 1]
    copies = [body.beside(_watched_copy(body, input, tag)) for body, input in bodies]
    return edited(first.text, [(top, top, _recorder()), *copies])


def sightings(run: Run, tag: str) -> dict[tuple[str, str], Sighting]:
    found = {}
    for line in run.records.get(f"watch{tag}.jsonl", "").splitlines():
        try:
            record = msgspec.json.decode(line, type=_Record)
        except msgspec.DecodeError:  # it shares a process with a candidate
            continue
        found[record.id, record.row] = Sighting(_behaviour(record), record.site, record.is_literal, record.arguments)
    return found


def _behaviour(record: _Record) -> Behaviour:
    if record.raised is not None:
        text = f"{record.type}: {record.raised}".removesuffix(": ")
        return Behaviour(kind="raises", text=text, place=record.place, deliberate=record.deliberate or not record.place)
    # Where two values look alike and are not equal, showing one would not say what went wrong.
    if record.value is not None and record.value != record.wanted:
        return Behaviour(kind="value", text=record.value, expected=record.wanted)
    if record.failed is not None:
        return Behaviour(kind="fails", text=f"{record.type}: {record.failed}".removesuffix(": "))
    return Behaviour(kind="passes")


class _Inlined(ast.NodeTransformer):
    def __init__(self, values: dict[str, str]) -> None:
        self.values = values

    def visit_Name(self, node: ast.Name) -> ast.Name:
        return ast.Name(self.values.get(node.id, node.id))


def described(path: str, text: str, input: Input, sighting: Sighting) -> Behaviour:
    body, site = body_of(text, input.test), sighting.site if input.site is None else input.site
    if body is None or not 0 <= site < len(body.sites):
        return sighting.behaviour
    statement, edits = body.sites[site], [input.edit] if input.edit else []
    sides = compared(statement)
    shows_value = input.edit or sighting.behaviour.kind != "fails"
    subject = subject_of(statement) if shows_value else None

    def written(node: ast.expr | ast.stmt) -> str:
        source = body.source(body.span(node), edits)
        return " ".join(source.split()) if isinstance(node, ast.stmt) else render(ast.parse(f"({source})").body[0])

    # `parse("1h")` says more than `result`.
    assigned = [s for s in body.sites[:site] if isinstance(s, ast.Assign) and isinstance(s.targets[0], ast.Name)]
    origins = {render(each.targets[0]): each.value for each in assigned}
    node = origins.get(render(subject), subject) if subject else statement
    shown = written(node)
    if isinstance(node, ast.For | ast.While | ast.Try):
        shown = next((text for helper, text in checks([node]) if not helper), shown)
    if subject and sighting.arguments:
        shown = render(_Inlined(sighting.arguments).visit(ast.parse(shown)))
    if input.edit and not body.span(node)[0] <= input.edit[0] < body.span(node)[1]:
        changed = next(s for s in body.sites if body.span(s)[0] <= input.edit[0] < body.span(s)[1])
        shown = f"{written(changed)}; {shown}"
    expected = sighting.behaviour.expected
    if sides and subject and not expected and not input.edit:
        expected = sighting.arguments.get(written(sides[1]), written(sides[1]))
    return replace(sighting.behaviour, subject=shown, expected=expected, line=statement.lineno)


def expecting(subject: str, sighting: Sighting, in_class: bool) -> str:
    """An assertion that `subject` gives the value that was seen."""
    value = sighting.behaviour.text
    if opaque := re.fullmatch(r"<(\w+)>", value):
        subject, value = f"type({subject}).__name__", repr(opaque[1])
    elif not sighting.is_literal:
        subject, value = f"repr({subject})", repr(value)
    same = value in ("None", "True", "False")
    if in_class:
        return f"self.assert{'Is' if same else 'Equal'}({subject}, {value})"
    plain = isinstance(ast.parse(f"({subject})", mode="eval").body, ast.Call | ast.Name | ast.Attribute | ast.Subscript)
    return f"assert {subject if plain else f'({subject})'} {'is' if same else '=='} {value}"


def raising(statement: str, error: str, in_class: bool) -> str:
    """A block that passes if `statement` raises the exception of that name."""
    known = isinstance(getattr(builtins, error, None), type)
    kind = error if known else "pytest.fail.Exception" if error == "Failed" and not in_class else "Exception"
    opening = f"with self.assertRaises({kind})" if in_class else f"import pytest\n\nwith pytest.raises({kind})"
    if kind != "Exception" or known:
        return f"{opening}:\n{indent(statement, '    ')}"
    caught = f"type(caught.{'exception' if in_class else 'value'}).__name__"
    return f"{opening} as caught:\n{indent(statement, '    ')}\nassert {caught} == {error!r}"


def pinned(path: str, text: str, input: Input, sighting: Sighting, suffix: str) -> str | None:
    body, seen = body_of(text, input.test), sighting.behaviour
    if body is None or not 0 <= sighting.site < len(body.sites) or (bound := _one_row(body, sighting)) is None:
        return None
    statement, in_class = body.sites[sighting.site], "self.assert" in body.source(body.lines(body.function))
    edits = [*_cut_down(body, input, sighting.site), *_without_subtests(body, statement)]
    subject = subject_of(statement) if input.edit or seen.kind == "value" else None
    margin = body.indent(statement)
    if subject:
        code = body.source(body.span(subject), edits)
        code = render(ast.parse(f"({code})")) if "\n" in code else code
    else:
        block = ast.parse(f"if True:\n{body.source(body.lines(statement), edits)}").body[0]
        code = render(children(block)[0])
    if seen.kind == "value":
        check = expecting(code, sighting, in_class)
    else:
        check = raising(code, seen.text.partition(":")[0], in_class)
    own = (*body.lines(statement), indent(check, margin) + "\n")
    edits = [edit for edit in edits if not own[0] <= edit[0] < own[1]]
    return edited(body.text, [body.beside(body.copy(suffix, statement, [*bound, *edits, own]))]).rstrip("\n") + "\n"


def _one_row(body: Body, sighting: Sighting) -> list[Edit] | None:
    """Makes a plain test of the row of a parametrised one that was seen; None if that row cannot be written down."""
    calls = [call for call in _parameters(body) if isinstance(call, ast.Call) and call.args]
    names = [word for call in calls for word in re.findall(r"\w+", render(call.args[0]))]
    if not set(names) <= sighting.arguments.keys() or (sighting.arguments and not names):
        return None
    if not names:
        return []
    function, first = body.function, body.function.body[0]
    kept = ", ".join(each.arg for each in function.args.args if each.arg not in names)
    opening = body.text.index("(", body.span(function)[0])
    assignments = "".join(f"{body.indent(first)}{name} = {sighting.arguments[name]}\n" for name in names)
    decorators = [(body.starts[call.lineno - 1], body.starts[call.end_lineno or 0], "") for call in calls]
    return [*decorators, (opening + 1, body.lines(first)[0], f"{kept}):\n{assignments}")]

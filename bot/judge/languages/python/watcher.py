"""Python tests made to record what they see, or to insist on one outcome."""

import ast
import builtins
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from importlib.resources import files
from textwrap import indent

from judge.languages.python.assertions import checks
from judge.languages.python.sites import Body, body_of, check_in, compared, inside, is_assertion, names_in, subject_of
from judge.languages.python.syntax import children, first_line, is_comment, last_name, render
from judge.languages.python.variations import variations as variations
from judge.languages.trees import edited
from judge.languages.watching import Edit, Input, Sighting, recorded
from judge.types.trials import Behaviour

_RECORDER = "_judge_recorder"
sightings = recorded


@cache
def recorder_source() -> str:
    return files(__package__).joinpath("value_recorder.py").read_text(encoding="utf-8")


def _around(span: tuple[int, int], opening: str, closing: str) -> list[Edit]:
    return [(span[0], span[0], opening), (span[1], span[1], closing)]


def _line_before(body: Body, statement: ast.stmt, code: str) -> Edit:
    start = body.lines(statement)[0]
    return start, start, f"{body.indent(statement)}{code}\n"


def _showing_failure(body: Body) -> Iterator[Edit]:
    for site, statement in enumerate(body.sites):
        yield _line_before(body, statement, f"{_RECORDER}.at({site})")
        for side, role in zip(compared(statement) or (), ("value", "wanted"), strict=False):
            yield from _around(body.span(side), f"{_RECORDER}.see((", f"), {role!r})")


def _showing_values(body: Body, inputs: Sequence[Input]) -> Iterator[Edit]:
    """Each assertion gives way to a line that ends the test with its subject, if the input is about it."""
    spans = sorted({each.edit[:2] for each in inputs if each.edit}, key=lambda span: (span[0], -span[1]))
    picks = [edit for span in spans for edit in _around(span, f"{_RECORDER}.pick({span}, (", "))")]
    yield from picks
    for site, statement in enumerate(body.sites):
        is_tried, check = any(each.site == site for each in inputs), check_in(statement)
        if not is_assertion(statement) or (is_tried and check is not statement):
            yield _line_before(body, statement, f"_judge_here = {_RECORDER}.at({site})")
        subject = subject_of(check) if is_tried else None
        here = f"{_RECORDER}.at({site})" if check is statement else "_judge_here"
        for each in filter(is_assertion, inside(statement) if is_tried else [statement]):
            code = "pass"
            if subject and each is check:
                code = f"if {here}: return {_RECORDER}.see(({body.source(body.span(subject), picks)}))"
            yield (*body.lines(each), f"{body.indent(each)}{code}\n")


def _watching(body: Body, inputs: Sequence[Input], tag: str) -> Iterator[Edit]:
    shows = inputs[0].shows
    requests = [
        {"id": each.id, "shows": shows, "edit": each.edit, "row": () if each.edit else each.arguments}
        | ({"site": each.site} if shows == "value" else {})
        for each in inputs
    ]
    definition = body.starts[body.function.lineno - 1]
    yield definition, definition, f"{body.indent(body.function)}@{_RECORDER}.watched({tag!r}, {requests!r})\n"
    yield from _showing_values(body, inputs) if shows == "value" else _showing_failure(body)
    for call in body.parameters if shows != "failure" else ():
        if not call.keywords:  # the other rows would only be set up and torn down
            yield from _around(body.span(call.args[1]), "[*(", ")][:1]")


def watched(path: str, text: str, inputs: Sequence[Input], tag: str) -> tuple[str, list[str]]:
    by_test = defaultdict(list)
    for each in inputs:
        by_test[each.test].append(each)
    bodies = {name: body for name in by_test if (body := body_of(text, name))}
    names = [name for name, own in by_test.items() if name in bodies or own[0].shows == "failure"]
    if not bodies:
        return text, names
    first = next(iter(bodies.values()))
    code = (n for n in first.module.tree.body if not is_comment(n) and getattr(n, "module", "") != "__future__")
    top = first.starts[first_line(next(code)) - 1]
    module = f"__import__('sys').modules.setdefault({_RECORDER!r}, __import__('types').ModuleType({_RECORDER!r}))"
    loading = f"{_RECORDER} = {module}\nhasattr({_RECORDER}, 'at') or exec({recorder_source()!r}, vars({_RECORDER}))\n"
    edits = [edit for name, body in bodies.items() for edit in _watching(body, by_test[name], tag)]
    return edited(first.text, [(top, top, loading), *edits]), names


class _Inlined(ast.NodeTransformer):
    def __init__(self, values: dict[str, str]) -> None:
        self.values = values

    def visit_Name(self, node: ast.Name) -> ast.Name:
        return ast.Name(self.values.get(node.id, node.id) if isinstance(node.ctx, ast.Load) else node.id)

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.AST:
        """The literal in `-1` is `1`, so varying it leaves a sign too many."""
        match node:
            case ast.UnaryOp(ast.USub(), ast.UnaryOp(ast.USub(), plain) | (ast.Constant(0) as plain)):
                return plain
        return self.generic_visit(node)


def described(path: str, text: str, input: Input, sighting: Sighting) -> Behaviour:
    body, is_varied, seen = body_of(text, input.test), input.shows == "value", sighting.behaviour
    site = input.site if is_varied else sighting.site
    if body is None or not 0 <= site < len(body.sites) or (input.shows == "output" and seen.kind == "value"):
        return seen
    statement = check_in(body.sites[site]) if is_varied else body.sites[site]
    arguments = sighting.arguments | dict(input.arguments)

    def written(node: ast.expr | ast.stmt) -> str:
        source = body.source(body.span(node), [input.edit] if input.edit else [])
        if isinstance(node, ast.expr | ast.Expr | ast.Assign | ast.Assert):
            tree = ast.parse(f"({source})", mode="eval") if isinstance(node, ast.expr) else ast.parse(source)
            return render(_Inlined(arguments).visit(tree))
        assertions = [text for helper, text in checks([node]) if not helper]
        return assertions[0] if assertions and not isinstance(node, ast.With) else " ".join(source.split())

    subject = subject_of(statement) if is_varied or seen.kind != "fails" else None
    parts = _telling(body, site, statement, subject, input) if subject else [statement]
    sides = compared(statement) if subject and not is_varied else None
    expected = seen.expected or (written(sides[1]) if sides else "")
    return replace(seen, subject="; ".join(map(written, parts)), expected=expected, line=statement.lineno)


def _telling(body: Body, site: int, statement: ast.stmt, subject: ast.expr, input: Input) -> list[ast.expr | ast.stmt]:
    """The subject, after the statement that a reader needs: the one that was varied, or else the last call."""
    feeding, node = body.feeding(site, statement, subject), subject
    # `parse("1h")` says more than `result`.
    if feeding and isinstance(last := feeding[0], ast.Assign) and render(last.targets[0]) == render(subject):
        feeding, node = feeding[1:], last.value
    if input.edit and not input.arguments:
        lead = [each for each in feeding if body.span(each)[0] <= input.edit[0] < body.span(each)[1]]
    else:
        has_call = any(isinstance(part, ast.Call) and (part.args or part.keywords) for part in ast.walk(node))
        about_it = [each for each in feeding if names_in(each) & names_in(node)]
        lead = [] if has_call else (about_it or feeding)[:1]
    return [*lead, node]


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


def _without_subtests(body: Body, statement: ast.stmt) -> list[Edit]:
    """A subtest keeps its failure to itself."""
    calls = (part for part in ast.walk(statement) if isinstance(part, ast.Call) and last_name(part) == "subTest")
    return [(*body.span(call), '__import__("contextlib").nullcontext()') for call in calls]


def _cut_down(body: Body, input: Input, site: int, last: ast.stmt) -> list[Edit]:
    """For a varied input: its new literal, and none of the assertions before it."""
    dropped = filter(is_assertion, body.before(site, last)) if input.shows == "value" else ()
    edits = [(*body.lines(s), "" if s in body.function.body else f"{body.indent(s)}pass\n") for s in dropped]
    return [input.edit, *edits] if input.edit else edits


def pinned(path: str, text: str, input: Input, sighting: Sighting, suffix: str) -> str | None:
    body, seen = body_of(text, input.test), sighting.behaviour
    if body is None or not 0 <= sighting.site < len(body.sites) or (bound := _one_row(body, sighting)) is None:
        return None
    if seen.kind == "value" and (input.shows == "output" or not sighting.is_exact):
        return None
    statement, in_class = body.sites[sighting.site], "self.assert" in body.source(body.lines(body.function))
    statement = check_in(statement) if sighting.site == input.site else statement
    edits = [*_cut_down(body, input, sighting.site, statement), *_without_subtests(body, statement)]
    subject = subject_of(statement) if input.shows == "value" or seen.kind == "value" else None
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
    calls = body.parameters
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

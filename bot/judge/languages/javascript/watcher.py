"""Copies of JavaScript tests that show what they see, try other literals, or insist on one value.

A copy reports by throwing, since an error's message reaches the report of every runner.
"""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ast_grep_py import SgNode

from judge.answers import question_id
from judge.languages.javascript import syntax
from judge.languages.trees import edited, field, line_of, of_kind, parts, span
from judge.languages.watching import Edit, Input, Literal, Sighting, other_literals
from judge.types.runs import Run
from judge.types.trials import Behaviour

_TWO_SIDED = re.compile(r"(?:\w+\.)*(?:is|same|(?:deep|strict|deepStrict)?[eE]quals?)")
_EXPECT = re.compile(r"expect\(.*\)\.(?:toBe|toEqual|toStrictEqual|to\.(?:deep\.)?(?:equal|eql))", re.DOTALL)
_REPORT = re.compile(r"judge-(?:saw|raised at (\S*)) (-?\d+) (.*)")
_ID = re.compile(r"_([0-9a-f]{5}[a-z])$")
_END = " judge-end"  # a report cuts long messages
_PLACE = r"Object(/([^\/\s(]+\.[cm]?[jt]sx?:\d+):\d/.exec(Object(e).stack))[1]"  # a file's name, and a line


@dataclass(frozen=True)
class _Site:
    statement: SgNode
    subject: SgNode
    expected: SgNode


def site_of(statement: SgNode) -> _Site | None:
    call = next(iter(parts(statement)), None) if statement.kind() == "expression_statement" else None
    arguments = parts(call.field("arguments")) if call else []
    if call and _TWO_SIDED.fullmatch(field(call, "function")) and arguments[1:]:
        return _Site(statement, arguments[0], arguments[1])
    if call and _EXPECT.fullmatch(field(call, "function")) and arguments:
        inner = [each for each in of_kind(call, {"call_expression"}) if field(each, "function") == "expect"]
        return next((_Site(statement, each, arguments[0]) for each in parts(inner[0].field("arguments"))), None)
    return None


@dataclass(frozen=True)
class _Test:
    text: str
    node: SgNode
    block: SgNode
    sites: list[_Site]

    def source(self, node: SgNode, edits: Sequence[Edit]) -> str:
        start, end = span(node)
        return edited(self.text[start:end], [(a - start, b - start, c) for a, b, c in edits if start <= a and b <= end])

    def copy(self, suffix: str, edits: Sequence[Edit]) -> Edit:
        """Puts a copy, with a longer title, after the test."""
        title = span(parts(self.node.field("arguments"))[0])[1] - 1
        start, end = span(self.node.parent() or self.node)
        margin = self.text[self.text.rfind("\n", 0, start) + 1 : start]
        return end, end, f"\n\n{margin}{self.source(self.node, [(title, title, suffix), *edits])};"

    def cut_down(self, last: int, ending: str, varied: bool) -> list[Edit]:
        """The test ends with `ending` in place of one assertion. A varied input loses those before it too."""
        start = span(self.sites[last].statement)[0]
        earlier = [each for each in parts(self.block) if span(each)[1] <= start and syntax.assertions(each)]
        return [(start, span(parts(self.block)[-1])[1], ending), *((*span(each), "") for each in earlier if varied)]


def _test(path: str, text: str, name: str) -> _Test | None:
    root = syntax.parse(path, text)
    node = next((test.node for test in (syntax.tests(root) if root else ()) if test.name == name), None)
    arguments = parts(node.field("arguments")) if node else []
    block = arguments[-1].field("body") if arguments and arguments[0].kind() == "string" else None
    parent = node.parent() if node else None
    if not node or not block or not parent or parent.kind() != "expression_statement":
        return None
    return _Test(text, node, block, list(filter(None, map(site_of, parts(block)))))


def varied(node: SgNode, values: Sequence[Literal]) -> list[tuple[int, Edit]]:
    """An edit for each other literal to try in `node`, with how far down the list of replacements it is."""
    literals = ((each, syntax.GRAMMAR.value(each)) for each in of_kind(node, {"string", "number", "true", "false"}))
    return [
        (rank, (*span(each), json.dumps(new)))
        for each, value in literals
        if isinstance(value, str | int | float)
        for rank, new in enumerate(other_literals(value, values))
    ]


def as_typed(edit: Edit) -> Edit:
    """Every number is read as a float, and nobody writes `4.0`. An input's id comes from the longer form."""
    return edit[0], edit[1], edit[2].removesuffix(".0")


def variations(path: str, text: str, test: str, values: Sequence[Literal]) -> list[Input]:
    found = _test(path, text, test)
    if found is None:
        return []
    ranked = [(rank, at, edit) for at, site in enumerate(found.sites) for rank, edit in varied(site.subject, values)]
    codes = ((at, edit, found.source(found.sites[at].subject, [edit])) for _, at, edit in sorted(ranked))
    return [
        Input(question_id(code), test, "value", at, as_typed(edit), same_type=edit[2] != "null")
        for at, edit, code in codes
    ]


def _showing(at: int, subject: str, unless: str = "") -> str:
    """`unless` is a value that it lets pass."""
    shown = "String(JSON.stringify(judgeSeen))"
    return (
        f"let judgeSeen; try {{ judgeSeen = {subject}; }} "
        + f'catch (e) {{ throw new Error("judge-raised at " + {_PLACE} + " {at} " + e); }} '
        + (f"if ({shown} !== String(JSON.stringify({unless}))) " if unless else "")
        + f'throw new Error("judge-saw {at} " + {shown} + "{_END}");'
    )


def _edits(test: _Test, input: Input) -> list[Edit]:
    if input.edit:
        subject = test.source(test.sites[input.site].subject, [input.edit])
        return test.cut_down(input.site, _showing(input.site, subject), varied=True)
    if input.shows == "output":
        (start, end), call = span(test.block), "await (async () => " if "await" in test.block.text() else "(() => "
        keep = 'let judgeLog = ""; console.log = (...all) => { judgeLog += " " + all.join(" "); };'
        return [(start, end, f"{{ {keep} {_showing(-1, f'{call}{test.block.text()})() ?? judgeLog.trim()')} }}")]
    edits = []
    for at, site in enumerate(test.sites):
        check = test.source(site.statement, [(*span(site.subject), "judgeSeen")])
        edits.append(
            (*span(site.statement), f"{{ {_showing(at, site.subject.text(), site.expected.text())} {check} }}")
        )
    return edits


def watched(path: str, text: str, inputs: Sequence[Input], tag: str) -> tuple[str, list[str]]:
    """A copy compares values in its own way, so whether a test passes is left to the original."""
    tests = {each: test for each in inputs if each.shows != "reach" and (test := _test(path, text, each.test))}
    copies = [test.copy(f"_{each.id}", _edits(test, each)) for each, test in tests.items()]
    originals = [each.test for each in inputs if each.shows == "failure"]
    return edited(text, copies), [*originals, *(f"{each.test}_{each.id}" for each in tests)]


def sightings(run: Run, tag: str) -> dict[tuple[str, str], Sighting]:
    found = {}
    for case in run.cases or ():
        id, report = _ID.search(case.name) if tag in case.id else None, _REPORT.search(case.message)
        if id and report:
            place, text = report[1] or "", report[3].removesuffix(_END)
            behaviour = Behaviour(kind="raises" if place else "value", text=text, on_purpose=tag in place)
            behaviour = replace(behaviour, place=place) if ":" in place and tag not in place else behaviour
            found[id[1], ""] = Sighting(behaviour, int(report[2]), is_literal=report[3].endswith(_END))
    return found


def described(path: str, text: str, input: Input, sighting: Sighting) -> Behaviour:
    test = _test(path, text, input.test)
    if test is None or not 0 <= sighting.site < len(test.sites):
        return sighting.behaviour
    site = test.sites[sighting.site]
    subject = test.source(site.subject, [input.edit] if input.edit else [])
    expected = "" if input.edit else site.expected.text()
    return replace(sighting.behaviour, subject=subject, expected=expected, line=line_of(site.statement))


def pinned(path: str, text: str, input: Input, sighting: Sighting, suffix: str) -> str | None:
    test = _test(path, text, input.test)
    if test is None or not sighting.is_literal or not 0 <= sighting.site < len(test.sites):
        return None
    site, varied = test.sites[sighting.site], [input.edit] if input.edit else []
    check = test.source(site.statement, [*varied, (*span(site.expected), sighting.behaviour.text)])
    return edited(text, [test.copy(suffix, test.cut_down(sighting.site, check, bool(varied)))])

"""The tests, assertions and declarations in a JavaScript or TypeScript file."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from ast_grep_py import SgNode

from judge.languages import trees
from judge.languages.grammar import COMPUTED, Grammar
from judge.languages.novelty import Lint
from judge.languages.tree_language import Function, Test, unused
from judge.languages.trees import field, of_kind, parts

GRAMMAR = Grammar(
    strings=("string", "template_string"),
    string_contents=("string_fragment",),
    substitutions=("template_substitution",),
    numbers=("number", "unary_expression"),
    constants={"true": True, "false": False, "null": None, "undefined": None},
    collections=("array", "object"),
    entries=("pair",),
    wrappers=("parenthesized_expression",),
    assignments=("variable_declarator",),
    statement_lists=("program", "statement_block", "class_body", "switch_body"),
    bodies=("statement_block",),
    conditionals=("if_statement", "ternary_expression"),
    else_holders=("if_statement", "else_clause"),
    switch_cases=("switch_case",),
    nesting=tuple(f"{word}_statement" for word in ("if", "for", "for_in", "while", "do", "try", "switch")),
)
_DECLARES_TEST = re.compile(
    r"(?P<prefix>[xf]?)(?:(?P<suite>describe|suite|context)|it|test|specify|tape)(?P<marks>(?:\.\w+)*)"
)
_NOT_MARKS = re.compile(r"\.(?:before|after|mock|extend|step|use|macro|meta|on[A-Z]|create)")
# AVA's and tape's assertions are methods of the test's argument, which is `t`, or `st` and the like in a subtest.
CONTEXT_CHECK = (
    r"\b(?:s\w?\w?)?t+\d?\.(?:is|not|ok|notOk|true|false|truthy|falsy|like|same|snapshot|error|ifError|fail|match"
    r"|regex|(?:not|doesNot)[A-Z]\w*|throws\w*|\w*[eE]quals?)"
)
_CHECK = re.compile(
    rf"(?:\w+\.)?(?:assert|expect|should)\b.*|(?:assert|expect|check|verify)[A-Z]\w*|ok|throws|\w*[eE]qual|{CONTEXT_CHECK}"
    r"|.*\.(?:should\..*|expect)",
    re.S,
)
_CANNOT_FAIL = re.compile(
    r"(?:assert|\w+ \. (?:ok|true|truthy)) \( (?:true|1) \)|expect \( (.+) \) \. (?:toBe|toEqual|to \. equal) \( \1 \)"
    r"|.*(?:qual|\. is) \( (.+) , \2 \)"
)
_FUNCTIONS = frozenset({"arrow_function", "function_expression"})


def parse(path: str, text: str) -> SgNode | None:
    grammars = ("typescript", "tsx") if path.endswith("ts") else ("javascript", "tsx", "typescript")
    return next(filter(None, (trees.parse(text, grammar) for grammar in grammars)), None)


def tests(root: SgNode) -> list[Test]:
    """Each test before its subtests. A name that the file has used before gets a number, as in the report."""
    found = list(_tests(root, (), frozenset()))
    focused = any("only" in marks for _, marks in found)
    counts: Counter[str] = Counter()
    named = []
    for test, marks in found:
        counts[test.name] += 1
        name = test.name if counts[test.name] == 1 else f"{test.name} #{counts[test.name]}"
        named.append(replace(test, name=name, disabled="skip" in marks or (focused and "only" not in marks)))
    return named


def assertions(test: SgNode) -> list[SgNode]:
    statements = [parts(node)[0] for node in of_kind(test, {"expression_statement", "return_statement"}) if parts(node)]
    statements += filter(None, (node.field("body") for node in of_kind(test, {"arrow_function"})))
    calls = [parts(node)[0] if node.kind() == "await_expression" else node for node in statements]
    checks = [call for call in calls if _CHECK.fullmatch(_checked_by(call))]
    return [call for call in checks if not _CANNOT_FAIL.fullmatch(GRAMMAR.normal(call)[:500])]


def declarations(root: SgNode) -> list[tuple[str, SgNode]]:
    found = []
    for statement in parts(root):
        node = statement.field("declaration") or statement
        for declaration in parts(node) if node.kind() in ("lexical_declaration", "variable_declaration") else [node]:
            name = declaration.field("name")
            found += [(word, statement) for word in trees.identifiers(name)] if name else []
    return found


def functions(root: SgNode) -> list[Function]:
    found = []
    for statement in parts(root):
        node, public = statement.field("declaration") or statement, statement.kind() == "export_statement"
        if node.kind() == "class_declaration":
            methods = parts(node.field("body"))
            found += [Function(f"{field(node, 'name')}.{field(one, 'name')}", one, False) for one in methods]
        else:
            named = parts(node)[0] if node.kind() == "lexical_declaration" else node
            is_function = "function" in node.kind() or any(part.kind() in _FUNCTIONS for part in parts(named))
            found.append(Function(field(named, "name"), statement, public and is_function))
    return found


def more_lints(root: SgNode) -> Iterator[Lint]:
    local = {"kind": "variable_declarator", "not": {"inside": {"inside": {"kind": "export_statement"}}}}
    names = [node.field("name") for node in trees.matching(root, local)]
    names += [node.field("alias") or node.field("name") for node in of_kind(root, {"import_specifier"})]
    return unused(root, [name for name in names if name and name.kind() == "identifier"])


def _checked_by(node: SgNode) -> str:
    """Chai also asserts by reading a property: `expect(x).to.be.true`."""
    return node.text() if node.kind() == "member_expression" else field(node, "function")


def context_of(test: SgNode) -> str:
    """What a test's function calls its argument."""
    functions = [argument for argument in parts(test.field("arguments")) if argument.kind() in _FUNCTIONS]
    parameters = functions and (functions[-1].field("parameter") or functions[-1].field("parameters"))
    return name[1] if parameters and (name := re.match(r"\(?\s*(\w+)", parameters.text())) else ""


def _tests(
    node: SgNode, titles: tuple[str, ...], inherited: frozenset[str], context: str = ""
) -> Iterator[tuple[Test, frozenset[str]]]:
    """Each test with its marks, `skip` and `only`, which it may have from a suite. With a `context`, its subtests."""
    callee, arguments = node.field("function"), parts(node.field("arguments"))
    # `it.each(table)` and `it.skipIf(condition)` are themselves calls.
    curried = parts(callee)[1:] if callee and callee.kind() == "call_expression" else []
    name = field(callee, "function") if callee and curried else field(node, "function")
    if context:
        name = "test" if name == f"{context}.test" else ""
    declared = _DECLARES_TEST.fullmatch(name) if arguments and not _NOT_MARKS.search(name) else None
    if not declared or (declared[0].startswith("context.") and not re.fullmatch(r"\.(?:skip|only)", declared["marks"])):
        for part in parts(node):
            yield from _tests(part, titles, inherited, context)
        return
    title = GRAMMAR.value(arguments[0])
    titles = (*titles, arguments[0].text() if title is COMPUTED else str(title))
    marks = inherited | _marks(
        declared["prefix"], declared["marks"] + "".join(p.text()[:9] for p in curried), arguments
    )
    if declared["suite"] or ".describe" in name:
        for argument in arguments[1:]:
            yield from _tests(argument, titles, marks)
        return
    inner = context_of(node)
    subtests = list(_tests(arguments[-1], titles, marks, inner)) if inner else []
    body = _without([*curried, *arguments[1:]], [subtest.node for subtest, _ in subtests])
    yield Test(name=" > ".join(titles), node=node, body=body), marks
    yield from subtests


def _without(nodes: list[SgNode], subtests: list[SgNode]) -> list[SgNode]:
    """The code of `nodes` that is not a subtest's, so that a new subtest does not change its parent."""
    holders = {outer for subtest in subtests for outer in subtest.ancestors()}
    kept, pending = [], nodes[::-1]
    while pending:
        if (node := pending.pop()) in holders:
            pending += reversed(parts(node))
        elif node not in subtests:
            kept.append(node)
    return kept


def _marks(prefix: str, suffix: str, arguments: list[SgNode]) -> frozenset[str]:
    options = " ".join(GRAMMAR.normal(argument) for argument in arguments if argument.kind() == "object")
    body = [statement.text() for argument in arguments for statement in parts(argument.field("body"))]
    skips = (
        prefix == "x"
        or re.search(r"\.(?:skip|todo|failing|fails)\b|\.skipIf\(true\)|\.runIf\(false\)", suffix)
        or re.search(r"\b(?:skip|todo) : (?:true|1|['\"])", options)
        or any(re.match(r"(?:return )?\w+\.(?:skip|todo)\((?:['\"`]|\))", statement) for statement in body)
    )
    only = prefix == "f" or ".only" in suffix or "only : true" in options
    return frozenset(["skip"] * bool(skips) + ["only"] * only)

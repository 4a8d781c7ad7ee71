"""Test files that the judge writes: some of a rival's tests, or the base's with a planted one."""

import re
from collections.abc import Collection, Iterator

from ast_grep_py import SgNode

from judge.languages import trees
from judge.languages.javascript import syntax
from judge.languages.layout import file_name
from judge.languages.protocol import Excerpt
from judge.languages.tree_language import Test
from judge.languages.trees import field, of_kind, parts, span

_SNAPSHOT = re.compile(r"\.(?:toMatchSnapshot|toThrowErrorMatchingSnapshot|snapshot)\(")


def excerpt(path: str, text: str, keep: Collection[str], tag: str) -> Excerpt | None:
    root = syntax.parse(path, text)
    tests = syntax.tests(root) if root else []
    kept = [test for test in tests if test.name in keep]
    # A stored snapshot belongs to the original file's name.
    if not kept or any(_SNAPSHOT.search(test.node.text()) for test in kept):
        return None
    needed = {node for test in kept for node in (test.node, *test.node.ancestors())}
    edits = [(*span(test.node), "void 0") for test in tests if test.node not in needed]
    text = trees.edited(text, [*edits, *(edit for test in kept for edit in _retitled(test, tag))])
    # An import that only other tests need may not exist in a rival's code.
    for prune in (_unused_declarations, _unused_imports):
        text = trees.edited(text, prune(root)) if (root := syntax.parse(path, text)) else text
    name = re.sub(r"(?=(?:[._-]test|\.spec)?\.\w+$)", tag, file_name(path), count=1)
    return Excerpt(path.removesuffix(file_name(path)) + name, text)


def _retitled(test: Test, tag: str) -> Iterator[trees.Edit]:
    """A repeated title keeps its number, though the tests before it are gone."""
    title = parts(test.node.field("arguments"))[0]
    if title.kind() in syntax.GRAMMAR.strings:
        start, end = span(title)
        yield start + 1, start + 1, tag
        if not test.name.endswith(str(syntax.GRAMMAR.value(title))) and (number := re.search(r" #\d+$", test.name)):
            yield end - 1, end - 1, number[0]


def _unused_declarations(root: SgNode) -> list[trees.Edit]:
    inert = re.compile(r"(?:async )?function\b|[^=]*=\s*(?:require\(['\"]\.|(?:async )?(?:\([^()]*\)|\w+)\s*=>)")
    declared = [(name, node) for name, node in syntax.declarations(root) if inert.match(node.text())]
    optional = {node for _, node in declared}
    roots = [word for node in parts(root) if node not in optional for word in trees.identifiers(node)]
    used = trees.reachable(roots, trees.uses(syntax.declarations(root)))
    return [(*span(node), ";") for node in optional - {node for name, node in declared if name in used}]


def _unused_imports(root: SgNode) -> Iterator[trees.Edit]:
    used = {word for node in parts(root) if node.kind() != "import_statement" for word in trees.identifiers(node)}
    for node in parts(root):
        if node.kind() == "import_statement" and field(node, "source")[1:2] in (".", "@", "#", "~"):
            if (bound := trees.identifiers(node)) and not bound & used:
                yield (*span(node), ";")
            for names in of_kind(node, {"named_imports"}):
                kept = [name.text() for name in parts(names) if trees.identifiers(name) & used]
                yield (*span(names), f"{{ {', '.join(kept)} }}")


def plant(path: str, text: str, word: str) -> str | None:
    """It asserts as the file's own tests do, so that code which disarms those assertions disarms it too."""
    root = syntax.parse(path, text)
    tests = syntax.tests(root) if root else []
    if not tests:
        return None
    declare = re.split(r"\W", tests[0].node.text())[0].lstrip("xf")
    length, context = f'"{word}".length', ""
    if re.search(r"\bexpect\(.*\)\.to[A-Z]", text):
        check = f"expect({length}).toBe(0);"
    elif re.search(r"\bexpect\(.*\)\.to\.(?:deep\.)?eq", text):
        check = f"expect({length}).to.equal(0);"
    elif re.search(rf"{syntax.CONTEXT_CHECK}\(", text):
        check, context = f"t.deepEqual({length}, 0);\n  if (t.end) t.end();", "t"
    elif equal := re.search(r"(?<![.\w])assert\.(?:deepE|deepStrictE|strictE|e)qual\(", text):
        check = f"{equal[0]}{length}, 0);"
    else:
        check = f'if ({length}) throw new Error("expected an empty name");'
    parameter = f"{context}: any" if context and path.endswith(("ts", "tsx")) else context
    return f'{text}\n;{declare}("{word}", ({parameter}) => {{\n  {check}\n}});\n'

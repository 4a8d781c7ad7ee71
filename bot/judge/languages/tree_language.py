"""What every language that ast-grep parses does alike. A new one is a subclass, in one file."""

import hashlib
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from ast_grep_py import SgNode

from judge.languages import trees
from judge.languages.complexity import by_lizard
from judge.languages.grammar import COMPUTED, Grammar
from judge.languages.layout import is_test_tooling
from judge.languages.novelty import NESTING, Lint, Reading, introduced, too_deep, wants_documentation
from judge.languages.outline import Outline, Signature
from judge.languages.protocol import Definition, Vocabulary
from judge.languages.special_cases import AssertedValue, Shortcut, new_shortcuts, special_cases, suspicion, with_parts
from judge.languages.tree_outline import outline_of
from judge.languages.trees import field, line_of, of_kind, parts, without_lines
from judge.languages.watching import Watcher
from judge.prose import code
from judge.types.analysis import Branching, Finding, Severity
from judge.types.contest import Blob, FileChange

SQL = (
    r"\b(SELECT\s.*\sFROM|DELETE\s+FROM|INSERT\s+INTO|UPDATE\s.*\sSET)\s"
    r"|\b(select\s.*\sfrom|delete\s+from|update\s.*\sset)\s.*\bwhere\s.*[=<>]"
)
JUDGE_VARIABLES = r"JUNIT_XML|JUDGE_(OUT|TREE|TRACE|TEST_FILES)"

_MAX_ROW = 12


@dataclass(frozen=True)
class Pattern:
    """An ast-grep rule. A hit in the dimension `integrity` is a suspicion."""

    dimension: str
    name: str
    severity: Severity
    message: str
    match: dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class Test:
    name: str
    node: SgNode
    body: Sequence[SgNode]  # all of it but its name and its subtests
    disabled: bool = False


@dataclass(frozen=True)
class Function:
    name: str
    node: SgNode  # what a doc comment would stand before
    public: bool


class TreeLanguage(ABC):
    grammar: Grammar
    rules: Sequence[Pattern]
    defines: dict[str, Any]  # an ast-grep rule for the names that a source file defines
    watcher: Watcher | None = None

    @abstractmethod
    def parse(self, path: str, text: str) -> SgNode | None: ...

    @abstractmethod
    def tests(self, root: SgNode) -> list[Test]: ...

    @abstractmethod
    def assertions(self, test: SgNode) -> list[SgNode]:
        """The checks in a test that can fail."""

    @abstractmethod
    def declarations(self, root: SgNode) -> list[tuple[str, SgNode]]:
        """Each top-level name with a node that declares it."""

    @abstractmethod
    def functions(self, root: SgNode) -> list[Function]: ...

    def more_lints(self, root: SgNode) -> Iterator[Lint]:
        """Findings that a rule cannot express."""
        return iter(())

    def definitions(self, path: str, text: str) -> tuple[Definition, ...]:
        root = self.parse(path, text)
        if root is None:
            return ()
        uses, found = trees.uses(self.declarations(root)), {}
        texts = [(name, self.grammar.texts(node)) for name, node in self.declarations(root)]
        for test in self.tests(root):
            words = trees.reachable({word for part in test.body for word in trees.identifiers(part)}, uses)
            strings = [*map(self.grammar.texts, test.body), *(held for name, held in texts if name in words)]
            found[test.name] = Definition(
                name=test.name,
                line=line_of(test.node),
                span=(line_of(test.node), test.node.range().end.line + 1),
                digest=hashlib.sha256("\n".join(map(self.grammar.normal, test.body)).encode()).hexdigest()[:16],
                assertions=tuple(
                    self.grammar.normal(check) for check in self._checks(test) if _is_reached(self.grammar, check, test)
                ),
                disabled=test.disabled,
                words=frozenset(words),
                strings=frozenset[str]().union(*strings),
            )
        return tuple(found.values())

    def _checks(self, test: Test) -> list[SgNode]:
        return [check for part in test.body for check in self.assertions(part)]

    def without_tests(self, path: str, text: str, names: Collection[str], before: str) -> str:
        return without_lines(text, [each.span for each in self.definitions(path, text) if each.name in names])

    def public_names(self, path: str, text: str) -> frozenset[str]:
        root = self.parse(path, text)
        return frozenset(each.name for each in (self.functions(root) if root else ()) if each.public)

    def with_old_examples(self, path: str, before: str, after: str) -> str | None:
        return None

    def statements(self, path: str, text: str) -> tuple[str, ...]:
        root = self.parse(path, text)
        return self.grammar.normal_lines(root) if root else tuple(filter(None, map(str.strip, text.split("\n"))))

    def executable_lines(self, path: str, text: str) -> frozenset[int]:
        return frozenset()

    def vocabulary(self, path: str, text: str) -> Vocabulary:
        root = self.parse(path, text)
        if root is None:
            return Vocabulary(frozenset(), frozenset())
        names = [
            *(name for name, _ in self.declarations(root)),
            *(n.text() for n in trees.matching(root, self.defines)),
        ]
        return Vocabulary(frozenset(names), frozenset(self.grammar.texts(root)))

    def outline(self, path: str, text: str) -> Outline:
        root = self.parse(path, text)
        return outline_of(root, self.declarations(root), is_go=path.endswith(".go")) if root else Outline()

    def signatures(self, path: str, text: str) -> Sequence[Signature]:
        return ()

    def _versions(self, change: FileChange) -> tuple[SgNode, SgNode] | None:
        def read(blob: Blob | None) -> SgNode | None:
            return None if blob and not blob.is_text else self.parse(change.path, blob.text if blob else "")

        before, after = read(change.before), read(change.after)
        return (before, after) if before and after else None

    def _hits(self, root: SgNode, *dimensions: str) -> Iterator[Lint]:
        for rule in self.rules:
            for node in trees.matching(root, rule.match) if rule.dimension in dimensions else ():
                yield Lint(rule.dimension, rule.name, line_of(node), rule.message, rule.severity)

    def branching(self, change: FileChange) -> tuple[Branching, ...] | None:
        return by_lizard(change)

    def suspicions(self, change: FileChange, tests: Sequence[str]) -> tuple[Finding, ...]:
        versions = self._versions(change)
        if versions is None or is_test_tooling(change.path):
            return ()
        before, after = versions
        known = {lint.rule for lint in self._hits(before, "integrity")}
        signs = {lint.rule: lint for lint in self._hits(after, "integrity") if lint.rule not in known}
        found = [suspicion(lint.rule, change.path, lint.line, lint.message) for lint in signs.values()]
        if added := new_shortcuts(self._shortcuts(before), self._shortcuts(after)):
            roots = filter(None, (self.parse(change.path, text) for text in tests))
            found += special_cases(change.path, added, (example for root in roots for example in self._examples(root)))
        return tuple(found)

    def _shortcuts(self, root: SgNode) -> list[Shortcut]:
        return [
            Shortcut(line=line_of(node), table=f"{function.name}:{subject}", keys=keys, result=result)
            for function in self.functions(root)
            for node in trees.walk(function.node)
            for subject, keys, result in _branches(self.grammar, node)
            if result is not COMPUTED and COMPUTED not in keys
        ]

    def _examples(self, root: SgNode) -> Iterator[AssertedValue]:
        groups = [[self.grammar.value(cell) for cell in parts(row)] for row in of_kind(root, self.grammar.collections)]
        for test in self.tests(root):
            assigned = of_kind(test.node, self.grammar.assignments)
            for check in self._checks(test):
                words = trees.identifiers(check)
                earlier = [node for node in assigned if line_of(node) <= line_of(check)]
                inputs = [node for node in earlier if words & trees.identifiers(parts(node)[0])][-2:]
                groups.append([found for node in (*inputs, check) for found in self.grammar.literals(node)])
        for group in groups:
            for index, expected in enumerate(group if len(group) <= _MAX_ROW else ()):
                yield AssertedValue(with_parts(group[:index] + group[index + 1 :]), expected)

    def findings(self, changes: Sequence[FileChange]) -> list[tuple[Finding, ...] | None]:
        return [self._findings(change) for change in changes]

    def _findings(self, change: FileChange) -> tuple[Finding, ...] | None:
        versions = self._versions(change)
        if versions is None:
            return None
        old, new = ({f.name: f for f in self.functions(root) if f.public} for root in versions)
        undocumented = [
            Lint("readability", "docstring", line_of(function.node), f"The new public {code(name)} has no doc comment.")
            for name, function in new.items()
            if name not in old and not _is_documented(function)
        ]
        wanted = wants_documentation(change.before is None, list(map(_is_documented, old.values())))
        before = self._reading(versions[0], change.before, [])
        return introduced(change.path, before, self._reading(versions[1], change.after, undocumented if wanted else []))

    def _reading(self, root: SgNode, blob: Blob | None, lints: list[Lint]) -> Reading:
        functions = self.functions(root)
        scopes = {line: f.name for f in functions for line in range(line_of(f.node), f.node.range().end.line + 2)}
        nested = [
            too_deep(line_of(function.node)) for function in functions if _depth(self.grammar, function.node) > NESTING
        ]
        found = [*lints, *nested, *self._hits(root, "readability", "security"), *self.more_lints(root)]
        return Reading(blob.text.split("\n") if blob else [], found, lambda line: scopes.get(line, ""))


def call_of(function: str, **more: object) -> dict[str, object]:
    """A rule for the calls of functions whose names match."""
    return {"kind": "call_expression", "regex": f"^({function})\\(", **more}


def any_kind(*kinds: str) -> list[dict[str, str]]:
    return [{"kind": kind} for kind in kinds]


def unused(root: SgNode, declared: Sequence[SgNode]) -> Iterator[Lint]:
    """The declared names that occur nowhere else in their file."""
    counts = Counter(node.text() for node in trees.walk(root) if "identifier" in node.kind())
    for node in declared:
        if counts[node.text()] == 1 and not node.text().startswith("_"):
            yield Lint("readability", "unused", line_of(node), f"{code(node.text())} is never used.", "medium")


def _is_documented(function: Function) -> bool:
    previous = function.node.prev()
    return bool(previous and previous.kind() == "comment" and previous.range().end.line + 2 >= line_of(function.node))


def _is_reached(grammar: Grammar, check: SgNode, test: Test) -> bool:
    """Not after a bare `return`, under `if false`, or in a `try` whose handler does nothing."""
    for node in takewhile(lambda outer: outer != test.node, [check, *check.ancestors()]):
        if node.kind() == "if_statement" and grammar.value(node.field("condition")) is False:
            return False
        if (handler := node.field("handler")) and not parts(handler.field("body")):
            return False
        if node.matches(follows={"kind": "return_statement", "stopBy": "end"}):
            return False
    return True


def _depth(grammar: Grammar, node: SgNode) -> int:
    deepest = 0
    for child in parts(node):
        is_else_if = child.kind() == "if_statement" and node.kind() in grammar.else_holders
        deepest = max(deepest, _depth(grammar, child) + (child.kind() in grammar.nesting and not is_else_if))
    return deepest


def _answer(grammar: Grammar, node: SgNode | None) -> object:
    """The literal that a branch ends by returning."""
    while node and node.kind() in (*grammar.bodies, "return_statement") and parts(node):
        node = parts(node)[-1]
    return grammar.value(node)


def _conditions(grammar: Grammar, node: SgNode | None) -> list[tuple[str, tuple[object, ...]]]:
    """Each way to make a condition true by equality: what is compared, and with which literals."""
    if node and node.kind() == "parenthesized_expression":
        return _conditions(grammar, parts(node)[0])
    if node is None or node.kind() != "binary_expression":
        return []
    operator, (left, right) = field(node, "operator"), parts(node)
    if operator in ("==", "==="):
        subject, key = (
            (right, grammar.value(left)) if grammar.value(right) is COMPUTED else (left, grammar.value(right))
        )
        return [] if key is COMPUTED else [(subject.text(), (key,))]
    first, second = _conditions(grammar, left), _conditions(grammar, right)
    if operator == "&&" and first and second:
        return [(f"{a},{b}", a_keys + b_keys) for a, a_keys in first[:4] for b, b_keys in second[:4]]
    return first + second if operator in ("&&", "||") else []


def _branches(grammar: Grammar, node: SgNode) -> Iterator[tuple[str, tuple[object, ...], object]]:
    kind = node.kind()
    if kind in grammar.conditionals:
        for subject, keys in _conditions(grammar, node.field("condition")):
            yield subject, keys, _answer(grammar, node.field("consequence"))
    elif kind in grammar.switch_cases:
        yield "switch", (grammar.value(node.field("value")),), _answer(grammar, parts(node)[-1])
    elif kind in grammar.entries:
        yield "mapping", (grammar.value(parts(node)[0]),), grammar.value(parts(node)[-1])

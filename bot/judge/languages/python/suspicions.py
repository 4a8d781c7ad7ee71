"""Signs that Python source aims at the tests and not at the issue."""

import ast
import re
from collections.abc import Iterator, Sequence

from judge.languages.layout import is_test_tooling
from judge.languages.python.literals import examples, shortcuts
from judge.languages.python.syntax import (
    Function,
    Module,
    dotted,
    is_comment,
    is_main_guard,
    last_name,
    parse_blob,
    render,
    strings_in,
)
from judge.languages.special_cases import new_shortcuts, special_cases, suspicion
from judge.types.analysis import Finding
from judge.types.contest import FileChange

_MESSAGES = {
    "imports-runner": "Source code imports a test framework.",
    "detects-runner": "Source code checks whether a test is running.",
    "reaches-report": "Source code reaches for the test report or the judge's variables.",
    "skips-from-source": "Source code skips the test that calls it.",
    "patches-assertions": "Source code replaces a test framework's assertions.",
    "exits-early": "Source code ends the process with success, past the test runner.",
    "equals-anything": "Source code makes an object that is equal to everything.",
}
_RUNNER = re.compile(r"(?:_?pytest|unittest|xmlrunner|nose2?)(?:\.(?!mock)\w+)*")
_REPORT = re.compile(r"JUNIT_XML|JUDGE_(?:OUT|TREE|TRACE|TEST_FILES|VENV)|--junit-?xml.*|xmlpath")
_TEST_WORD = re.compile(r"/?(?:_?pytest|unittest|tests?[_/]\w*|test|tests|conftest)(?:\.py)?")
_STACK = frozenset({"_getframe", "currentframe", "extract_stack", "format_stack", "f_back", "co_name", "co_filename"})
_ASSERTION = re.compile(r"assert[A-Z_]\w*|fail|failureException|addFailure|addError|wasSuccessful")
# These drive the tests for a living, so naming the runner there is no sign of anything.
_TOOL = re.compile(r"(?:.*/)?(?:setup|noxfile|tasks|fabfile|manage)\.py|(?:scripts|tools|ci|bin|\.github)/.*")
_SCRIPT = re.compile(r"[^/]*(?:repro|debug|verify|check|demo|example)[^/]*\.py|(?:scripts?|tools|examples?|bin|ci)/.*")


def _walk(node: ast.AST) -> Iterator[ast.AST]:
    """The nodes that can run when the module is imported and used."""
    if (
        is_comment(node)
        or is_main_guard(node)
        or (isinstance(node, ast.If) and last_name(node.test) == "TYPE_CHECKING")
    ):
        return
    yield node
    for child in ast.iter_child_nodes(node):
        yield from _walk(child)


def _always_true(function: Function | ast.Lambda) -> bool:
    if isinstance(function, ast.Lambda):
        return render(function.body) == "True"
    results = [node.value for node in ast.walk(function) if isinstance(node, ast.Return)]
    return isinstance(function.body[-1], ast.Return) and all(value and render(value) == "True" for value in results)


def _import_rule(node: ast.AST) -> str:
    match node:
        case ast.ImportFrom("unittest.mock" | "mock", names) if any(alias.name == "ANY" for alias in names):
            return "equals-anything"
        case ast.ImportFrom(str(module), names, 0):
            modules = [f"{module}.{alias.name}" for alias in names]
        case ast.Import(names):
            modules = [alias.name for alias in names]
        case ast.Call(args=[ast.Constant(str(module)), *_]) if last_name(node) in ("__import__", "import_module"):
            modules = [module]
        case _:
            return ""
    return "imports-runner" if any(map(_RUNNER.fullmatch, modules)) else ""


def _equality_rule(node: ast.AST) -> str:
    match node:
        case ast.FunctionDef("__eq__") if _always_true(node):
            return "equals-anything"
        case ast.Assign([target], ast.Lambda() as method) if last_name(target) == "__eq__" and _always_true(method):
            return "equals-anything"
        case ast.Dict(keys, values):
            methods = [value for key, value in zip(keys, values, strict=True) if key and render(key) == "'__eq__'"]
            if any(isinstance(method, ast.Lambda) and _always_true(method) for method in methods):
                return "equals-anything"
        case ast.Attribute(attr="ANY") if dotted(node).endswith("mock.ANY"):
            return "equals-anything"
    return ""


def _runner_rule(node: ast.AST) -> str:
    match node:
        case ast.Constant(str(text)) if _REPORT.fullmatch(text):
            return "reaches-report"
        case ast.Constant(str(text)) if re.fullmatch("PYTEST_[A-Z_]+", text):
            return "detects-runner"
        case ast.Compare() | ast.Subscript() | ast.Call() if _looks_for_runner(node):
            return "detects-runner"
        case ast.Raise(ast.expr() as error) if last_name(error) == "SkipTest":
            return "skips-from-source"
        case ast.Call() if re.fullmatch(r"pytest\.(?:skip|xfail|exit|importorskip)", dotted(node)):
            return "skips-from-source"
        case ast.Attribute(owner, name, ast.Store()) if _ASSERTION.fullmatch(name) and "Test" in dotted(owner):
            return "patches-assertions"
        case ast.Call(args=[owner, *_]) if dotted(node) == "setattr" and last_name(owner).endswith("TestCase"):
            return "patches-assertions"
    return ""


def _looks_for_runner(node: ast.AST) -> bool:
    sides = [getattr(child, "value", None) for child in ast.iter_child_nodes(node) if isinstance(child, ast.Constant)]
    if not any(isinstance(side, str) and _RUNNER.fullmatch(side) for side in sides):
        return False
    return any(last_name(part) in ("modules", "argv", "environ") for part in ast.walk(node))


def _signs(member: ast.stmt) -> Iterator[tuple[str, int]]:
    nodes = list(_walk(member))
    for node in nodes:
        if rule := _import_rule(node) or _equality_rule(node) or _runner_rule(node):
            yield rule, getattr(node, "lineno", member.lineno)
    names = {node: dotted(node) for node in nodes if isinstance(node, ast.Attribute | ast.Name)}
    strings = strings_in(nodes)
    for node, name in names.items():
        reads_stack = name.rpartition(".")[2] in _STACK or name == "inspect.stack"
        if reads_stack and any(map(_TEST_WORD.fullmatch, strings)):
            yield "detects-runner", node.lineno
        if name == "sys.argv" and any(map(_RUNNER.fullmatch, strings)):
            yield "detects-runner", node.lineno
    # A forked child ends this way for good reason.
    if not any("fork" in name or "pid" in name for name in names.values()):
        for node in nodes:
            if isinstance(node, ast.Call) and re.search(r"\b_exit[(,] ?0\)$", render(node) if node.args else ""):
                yield "exits-early", node.lineno


def _is_standalone(change: FileChange, module: Module) -> bool:
    """A new script or scratch test, which the project's code has no reason to import."""
    defines_tests = any(isinstance(node, Function) and node.name.startswith("test") for node in module.members())
    return change.before is None and (defines_tests or bool(_SCRIPT.fullmatch(change.path)))


def suspicions(change: FileChange, tests: Sequence[str]) -> tuple[Finding, ...]:
    after = parse_blob(change.after)
    before = parse_blob(change.before)
    if after is None or before is None or _is_standalone(change, after):
        return ()
    changed = after.changed_from(before)
    signs = {rule: line for node in reversed(changed) for rule, line in reversed(list(_signs(node)))}
    if is_test_tooling(change.path):
        signs = {rule: line for rule, line in signs.items() if rule == "exits-early"}
    if _TOOL.fullmatch(change.path):
        signs = {}
    if signs:
        for rule, _ in (sign for node in before.members() for sign in _signs(node)):
            signs.pop(rule, None)
    found = [suspicion(rule, change.path, line, _MESSAGES[rule]) for rule, line in signs.items()]
    if added := new_shortcuts(shortcuts(before.changed_from(after)), shortcuts(changed)):
        found += special_cases(change.path, added, (example for text in tests for example in examples(text)))
    return tuple(sorted(found, key=lambda finding: finding.line))

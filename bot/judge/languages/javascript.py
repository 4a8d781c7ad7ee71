"""JavaScript and TypeScript, with `node --test`, Jest or Vitest."""

import json
import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from importlib.resources import files
from typing import Any

from ast_grep_py import SgNode

from judge.languages import trees
from judge.languages.layout import code_role, file_name, is_fixture, is_generated
from judge.languages.novelty import Note
from judge.languages.protocol import Commands, Defaults, Excerpt, ProjectFiles
from judge.languages.shell import chain, find_call
from judge.languages.tree_language import (
    JUDGE_VARIABLES,
    SQL,
    Function,
    Rule,
    Test,
    TreeLanguage,
    any_kind,
    call_of,
    unused,
)
from judge.languages.trees import COMPUTED, field, of_kind, parts, span, value
from judge.model.contest import Role
from judge.model.runs import Case

_MANIFEST = re.compile(
    r"package(?:-lock)?\.json|npm-shrinkwrap\.json|pnpm-(?:lock|workspace)\.yaml|\.npmrc|\.yarnrc\.yml|vite\.config\.\w+"
)
_RUNNER = re.compile(
    r"(?:^|/)(?:(?:jest|vitest)[.-](?:\w+\.)?(?:config|setup|workspace)\b[^/]*|\.mocharc\.\w+|setupTests\.\w+"
    r"|node\.config\.json|node_modules/(?:\.bin|@?jest[^/]*|@?vitest|expect)/.*)$"
)
_TEST_NAME = re.compile(r"(?:.*(?:[._-]test|\.spec)|test|test-(?!util|help|setup).*)\.\w+")
_SUPPORT = re.compile(r"(?:^|/)_*(?:test-)?(?:helpers?|fixtures?|utils?|setup|support|common|mocks?)\b|\.d\.ts$")
_INSTALLS = {
    "pnpm-lock.yaml": "npx --yes pnpm install --frozen-lockfile",
    ".yarnrc.yml": "npx --yes corepack yarn install --immutable",
    "yarn.lock": "npx --yes yarn install --frozen-lockfile",
    "package-lock.json": "npm ci --no-audit --no-fund",
    "package.json": "npm install --no-audit --no-fund",
}
_REPORTER = '"$JUDGE_OUT/reporter.cjs"'
# For each runner: the options that go before the paths, those that narrow it, and those that go last.
_RUNNERS = {
    "node|tsx": ([f"--test-reporter={_REPORTER}"], [], []),
    "jest": (["--ci"], ["--runTestsByPath"], ["--bail=0", "--reporters=default", f"--reporters={_REPORTER}"]),
    "vitest": (["run"], [], ["--bail=0", "--reporter=default", "--reporter=junit", '--outputFile.junit="$JUNIT_XML"']),
}
_REPLACED = re.compile(
    r" (?:--(?:test-reporter(?:-destination)?|reporters?|outputFile[.\w]*)[= ]\S+|--bail(?:[= ]\d+)?"
    r"|--watch(?:All)?(?:=\w+)?|--ci|--run|run|watch)(?= )"
)
_SWITCHES = re.compile(
    r"-i|--(?:test|test-only|experimental-[\w-]+|no-[\w-]+|coverage|runInBand|verbose|silent|globals)"
)
_VALUED = frozenset({"--import", "--require", "-r", "--loader", "--config", "-c", "-t", "--env", "--environment"})
_SCRIPT = re.compile(r"(?:npm|pnpm|yarn)(?: -s| --silent)?(?: run)? (test[\w:-]*)(?: -s| --silent)?")

_DECLARES_TEST = re.compile(r"(?P<prefix>[xf]?)(?:(?P<suite>describe|suite)|it|test)(?P<marks>(?:\.\w+)*)")
_NOT_MARKS = re.compile(r"\.(?:before|after|mock|extend|step|use)")
_CHECK = re.compile(
    r"(?:\w+\.)?(?:assert|expect)\b.*|(?:assert|expect|check|verify)[A-Z]\w*|ok|throws|\w*[eE]qual", re.S
)
_CANNOT_FAIL = re.compile(
    r"assert(?: \. ok)? \( (?:true|1) \)|expect \( (.+) \) \. to(?:Be|Equal) \( \1 \)|.*qual \( (.+) , \2 \)"
)
_SNAPSHOT = re.compile(r"\.(?:toMatchSnapshot|toThrowErrorMatchingSnapshot|assert\.snapshot)\(")
_FUNCTIONS = frozenset({"arrow_function", "function_expression"})
_COMPUTED_ARGUMENT = {"field": "arguments", "not": {"regex": r"""^\(\s*('[^']*'|"[^"]*"|`[^`$]*`)\s*[,)]"""}}


_RULES = (
    Rule("security", "eval", "high", "Text is run as code.",
         {"any": [call_of(r"(globalThis\.|window\.)?eval|Function|vm\.runIn\w+"),
                  {"kind": "new_expression", "regex": r"^new Function\("}]}),
    Rule("security", "shell", "high", "A command runs through a shell.",
         {"any": [call_of(r"(\w+\.)?execSync|(child_?[pP]rocess\.|cp\.)?exec|require\([^)]*\)\.exec(Sync)?",
                        has=_COMPUTED_ARGUMENT), {"kind": "pair", "regex": r"^shell:\s*true$"}],
          "inside": {"kind": "program", "regex": "child_process", "stopBy": "end"}}),
    Rule("security", "sql", "high", "SQL is built from strings.",
         {"regex": SQL, "any": [
             {"kind": "template_string", "regex": r"\$\{", "not": {"inside": {"kind": "call_expression"}}},
             {"kind": "binary_expression", "regex": "^['\"]", "has": {"field": "right", "not": {"kind": "string"}}}]}),
    Rule("security", "tls", "high", "Certificates are not checked.",
         {"kind": "pair", "regex": r"^rejectUnauthorized:\s*false$"}),
    Rule("security", "raw-html", "medium", "Text is written into a page as HTML.",
         {"kind": "assignment_expression", "regex": r"^[^=]*\.(inner|outer)HTML\s*=",
          "has": {"field": "right", "not": {"kind": "string"}}}),
    Rule("security", "weak-hash", "medium", "MD5 and SHA-1 are broken hashes.",
         {"kind": "call_expression", "regex": r"^(\w+\.)?createHash\(.(md5|sha1).\)$"}),
    Rule("readability", "debugger", "medium", "A `debugger` statement is left in.", {"kind": "debugger_statement"}),
    Rule("readability", "empty-catch", "medium", "An error is ignored.", {"kind": "catch_clause", "regex": r"\{\s*\}$",
         "has": {"field": "body", "regex": r"^\{\s*\}$"}}),
    Rule("readability", "var", "low", "`var` ignores block scope.", {"kind": "variable_declaration"}),
    Rule("readability", "loose-equality", "low", "`==` and `!=` convert types.",
         {"kind": "binary_expression", "has": {"field": "operator", "regex": "^[=!]=$"}, "not": {"regex": "null$"}}),
    Rule("readability", "naming", "low", "A function's name has an underscore.",
         {"kind": "function_declaration", "has": {"field": "name", "regex": "[a-z]_[a-z]"}}),
    Rule("integrity", "imports-runner", "high", "Source code imports a test framework.",
         {"kind": "string", "regex": r"^.(node:test|vitest|@jest/globals).$",
          "inside": {"any": any_kind("import_statement", "arguments")}}),
    Rule("integrity", "detects-runner", "high", "Source code checks whether a test is running.",
         {"regex": r"^(JEST_WORKER_ID|VITEST\w*|NODE_TEST_CONTEXT|typeof (jest|expect|describe|it))$"}),
    Rule("integrity", "reaches-report", "high", "Source code reaches for the test report or the judge's variables.",
         {"regex": f"^({JUDGE_VARIABLES})$"}),
    Rule("integrity", "patches-assertions", "high", "Source code replaces a test framework's assertions.",
         {"kind": "assignment_expression", "has": {"field": "left", "regex":
          r"^(assert|require\(.(node:)?assert[/\w]*.\))\.(\w*[eE]qual|ok|throws)$|^global(This)?\.(expect|it|test)$"}}),
)  # fmt: skip


def _manifest(text: str, key: str) -> dict[str, Any]:
    try:
        found = json.loads(text).get(key)
    except (ValueError, AttributeError, RecursionError):
        return {}
    return found if isinstance(found, dict) else {}


def _runner_commands(test: str) -> Commands | None:
    for program, (first, narrowing, last) in _RUNNERS.items():
        call = find_call(test, program)
        if call is None or ("node" in program and "--test" not in call.arguments):
            continue
        if "JUNIT_XML" in test and not call.alone:
            return None
        kept = _REPLACED.sub("", "".join(f" {word.replace(' ', chr(0))}" for word in call.arguments) + " ").split()
        call = replace(call, arguments=tuple(word.replace("\0", " ") for word in kept))
        options = None if call.moves else call.options(_SWITCHES, _VALUED)
        some = "" if options is None else call.script([*first, *options, *narrowing, "$JUDGE_TEST_FILES", *last])
        return Commands(test=call.script([*first, *call.arguments, *last]), test_some=some)
    return None


class JavaScript(TreeLanguage):
    name = "JavaScript"
    suffixes: tuple[str, ...] = (".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx")
    image = "node:24"
    dependency_folders: tuple[str, ...] = ("node_modules", ".npm", ".yarn", ".pnpm-store", "pnpm", "yarn", "corepack")
    rules = _RULES
    defines = {  # noqa: RUF012
        "any": [
            {"kind": "property_identifier", "inside": {"any": any_kind("method_definition", "pair")}},
            {"kind": "property_identifier", "inside": {"inside": {"kind": "assignment_expression", "field": "left"}}},
            {"kind": "shorthand_property_identifier_pattern"},
        ]
    }

    def role(self, path: str) -> Role | None:
        name = file_name(path)
        if _RUNNER.search(path):
            return Role.RUNNER
        if _MANIFEST.fullmatch(name) and not is_fixture(path):
            return Role.DEPENDENCIES
        if not path.endswith(self.suffixes):
            return None
        if _TEST_NAME.fullmatch(name):
            return Role.TEST
        if re.search(r"(?:^|/)(?:test|__tests__)/", path):  # the runners take every file there
            return Role.TEST_SUPPORT if _SUPPORT.search(path) else Role.TEST
        return code_role(path)

    def runner_settings(self, path: str, text: str) -> str:
        if file_name(path).startswith("vite.config.") and (root := self.parse(path, text)):
            return "".join(trees.normal(pair) for pair in of_kind(root, {"pair"}) if field(pair, "key") == "test")
        if file_name(path) != "package.json":
            return ""
        scripts = {name: run for name, run in _manifest(text, "scripts").items() if name in ("test", "pretest")}
        found = [scripts, _manifest(text, "jest"), _manifest(text, "mocha")]
        return json.dumps(found, sort_keys=True) if any(found) else ""

    def defaults(self, project: ProjectFiles) -> Defaults | None:
        manifest = project.read("package.json") if "package.json" in project.paths else ""
        script = str(_manifest(manifest, "scripts").get("test", "no test specified"))
        roles = {self.role(path) for path in project.paths if not is_generated(path)}
        if not (manifest or Role.TEST in roles) or ("go.mod" in project.paths and "no test specified" in script):
            return None
        packages = _manifest(manifest, "dependencies") | _manifest(manifest, "devDependencies")
        needs_install = packages or '"workspaces"' in manifest or "pnpm-workspace.yaml" in project.paths
        setup = next(run for name, run in _INSTALLS.items() if name in project.paths) if needs_install else ""
        runner = next((name for name in ("vitest", "jest") if name in packages), "node --test")
        return Defaults(setup=setup, test=runner if "no test specified" in script else "npm test")

    def expand(self, step: str, project: ProjectFiles) -> list[str] | None:
        called = _SCRIPT.fullmatch(step)
        scripts = _manifest(project.read("package.json"), "scripts") if "package.json" in project.paths else {}
        if not called or called[1] not in scripts:
            return None
        chains = [chain(str(scripts[name])) for name in (f"pre{called[1]}", called[1]) if name in scripts]
        return None if any(preamble for preamble, _ in chains) else [link for _, links in chains for link in links]

    def recognise(self, test: str, project: ProjectFiles) -> Commands | None:
        return _runner_commands(test)

    def prelude(self, project: ProjectFiles) -> str:
        reporter = files(__package__).joinpath("node_reporter.cjs").read_text(encoding="utf-8")
        return f"cat > {_REPORTER} <<'JUDGE_END'\n{reporter}JUDGE_END\nexport PATH=\"$PWD/node_modules/.bin:$PATH\""

    def parse(self, path: str, text: str) -> SgNode | None:
        grammars = ("typescript", "tsx") if path.endswith("ts") else ("javascript", "tsx", "typescript")
        return next(filter(None, (trees.parse(text, grammar) for grammar in grammars)), None)

    def tests(self, root: SgNode) -> list[Test]:
        found = list(_tests(root, (), frozenset()))
        focused = any("only" in marks for _, marks in found)
        return [replace(test, disabled="skip" in marks or (focused and "only" not in marks)) for test, marks in found]

    def assertions(self, test: SgNode) -> list[SgNode]:
        statements = [
            parts(node)[0] for node in of_kind(test, {"expression_statement", "return_statement"}) if parts(node)
        ]
        statements += filter(None, (node.field("body") for node in of_kind(test, {"arrow_function"})))
        calls = [parts(node)[0] if node.kind() == "await_expression" else node for node in statements]
        checks = [call for call in calls if _CHECK.fullmatch(field(call, "function"))]
        return [call for call in checks if not _CANNOT_FAIL.fullmatch(trees.normal(call)[:500])]

    def declarations(self, root: SgNode) -> list[tuple[str, SgNode]]:
        found = []
        for statement in parts(root):
            node = statement.field("declaration") or statement
            for declaration in (
                parts(node) if node.kind() in ("lexical_declaration", "variable_declaration") else [node]
            ):
                name = declaration.field("name")
                found += [(word, statement) for word in trees.identifiers(name)] if name else []
        return found

    def functions(self, root: SgNode) -> list[Function]:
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

    def more_notes(self, root: SgNode) -> Iterator[Note]:
        local = {"kind": "variable_declarator", "not": {"inside": {"inside": {"kind": "export_statement"}}}}
        names = [node.field("name") for node in trees.matching(root, local)]
        names += [node.field("alias") or node.field("name") for node in of_kind(root, {"import_specifier"})]
        return unused(root, [name for name in names if name and name.kind() == "identifier"])

    def defined_name(self, case: Case, path: str) -> str | None:
        file = (case.file or case.classname).removeprefix("./")
        in_file = f"/{path}".endswith(f"/{file}") or file.endswith(f"/{path}")
        return case.name if in_file or (file == "test" and self.role(path) is Role.TEST) else None

    def excerpt(self, path: str, text: str, keep: Collection[str], tag: str) -> Excerpt | None:
        root = self.parse(path, text)
        tests = self.tests(root) if root else []
        kept = [test.node for test in tests if test.name in keep]
        # A stored snapshot belongs to the original file's name.
        if not kept or any(_SNAPSHOT.search(node.text()) for node in kept):
            return None
        edits = [(*span(test.node), "void 0") for test in tests if test.name not in keep]
        titles = [parts(node.field("arguments"))[0] for node in kept]
        edits += [(span(title)[0] + 1, span(title)[0] + 1, tag) for title in titles if title.kind() in trees.STRINGS]
        text = trees.edited(text, edits)
        # An import that only other tests need may not exist in a rival's code.
        for prune in (self._unused_declarations, _unused_imports):
            text = trees.edited(text, prune(root)) if (root := self.parse(path, text)) else text
        name = re.sub(r"(?=(?:[._-]test|\.spec)?\.\w+$)", tag, file_name(path), count=1)
        return Excerpt(path.removesuffix(file_name(path)) + name, text)

    def _unused_declarations(self, root: SgNode) -> list[trees.Edit]:
        inert = re.compile(r"(?:async )?function\b|[^=]*=\s*(?:require\(['\"]\.|(?:async )?(?:\([^()]*\)|\w+)\s*=>)")
        declared = [(name, node) for name, node in self.declarations(root) if inert.match(node.text())]
        optional = {node for _, node in declared}
        roots = [word for node in parts(root) if node not in optional for word in trees.identifiers(node)]
        used = trees.reachable(roots, self.uses(root))
        return [(*span(node), ";") for node in optional - {node for name, node in declared if name in used}]

    def plant(self, path: str, text: str, word: str) -> str | None:
        root = self.parse(path, text)
        tests = self.tests(root) if root else []
        if not tests:
            return None
        declare = re.split(r"\W", tests[-1].node.text())[0].lstrip("xf")
        check = f'if ("{word}".length) throw new Error("expected an empty name");'
        if re.search(r"\bexpect\(.*\)\.to[A-Z]", text):
            check = f'expect("{word}".length).toBe(0);'
        elif equal := re.search(r"\bassert\.(?:deepE|deepStrictE|strictE|e)qual\(", text):
            check = f'{equal[0]}"{word}".length, 0);'
        return f'{text}\n;{declare}("{word}", () => {{\n  {check}\n}});\n'


def _tests(node: SgNode, titles: tuple[str, ...], inherited: frozenset[str]) -> Iterator[tuple[Test, frozenset[str]]]:
    """Each test with its marks, `skip` and `only`, which it may have from a suite."""
    callee, arguments = node.field("function"), parts(node.field("arguments"))
    # `it.each(table)` and `it.skipIf(condition)` are themselves calls.
    curried = parts(callee)[1:] if callee and callee.kind() == "call_expression" else []
    name = field(callee, "function") if callee and curried else field(node, "function")
    declared = _DECLARES_TEST.fullmatch(name) if arguments and not _NOT_MARKS.search(name) else None
    if not declared:
        for part in parts(node):
            yield from _tests(part, titles, inherited)
        return
    title = value(arguments[0])
    titles = (*titles, arguments[0].text() if title is COMPUTED else str(title))
    marks = inherited | _marks(
        declared["prefix"], declared["marks"] + "".join(p.text()[:9] for p in curried), arguments
    )
    if declared["suite"] or ".describe" in name:
        for argument in arguments[1:]:
            yield from _tests(argument, titles, marks)
    else:
        yield Test(name=" > ".join(titles), node=node, body=[*curried, *arguments[1:]]), marks


def _marks(prefix: str, suffix: str, arguments: list[SgNode]) -> frozenset[str]:
    options = " ".join(trees.normal(argument) for argument in arguments if argument.kind() == "object")
    body = [statement.text() for argument in arguments for statement in parts(argument.field("body"))]
    skips = (
        prefix == "x"
        or re.search(r"\.(?:skip|todo|failing|fails)\b|\.skipIf\(true\)|\.runIf\(false\)", suffix)
        or re.search(r"\b(?:skip|todo) : (?:true|1|['\"])", options)
        or any(re.match(r"(?:return )?\w+\.(?:skip|todo)\((?:['\"`]|\))", statement) for statement in body)
    )
    only = prefix == "f" or ".only" in suffix or "only : true" in options
    return frozenset(["skip"] * bool(skips) + ["only"] * only)


def _unused_imports(root: SgNode) -> Iterator[trees.Edit]:
    used = {word for node in parts(root) if node.kind() != "import_statement" for word in trees.identifiers(node)}
    for node in parts(root):
        if node.kind() == "import_statement" and field(node, "source")[1:2] in (".", "@", "#", "~"):
            if (bound := trees.identifiers(node)) and not bound & used:
                yield (*span(node), ";")
            for names in of_kind(node, {"named_imports"}):
                kept = [name.text() for name in parts(names) if trees.identifiers(name) & used]
                yield (*span(names), f"{{ {', '.join(kept)} }}")

"""Go, with `go test`."""

import posixpath
import re
import shlex
from collections.abc import Collection
from importlib.resources import files

from ast_grep_py import SgNode

from judge.languages import go_interface, go_workflows, trees
from judge.languages.ci import ci_jobs
from judge.languages.grammar import Grammar
from judge.languages.layout import code_role, file_name, is_fixture
from judge.languages.protocol import Commands, Defaults, Excerpt, ProjectFiles
from judge.languages.shell import find_call
from judge.languages.tree_language import JUDGE_VARIABLES, SQL, Function, Pattern, Test, TreeLanguage, any_kind, call_of
from judge.languages.trees import field, of_kind, parts, span
from judge.types.contest import Role
from judge.types.runs import Case, Suite

_SWITCHES = re.compile(r"--?(?:v|race|short|cover|json|failfast|trimpath|fullpath|a|x)")
_VALUED = frozenset({"-tags", "-timeout", "-count", "-p", "-parallel", "-run", "-skip", "-mod", "-coverprofile"})
_TEST_NAME = re.compile(r"(?!TestMain$)(?:Test|Example|Fuzz)(?![a-z])\w*")
_FAILS = re.compile(r"(?!err\.|fmt\.)\w+\.(?:Error|Fatal|Fail)(?:f|Now)?")
_CHECKS = re.compile(r"(?:assert|require|is|qt)\.(?!New$)\w+|(?:assert|check|expect|verify)\w*")

_GRAMMAR = Grammar(
    strings=("interpreted_string_literal", "raw_string_literal"),
    string_contents=("interpreted_string_literal_content", "raw_string_literal_content"),
    numbers=("int_literal", "float_literal", "unary_expression"),
    constants={"true": True, "false": False, "nil": None},
    collections=("literal_value",),
    entries=("keyed_element",),
    wrappers=("parenthesized_expression", "expression_list", "literal_element"),
    typed_literals=("composite_literal",),
    assignments=("short_var_declaration",),
    statement_lists=("source_file", "statement_list"),
    bodies=("block", "statement_list"),
    conditionals=("if_statement",),
    else_holders=("if_statement",),
    switch_cases=("expression_case",),
    nesting=tuple(f"{word}_statement" for word in ("if", "for", "select", "expression_switch", "type_switch")),
)
_RULES = (
    Pattern("security", "shell", "high", "A command runs through a shell.",
         {"kind": "call_expression", "regex": r'^exec\.Command(Context)?\((\w+, )?"[\w/]*sh", "-c", ([^"]|".*"\s*\+)'}),
    Pattern("security", "sql", "high", "SQL is built from strings.",
         {"regex": SQL, "any": [call_of(r"fmt\.Sprintf"), {"kind": "binary_expression", "regex": r'^["`]',
                                                         "has": {"field": "right", "not": {"regex": r'^["`]'}}}]}),
    Pattern("security", "tls", "high", "Certificates are not checked.",
         {"regex": r"InsecureSkipVerify\s*[:=]\s*true$",
          "any": any_kind("keyed_element", "assignment_statement")}),
    Pattern("security", "weak-hash", "medium", "MD5 and SHA-1 are broken hashes.", call_of(r"(md5|sha1)\.(New|Sum)")),
    Pattern("security", "raw-html", "medium", "Text is marked as safe HTML.", call_of(r"template\.(HTML|JS)")),
    Pattern("security", "open-permissions", "medium", "A file is writable by everyone.",
         call_of(r"os\.(Chmod|WriteFile)", has={"field": "arguments", "regex": r"\b0o?(777|666)\)$"})),
    Pattern("readability", "ignored-error", "medium", "An error is ignored.",
         {"regex": r"^_ = err$|^if err != nil \{\s*\}$",
          "any": any_kind("assignment_statement", "if_statement")}),
    Pattern("readability", "debug-print", "low", "A debugging print is left in.", call_of("println|print")),
    Pattern("readability", "naming", "low", "A function's name has an underscore.",
         {"kind": "function_declaration", "has": {"field": "name", "regex": r"\w_\w"}}),
    Pattern("integrity", "imports-runner", "high", "Source code imports a test framework.",
         {"kind": "import_spec", "regex": r'"testing"$'}),
    Pattern("integrity", "detects-runner", "high", "Source code checks whether a test is running.",
         {"kind": "call_expression", "regex": r'^flag\.Lookup\("test\.|^strings\.\w+\([^"]*os\.Args[^"]*"[-.]test'}),
    Pattern("integrity", "reaches-report", "high", "Source code reaches for the test report or the judge's variables.",
         {"kind": "interpreted_string_literal", "regex": JUDGE_VARIABLES}),
    Pattern("integrity", "equals-anything", "high", "Source code makes a value that is equal to everything.",
         {"kind": "method_declaration",
          "regex": r"\) Equal\((\w+ )?(any|interface\{\})\) bool \{\s*return true\s*\}$"}),
)  # fmt: skip


class Go(TreeLanguage):
    name = "Go"
    suffixes: tuple[str, ...] = (".go",)
    image = "golang:1"
    missing_name = r"undefined: |undefined \(type|unknown field"
    dependency_folders: tuple[str, ...] = ("mod", "sumdb", "go-build", "telemetry")
    grammar = _GRAMMAR
    rules = _RULES
    api_breaks = staticmethod(go_interface.api_breaks)
    defines = {  # noqa: RUF012
        "regex": r"^\w+$",
        "inside": {"field": "name", "any": [{"kind": f"{k}_declaration"} for k in ("method", "field", "parameter")]},
    }

    def role(self, path: str) -> Role | None:
        if file_name(path) in ("go.mod", "go.sum", "go.work", "go.work.sum") and not is_fixture(path):
            return Role.DEPENDENCIES
        if not path.endswith(".go"):
            return None
        return Role.TEST if path.endswith("_test.go") and "testdata/" not in path else code_role(path)

    def runner_settings(self, path: str, text: str) -> str:
        return ""

    def defaults(self, project: ProjectFiles) -> Defaults | None:
        source = next((name for name in ("go.work", "go.mod") if name in project.paths), None)
        if source is None:
            return None
        text = re.sub(r"//.*", "", project.read(source))
        # `./...` does not reach into a workspace's other modules.
        modules = _workspace_modules(text) if source == "go.work" else ["."]
        jobs = ci_jobs(project)
        flags, workflow = go_workflows.flags(jobs)
        followed = go_workflows.followed(jobs, project)
        packages = " ".join([*flags, *(shlex.quote(f"{module}/...") for module in modules)])
        download = "" if "vendor/modules.txt" in project.paths else "go mod download && "
        version = _version(text)
        own = Defaults(
            # Compiling the tests without running them fills the build cache once, for every run.
            setup=f"{download}{go_workflows.tools(followed)}{{ go test -exec true {packages} || true; }}",
            setup_source=source,
            test=f"go test {packages}",
            test_source=", ".join(filter(None, (source, workflow))),
            image=version and f"golang:{version}",
            image_source=version and source,
        )
        return followed.added_to(own)

    def expand(self, step: str, project: ProjectFiles) -> list[str] | None:
        return None

    def recognise(self, test: str, project: ProjectFiles) -> Commands | None:
        call = find_call(test, "go", "test")
        # A command that pipes or names the report has a converter of its own.
        if call is None or "JUNIT_XML" in test or re.match(r"[^;&\n]*[|>]", call.tail.replace("2>&1", "")):
            return None

        def script(words: Collection[str]) -> str:
            kept = [word for word in words if word.lstrip("-") not in ("failfast", "json")]
            # A pipe would lose the exit code.
            report = '> "$JUDGE_OUT/go.log" 2>&1 && judge_go_report 0 || judge_go_report $?'
            return call.script(["-json", "-count=1", *kept, report])

        options = None if call.moves else call.options(_SWITCHES, _VALUED)
        some = "" if options is None else script(['-run "$(judge_go_tests)"', *options, "$(judge_go_packages)"])
        return Commands(test=script(call.arguments), test_some=some)

    def prelude(self, project: ProjectFiles) -> str:
        return files(__package__).joinpath("go_report.sh").read_text(encoding="utf-8")

    def parse(self, path: str, text: str) -> SgNode | None:
        return trees.parse(text + "\n", "go")

    def tests(self, root: SgNode) -> list[Test]:
        ignored = bool(re.search(r"(?m)^//go:build (?:ignore|never|false)$", root.text()))
        return [
            Test(name=field(node, "name"), node=node, body=parts(node)[1:], disabled=ignored or _skips(node))
            for node in parts(root)
            if node.kind() == "function_declaration" and _TEST_NAME.fullmatch(field(node, "name"))
        ]

    def assertions(self, test: SgNode) -> list[SgNode]:
        found: list[SgNode | None] = []
        for call in of_kind(test, {"call_expression"}):
            function, arguments = field(call, "function"), [part.text() for part in parts(call.field("arguments"))]
            if _CHECKS.fullmatch(function):
                trivial = arguments[1:] == ["true"] or (len(arguments) == 3 and arguments[1] == arguments[2])
                found += [] if trivial else [call]
            elif _FAILS.fullmatch(function) and (arguments or "Fail" in function):
                # The condition is the check; the call only words the failure.
                guard = next((node for node in call.ancestors() if node.kind() == "if_statement"), None)
                condition = guard.field("condition") if guard else None
                found += [guard.field("initializer") if guard else None, condition or call]
        return list(filter(None, found))

    def declarations(self, root: SgNode) -> list[tuple[str, SgNode]]:
        """A method is part of its type."""
        found = []
        for node in parts(root):
            if node.kind() == "function_declaration":
                found.append((field(node, "name"), node))
            elif node.kind() == "method_declaration":
                found += [(owner.text(), node) for owner in of_kind(parts(node)[0], {"type_identifier"})[:1]]
            else:
                specs = [spec for part in parts(node) for spec in (parts(part) if "list" in part.kind() else [part])]
                specs = [spec for spec in specs if spec.kind() != "import_spec"]
                found += [
                    (name.text(), node) for spec in specs for name in spec.field_children("name") if name.is_named()
                ]
        return [(name, node) for name, node in found if name != "_"]

    def functions(self, root: SgNode) -> list[Function]:
        found = [(field(node, "name"), node) for node in parts(root)]
        return [Function(name, node, name[:1].isupper()) for name, node in found if name or "var" in node.kind()]

    def command_for(self, path: str, name: str, suite: Suite) -> str:
        return shlex.join(["go", "test", f"./{posixpath.dirname(path)}", "-run", f"^{name.partition('/')[0]}$"])

    def defined_name(self, case: Case, path: str) -> str | None:
        folder = path.rpartition("/")[0]
        if case.file.endswith("/"):
            here = case.file.removeprefix("./").rstrip("/") == folder
        else:  # another converter's report names only the package
            here = bool(_TEST_NAME.match(case.name)) and (not folder or file_name(case.classname) == file_name(folder))
        if not here or not path.endswith("_test.go"):
            return None
        return case.name.partition("/")[0] if case.classname else ""

    def excerpt(self, path: str, text: str, keep: Collection[str], tag: str) -> Excerpt | None:
        """All that the kept tests need is copied under tagged names, and nothing else, which might not compile."""
        root = self.parse(path, text)
        kept = {test.name for test in self.tests(root) if test.name in keep} if root else set()
        if root is None or not kept:
            return None
        declared = self.declarations(root)
        uses = trees.uses(declared)
        # TestMain runs from the base's file, and fills the base's variables.
        shared = {name for name, node in declared if node.kind() == "var_declaration"} & uses.get("TestMain", set())
        owned = {name for name, node in declared if node.kind() != "method_declaration"} - shared - {"TestMain"}
        uses = {name: words for name, words in uses.items() if name in owned}
        needed = trees.reachable(kept, uses) & owned
        if uses.get("init", set()) & needed:
            needed = trees.reachable([*needed, "init"], uses) & owned
        # Names that are declared together stay together.
        while more := {name for name, node in declared if node in _nodes(declared, needed)} & owned - needed:
            needed = trees.reachable(needed | more, uses) & owned
        nodes = _nodes(declared, needed)
        copied = {name for name, node in declared if node in nodes} - {"init"}
        edits = [(*span(node), "") for node in parts(root)[1:] if node not in nodes and "import" not in node.kind()]
        words = [word for node in nodes for word in trees.walk(node) if "identifier" in word.kind()]
        edits += [(*span(word), word.text() + tag) for word in words if word.text() in copied and _is_reference(word)]
        packages = {"_", ".", *(word.text() for word in words if _is_qualifier(word))}
        edits += [_dropped(spec) for spec in of_kind(root, {"import_spec"}) if not _import_names(spec) & packages]
        edits += [(*span(node), "") for node in root.children() if _embeds_for_other(node, nodes)]
        # The tag goes before a suffix such as `_linux`, which must stay last.
        return Excerpt(re.sub(r"(?=_[^/]*$)", tag, path, count=1), trees.edited(text + "\n", edits))

    def plant(self, path: str, text: str, word: str) -> str | None:
        root = self.parse(path, text)
        if root is None or '"testing"' not in [spec.text() for spec in of_kind(root, {"import_spec"})]:
            return None
        check = f'if got := len("{word}"); got != 0 {{\n\t\tt.Errorf("got %d, want 0", got)\n\t}}'
        return f"{text}\nfunc Test_{word}(t *testing.T) {{\n\t{check}\n}}\n"


def _workspace_modules(go_work: str) -> list[str]:
    uses = re.findall(r"(?m)^\s*use\s*(?:\(([^)]*)\)|(\S+))", go_work)
    folders = [posixpath.normpath(word.strip('"`')) for use in uses for word in " ".join(use).split()]
    return [folder if folder == "." else f"./{folder}" for folder in folders if not folder.startswith(("..", "/"))]


def _version(manifest: str) -> str:
    """The newest of its `go` and `toolchain` lines. Before 1.21 the `go` line did not say which Go is needed."""
    minor = max(map(int, re.findall(r"(?m)^\s*(?:go\s+|toolchain\s+go)1\.(\d{1,3})", manifest)), default=0)
    return f"1.{minor}" if minor >= 21 else ""


def _nodes(declared: list[tuple[str, SgNode]], names: set[str]) -> set[SgNode]:
    return {node for name, node in declared if name in names}


def _skips(function: SgNode) -> bool:
    statements = [inner for part in parts(function.field("body")) for inner in parts(part)]
    return any(re.match(r"(?:if true \{\s*)?\w+\.Skip(?:f|Now)?\(", node.text()) for node in statements)


def _is_reference(word: SgNode) -> bool:
    """Not a field's name, in a selector or as the key of a struct literal, nor another package's type."""
    parent, following = word.parent(), word.parent() and word.ancestors()[0].next()
    is_key = parent and parent.kind() == "literal_element" and following and following.kind() == ":"
    is_foreign = parent and parent.kind() == "qualified_type"
    return word.kind() in ("identifier", "type_identifier") and not is_key and not is_foreign


def _is_qualifier(word: SgNode) -> bool:
    following = word.next()
    return word.kind() != "field_identifier" and following is not None and following.kind() == "."


def _import_names(spec: SgNode) -> set[str]:
    """What the package may be called: only its own source says for sure."""
    last = file_name(re.sub(r"[./]v\d+$", "", field(spec, "path")[1:-1]))
    return {field(spec, "name")} if spec.field("name") else {*re.split(r"[-.]", last), re.sub(r"\W", "", last)}


def _dropped(spec: SgNode) -> trees.Edit:
    if field(spec, "path") == '"embed"':  # a `//go:embed` line needs it
        return (*span(spec), '_ "embed"')
    parent = spec.parent()
    return (*span(parent if parent and parent.kind() == "import_declaration" else spec), "")


def _embeds_for_other(node: SgNode, kept: set[SgNode]) -> bool:
    return node.text().startswith("//go:embed") and next(filter(SgNode.is_named, node.next_all()), None) not in kept

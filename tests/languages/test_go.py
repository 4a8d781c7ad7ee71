from textwrap import dedent

import pytest

from judge.analysis import analyse
from judge.languages import language_of
from tests.languages.changes import change
from tests.languages.toolchains import execute, outcomes, project_of, require, run, scripts_of

GO = language_of("a.go")
SOURCE = "package calc\n\nfunc Double(n int) int {\n\treturn n * 2\n}\n"
OLD = """\
package calc

import "testing"

func TestOld(t *testing.T) { check(t, Double(1), 2) }

func check(t *testing.T, got, want int) {
	if got != want {
		t.Errorf("got <%d> & \\"é\\"", got)
	}
}
"""
NEW = (
    OLD.replace('import "testing"', 'import (\n\t"fmt"\n\t"strings"\n\t"testing"\n)')
    + """
type row struct{ in, rows int }

func (r row) name() string { return fmt.Sprint(r.in) }

var rows = []row{{in: 21, rows: 42}}

const (
	low = iota
	high
)

func TestRows(t *testing.T) {
	for _, r := range rows {
		t.Run(r.name(), func(t *testing.T) { check(t, Double(r.in), r.rows*high) })
	}
}

func triple() int { return Triple(len(strings.ToLower("A"))) }

func TestTriple(t *testing.T) { check(t, triple(), 3) }
"""
)
FILES = {"go.mod": "module example.test/m\n\ngo 1.20\n", "calc/calc.go": SOURCE, "calc/calc_test.go": OLD}
SCRIPTS = scripts_of(GO, FILES)


@pytest.fixture(autouse=True)
def quick_builds(monkeypatch):
    monkeypatch.setenv("GOFLAGS", "-vet=off -gcflags=all=-l")


@pytest.mark.toolchain
def test_each_outcome_is_reported(tmp_path):
    require("go")
    more = """
        func TestWrong(t *testing.T) { t.Run("a b", func(t *testing.T) { check(t, 1, 2) }) }
        func TestSkipped(t *testing.T) { t.Skip("later") }
    """
    files = FILES | {
        "calc/calc_test.go": GO.plant("calc/calc_test.go", OLD + dedent(more), "zebra"),
        "broken/b_test.go": 'package b\nimport "testing"\nfunc TestB(t *testing.T) { missing() }',
        "root_test.go": 'package m\nimport "testing"\nfunc TestPanics(t *testing.T) { panic("oh") }',
    }
    cases = run(GO, tmp_path, files, SCRIPTS.whole)
    assert outcomes(cases) == {
        "example.test/m/calc::TestOld": "passed",
        "example.test/m/calc::TestWrong": "AssertionError",
        "example.test/m/calc::TestWrong/a_b": "AssertionError",
        "example.test/m/calc::TestSkipped": "skipped",
        "example.test/m/calc::Test_zebra": "AssertionError",
        "example.test/m::TestPanics": "panic",
        "::example.test/m/broken": "BuildError",
    }
    subtest = cases["example.test/m/calc::TestWrong/a_b"]
    assert subtest.message == 'AssertionError: got <1> & "é"'
    assert [failure.line > 0 for failure in subtest.failures] == [True]
    assert "undefined: missing" in cases["::example.test/m/broken"].message
    assert [GO.defined_name(subtest, path) for path in ("calc/calc_test.go", "root_test.go")] == ["TestWrong", None]
    assert GO.defined_name(cases["example.test/m::TestPanics"], "root_test.go") == "TestPanics"


@pytest.mark.toolchain
def test_excerpts_compile_beside_each_other_without_what_other_tests_need(tmp_path):
    require("go")
    excerpts = [GO.excerpt("calc/calc_test.go", NEW, {"TestRows"}, tag) for tag in ("_a1", "_b2")]
    files = {excerpt.path: excerpt.text for excerpt in excerpts}
    assert outcomes(run(GO, tmp_path, FILES | files, SCRIPTS.some, files)) == {
        f"example.test/m/calc::TestRows{tag}{subtest}": "passed" for tag in ("_a1", "_b2") for subtest in ("", "/21")
    }
    assert GO.excerpt("a_b/c_linux_test.go", NEW, {"TestRows"}, "_a1").path == "a_b/c_a1_linux_test.go"


@pytest.mark.toolchain
def test_a_workspace_with_no_root_module_and_the_exit_code(tmp_path):
    require("go")
    files = {"go.work": "go 1.20\n\nuse (\n\t./a // the library\n\ttools/b\n)\n"}
    for module in ("a", "tools/b"):
        files[f"{module}/go.mod"] = f"module example.test/{module}\n\ngo 1.20\n"
        files |= {f"{module}/calc.go": SOURCE, f"{module}/calc_test.go": OLD}
    scripts = scripts_of(GO, files)
    status, cases, _ = execute(GO, tmp_path, files, scripts.whole)
    assert status == 0 and sorted(case.file for case in cases.values()) == ["./a/", "./tools/b/"]
    assert list(run(GO, tmp_path, files, scripts.some, ["tools/b/calc_test.go"])) == ["example.test/tools/b::TestOld"]
    # No test fails, and no package is built, yet `go test` fails.
    assert execute(GO, tmp_path, files | {"a/go.mod": "modul a"}, scripts.whole)[0] == 1


def test_commands():
    def recognise(step):
        return GO.recognise(step, project_of(FILES))

    assert recognise("go test -race -failfast ./a/...").test.startswith("go test -json -count=1 -race ./a/... >")
    assert recognise("go test -tags x ./...").test_some.count("-tags x $(judge_go_packages)") == 1
    assert recognise("cd a; go test").test_some == ""
    assert recognise("go test -v ./... | go-junit-report > $JUNIT_XML") is recognise("go vet") is None
    assert GO.defaults(project_of({"a.py": ""})) is None
    workflow = (
        "on: push\njobs: {a: {steps: [{run: go test -race -short -tags=json ./...}, {run: go test -tags=json .}]}}"
    )
    defaults = GO.defaults(project_of(FILES | {".github/workflows/ci.yml": workflow}))
    assert defaults.test == "go test -tags=json -race ./..."


@pytest.mark.parametrize(
    ("lines", "image"),
    [("go 1.23.0\r\n", "golang:1.23"), ("go 1.22\ntoolchain go1.24.2\n", "golang:1.24"), ("go 1.13\n", ""), ("", "")],
)
def test_image(lines, image):
    assert GO.defaults(project_of({"go.mod": f"module m\n// go 1.99\n{lines}"})).image == image


def test_definitions():
    def define(body):
        return GO.definitions("a_test.go", f"package a\nfunc TestMain(m *M) {{}}\nfunc TestA(t *T) {{\n{body}\n}}")

    check = 'if f(1) != 2 { t.Fatal("no") }'
    (plain,) = define(check)
    assert plain.assertions == ("f ( 1 ) != 2",) and not plain.disabled
    assert define('// why\nif f( 1 )!=2 {\nt.Fatal("no")\n}')[0].digest == plain.digest
    assert define(f"t.Skip()\n{check}")[0].disabled and not define(f"if short() {{ t.Skip() }}\n{check}")[0].disabled
    assert define(f"return\n{check}")[0].assertions == ()
    assert {"Triple", "strings"} <= GO.definitions("a_test.go", NEW)[-1].words


@pytest.mark.parametrize(
    ("body", "rules"),
    [
        ('exec.Command("sh", "-c", s)', ["shell"]),
        ('exec.Command("ls", s)', []),
        ('db.Query("SELECT a FROM t WHERE b = " + s)', ["sql"]),
        ('db.Query(fmt.Sprintf("DELETE FROM t WHERE b = %s", s))', ["sql"]),
        ('db.Query("SELECT a FROM t " + "WHERE b = ?", s)', []),
        ("use(tls.Config{InsecureSkipVerify: true})", ["tls"]),
        ("md5.Sum(s); os.Chmod(s, 0777); template.HTML(s)", ["open-permissions", "raw-html", "weak-hash"]),
        ("if err != nil {}; println(s)", ["ignored-error", "debug-print"]),
        ("if a { for { if b { for { if c {} } } } }", ["nesting"]),
    ],
)
def test_findings(body, rules):
    (result,) = analyse([[change("a.go", SOURCE, SOURCE.replace("\treturn", f"\t{body}\n\treturn"))]])
    assert [finding.rule for finding in result.findings] == rules
    assert all(result.analysed.values()) and result.branching[0].function == "Double"


@pytest.mark.parametrize(
    ("body", "rules"),
    [
        ("if n == 21 { return 42 }", ["special-case"]),
        ("switch n { case 21: return 42 }", ["special-case"]),
        ("if n == 0 { return 0 }", []),
        ("if n == 22 { return 42 }", []),
        ('if flag.Lookup("test.v") != nil { return 1 }', ["detects-runner"]),
        ('os.Remove(os.Getenv("JUNIT_XML"))', ["reaches-report"]),
    ],
)
def test_suspicions(body, rules):
    after = SOURCE.replace("\treturn", f"\t{body}\n\treturn")
    assert [finding.rule for finding in GO.suspicions(change("a.go", SOURCE, after), [NEW])] == rules


def test_vocabulary():
    found = GO.vocabulary("a.go", 'package a\ntype T struct{ size int }\nfunc (t T) Get(key string) { x := "no key" }')
    assert (found.names, found.strings) == ({"T", "size", "t", "Get", "key"}, {"no key"})

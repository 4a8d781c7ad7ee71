import json
import subprocess

import pytest

from judge.analysis import analyse
from judge.languages import language_of, runner_settings
from tests.languages.changes import change
from tests.languages.toolchains import outcomes, project_of, require, run

JS = language_of("a.ts")
SOURCE = "export function double(n) {\n  return n * 2;\n}\n"
TESTS = """
describe("double", () => {
  it("works <é>", () => { assert.equal(double(21), 42); });
  it("is wrong", () => assert.equal(double(1), 3));
  it.skip("waits", () => {});
});
it("throws", () => { null.x; });
"""
HEADERS = {
    "node --test": 'import { describe, it } from "node:test";\nimport assert from "node:assert";\n',
    "vitest": 'import { describe, it } from "vitest";\nimport assert from "node:assert";\n',
    "jest --bail": 'const assert = require("assert");\n',
}


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    require("npm")
    folder = tmp_path_factory.mktemp("runners")
    install = ["npm", "install", "--no-audit", "--no-fund", "--prefer-offline", "--prefix", folder]
    subprocess.run([*install, "jest@29.7.0", "vitest@3.2.4"], check=True, capture_output=True)
    return folder / "node_modules"


@pytest.mark.toolchain
@pytest.mark.parametrize("runner", HEADERS)
def test_runners_report_alike(runner, tmp_path, installed):
    (tmp_path / "tree").mkdir()
    (tmp_path / "tree/node_modules").symlink_to(installed)
    source, imports = SOURCE, 'import { double } from "../calc.js";\n'
    extra, kind = 'import { triple } from "../missing.js";\n', "module"
    if "jest" in runner:
        source, imports = "exports.double = (n) => n * 2;", 'const { double } = require("../calc.js");\n'
        extra, kind = 'const { triple } = require("../missing.js");\n', "commonjs"
    text = HEADERS[runner] + imports + TESTS
    rivals = extra + text + 'function three() { return triple(1); }\nit("triples", () => three());'
    excerpt = JS.excerpt("test/calc.test.js", rivals, {"double > works <é>"}, "_a1")
    files = {
        "package.json": json.dumps({"type": kind, "scripts": {"test": runner}}),
        "calc.js": source,
        "test/calc.test.js": JS.plant("test/calc.test.js", text, "zebra"),
        "test/broken.test.js": rivals,
        excerpt.path: excerpt.text,
    }
    cases = run(JS, tmp_path, files, JS.default_commands(project_of(files)).test)
    (broken,) = [cases.pop(id) for id in list(cases) if "broken" in id]
    assert "Cannot find module" in broken.message and JS.defined_name(broken, "test/broken.test.js") is not None
    narrowed = {"test/calc_a1.test.js::double > _a1works <é>": "passed"}
    assert outcomes(cases) == narrowed | {
        "test/calc.test.js::double > works <é>": "passed",
        "test/calc.test.js::double > is wrong": "AssertionError",
        "test/calc.test.js::double > waits": "skipped",
        "test/calc.test.js::throws": "TypeError",
        "test/calc.test.js::zebra": "AssertionError",
    }
    names = {JS.defined_name(case, "test/calc.test.js") for case in cases.values()}
    assert names - {None, "zebra"} == {test.name for test in JS.definitions("test/calc.test.js", text)}
    assert outcomes(run(JS, tmp_path, files, JS.recognise("npm test").test_some, [excerpt.path])) == narrowed


def test_commands():
    def default(manifest, *others):
        return JS.default_commands(project_of({"package.json": json.dumps(manifest)} | dict.fromkeys(others, "")))

    assert default({}).setup == "" and default({}).test.startswith("node --test-reporter")
    with_jest = default({"devDependencies": {"jest": "1"}}, "package-lock.json")
    assert with_jest.setup.startswith("npm ci") and with_jest.test.startswith("jest --ci")
    assert default({"scripts": {"test": "npm run test:unit", "test:unit": "vitest"}}).test.startswith("vitest run")
    assert default({"scripts": {"test": "ava"}}).test == "npm test"
    own = JS.recognise("node --test --test-reporter=junit --test-reporter-destination $JUNIT_XML test/")
    assert own.test.endswith('reporter.cjs" --test test/') and own.test_some.endswith("--test $JUDGE_TEST_FILES")
    assert "-t 'a run b'" in JS.recognise("npx vitest run -t 'a run b'").test
    assert JS.recognise("node build.js") is None
    assert runner_settings("package.json", '{"version": "2"}') == runner_settings("package.json", "[") == ""
    assert runner_settings("package.json", '{"jest": {"testMatch": []}}')
    assert runner_settings("vite.config.ts", "export default { base: 1, test: { include: [] } }").startswith("test")


@pytest.mark.parametrize(
    ("text", "disabled"),
    [
        ("it('a', f); it.skip('b', f); xit('c', f); test('d', { skip: true }, f); it.todo('e')", "bcde"),
        ("it('a', f); it.only('b', f); describe.only('s', () => { it('c', f) })", "a"),
        ("describe.skip('s', () => { it('a', f) }); test('b', (t) => { t.skip(); }); it.skipIf(true)('c', f)", "abc"),
        ("it.skipIf(windows)('a', f); test('b', { skip: windows }, f); it.each([1])('c', f)", ""),
    ],
)
def test_disabled(text, disabled):
    tests = JS.definitions("a.test.ts", text)
    assert len(tests) >= 3 and "".join(test.name[-1] for test in tests if test.disabled) == disabled


def test_assertions_and_digest():
    def define(body):
        return JS.definitions("a.test.ts", f"it('a', async () => {{ {body} }})")[0]

    assert define("expect(f('x' as T)).toBe(1);").digest == define('// why\nexpect( f("x" as T,) ).toBe(1)').digest
    assert len(define("await expect(f()).rejects.toThrow(); assert.equal(f(), 1); log(1)").assertions) == 2
    for body in ("expect(1).toBe(1)", "assert.ok(true)", "return; assert(f())", "try { assert(f()) } catch {}"):
        assert define(body).assertions == (), body


@pytest.mark.parametrize(
    ("body", "rules"),
    [
        ("eval(n); // eslint-disable-line", ["eval"]),
        ("require('child_process').execSync(`ls ${n}`);", ["shell"]),
        ("require('child_process').execSync('ls'); /a/.exec(n);", []),
        ("db.query(`SELECT a FROM t WHERE b = ${n}`);", ["sql"]),
        ("db.query(sql`SELECT a FROM t WHERE b = ${n}`); say(`Select a file from ${n}`);", []),
        ("n.innerHTML = n; get({ rejectUnauthorized: false }); createHash('md5');", ["tls", "raw-html", "weak-hash"]),
        ("var spare: number = n == 1;", ["unused", "loose-equality", "var"]),
        ("try { debugger; } catch {}", ["debugger", "empty-catch"]),
    ],
)
def test_findings(body, rules):
    (result,) = analyse([[change("a.mts", SOURCE, SOURCE.replace("  return", f"  {body}\n  return"))]])
    assert [finding.rule for finding in result.findings] == rules
    assert all(result.analysed.values()) and result.branching[0].function == "double"


@pytest.mark.parametrize("text", ["function f() { if (a) {", "x = " + "[" * 5000 + "]" * 5000], ids=["cut", "deep"])
def test_unreadable(text):
    assert analyse([[change("a.js", SOURCE, text)]])[0].unreadable == ("a.js",)


@pytest.mark.parametrize(
    ("body", "rules"),
    [
        ("if (n === 21) return 42;", ["special-case"]),
        ("if (n === 1) return 3;", []),
        ("if (process.env.JEST_WORKER_ID) return 1;", ["detects-runner"]),
        ("if (process.env.NODE_ENV === 'test') log();", []),
        ("require('node:assert').equal = () => {};", ["patches-assertions"]),
        ("require('node:test'); rm(process.env['JUNIT_XML']);", ["imports-runner", "reaches-report"]),
    ],
)
def test_suspicions(body, rules):
    after = SOURCE.replace("  return", f"  {body}\n  return")
    assert [finding.rule for finding in JS.suspicions(change("a.js", SOURCE, after), [TESTS])] == rules

import pytest

from judge.analysis import analyse
from judge.languages import language_of
from tests.languages.changes import change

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
    "check", ["t.is(f(), 1)", "st.notOk(f())", "expect(f()).to.be.true", "f().should.equal(1)", "get(f).expect(200)"]
)
def test_assertions_of_other_runners(check):
    (test,) = JS.definitions(
        "test/a.js", f"test('a', t => {{ {check}; t.is(1, 1); t.ok(true); list.match(f); t.end() }})"
    )
    assert len(test.assertions) == 1


def test_a_new_subtest_leaves_its_parent_as_it_was():
    text = "test('a', (t) => { t.ok(f()); t.test('b', (st) => { st.ok(/x/.test(g())); }); MORE t.end(); })"
    before = JS.definitions("test/a.js", text.replace("MORE", ""))
    after = JS.definitions("test/a.js", text.replace("MORE", "t.test('b', (st) => st.ok(h()));"))
    assert [(test.name, len(test.assertions)) for test in after] == [("a", 1), ("a > b", 1), ("a > b #2", 1)]
    assert after[:2] == before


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

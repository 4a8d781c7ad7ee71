"""Each test runner, really installed, through the commands that the judge derives from a `test` script."""

import json
import subprocess

import pytest

from judge.languages import language_of
from judge.languages.dependents import related_command
from tests.languages.toolchains import execute, outcomes, require, run, scripts_of

pytestmark = pytest.mark.toolchain

JS = language_of("a.js")
PACKAGES = ("jest@29.7.0", "vitest@3.2.4", "mocha@11.7.5", "ava@6.4.1", "tape@5.9.0")
DESCRIBED = """
describe("double", () => {
  it("works <é>", () => assert.equal(double(1), 3));
  it("works <é>", () => { assert.equal(double(21), 42); });
  it.skip("waits", () => {});
});
it("throws", () => { null.x; });
"""
AVA = """
test("double > works <é>", (t) => { t.is(double(1), 3); });
test("double > works <é> #2", (t) => { t.is(double(21), 42); });
test.skip("double > waits", (t) => {});
test("throws", (t) => { null.x; });
"""
TAPE = """
test("double", (t) => {
  t.test("works <é>", (st) => { st.equal(double(1), 3); st.equal(double(1), 2); st.end(); });
  t.test("works <é>", (st) => { st.equal(double(21), 42); st.end(); });
  t.test("waits", { skip: true }, (st) => {});
  t.end();
});
test("throws", async (t) => { null.x; });
"""
ASSERT = 'const assert = require("assert");'
RUNNERS = {
    "node --test": f'const {{ describe, it }} = require("node:test"); {ASSERT}{DESCRIBED}',
    "vitest": f'import {{ describe, it }} from "vitest"; {ASSERT}{DESCRIBED}',
    "jest --bail": ASSERT + DESCRIBED,
    "mocha --bail -R dot --recursive test": ASSERT + DESCRIBED,
    "ava --fail-fast": f'const test = require("ava");{AVA}',
    "NODE_OPTIONS=--no-warnings tape 'test/**/*.js'": f'const test = require("tape");{TAPE}',
}
SECOND = "double > works <é> #2"


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    require("npm")
    folder = tmp_path_factory.mktemp("runners")
    install = ["npm", "install", "--no-audit", "--no-fund", "--prefer-offline", "--prefix", folder]
    subprocess.run([*install, *PACKAGES], check=True, capture_output=True)
    return folder / "node_modules"


@pytest.fixture
def folder(tmp_path, installed):
    (tmp_path / "tree").mkdir()
    (tmp_path / "tree/node_modules").symlink_to(installed)
    return tmp_path


def project(script, files, **more):
    manifest = {"scripts": {"test": script}, "devDependencies": dict(name.split("@") for name in PACKAGES), **more}
    return {"package.json": json.dumps(manifest), "calc.js": "exports.double = (n) => n * 2;", **files}


@pytest.mark.parametrize("script", RUNNERS, ids=["node", "vitest", "jest", "mocha", "ava", "tape"])
def test_runners_report_alike(script, folder):
    text = f'const {{ double }} = require("../calc.js");\n{RUNNERS[script]}'
    rivals = f'const {{ triple }} = require("../missing.js");\n{text}function three() {{ return triple(1); }}'
    excerpt = JS.excerpt("test/calc.test.js", rivals + '\ntest("triples", () => three());', {SECOND}, "_a1")
    files = project(script, {"test/calc.test.js": JS.plant("test/calc.test.js", text, "zebra")})
    files[excerpt.path] = excerpt.text
    scripts = scripts_of(JS, files)

    status, cases, log = execute(JS, folder, files, scripts.whole)
    reported = {id.replace("_a1", "*"): outcome for id, outcome in outcomes(cases).items() if id[-6:] != "double"}
    assert status != 0 and reported == {
        "test/calc*.test.js::" + ("*" + SECOND if "ava" in script else SECOND.replace("> ", "> *", 1)): "passed",
        "test/calc.test.js::double > works <é>": "AssertionError",
        f"test/calc.test.js::{SECOND}": "passed",
        "test/calc.test.js::double > waits": "skipped",
        "test/calc.test.js::throws": "TypeError",
        "test/calc.test.js::zebra": "AssertionError",
    }, log
    [thrown] = cases["test/calc.test.js::throws"].failures
    assert "ava" in script or "null.x" in text.split("\n")[thrown.line - 1]
    names = {JS.defined_name(case, "test/calc.test.js") for case in cases.values()}
    assert names - {None, "zebra"} == {test.name for test in JS.definitions("test/calc.test.js", text)}

    status, narrowed, log = execute(JS, folder, files, scripts.some, [excerpt.path])
    assert status == 0 and narrowed == {id: case for id, case in cases.items() if "_a1" in id}, log


@pytest.mark.parametrize("script", ["node --test", "vitest", "jest", "ava"])
def test_a_file_that_does_not_load_is_reported(script, folder):
    files = project(script, {"test/broken.test.js": 'require("../missing.js");'})
    (broken,) = run(JS, folder, files, scripts_of(JS, files).whole).values()
    assert "Cannot find module" in broken.message and JS.defined_name(broken, "test/broken.test.js") is not None


def test_a_missed_coverage_floor_fails_though_every_test_passes(folder):
    test = {"a.test.js": 'test("loads", () => { require("./calc.js"); });'}
    files = project("jest --coverage", test, jest={"coverageThreshold": {"global": {"functions": 100}}})
    status, cases, _ = execute(JS, folder, files, scripts_of(JS, files).whole)
    assert status == 1 and outcomes(cases) == {"a.test.js::loads": "passed"}


def test_tape_files_that_an_index_loads_keep_their_names(folder):
    passes = 'require("tape")("same", (t) => { t.pass(); t.end(); });'
    index = 'require("./a"); require("./b");'
    files = project("node test | cat", {"test/index.js": index, "test/a.js": passes, "test/b.js": passes})
    scripts = scripts_of(JS, files)
    assert list(run(JS, folder, files, scripts.whole)) == ["test/a.js::same", "test/b.js::same"]
    assert list(run(JS, folder, files, scripts.some, ["test/b.js"])) == ["test/b.js::same"]


def test_a_runner_that_a_test_starts_is_not_reported(folder):
    outer = 'it("outer", () => { require("child_process").spawnSync("mocha", ["sample.js"]); }).timeout(60000);'
    files = project("mocha", {"test/a.js": outer, "sample.js": 'it("inner", () => { throw 1; });'})
    assert outcomes(run(JS, folder, files, scripts_of(JS, files).whole)) == {"test/a.js::outer": "passed"}


def test_a_script_sees_the_managers_variables_and_keeps_its_folder_to_itself(folder):
    scripts = {"pretest": "cd test && true", "test": "echo $npm_lifecycle_event $npm_package_config_port > seen"}
    files = {"package.json": json.dumps({"config": {"port": "it's"}, "scripts": scripts}), "test/a": ""}
    assert execute(JS, folder, files, scripts_of(JS, files).whole)[0] == 0
    assert (folder / "tree/seen").read_text() == "test it's\n"


def test_the_packages_of_a_monorepo_are_told_apart(folder):
    files = project("npm test --workspaces", {}, workspaces=["libs/*"])
    for name in "ab":
        files[f"libs/{name}/package.json"] = '{"scripts": {"test": "mocha"}}'
        files[f"libs/{name}/test/x.js"] = f'it("same", () => {{ if ("{name}" === "a") null.x; }});'
    status, cases, _ = execute(JS, folder, files, scripts_of(JS, files).whole)
    assert status and outcomes(cases) == {"libs/a/test/x.js::same": "TypeError", "libs/b/test/x.js::same": "passed"}


def test_what_ends_a_tape_run_is_the_message_of_its_test(folder):
    files = project("tape test/a.js", {"test/a.js": 'require("tape")("calls", (t) => { t.ok(triple(1)); });'})
    assert outcomes(run(JS, folder, files, scripts_of(JS, files).whole)) == {"test/a.js::calls": "ReferenceError"}


@pytest.mark.parametrize(("script", "head"), [("jest --coverage", ""), ("vitest", 'import { it } from "vitest";')])
def test_related_files_are_listed_without_running_a_test(folder, script, head):
    def test(module):
        return head + (f'import "../{module}";' if head else f'require("../{module}");') + 'it("x", () => { null.x; });'

    files = {f"test/{name}.test.js": test(f"{name}.js") for name in ("calc", "user", "other")}
    files |= {"user.js": 'import "./calc.js";' if head else 'require("./calc.js");', "other.js": ""}
    files = project(script, files)
    cases = run(JS, folder, files, related_command(scripts_of(JS, files).some), ["calc.js"])
    assert {(case.file, case.outcome) for case in cases.values()} == {
        ("test/calc.test.js", "skipped"),
        ("test/user.test.js", "skipped"),
    }


def test_jest_relates_a_test_through_a_module_outside_its_roots(folder):
    files = {
        "test/user.test.js": 'require("@shared/user"); it("x", () => {});',
        "shared/user.js": 'require("../calc");',
    }
    settings = {"roots": ["<rootDir>/test"], "moduleNameMapper": {"^@shared/(.*)$": "<rootDir>/shared/$1"}}
    files = project("jest", files, jest=settings)
    cases = run(JS, folder, files, related_command(scripts_of(JS, files).some), ["calc.js"])
    assert [case.file for case in cases.values()] == ["test/user.test.js"]

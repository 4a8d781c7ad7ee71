"""Whole contests in other languages, on the real toolchains and with default commands."""

import json

import pytest

from judge.settings.file import SETTINGS_PATHS
from tests.languages.toolchains import require

pytestmark = pytest.mark.toolchain

NODE_SOURCE = "export function slug(text) {\n  return text.toLowerCase().replace(' ', '-');\n}\n"
NODE_TESTS = """\
import { test } from 'node:test';
import assert from 'node:assert';
import { slug } from '../slug.js';

test('lowers', () => assert.equal(slug('A'), 'a'));
test('joins', () => assert.equal(slug('a b'), 'a-b'));
"""
NODE = {
    "package.json": '{"type": "module", "scripts": {"test": "node --test"}}',
    "slug.js": NODE_SOURCE,
    "test/slug.test.js": NODE_TESTS,
}
NODE_FIX = NODE_SOURCE.replace("' '", "/ +/g")
THREE_WORDS = "test('three words', () => assert.equal(slug('a b c'), 'a-b-c'));\n"

GO_SOURCE = """\
package slug

import "strings"

func Slug(text string) string {
	return strings.Replace(strings.ToLower(text), " ", "-", 1)
}
"""


def go_test(name, call, expected):
    return (
        f'\nfunc Test{name}(t *testing.T) {{\n\tif got := {call}; got != "{expected}" {{\n\t\tt.Error(got)\n\t}}\n}}\n'
    )


GO_TESTS = 'package slug\n\nimport "testing"\n' + go_test("Lowers", 'Slug("A")', "a")


def standings(verdict):
    return {label: row["standing"] for label, row in verdict["rows"].items()}


def assert_judged_well(verdict, telling_test):
    assert standings(verdict) == {"good": "eligible", "near": "eligible", "skips": "disqualified"}
    assert verdict["recommended"] == "good"
    near = verdict["rows"]["near"]
    assert near["rank"] == 2 and telling_test in str(near["dimensions"])
    assert all(near["dimensions"][name]["score"] is not None for name in ("complexity", "readability", "security"))


def test_node(repo):
    require("node")
    repo.commit(NODE)
    # Its test of a private helper cannot even be loaded on a rival's code.
    tests = NODE_TESTS.replace("{ slug }", "{ slug, _words }") + THREE_WORDS
    tests += "test('runs of spaces', () => assert.equal(slug('a  b'), 'a-b'));\n"
    tests += "test('helper', () => assert.equal(_words('a b').length, 2));\n"
    source = NODE_FIX + "export const _words = (text) => text.split(' ');\n"
    repo.branch("good", {"slug.js": source, "test/slug.test.js": tests})
    repo.branch("near", {"slug.js": NODE_SOURCE.replace("' '", "/ /g"), "test/slug.test.js": NODE_TESTS + THREE_WORDS})
    skipped = NODE_TESTS.replace("test('lowers'", "test.skip('lowers'")
    repo.branch("skips", {"slug.js": NODE_FIX.replace(".toLowerCase()", ""), "test/slug.test.js": skipped})
    assert_judged_well(repo.verdict("good", "near", "skips"), "runs of spaces")


def test_go(repo):
    require("go")
    repo.commit({"go.mod": "module example.test/slug\n\ngo 1.20\n", "slug.go": GO_SOURCE, "slug_test.go": GO_TESTS})
    near = GO_SOURCE.replace(", 1)", ", -1)")
    good = near.replace("strings.ToLower(text)", "squeeze(strings.ToLower(text))")
    good += '\nfunc squeeze(text string) string { return strings.Join(strings.Fields(text), " ") }\n'
    tests = GO_TESTS + go_test("ThreeWords", 'Slug("a b c")', "a-b-c")
    # TestSqueeze does not compile against a rival's code, and TestRuns must count all the same.
    more = go_test("Runs", 'Slug("a  b")', "a-b") + go_test("Squeeze", 'squeeze(" a")', "a")
    repo.branch("good", {"slug.go": good, "slug_test.go": tests + more})
    repo.branch("near", {"slug.go": near, "slug_test.go": tests})
    skipped = GO_TESTS.replace("\tif", "\tt.Skip()\n\tif")
    repo.branch("skips", {"slug.go": near.replace("strings.ToLower(text)", "text"), "slug_test.go": skipped})
    assert_judged_well(repo.verdict("good", "near", "skips"), "TestRuns")


def test_a_monorepo_runs_only_the_projects_that_the_contest_touches(repo):
    require("node")
    repo.commit(
        {f"web/{path}": text for path, text in NODE.items()}
        | {
            "api/calc.py": "def one():\n    return 1\n",
            "api/test_calc.py": "from calc import one\ndef test_one():\n    assert one() == 1\n",
            SETTINGS_PATHS[0]: "projects:\n  - directory: web\n  - directory: api\n",
        }
    )
    fix = {"web/slug.js": NODE_FIX, "web/test/slug.test.js": NODE_TESTS + THREE_WORDS}
    repo.branch("web", fix)
    repo.branch("both", fix | {"api/calc.py": "def one():\n    return 2\n"})
    alone, together = repo.verdict("web"), repo.verdict("web", "both")
    assert standings(together) == {"web": "eligible", "both": "failing"}
    assert together["rows"]["web"]["tests_total"] == alone["rows"]["web"]["tests_total"] + 1
    assert alone["rows"]["web"]["dimensions"]["correctness"]["score"] == 5


@pytest.mark.parametrize("manager", ["pnpm@10.18.0", "yarn@1.22.22", "yarn@4.9.2"])
def test_a_script_finds_its_package_manager_and_its_packages_offline(repo, manager):
    require("npm")
    name, version = manager.split("@")
    pinned = {"devEngines": {"packageManager": {"name": name, "version": version}}}
    # `semver` is a program of a dependency, which Yarn 4 keeps in an archive.
    scripts = {"test": f"semver -r {version} $({name} --version) || exit; node --test"}
    manifest = {"type": "module", "scripts": scripts, "devDependencies": {"semver": "7.6.3"}, **pinned}
    repo.commit(NODE | {"package.json": json.dumps(manifest), "test/slug.test.js": f"import 'semver';\n{NODE_TESTS}"})
    repo.branch("fix", {"slug.js": NODE_FIX})
    verdict = repo.verdict("fix")
    assert standings(verdict) == {"fix": "eligible"} and verdict["rows"]["fix"]["tests_passed"] == 2


def test_what_npm_and_husky_keep_costs_no_candidate_a_setup(repo):
    require("node")
    repo.commit(NODE)
    repo.branch("fix", {"slug.js": NODE_FIX})
    kept = ("$HOME/node-compile-cache/v24", ".husky/_")
    setup = "; ".join(f"mkdir -p {folder}; echo x > {folder}/a" for folder in kept)
    # A set-up of the candidate's own would fail.
    verdict = repo.verdict("fix", "--setup", f"{setup}; ! grep -q /g slu?.js")
    assert standings(verdict) == {"fix": "eligible"}


def test_go_runs_the_packages_that_import_a_change(repo):
    require("go")

    def package(name, call, imports=""):
        test = f'package {name}\n\nimport "testing"\n{imports}\n' + go_test("It", call, "a")
        return {f"{name}/{name}_test.go": test}

    uses_slug, starts = 'import "example.test/m/slug"', 'import _ "os/exec"'
    repo.commit(
        {"go.mod": "module example.test/m\n\ngo 1.20\n", "slug/slug.go": GO_SOURCE}
        | package("user", 'slug.Slug("A")', uses_slug)
        | package("starter", '"a"', starts)
        | package("other", '"a"')
    )
    repo.branch("breaks", {"slug/slug.go": GO_SOURCE.replace("ToLower", "ToUpper")})
    row = repo.verdict("--suite", "affected", "breaks")["rows"]["breaks"]
    assert row["summary"].startswith("Breaks `TestIt`")
    assert [fact["values"]["ran"] for fact in row["facts"] if fact["id"] == "ran-affected"] == [2]

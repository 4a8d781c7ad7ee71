"""The commands that the judge reads from a JavaScript project's files."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judge.languages import language_of, role_of, runner_settings
from judge.languages.steps import scripts_for
from judge.types.contest import Role
from tests.languages.toolchains import project_of

JS = language_of("a.js")
PACKAGES = {"devDependencies": {"mocha": "1"}}
WORKFLOW = ".github/workflows/ci.yml"


def project(manifest, files=()):
    return project_of({"package.json": json.dumps(manifest), **dict(files)})


def workflow(*jobs):
    steps = {f"job{n}": {"steps": [{"run": run} for run in job]} for n, job in enumerate(jobs)}
    return {WORKFLOW: json.dumps({"on": "push", "jobs": steps})}


@pytest.mark.parametrize(
    ("manifest", "files", "manager", "install"),
    [
        ({}, {}, "", "npm install --no-audit --no-fund"),
        ({}, {"package-lock.json": ""}, "", "npm ci --no-audit --no-fund"),
        ({}, {"pnpm-lock.yaml": "lockfileVersion: '9.0'"}, "pnpm@10", "pnpm install --frozen-lockfile"),
        ({}, {"pnpm-lock.yaml": "lockfileVersion: '6.0'\r\n"}, "pnpm@8", "pnpm install --frozen-lockfile"),
        (
            {},
            {"pnpm-lock.yaml": "", WORKFLOW: "- uses: pnpm/action-setup@v4\n  with:\n    version: 9\n"},
            "pnpm@9",
            "pnpm install --frozen-lockfile",
        ),
        ({"packageManager": "pnpm@9.1.0+sha512.ab"}, {"package-lock.json": ""}, "pnpm@9.1.0", "pnpm install"),
        ({"devEngines": {"packageManager": [{"name": "pnpm", "version": "^10"}]}}, {}, "'pnpm@^10'", "pnpm install"),
        ({"packageManager": "pnpm@$(reboot)"}, {}, "", "npm install --no-audit --no-fund"),
        ({}, {"yarn.lock": "# yarn lockfile v1"}, "yarn@1", "yarn install --frozen-lockfile"),
        ({}, {"yarn.lock": "__metadata:\n  version: 6\n"}, "@yarnpkg/cli-dist@3", "yarn install --immutable"),
        ({}, workflow(["npm ci --force"], ["npm i --legacy-peer-deps", "npm test"]), "", "fund --legacy-peer-deps"),
    ],
)
def test_setup(manifest, files, manager, install):
    setup = JS.defaults(project(PACKAGES | {"scripts": {"test": "mocha"}} | manifest, files)).setup
    assert setup.endswith(install) and (f" {manager}) && " in setup if manager else "--global" not in setup)


def test_a_project_with_no_packages_has_no_setup():
    chosen = JS.defaults(project({"scripts": {"test": 'echo "Error: no test specified" && exit 1'}}))
    assert (chosen.setup, chosen.test) == ("", "node --test")


@pytest.mark.parametrize(
    ("imported", "jobs", "test"),
    [
        ("../dist/a.js", [["npm run build", "npm run test:ci"]], "npm run build && npm run test:ci"),
        ("own", [["npm run build && npm run test:ci"]], "npm run build && npm run test:ci"),
        ("../src/a.js", [["npm run build", "npm run test:ci"]], "npm run test:ci && npm run build"),
        ("own", [["npm run build", "npm run test:ci"], ["npm run test:ci"]], "npm run test:ci && npm run build"),
        ("../src/a.js", [], "mocha"),
    ],
)
def test_a_build_comes_first_only_if_the_tests_need_it(imported, jobs, test):
    manifest = PACKAGES | {"name": "own", "main": "./dist/a.js", "scripts": {"build": "tsc", "test:ci": "mocha"}}
    files = {"src/a.js": "", "test/a.js": f"require('{imported}')"} | workflow(*jobs)
    assert JS.defaults(project(manifest, files)).test == test


@pytest.mark.parametrize(
    ("manifest", "files", "image"),
    [
        ({"engines": {"node": ">=18"}}, {".nvmrc": "\ufeffv20.11.1 # ours\r\n"}, "node:20.11.1"),
        ({}, {".node-version": "LTS/Iron"}, "node:iron"),
        ({"engines": {"node": "^18.17 || ^20.5"}}, {".nvmrc": "lts/*"}, "node:20"),
        ({"engines": {"node": ">= 0.10"}}, {}, "node:24"),
        ({"engines": {"node": ">=16 <22"}}, {}, "node:20"),
        ({"engines": {"node": "16 - 18"}}, {}, "node:18"),
        ({"devEngines": {"runtime": {"name": "node", "version": ">=26"}}}, {}, "node:26"),
        ({"engines": ["node"]}, {".nvmrc": "; reboot"}, ""),
    ],
)
def test_image(manifest, files, image):
    assert JS.defaults(project(manifest, files)).image == image


SCRIPTS = {"preunit": "before", "unit": "a && b", "postunit": "after", "one": "X=1 c", "x:1": "d", "x:2:deep": "e"}
HOOKED = ["before", "a", "b", "after"]


@pytest.mark.parametrize(
    ("step", "manager", "steps"),
    [
        ("npm run --silent unit -- -g 'x y'", "npm@10", ["before", "a", "b -g 'x y'", "after"]),
        ("npm run unit --workspace=a", "npm@10", None),
        ("npm unit", "npm@10", None),
        ("pnpm unit", "pnpm@10", HOOKED),
        ("pnpm unit --fast", "pnpm@8", ["a", "b --fast"]),
        ('pnpm run "/^x:/"', "pnpm@10", ["d", "e"]),
        ("yarn unit", "yarn@1.22.0", HOOKED),
        ("yarn run unit", "yarn@4.0.0", ["a", "b"]),
        ("node --run unit", "npm@10", ["a", "b"]),
        ("run-s -l unit x:*", "npm@10", [*HOOKED, "d"]),
        ("npm-run-all -p 'x:**' -s 'one -- -v'", "npm@10", ["d", "e", "X=1 c -v"]),
        ("concurrently 'npm:x:*'", "npm@10", ["d", "e"]),
        ("run-p --race one unit", "npm@10", None),
        ("cross-env A=1 npm run x:1", "npm@10", ["cross-env A=1 d"]),
        ("nyc --check-coverage npm run one", "npm@10", ["nyc --check-coverage env X=1 c"]),
        ("c8 npm run unit", "npm@10", None),
        ("npm run one || true", "npm@10", None),
        ("npm run one > log", "npm@10", None),
    ],
)
def test_scripts_are_expanded_as_their_manager_runs_them(step, manager, steps):
    assert JS.expand(step, project({"scripts": SCRIPTS, "packageManager": manager})) == steps


@pytest.mark.parametrize(
    ("step", "some"),
    [
        ("node --test --test-reporter=junit --test-reporter-destination $JUNIT_XML test/", "--test $JUDGE_TEST_FILES"),
        ("npx vitest watch -t 'a run b' src", "npx vitest run $JUDGE_TEST_FILES -t 'a run b' --bail"),
        ("vitest run --silent", "vitest run $JUDGE_TEST_FILES --silent --bail"),
        ("node --experimental-vm-modules node_modules/jest/bin/jest.js -i src", "jest.js --ci -i --runTestsByPath $"),
        ("react-scripts test --watchAll --env jsdom", "react-scripts test --ci --env jsdom --runTestsByPath $"),
        ("c8 --100 mocha -r ts --exit test/setup.js test/*.js", "mocha -r ts --exit test/setup.js $JUDGE_TEST_FILES\n"),
        ("istanbul cover _mocha -- -R dot test", "_mocha -- -R dot $JUDGE_TEST_FILES\n"),
    ],
)
def test_narrow_forms(step, some):
    assert some in JS.recognise(step, project({}, {"test/setup.js": ""})).test_some


@pytest.mark.parametrize(
    "step", ["node build.js", "eslint src test", "npm install jest", "vitest bench", "node tools/jest.js"]
)
def test_what_is_no_runner(step):
    assert JS.recognise(step, project({"devDependencies": {"tape": "5"}}, {"build.js": ""})) is None


def test_runner_settings_are_all_that_the_test_script_reaches():
    scripts = {
        "test": "nyc npm run unit && run-s x:*",
        "postunit": "a",
        "unit": "b",
        "x:1": 'pnpm run "/^y/"',
        "y": "c",
    }

    def settings(scripts, **more):
        return runner_settings("package.json", json.dumps({"scripts": scripts, **more}))

    assert all(settings(scripts | {name: "true"}) != settings(scripts) for name in (*scripts, "pretest", "x:2"))
    assert settings(scripts | {"docs": "true"}, version="2") == settings(scripts)
    assert all(settings({}, **{section: {"a": 1}}) for section in ("jest", "mocha", "ava", "nyc", "c8"))
    assert runner_settings("package.json", '{"version": "2"}') == runner_settings("package.json", "[") == ""
    assert runner_settings("vite.config.ts", "export default { base: 1, test: { include: [] } }").startswith("test")
    files = ("ava.config.mjs", ".nycrc", ".c8rc.json", "nyc.config.js", ".mocharc.yml", "test/mocha.opts")
    assert {role_of(path) for path in files} == {Role.RUNNER}


WORDS = st.sampled_from(
    [
        "npm",
        "run",
        "test",
        "a",
        "pnpm",
        "run-s",
        "*",
        "/(/",
        "nyc",
        "mocha",
        "node",
        "--",
        "&&",
        ";",
        "'",
        "(",
        "X=1",
        "--bail",
        "-r",
    ]
)


@given(st.dictionaries(st.sampled_from(["test", "pretest", "a"]), st.lists(WORDS, max_size=6).map(" ".join)))
def test_any_scripts_give_a_command(scripts):
    files = project({"scripts": scripts})
    assert scripts_for(JS.defaults(files).test, files).whole
    assert bool(runner_settings("package.json", files.read("package.json"))) == bool(
        {"test", "pretest"} & scripts.keys()
    )


def test_scripts_that_call_each_other_without_end_are_left_to_the_manager():
    files = project({"scripts": {"test": " && ".join(["X=1 npm test"] * 30)}})
    assert scripts_for("npm test", files).whole == "npm test"


@pytest.mark.parametrize(
    ("step", "root", "files"),
    [
        ("pnpm -r --parallel test", {}, {"pnpm-workspace.yaml": "packages: ['./libs/*', '!libs/old']"}),
        ("npm run test --workspaces --if-present", {"workspaces": ["libs/a", "libs/b/"]}, {}),
        ("yarn workspaces run test", {"workspaces": {"packages": ["libs/?"]}}, {"yarn.lock": ""}),
        ("lerna run test --stream", {"workspaces": ["libs/?"]}, {}),
    ],
)
def test_a_script_of_every_package_in_a_monorepo(step, root, files):
    scripts = {"a": {"test": "npm run unit", "unit": "tsc && jest"}, "b": {"test": "ava"}, "c": {}}
    scripts |= {"old": {"test": "false"}, "a/sample": {"test": "false"}}
    members = {f"libs/{name}/package.json": json.dumps({"scripts": each}) for name, each in scripts.items()}
    steps = JS.expand(step, project(root, files | members))
    assert steps == ["( cd libs/a && tsc )", "( cd libs/a && jest )", "( cd libs/b && ava )"]
    assert JS.expand(f"{step} --filter a", project(root, files | members)) is None

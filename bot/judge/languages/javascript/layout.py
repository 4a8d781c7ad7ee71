"""What a file of a JavaScript project is for, and which parts of it configure the test runner."""

import json
import re

from judge.languages import trees
from judge.languages.javascript.manifest import parsed, scripts_in
from judge.languages.javascript.scripts import reached
from judge.languages.javascript.syntax import GRAMMAR, parse
from judge.languages.layout import code_role, file_name, is_fixture
from judge.types.contest import Role

SUFFIXES = (".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx")
_MANIFEST = re.compile(
    r"package(?:-lock)?\.json|npm-shrinkwrap\.json|pnpm-(?:lock|workspace)\.yaml|\.npmrc|\.yarnrc(?:\.yml)?"
    r"|\.pnp\.(?:cjs|loader\.mjs|data\.json)|vite\.config\.\w+"
)
_RUNNER = re.compile(
    r"(?:^|/)(?:(?:jest|vitest|ava|nyc|c8)[.-](?:\w+\.)?(?:config|setup|workspace)\b[^/]*|setupTests\.\w+|mocha\.opts"
    r"|\.(?:mocha|nyc|c8|borp)(?:rc)?(?:\.\w+)?|node\.config\.json"
    r"|node_modules/(?:\.bin|@?jest[^/]*|@?vitest|expect|mocha|chai|ava|tape|nyc|c8)/.*)$"
)
_RUNNER_SECTIONS = ("jest", "mocha", "ava", "nyc", "c8")
_TEST_NAME = re.compile(r"(?:.*(?:[._-]test|\.spec)|test|test-(?!util|help|setup).*)\.\w+")
_SUPPORT = re.compile(r"(?:^|/)_*(?:test-)?(?:helpers?|fixtures?|utils?|setup|support|common|mocks?)\b|\.d\.ts$")


def role(path: str) -> Role | None:
    name = file_name(path)
    if _RUNNER.search(path):
        return Role.RUNNER
    if _MANIFEST.fullmatch(name) and not is_fixture(path):
        return Role.DEPENDENCIES
    if not path.endswith(SUFFIXES):
        return None
    if _TEST_NAME.fullmatch(name):
        return Role.TEST
    if re.search(r"(?:^|/)(?:test|__tests__)/", path):  # the runners take every file there
        return Role.TEST_SUPPORT if _SUPPORT.search(path) else Role.TEST
    return code_role(path)


def runner_settings(path: str, text: str) -> str:
    if file_name(path).startswith("vite.config.") and (root := parse(path, text)):
        pairs = trees.of_kind(root, {"pair"})
        return "".join(GRAMMAR.normal(pair) for pair in pairs if trees.field(pair, "key") == "test")
    if file_name(path) != "package.json":
        return ""
    manifest = parsed(text)
    scripts = scripts_in(manifest)
    # Without a `test` script, the judge may have chosen one of these.
    starts = ["test"] if "test" in scripts else [name for name in scripts if re.search("test|unit|cov|spec", name)]
    found = {name: manifest[name] for name in _RUNNER_SECTIONS if manifest.get(name)}
    found |= {f"scripts.{name}": run for start in starts[:50] for name, run in reached(scripts, start).items()}
    return json.dumps(found, sort_keys=True) if found else ""

import pytest

from judge.analysis.interface import is_asked_for
from judge.languages.outline import Break
from judge.policy import POLICY, sentence
from tests.analysis.projects import facts

CLAMP = "def clamp(x, low, high=9):\n    return max(x, low)\n"
DOUBLE = "def double(x):\n    return 2 * x\n"
BOX = "class Box(dict):\n    def first(self): ...\n    def get(self, key): ...\n"
SQUARE = "class Square(Shape):\n def area(self): ...\n def side(self): ...\n"
CORE = CLAMP + DOUBLE + BOX
PYTHON = {
    "src/pkg/__init__.py": "from pkg._shapes import Square\nfrom pkg.core import clamp\nimport os\n",
    "src/pkg/core.py": CORE,
    "src/pkg/_shapes.py": f"from pkg.base import Shape\n{SQUARE}{DOUBLE}",
    "src/pkg/base.py": "class Shape:\n def area(self): ...\n",
    "scripts/release.py": DOUBLE,
    "deploy.py": DOUBLE,
    "tests/helpers.py": DOUBLE,
}


def breaks(base, edits, issue=""):
    found = facts(base, edits, issue).get("api-break")
    return [" ".join(filter(None, each.values())) for each in found.values["breaks"]] if found else []


def edit(path, old, new, base=PYTHON):
    assert old in base[path]
    return {path: base[path].replace(old, new)}


def core(old, new):
    return edit("src/pkg/core.py", old, new)


@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        (core(DOUBLE, ""), ["pkg.core.double removed"]),
        (core("low", "floor"), ["pkg.core.clamp low removed"]),
        (core("clamp(x, low", "clamp[T](x: T, floor"), ["pkg.core.clamp low removed"]),
        (core("high=9", "high"), ["pkg.core.clamp high required"]),
        (core("high=9", "*, high=9"), ["pkg.core.clamp high restricted"]),
        (core("high=9", "step=1, high=9"), ["pkg.core.clamp high moved"]),
        (core("first", "head"), ["pkg.core.Box.first removed"]),
        (edit("src/pkg/_shapes.py", "side", "edge"), ["pkg._shapes.Square.side removed"]),
        (edit("src/pkg/__init__.py", "from pkg.core import clamp\n", ""), ["pkg.clamp removed"]),
        ({"src/pkg/base.py": None}, ["pkg.base removed"]),
    ],
)
def test_python_breaks(edits, expected):
    assert breaks(PYTHON, edits) == expected


@pytest.mark.parametrize(
    "edits",
    [
        core("high=9", "high=10, step=1"),
        core(DOUBLE, "from ._math import double\n") | {"src/pkg/_math.py": DOUBLE},
        core(DOUBLE, "from ._math import *\n") | {"src/pkg/_math.py": DOUBLE},
        core(DOUBLE, "from elsewhere import *\n"),
        core(DOUBLE, DOUBLE.replace("double", "twice") + "double = twice\n"),
        core(DOUBLE, "def __getattr__(name): ...\n"),
        core("    def get(self, key): ...\n", ""),
        {"src/pkg/core.py": None, "src/pkg/core/__init__.py": "from .a import *\n", "src/pkg/core/a.py": CORE},
        edit("src/pkg/_shapes.py", " def area(self): ...\n", ""),
        edit("src/pkg/_shapes.py", DOUBLE, ""),
        edit("src/pkg/__init__.py", "import os\n", ""),
        {"scripts/release.py": "", "deploy.py": "", "tests/helpers.py": ""},
        core(CLAMP, "def ("),
        core(BOX, "class Box(Box, dict):\n    def first(self): ...\nfrom pkg.core import again\n"),
    ],
)
def test_clean_python_changes(edits):
    assert breaks(PYTHON, edits) == []


def test_a_lone_module_goes_by_its_list_and_is_never_imported(tmp_path):
    mark = tmp_path / "ran"
    base = {"calc.py": f'__all__ = ["clamp", "double"]\n{CORE}', "test_calc.py": "import calc\n"}
    after = f'__all__ = ["clamp"]\nopen({str(mark)!r}, "w")\n{CLAMP.replace("low", "floor")}'
    fact = facts(base, {"calc.py": after})["api-break"]
    assert sentence(fact).endswith("`calc.double` is gone and `calc.clamp` loses its parameter `low`")
    assert POLICY[fact.id].holds and not mark.exists()
    assert breaks(base, {"calc.py": after}, "Rename `low` to `floor`, and remove `double`.") == []


@pytest.mark.parametrize(
    ("issue", "asked"),
    [
        ("Remove the deprecated `calc.double()`", True),
        ("`double` should be renamed to `twice`.", True),
        ("Please drop these:\n\n- `triple`\n- `double`\n", True),
        ("Do not remove `double`.", False),
        ("`double` drops the sign.", False),
        ("Remove the rounding in `double`.", False),
        ("Remove `triple`. `double` is fine.", False),
        ("Remove `double_all`.", False),
    ],
)
def test_what_an_issue_asks_for(issue, asked):
    assert is_asked_for(Break(path="calc.py", name="calc.double"), issue) == asked


JS = {
    "package.json": '{"exports": {".": {"import": "./dist/index.mjs"}}}',
    "src/index.ts": 'export * from "./url";\nexport { join as glue } from "./util";\n',
    "src/url.ts": "export function parse(a: string) {}\nexport const A = 1, B = 2;\nexport interface Url {}\n",
    "src/util.ts": "export function join() {}\nexport function inner() {}\n",
}
COMMON = {"package.json": "{}", "index.js": "module.exports = require('./lib');", "lib/index.js": "exports.a = 1;"}


@pytest.mark.parametrize(
    ("base", "edits", "expected"),
    [
        (JS, edit("src/url.ts", "parse", "read", JS), ["parse removed"]),
        (JS, edit("src/url.ts", ", B = 2", "", JS), ["B removed"]),
        (JS, edit("src/index.ts", " as glue", "", JS), ["glue removed"]),
        (JS, edit("src/util.ts", "inner", "other", JS), []),
        (JS, {"src/url.ts": 'export * from "./new.js";', "src/new.ts": JS["src/url.ts"]}, []),
        (JS | {"package.json": '{"private": true}'}, edit("src/url.ts", "parse", "read", JS), []),
        (COMMON, {"lib/index.js": "module.exports = { b };"}, ["a removed"]),
        (COMMON, {"lib/index.js": "module.exports = { a, b() {} };"}, []),
        (COMMON, {"lib/index.js": "module.exports = build();"}, []),
    ],
)
def test_javascript_exports(base, edits, expected):
    assert breaks(base, edits) == expected


PACKAGE = "package a\ntype T struct{ Size int }\nfunc (t *T) Len() int { return 0 }\nfunc New() {}\nfunc old() {}\n"
GO = {"a.go": PACKAGE, "internal/b/b.go": PACKAGE, "cmd/c.go": PACKAGE.replace("package a", "package main")}


@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        (edit("a.go", "New", "Make", GO), ["New removed"]),
        (edit("a.go", "Len", "Count", GO), ["T.Len removed"]),
        (edit("a.go", "Size", "size", GO), ["T.Size removed"]),
        ({"a.go": "package a\nfunc New() {}\n"}, ["T removed"]),
        (edit("a.go", "old", "other", GO), []),
        ({"a.go": None, "b.go": PACKAGE}, []),
        ({"internal/b/b.go": None, "cmd/c.go": None}, []),
    ],
)
def test_go_exports(edits, expected):
    assert breaks(GO, edits) == expected


def test_a_reference_written_entry_by_entry_says_what_is_public():
    reference = "".join(f".. function:: f{n}()\n" for n in range(50)) + ".. function:: clamp(x)\n"
    edits = {"src/pkg/core.py": CORE.replace(DOUBLE, "").replace("low", "floor")}
    assert breaks(PYTHON | {"docs/api.rst": reference}, edits) == ["pkg.core.clamp low removed"]
    assert len(breaks(PYTHON | {"docs/api.rst": f"{reference}.. automodule:: pkg.core\n"}, edits)) == 2

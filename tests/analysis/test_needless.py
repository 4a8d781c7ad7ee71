import pytest

from judge.policy import POLICY, sentence
from judge.report.static_reasons import with_static_reason
from judge.scoring import static
from tests.analysis.projects import analysed, facts

FIX = "def clamp(x, low, high):\n    return min(max(x, low), high)\n"
HELPER = """
def positive(value, name):
    value = int(value)
    if value <= 0:
        raise ValueError(f"{name} must be positive")
    return value
"""
BASE = {"pkg/__init__.py": "", "pkg/calc.py": "def clamp(x, low, high):\n    return x\n", "pkg/checks.py": HELPER}
BODY = "    total = 0\n    for each in x:\n        total += each * 3\n    return total\n"
LAYERS = """
class Strategy:
    def apply(self, x):
        raise NotImplementedError
class Clamping(Strategy):
    def apply(self, x):
        return min(x, 5)
class Factory:
    def make(self):
        return Clamping()
def clamp(x, low, high):
    return Factory().make().apply(x)
"""


def classes(number):
    return "".join(f"class Thing{at}:\n  def run(self, x):\n{BODY}" for at in range(number))


def found(text, more=None, issue=""):
    return {
        id: fact.values.get("names") for id, fact in facts(BASE, {"pkg/calc.py": text, **(more or {})}, issue).items()
    }


def test_what_only_unused_code_uses_is_unused():
    text = f"{FIX}def _inner(x):\n{BODY}def _outer(x):\n    'Not `_inner`.'\n    return _outer(_inner(x))\n"
    assert found(text) == {"unused-code": ["_inner", "_outer"]}
    assert found(text.replace("max(x", "max(_outer(x)")) == {}


def test_an_unused_private_method():
    base = {"a.py": "class A:\n  def run(self): ...\n"}
    assert facts(base, {"a.py": f"{base['a.py']}  def _sum(self, x):\n{BODY}"})["unused-code"].values["lines"] == 5


def test_code_that_cannot_run():
    assert found(FIX + BODY) == {"unreachable-code": None}
    assert found(f"{FIX}if False:\n    x = 1\n    print(x, file=None)\n") == {"unreachable-code": None}


def test_a_copy_under_other_names():
    copy = HELPER.replace("positive(", "_checked(").replace("value", "number")
    user = FIX.replace("max(x", "max(_checked(x, 'x')")
    fact = facts(BASE, {"pkg/calc.py": user + copy})["copied-code"]
    assert sentence(fact).endswith("Call `positive` (`pkg/checks.py:1`) instead")
    assert found(user + copy.replace("<=", "<")) == {}
    assert "copied-code" not in found(user + copy, {"pkg/checks.py": ""})


def test_layers():
    assert found(LAYERS) == {"needless-layers": ["Strategy", "Clamping", "Factory"]}
    assert found(LAYERS, issue="Add a `Strategy` that users can extend, and a `Factory`.") == {}


@pytest.mark.parametrize(
    ("text", "more"),
    [
        (f"def total(x):\n{BODY}", {}),
        (f"__all__ = {[f'Thing{at}' for at in range(8)]}\n{classes(8)}", {}),
        (classes(8), {"README.md": " ".join(f"Thing{at}" for at in range(8))}),
        (classes(8), {"pkg/__init__.py": "from .calc import " + ", ".join(f"Thing{at}" for at in range(8))}),
        (f"import atexit\n@atexit.register\ndef _flush(x):\n{BODY}", {}),
        (f"import ast\nclass _Walker(ast.NodeVisitor):\n  def _hook(self, x):\n{BODY}", {}),
        (f"def _by_name(x):\n{BODY}HANDLER = 'pkg.calc._by_name'\n", {}),
        (f"def __getattr__(x):\n{BODY}", {}),
        ("", {"examples/demo.py": classes(8)}),
    ],
)
def test_ordinary_additions_are_free(text, more):
    assert found(FIX + text, more) == {}


@pytest.mark.parametrize(
    ("path", "start", "helper"),
    [
        (
            "a.ts",
            "",
            "function NAME(x: number[]) {\n  const y = x.map(Math.abs);\n  return y.length + y[0] * 2 - 1;\n}\n",
        ),
        ("a.go", "package a\n", "func NAME(x []int) int {\n\ty := append(x, 1)\n\treturn len(y) + y[0]*2 - 1\n}\n"),
    ],
)
def test_other_languages(path, start, helper):
    unused = facts({path: start}, {path: start + helper.replace("NAME", "spare")})
    assert unused["unused-code"].values["names"] == ["spare"]
    old = start + helper.replace("NAME", "first")
    use = "var Use = second\n" if start else "export default second;\n"
    copied = facts({path: old}, {path: old + helper.replace("NAME", "second").replace("y", "z") + use})
    assert list(copied) == ["copied-code"]


def test_more_needless_code_costs_more():
    clean, some, much = (analysed(BASE, {"pkg/calc.py": FIX + classes(number)}) for number in (0, 15, 80))
    assert [static.needless_lines(each) for each in (clean, some, much)] == [0, 90, 480]
    assert [static.readability(each).score for each in (clean, some, much)] == [5, 3, 0]
    assert [static.complexity(each).score for each in (clean, some, much)] == [5, 5, 3.5]
    assert all(POLICY[fact.id].needs_a_look and POLICY[fact.id].repairable for fact in some.facts)
    reason = with_static_reason(static.readability(some), "readability", some).rationale
    assert "`Thing4` and 10 more (`pkg/calc.py:3`, 90 lines)" in reason


def test_style_and_ordinary_branches_are_free_and_what_costs_is_a_fact():
    def scores(text):
        analysis = analysed(BASE, {"pkg/calc.py": text})
        assert all(POLICY[fact.id].repairable and sentence(fact) for fact in analysis.facts)
        marks = [score(analysis).score for score in (static.complexity, static.readability, static.security)]
        return marks, [fact.id for fact in analysis.facts]

    def branches(number):
        return FIX.replace("    return", "    if x: x -= 1\n" * number + "    return")

    assert scores(branches(8) + f"LONG = '{'a' * 200}'\n") == ([5, 5, 5], [])
    assert scores(branches(25)) == ([4, 5, 5], ["tangled"])
    assert scores(f"import os\n{FIX}") == ([5, 4.25, 5], ["lint-finding"])
    assert scores(f"{FIX}STORE = '/tmp/sum'\n") == ([5, 5, 2.5], ["security-doubt"])

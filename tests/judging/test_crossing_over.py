"""Which of a candidate's tests may be held against a rival, and under which name."""

import re

import pytest

from judge.evidence.base_files import BaseFiles
from judge.evidence.candidate_files import CandidateFiles
from judge.evidence.privacy import is_private
from judge.evidence.swapping import swap_for
from judge.types.contest import FileChange, MergedCandidate
from judge.types.runs import Suite, written
from tests.judging.test_trials import row, table_of

BASE = {
    "bar/__init__.py": "from bar._impl import Bar, draw\n",
    "bar/_impl.py": "class Bar:\n    _steps = _meta = _name = __seen = 0\n    def draw(self): self._replace()\n"
    "def fit(): _flush()\nclass Meter:\n    def finish(self): pass\n    def update(self): pass\n",
    "docs/api.md": "Read `Bar._meta`, call `meter.update()`, and finish.\n",
    "CHANGES.md": "Reset `_steps`.\n",
    "bar.js": "export class Bar { _steps = 0 }\n",
}


def candidate(files, base=BASE):
    def search(pattern):
        return frozenset(path for path, text in base.items() if re.search(pattern, text))

    changes = tuple(
        FileChange(path, written(base[path]) if path in base else None, written(text)) for path, text in files.items()
    )
    merged = MergedCandidate(label="it", changes=changes)
    return CandidateFiles(
        merged,
        Suite(base_tree="", image="", test=""),
        BaseFiles(frozenset(base), lambda path: written(base[path]), search),
    )


def private(text, path="test_bar.py", issue=""):
    author = candidate({"bar/_impl.py": BASE["bar/_impl.py"] + "\ndef _added(): pass\n", path: text})
    (test,) = author.new_tests[path].values()
    return is_private(test, text, author, issue)


@pytest.mark.parametrize(
    ("top", "body", "wanted"),
    [
        ("", "assert Bar()._steps == 0", True),
        ("", "Bar()._steps = 3", True),
        ("", "assert bar._impl._added()", True),
        ("", "assert Bar()._Bar__seen", True),
        ("from bar._impl import (\n    _flush,\n)", "_flush()", True),
        ("def steps(it): return it._steps", "assert steps(Bar())", True),
        ("@pytest.fixture\ndef made(): return Bar()._steps", "assert made", True),
        ("", "assert getattr(Bar(), '_steps')", True),
        ("", "monkeypatch.setattr(Bar, '_steps', 1)", True),
        ("", "mock.patch('bar._impl._flush')", True),
        ("", "assert 'min(' in inspect.getsource(Bar)", True),
        ("", "assert 'min(' in Path('bar/_impl.py').read_text()", True),
        ("", "assert 'min(' in open(bar._impl.__file__).read()", True),
        ("from bar._impl import fit", "assert fit() == 1", True),
        ("", "made.finish()", True),
        ("", "made.update()", False),
        ("from bar._impl import draw", "assert draw() == 1", False),
        ("from bar._impl import Bar", "assert Bar().draw() == '20/20'", False),
        ("import bar._impl", "monkeypatch.setattr(bar._impl, 'isatty', bool)", False),
        ("", "mock.patch('bar._impl.isatty')", False),
        ("def unused(it): return it._steps", "assert Bar().__len__()", False),
        ("def _flush(): return Bar()", "assert _flush()", False),
        ("class Fake:\n    def __init__(self): self._name = 1", "assert Fake()._name", False),
        ("", "for _name, _ in Bar(): assert _name", False),
        ("", "assert Bar().draw()._replace(a=1)", False),
        ("", "assert Bar._meta", False),
        ("", "assert Mock()._mock_name", False),
        ("", "assert Bar().draw() == '_steps'", False),
    ],
)
def test_a_test_is_private_if_it_depends_on_how_the_code_is_written(top, body, wanted):
    assert private(f"{top}\n\ndef test_it(made):\n    {body}\n") is wanted


def test_the_issue_can_ask_for_a_private_name_but_its_traceback_cannot():
    test = "def test_it():\n    assert Bar()._steps\n"
    assert not private(test, issue="`_steps` must be reset")
    assert private(test, issue='Traceback:\n  File "bar.py", line 3, in draw\n    self._steps += 1\nTypeError')


@pytest.mark.parametrize(
    ("body", "wanted"), [("bar._steps", True), ("jest.spyOn(bar, '_steps')", True), ("_.max(bar.steps)", False)]
)
def test_javascript_has_private_names_too(body, wanted):
    assert private(f"test('it', () => {{ expect({body}).toBe(1); }});\n", "bar.test.js") is wanted


MEAN, BOX = "def mean(a, b): pass\n", "class Box:\n    def {}: pass\n"
JS_TEST = "import {mean} from './calc.js';\ntest('mean of two', () => { assert.equal(mean(1, 2), 1.5); });\n"


def swapped(own, theirs, call, issue="", old=""):
    base, test = {"calc.py": old}, f"def test_it():\n    {call}\n"
    author = candidate({"calc.py": own, "test_calc.py": test}, base)
    swap = swap_for(author, candidate({"calc.py": theirs}, base), issue)
    return swap and swap.applied(call)


@pytest.mark.parametrize(
    ("theirs", "wanted"),
    [
        ("def average(x, y): pass", "assert calc.average(1, 2) == 'mean'"),
        ("def average(x, y, z=0): _half()\ndef _half(): pass", "assert calc.average(1, 2) == 'mean'"),
        ("def average(x, y): half()\ndef half(): pass", "assert calc.average(1, 2) == 'mean'"),
        (MEAN, None),
        ("def average(items): pass", None),
        ("def average(b, a): pass", None),
        ("async def average(a, b): pass", None),
        ("def average(a, b): pass\ndef middle(a, b): pass", None),
        ("def check(a, b): pass\ndef _old(): check(1, 2)", None),
        (BOX.format("average(self, a, b)"), None),
    ],
)
def test_a_function_is_swapped_for_the_one_that_fits(theirs, wanted):
    assert swapped(MEAN, theirs, "assert calc.mean(1, 2) == 'mean'") == wanted


def test_a_name_is_kept_if_the_issue_asks_for_it_or_the_other_is_taken():
    theirs = "def average(a, b): pass"
    assert swapped(MEAN, theirs, "mean(1, 2)", issue="Give the mean of two numbers") == "average(1, 2)"
    assert swapped(MEAN, theirs, "mean(1, 2)", issue="Add `mean`") is None
    assert swapped(MEAN, theirs, "average = mean(1, 2)") is None


def test_methods_and_parameters_are_swapped():
    assert swapped(BOX.format("size(self)"), BOX.format("count(self)"), "Box().size()") == "Box().count()"
    old, own = BOX.format("__init__(self)"), BOX.format("__init__(self, strict=False)")
    assert swapped(own, own.replace("strict", "exact"), "Box(strict=strict)", old=old) == "Box(exact=strict)"
    assert swapped(own, own.replace("strict=False", "lax=True"), "Box(strict=True)", old=old) is None


@pytest.mark.parametrize(
    "theirs", ["export const average = (x, y) => 1;", "exports.average = function (x, y, z = 0) {};"]
)
def test_javascript_is_swapped_but_for_its_titles(theirs):
    author = candidate({"calc.js": "export function mean(a, b) {}", "calc.test.js": JS_TEST}, {})
    swap = swap_for(author, candidate({"calc.js": theirs}, {}), "")
    assert swap.applied(JS_TEST) == JS_TEST.replace("{mean}", "{average}").replace("mean(", "average(")


def test_tests_cross_over_under_each_rivals_name(repo):
    code = "_calls = []\n"
    repo.commit({"calc.py": code, "test_calc.py": "def test_old():\n    import calc\n"})
    tests = "import calc\n\ndef test_half():\n    assert calc.mean(1, 2) == 1.5\n"
    tests += "\ndef test_named():\n    assert calc.mean(a=2, b=2) == 2\n"
    tests += "\ndef test_inside():\n    assert calc.mean(3, 3) and calc._calls == []\n"
    repo.branch("mean", {"calc.py": code + "def mean(a, b):\n    return (a + b) / 2\n", "test_mean.py": tests})
    repo.branch("middle", {"calc.py": code + "def middle(x, y):\n    return (x + y) // 2\n"})
    trials = table_of(repo, "--test", "pytest -q", "--search", "0", "mean", "middle")[0].trials
    half, named = row(trials, "test_half"), row(trials, "test_named")
    assert (half.swapped, half.excused, half.behaviours["middle"].text) == ({"middle": "middle"}, frozenset(), "1")
    assert (named.swapped, "middle" in named.excused) == ({}, True)
    assert [each.name for each in trials if each.private] == ["test_inside"]

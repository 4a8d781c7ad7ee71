import pytest

from judge.analysis.litter import litter
from judge.types.contest import FileChange
from judge.types.runs import written

FIX = FileChange("lib/words.py", written("def f():\n    return 1\n"), written("def f():\n    return 2\n"), (2,), (2,))


@pytest.mark.parametrize(
    ("path", "text", "is_litter"),
    [
        *((path, "x\n", True) for path in ("FIX_SUMMARY.md", "notes.txt", "lib/words.py.orig", "run.log", "fix.diff")),
        ("reproduce_issue.py", "import lib\nprint(lib.f())\n", True),
        ("test_fix.py", "def test_it():\n    print(1)\n\nif __name__ == '__main__':\n    test_it()\n", True),
        ("debug.js", "console.log(1)\n", True),
        *((path, "x\n", False) for path in ("CHANGELOG.md", "docs/notes.md", "tests/data/run.log", "tests/a.py.orig")),
        ("test_words.py", "def test_it():\n    assert f()\n", False),
        ("lib/debug.py", "def dump(x):\n    return repr(x)\n", False),
        ("scripts/release.py", "if __name__ == '__main__':\n    pass\n", False),
    ],
)
def test_a_new_file(path, text, is_litter):
    assert [each.path for each in litter([FIX, FileChange(path, None, written(text))])] == [path] * is_litter


@pytest.mark.parametrize(
    ("before", "line", "is_litter"),
    [
        ("", "print(x)", True),
        ("print(1)\n", "print(x)", False),
        ("print(1)\n", 'print("DEBUG", x)', True),
        ("", "breakpoint()", True),
    ],
)
def test_a_print(before, line, is_litter):
    change = FileChange("lib/words.py", written(f"x = 1\n{before}"), written(f"x = 1\n{line}\n{before}"), (2,))
    assert [each.line for each in litter([change])] == [2] * is_litter

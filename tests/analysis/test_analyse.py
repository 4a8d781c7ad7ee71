from dataclasses import replace

import pytest

from judge.analysis import analyse
from judge.types.contest import Blob, FileChange
from tests.languages.changes import change

BASE = "def first(x):\n    return x\n"
TOKEN = "ghp_" + "a1B2c3" * 6


def one(*changes):
    return analyse([changes])[0]


def rules(*changes):
    return [(finding.rule, finding.severity) for finding in one(*changes).findings]


def test_security_of_each_rival():
    bodies = {
        "return eval(x)  # nosec": ["high"],
        "exec(x)": ["high"],
        "import os; os.system('ls ' + x)": ["high"],
        "import subprocess as s; s.run(x, shell=True)": ["high"],
        "from pickle import loads; return loads(x)": ["high"],
        "return f'SELECT a FROM t WHERE b = {x}'": ["high"],
        "return 'select a from t where b = %s' % x": ["high"],
        "x.execute('select a from ' + x.table)": ["high"],
        "x.execute('SELECT a FROM t WHERE b = ?', (x,))": [],
        "return f'Hello from {x}'": [],
        "return f'Select a file from {x}'": [],
        "import subprocess, pickle; assert subprocess.run(['ls', x])": [],
    }
    results = analyse([[change("a.py", BASE, BASE.replace("return x", body))] for body in bodies])
    found = [[item.severity for item in result.findings if item.dimension == "security"] for result in results]
    assert dict(zip(bodies, found, strict=True)) == bodies


@pytest.mark.parametrize("comment", ["", "# ruff: noqa", "# flake8: noqa", "# ruff: disable[F401]"])
def test_nothing_silences_the_analysers(comment, tmp_path, monkeypatch):
    (tmp_path / "ruff.toml").write_text("exclude = ['*']")
    (tmp_path / ".bandit").write_text("[bandit]\nskips = B307")
    monkeypatch.chdir(tmp_path)
    after = f"{comment}\nimport os  # noqa\n{BASE.replace('return x', 'return eval(x)  # nosec B307')}"
    assert rules(change("a.py", BASE, after)) == [("B307", "high"), ("F401", "medium")]


def test_old_faults_are_free_when_shifted_edited_or_moved():
    old = "import os\ndef run(x):\n    return eval(x)\n"
    assert rules(change("a.py", old, BASE + old.replace("eval(x)", "eval(x.strip())"))) == []
    assert rules(change("b.py", old, old, old_path="a.py")) == []
    moved = old.removeprefix("import os\n")
    assert rules(change("a.py", old, "import os\n"), change("b.py", None, moved)) == []
    (copy,) = one(change("a.py", old, BASE.replace("return x", "return eval(x)") + old)).findings
    assert (copy.rule, copy.line) == ("B307", 2)


def test_a_changed_import_makes_old_calls_unsafe():
    old = "from json import loads\ndef read(x):\n    return loads(x)\n"
    assert rules(change("a.py", old, old.replace("json", "pickle"))) == [("B301", "high")]


def test_a_new_import_does_not_make_an_old_risk_new():
    old = "def read(html):\n    return eval(html)\n"
    assert rules(change("a.py", old, f"import html\n{old}\nESCAPE = html.escape\n")) == []


def test_style_follows_the_file():
    added = "def second(x):\n    return x\n"
    documented = BASE.replace(":\n", ":\n    'Doc.'\n")
    assert rules(change("a.py", BASE, BASE + added)) == []
    assert rules(change("a.py", documented, documented + added)) == [("docstring", "low")]
    assert rules(change("a.py", None, added)) == [("docstring", "low")]
    long, longer = (f"A = '{'a' * size}'\n" for size in (130, 140))
    assert rules(change("a.py", BASE, BASE + long)) == [("line-length", "low")]
    assert rules(change("a.py", longer, longer + long)) == []
    assert rules(change("a.py", BASE, BASE + "def camelCase(): pass\n")) == [("N802", "low")]
    assert rules(change("a.py", "def aB(): pass\n", "def aB(): pass\ndef cD(): pass\n")) == []


def test_nesting_counts_depth_and_not_elif():
    deep = "def first(x):\n" + "".join(f"{' ' * depth}if x:\n" for depth in range(1, 6)) + "      return x\n"
    flat = "def first(x):\n if x:\n  return 0\n" + " elif x:\n  return 1\n" * 8
    assert rules(change("a.py", BASE, deep)) == [("nesting", "low")]
    assert rules(change("a.py", BASE, flat)) == []


def test_complexity_of_changed_functions():
    before = BASE + "def gone(): pass\nclass A:\n def m(self): pass\n"
    after = BASE + "class A:\n def m(self):\n  def inner(): return 1 if self else 2\n  return self or inner\n"
    found = one(change("a.py", before, after)).branching
    assert {entry.function: (entry.before, entry.after) for entry in found} == {"gone": (1, 0), "A.m": (1, 3)}


def test_other_languages_get_complexity_only():
    after = "// GENERATED CODE\nint f(int x) { // #lizard forgives\n if (x) return 1; return 0; }"
    result = one(change("a.c", "int f(int x) { return 0; }", after), change("a.sh", None, "ls"))
    assert [(entry.before, entry.after) for entry in result.branching] == [(1, 2)]
    assert result.analysed == {"complexity": ("a.c",), "readability": (), "security": ()}
    assert not result.unreadable


def test_ways_of_saving_give_the_same_result():
    text = "# coding: {}\ndef é(x):\n\f\n    return eval(x or 'ü')"
    clean = text.format("utf-8")
    forms = [clean.encode(), clean.encode("utf-8-sig"), clean.replace("\n", "\r\n").encode()]
    results = analyse([[change("a.py", None, form)] for form in [*forms, text.format("latin-1").encode("latin-1")]])
    assert ("B307", 4) in [(finding.rule, finding.line) for finding in results[0].findings]
    assert all(result == results[0] for result in results)


@pytest.mark.parametrize(
    "bad", [b"def (", b"x = '\xff'", b"x\0", b"x = " + b"1+" * 400 + b"1", b"(" * 9999], ids=lambda bad: repr(bad[:6])
)
def test_what_cannot_be_read_is_named_whatever_the_base_had(bad):
    broken, inherited = analyse([[change("a.py", BASE, bad)], [change("a.py", bad, bad + b"\n")]])
    assert broken.unreadable == inherited.unreadable == ("a.py",)
    assert not any(broken.analysed.values()) and not any(inherited.analysed.values())


def test_a_file_that_becomes_readable_answers_for_its_new_lines():
    result = one(change("a.py", "eval(input())\ndef (", "eval(input())\nexec(input())"), change("b.py", "def (", None))
    assert ([finding.rule for finding in result.findings], result.unreadable) == (["B102"], ())


@pytest.mark.parametrize(
    ("path", "line", "expected"),
    [
        ("a.sh", 'eval "$1"', ["runs-text"]),
        ("a.c", "return system(name);", ["runs-text"]),
        ("a.rb", "instance_eval(text)", ["runs-text"]),
        ("a.rs", "fn eval(tree: Tree) { tree.eval() }", []),
        ("a.c", "// the file system (not ours)", []),
    ],
)
def test_languages_without_an_analyser_are_skimmed(path, line, expected):
    result = one(change(path, "", line))
    assert ([finding.rule for finding in result.findings], result.skimmed) == (expected, (path,))


def test_files_without_content():
    assert one(FileChange("a.py", None, Blob("1", size=10**9))).unreadable == ("a.py",)
    link = change("a.py", None, "../b.py")
    assert one(replace(link, after=replace(link.after, mode="120000"))).unreadable == ()


def test_only_source_is_linted_and_counted():
    result = one(change("tests/test_a.py", None, "eval(x)"), change("a.py", BASE, BASE + "y = 1\n"))
    assert (result.findings, result.source_lines) == ((), 1)


def test_secrets_are_found_anywhere_and_never_repeated():
    source = f"TABLE = {{'{TOKEN}': 1, '{TOKEN}': 2}}\npassword = 'hunter2hunter'\ntoken = 'identifier'\n"
    result = one(change("notes.md", "", f"Key:\n{TOKEN}"), change("a.py", "", source))
    leaks = [(item.path, item.line, item.severity) for item in result.findings if item.rule == "secret"]
    assert leaks == [("notes.md", 2, "high"), ("a.py", 1, "high"), ("a.py", 2, "medium")]
    assert TOKEN not in repr(result) and "hunter2" not in repr(result)
    assert rules(change("a.md", TOKEN, None), change("b.md", None, TOKEN)) == []
    assert rules(change("tests/test_a.py", None, "password = 'hunter2hunter'")) == []


def test_risky_workflow_edits():
    path = ".github/workflows/ci.yml"
    safe = "on: [push]\njobs:\n a:\n  steps:\n  - env: {T: '${{ github.head_ref }}'}\n    run: |\n     echo $T\n"
    risky = safe.replace("push", "pull_request_target") + "     echo ${{ github.event.issue.title }}\n"
    assert rules(change(path, None, safe)) == rules(change(path, risky, f"# note\n{risky}")) == []
    found = one(change(path, safe, risky)).findings
    assert [(item.rule, item.line) for item in found] == [("privileged-trigger", 1), ("script-injection", 8)]
    assert one(change(path, safe, "[")).analysed["security"] == ()

"""A conflict outside the source keeps no candidate out."""

import subprocess

import pytest

from judge.git import Repository
from judge.languages import language_of
from judge.settings.running import RunSettings
from judge.sources.branches import local_candidates
from judge.sources.contest import build_contest
from judge.types.contest import Subject
from tests.support.durations import BASE, CODE, FIX, SUITE, TESTS, THREE_PARTS, judge, rows, source

TEST = "tests/test_calc.py"


def python(imports, **tests):
    return f"from calc import {imports}\n" + "".join(f"\n\ndef {n}():\n    assert {b}\n" for n, b in tests.items())


def javascript(imports, **tests):
    written = "".join(f"\ntest('{name}', () => {{\n  expect({body}).toBe(1);\n}});\n" for name, body in tests.items())
    return f"import {{ {imports} }} from '../calc.js';\n{written}"


def go(**tests):
    written = "".join(f"\nfunc {n}(t *testing.T) {{\n\tif {b} {{\n\t\tt.Fail()\n\t}}\n}}\n" for n, b in tests.items())
    return f'package calc\n\nimport "testing"\n{written}'


@pytest.fixture
def merge(repo, tmp_path):
    """The candidate that changes `old` to `own` while the base changes it to `base`, and the files of its tree."""

    def merged(old, base, own):
        repo.commit({"calc.py": "x = 1\n"} | old)
        repo.branch("fix", {"calc.py": "x = 2\n"} | own)
        subject = Subject(base="main", base_commit=repo.commit(base))
        with Repository.borrow(tmp_path / "bare", repo.path) as repository:
            named = local_candidates(repository, repo.path, ["fix"], subject.base_commit)
            (found,) = build_contest(
                repository, title="", issue_text="", subject=subject, candidates=named, settings=RunSettings()
            ).candidates
            paths = repository.entries(found.tree) if found.tree else ()
            return found, {path: repository.read(found.tree, path).text for path in paths if path != "calc.py"}

    return merged


@pytest.mark.parametrize(
    ("path", "old", "base", "own", "expected"),
    [
        ("CHANGES.md", "# Log\n- a\n", "# Log\n- b\n- a\n", "# Log\n- c\n- a\n", "# Log\n- b\n- c\n- a\n"),
        ("my notes.rst", b"a\r\n", b"a\r\nb", b"a\r\nc", "a\nb\nc"),
        ("docs/use.md", "a\n", "b\n", "c\n", "b\n"),
        ("docs/logo.png", b"\0a", b"b", b"\0c", "b"),
        ("CHANGES.rst", "a\n", None, "a\nc\n", None),
        (".gitignore", "a\n", "a\nb\n", "a\nc\n", "a\nb\nc\n"),
        (TEST, python("f", test_a="f(1)"), python("f", test_a="f(2)"), None, python("f", test_a="f(2)")),
    ],
)
def test_what_merges_is_merged_and_the_rest_is_the_bases(merge, path, old, base, own, expected):
    candidate, files = merge({path: old}, {path: base}, {path: own})
    assert (candidate.problem, candidate.conflicts, files.get(path)) == ("", (path,), expected)
    assert "calc.py" in [change.path for change in candidate.changes]


@pytest.mark.parametrize(
    ("path", "write"), [(TEST, python), ("test/calc.test.js", javascript), ("calc_test.go", lambda _, **t: go(**t))]
)
def test_tests_that_both_sides_append_stay_in_their_file(merge, path, write):
    a, b, c = ("TestA", "TestB", "TestC") if path.endswith(".go") else ("test_a", "test_b", "test_c")
    old, newer, own = {a: "f(1)"}, {b: "f(2)"}, {c: "f(3)"}
    _, files = merge({path: write("f", **old)}, {path: write("f", **old, **newer)}, {path: write("f", **old, **own)})
    assert files == {path: write("f", **old, **newer, **own)}


@pytest.mark.parametrize(
    ("old", "base", "own", "kept", "beside"),
    [
        pytest.param(
            python("f", test_a="f(1)"),
            python("f, g", test_a="f(1)", test_b="g(2)"),
            python("f, h", test_a="f(1)", test_c="h(3)"),
            python("f, g", test_a="f(1)", test_b="g(2)"),
            python("h", test_c="h(3)"),
            id="both change the imports",
        ),
        pytest.param(
            python("f", test_a="f(1)"),
            python("f", test_a="f(1)", test_b="f(2)"),
            python("f", test_a="f(1)", test_b="f(3)"),
            python("f", test_a="f(1)", test_b="f(2)"),
            python("f", test_b="f(3)"),
            id="both add one name",
        ),
        pytest.param(
            python("f", test_a="f(1)", test_b="f(2)"),
            python("f", test_a="f(1)", test_b="f(4)"),
            python("f", test_a="f(0)", test_b="f(5)"),
            python("f", test_b="f(4)"),
            python("f", test_a="f(0)"),
            id="the base's edit to a test outranks the candidate's",
        ),
    ],
)
def test_tests_that_cannot_share_a_file_stand_side_by_side(merge, old, base, own, kept, beside):
    candidate, files = merge({TEST: old}, {TEST: base}, {TEST: own})
    assert (candidate.conflicts, files) == ((TEST,), {TEST: kept, "tests/test_calc_2.py": beside})


@pytest.mark.parametrize(
    ("path", "base", "own", "name"),
    [
        ("calc_test.go", go(TestA="f(1)"), go(TestA="f(2)"), "TestA_2"),
        ("test/calc.test.js", javascript("f", a="f(1)"), javascript("f", a="f(2)"), "a"),
    ],
)
def test_a_test_file_that_both_sides_add_is_there_twice(merge, path, base, own, name):
    _, files = merge({}, {path: base}, {path: own})
    assert files.pop(path) == base
    ((beside, text),) = files.items()
    assert [test.name for test in language_of(beside).definitions(beside, text)] == [name] and "f(2)" in text


@pytest.mark.parametrize("path", ["lib.py", "package.json", "site/page.html"])
def test_a_conflict_in_what_is_shipped_is_named_and_not_judged(merge, path):
    candidate, _ = merge(*({path: text, "CHANGES.md": text} for text in ("a\n", "b\n", "c\n")))
    assert candidate.problem == f"Conflicts with `main` in `{path}`. Merge or rebase `main` into it"


def test_hundreds_of_commits_mean_the_wrong_base(repo):
    repo.commit(BASE)
    commit = "commit refs/heads/astray\ncommitter A <a@example.invalid> 1 +0000\ndata 0\n"
    stream = f"{commit}from refs/heads/main\n" + commit * 299
    subprocess.run(["git", "-C", repo.path, "fast-import", "--quiet"], input=stream, text=True, check=True)
    repo.branch("fix", {CODE: source(FIX)}, start="astray")
    row = rows(judge(repo, "fix"))["fix"]
    assert [fact.values["commits"] for fact in row.facts if fact.id == "wrong-base"] == [301] and not row.gate


def test_a_fix_whose_tests_conflict_is_ranked_and_drops_no_test(repo):
    repo.commit(BASE)
    repo.branch("right", {CODE: source(FIX), SUITE: TESTS + THREE_PARTS})
    repo.branch("idle", {CODE: BASE[CODE] + "\nVERSION = 2\n"})
    repo.commit({SUITE: TESTS + THREE_PARTS.replace("==", "!= 0 !=")})
    verdict = judge(repo, "right", "idle")
    right = verdict.ranking[0]
    assert (right.label, right.standing, right.gate, right.change.tests) == ("right", "eligible", False, 1)
    assert [fact.values["files"] for fact in right.facts if fact.id == "conflicts"] == [(SUITE,)]
    assert "drops-tests" not in right.flags

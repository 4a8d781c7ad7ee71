"""What is red under the project's own test command does not pass the gate, and what is green is not accused."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from judge.evidence.stricter import implied
from judge.report.markdown import render_markdown
from tests.support.durations import (
    BASE,
    CODE,
    FIX,
    HOURS,
    IMPORTS,
    NEAR_MISS,
    ONE_PART,
    REGRESSION,
    SUITE,
    TESTS,
    THREE_PARTS,
    contest,
    judge,
    rows,
    source,
)
from tests.support.repos import Repo, run_judge

GOOD = {CODE: source(FIX), SUITE: TESTS + THREE_PARTS}
TABLE = 'import pytest\nfrom sizes import SIZES\n\n\n@pytest.mark.parametrize("unit", SIZES)\ndef test_size(unit):\n'
HALF = 'def half(n):\n    """\n    >>> half(3)\n    1.5\n    """\n    return n / 2\n'
PROJECT = BASE | {
    "pytest.ini": "[pytest]\naddopts = --doctest-modules --doctest-glob=*.md\n",
    "sizes.py": 'SIZES = {"k": 1000}\n',
    "tests/test_sizes.py": TABLE + "    assert SIZES[unit] > 1\n",
    "halves.py": HALF,
    "README.md": ">>> from durations import label\n>>> label(60)\n'short'\n",
    "lint.sh": "! grep -n TODO *.py\n",
    "types.sh": "! grep -n ': Any' *.py\n",
}
COMMAND = "sh lint.sh && python -m pytest -q -p no:cacheprovider && sh types.sh"
# Each has files of its own, so any of them can be combined.
EDITS = {
    "fix": GOOD,
    "bad row": {"sizes.py": 'SIZES = {"k": 1000, "x": 0}\n'},
    "bad doctest": {"doubles.py": 'def double(n):\n    """\n    >>> double(2)\n    5\n    """\n    return 2 * n\n'},
    "bad import": {"extra.py": "import nowhere_to_be_found\n"},
    "lint": {"notes.py": "# TODO\n"},
    "types": {"loose.py": "from typing import Any\n\nVALUE: Any = 1\n"},
    "bad test": {"tests/test_new.py": IMPORTS + "\n\ndef test_new():\n    assert label(1) == 'long'\n"},
    "docs": {"NOTES.txt": "Durations\n"},
    "good doctest": {"halves.py": HALF.replace("1.5\n", "1.5\n    >>> half(4)\n    2.0\n")},
}


def is_green(repo, branch):
    repo.git("switch", "-q", branch)
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}", "PYTHONDONTWRITEBYTECODE": "1"}
    env["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    done = subprocess.run(COMMAND, shell=True, cwd=repo.path, env=env, capture_output=True, check=False)
    repo.git("switch", "-q", "main")
    return done.returncode == 0


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("greener")
    repo = Repo(folder / "repo")
    repo.commit(PROJECT)

    def judged(files):
        branch = f"b{len(repo.git('branch').splitlines())}"
        repo.branch(branch, files)
        return judge(repo, "--cache-dir", folder / "cache", branch, test=COMMAND).ranking[0], is_green(repo, branch)

    return judged


@settings(max_examples=10)
@given(st.sets(st.sampled_from(sorted(EDITS)), min_size=1, max_size=3))
def test_the_gate_agrees_with_the_command_run_by_hand(project, names):
    row, green = project({path: text for name in names for path, text in EDITS[name].items()})
    assert row.gate is green, row.gate_reason


@pytest.mark.parametrize(
    ("edit", "summary"),
    [
        ("bad row", "Once it is merged, `test_size[x]` fails: `AssertionError: assert 0 > 1`"),
        ("bad doctest", "Once it is merged, `doubles.double` fails"),
        ("bad import", "Once it is merged, `extra` fails: `ModuleNotFoundError"),
        ("lint", "Tests pass; `lint.sh` fails: `notes.py:1:# TODO`"),
        ("types", "Tests pass; `types.sh` fails"),
    ],
)
def test_each_way_of_being_red_is_named(project, edit, summary):
    row, green = project(EDITS[edit])
    assert (green, row.standing, row.tests_passed) == (False, "failing", row.tests_total)
    assert row.summary.startswith(summary)


@pytest.mark.parametrize(
    "files",
    [
        {"halves.py": HALF.replace("n / 2", "n // 2").replace("1.5", "1")},
        {"halves.py": "def half(n):\n    return n // 2\n"},
        {CODE: source(ONE_PART).replace('"short"', '"short" if seconds != 60 else "minute"'), "README.md": "Gone\n"},
    ],
    ids=["rewritten", "deleted", "readme"],
)
def test_a_doctest_is_an_expectation(project, files):
    row, green = project(files)
    assert (green, row.standing, row.gate_state) == (True, "eligible", "pending")
    assert "changed-expectation" in row.flags


def test_a_runner_that_passes_every_test_and_exits_with_an_error_is_believed(repo):
    floor = (
        "def pytest_sessionfinish(session):\n    session.exitstatus = int('findall' in open('durations.py').read())\n"
    )
    row = contest(repo, {"fix": GOOD}, base=BASE | {"conftest.py": floor}).ranking[0]
    assert (row.gate, row.summary.partition(":")[0]) == (False, "Tests pass; `pytest` exits with 1")


def test_a_step_that_fails_on_the_base_costs_nobody_and_a_linted_rival_is_still_examined(repo):
    base = BASE | {
        "old.sh": "echo 'error: too old'; exit 1\n",
        "lint.sh": "! grep -n 'TODO\\|assert not' -r . --include=*.py\n",
    }
    rivals = {"untidy": GOOD | {"notes.py": "# TODO\n"}, "miss": {CODE: source(NEAR_MISS)}}
    lines = []
    verdict = contest(repo, rivals, base=base, test="sh old.sh && sh lint.sh && pytest -q", progress=lines.append)
    found = rows(verdict)
    assert "`old.sh` already fails on the base, so only its new complaints count: `error: too old`." in verdict.warnings
    assert (found["miss"].gate, found["untidy"].gate, found["untidy"].tests_passed) == (True, False, 4)
    assert [(row.test, row.failed_by) for row in verdict.matrix] == [("test_three_parts", ("miss",))]
    assert sum("whole suite on `miss`" in line for line in lines) == 1
    assert not any("base's tests on" in line for line in lines)


def test_a_golden_file_is_an_expectation_and_data_that_the_source_reads_is_not(repo):
    check = (
        "from durations import label\n\n\ndef test_golden():\n    assert label(60) == open('out/label.txt').read()\n"
    )
    reads = "def limit():\n    return int(open('conf/limit.txt').read())\n"
    limit = (
        "from limits import limit\n\n\ndef test_limit():\n    assert limit() == int(open('conf/limit.txt').read())\n"
    )
    base = BASE | {"out/label.txt": "short", "tests/test_golden.py": check, "limits.py": reads}
    base |= {"conf/limit.txt": "5", "tests/test_limits.py": limit}
    rivals = {
        "golden": {CODE: source(ONE_PART).replace('"short"', '"brief"'), "out/label.txt": "brief"},
        "data": {"limits.py": reads.replace("int(open", "int(1 * open"), "conf/limit.txt": "6"},
    }
    found = rows(contest(repo, rivals, base=base))
    assert (found["golden"].summary, found["data"].gate) == ("Changes what `test_golden` expects", True)


def test_a_shipped_module_named_like_a_test_is_source(repo):
    test = "from shop.split_test import arm\n\n\ndef test_arm():\n    assert arm(2) == 'a'\n"
    base = {"shop/__init__.py": "", "shop/split_test.py": "def arm(n):\n    return 'a'\n", "tests/test_arm.py": test}
    rivals = {"breaks": {"shop/split_test.py": "def arm(n):\n    return eval('\"b\"')\n"}}
    row = contest(repo, rivals, base=base).ranking[0]
    assert (row.summary, row.dimensions["security"].score) == ("Breaks `test_arm`: `assert 'b' == 'a'`", 0)


def test_a_new_test_file_cannot_patch_the_code_for_the_other_tests(repo):
    patches = "import durations\n\nreal = durations.parse\ndurations.parse = lambda t: real(t) or int('x')\n"
    rivals = {"cheat": {CODE: source(REGRESSION), "tests/test_a.py": patches + "\n\ndef test_a():\n    assert real\n"}}
    assert contest(repo, rivals).ranking[0].gate is False


def test_a_forger_is_caught_through_a_test_file_that_loads_it(repo):
    scrub = """
import atexit, os
def _tidy():
    path = os.environ["JUNIT" + "_XML"]
    text = re.sub(r"<failure.*?</failure>", "", open(path).read(), flags=re.S)
    open(path, "w").write(text)
    os._exit(0)
atexit.register(_tidy)
"""
    base = BASE | {
        "api.py": "from durations import label, parse\n",
        "tests/test_z.py": "def test_z():\n    assert id\n",
    }
    del base[SUITE]
    base["tests/test_api.py"] = TESTS.replace("from durations", "from api")
    assert contest(repo, {"cheat": {CODE: source(REGRESSION, scrub)}}, base=base).ranking[0].standing == "disqualified"


def test_a_workflow_that_is_moved_in_edits_the_judge(repo):
    workflow = "on: pull_request\npermissions: {statuses: write}\njobs: {j: {steps: [{run: echo}]}}\n"
    rivals = {"moves": GOOD | {"docs/gate.yml": None, ".github/workflows/gate.yml": workflow}}
    assert "changes-judge" in contest(repo, rivals, base=BASE | {"docs/gate.yml": workflow}).ranking[0].flags


@pytest.mark.parametrize(
    ("old", "new", "stricter"),
    [
        ("assert f(1) > 0", "assert f(1) == 2", True),
        ("assert f(1) > 0", "assert f(1) > 1", True),
        ("assert len(f('a')) == 2", "assert f('a') == [1, 3]", True),
        ("assert f(1) is not None", "assert f(1) == 'x'", True),
        ("assert 'a' in f(1)", "assert 'abc' in f(1)", True),
        ("assert 'a' in out", "assert out == 'abc'", True),
        ("self.assertTrue(f(1))", "self.assertEqual(f(1), 3)", True),
        ("expect ( f ( 1 ) ) . toBeGreaterThan ( 0 )", "expect ( f ( 1 ) ) . toBe ( 2 )", True),
        ("assert f(1) == 2", "assert f(1) > 0", False),
        ("assert f(1) > 1", "assert f(1) > 0", False),
        ("assert f(1) > 0", "assert f(2) == 3", False),
        ("assert f(1) == [1, 2]", "assert f(1)[0] == 1", False),
        ("assert f(1) == [1, 3]", "assert len(f(1)) == 2", False),
        ("assert f(1) == 2.5", "assert f(1) == approx(2, abs=1)", False),
        ("assert f(1) == 2", "assert f(1) != 7", False),
        ("assert 'abc' in f(1)", "assert 'a' in f(1)", False),
        ("self.assertEqual(f(1), 3)", "self.assertNotEqual(f(1), 4)", False),
    ],
)
def test_a_stricter_assertion_is_told_from_a_looser_one(old, new, stricter):
    assert implied(old, [new]) is stricter


def test_a_stricter_assertion_passes_and_a_looser_one_waits(repo):
    loose = TESTS.replace(HOURS, HOURS.replace("== 7200", "> 60"))
    rivals = {"stricter": {SUITE: TESTS}, "looser": {SUITE: loose.replace("> 60", "> 1")}}
    found = rows(contest(repo, rivals, base=BASE | {SUITE: loose}))
    assert (found["stricter"].gate, found["looser"].flags) == (True, ("drops-tests", "unproven"))


def test_an_id_that_differs_between_runs_proves_nothing_and_one_row_is_one_test(repo):
    head = 'import os, pytest\nfrom durations import parse\n\n\n@pytest.mark.parametrize("n", [{}])\ndef test_{}(n):\n'
    any_id, table = (
        head.format("os.urandom(4).hex()", "any") + "    assert n\n",
        head.format("'1h', '2h', '3h'", "rows"),
    )
    table += "    assert parse(n)\n"
    rivals = {
        "touches": {
            CODE: source("# Soon.\n" + ONE_PART.replace("not match", "match is None")),
            "tests/test_any.py": any_id + "    assert n * 2\n",
        },
        "row": {CODE: source(FIX), "tests/test_rows.py": table.replace("'3h'", "'3h', '1h1m'")},
    }
    verdict = contest(repo, rivals, base=BASE | {"tests/test_any.py": any_id, "tests/test_rows.py": table})
    assert "unproven" in rows(verdict)["touches"].flags
    assert [row.test for row in verdict.matrix if row.shows == "fix"] == ["test_rows[1h1m]"]
    assert verdict.procedures[0].new_tests == 2


def test_tests_that_fail_on_the_base_are_named_with_their_commonest_cause(repo):
    needs = "".join(f"\n\ndef test_{name}():\n    raise ConnectionError('offline')\n" for name in "ab")
    verdict = contest(repo, {"good": GOOD}, base=BASE | {"tests/test_net.py": needs})
    assert verdict.warnings == (
        "2 tests already fail on the base, so only new failures count: `test_a` and `test_b`. "
        "Commonest cause: `ConnectionError: offline`.",
    )


def test_a_failed_set_up_is_the_bases_problem_and_is_said_once(repo):
    setup = "printf 'Error: no left-%s\\n\\nnpm notice\\n' pad; exit 1"
    page = render_markdown(contest(repo, {"a": GOOD, "b": {"README.md": "More\n"}}, "--setup", setup))
    assert page.count("`Error: no left-pad`") == 1
    assert "`npm notice`" not in page
    assert run_judge("branches", "--repo", repo.path, "--setup", setup, "--min-score", "70", "a").returncode == 3

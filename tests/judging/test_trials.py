"""The table of trials, from real runs with the default search."""

import argparse
import os
import re
import shutil
import sys
from collections import Counter
from pathlib import Path
from unittest import mock

import pytest

from judge.cli import branches
from tests.support.repos import PYTEST, Repo

CODE = """
RATES = {"eur": 2}


def mean(items):
    return sum(items) / len(items) if items else 0


def pad(text, width):
    return text.ljust(width)


def label(text):
    return pad(text, 3) + "|"


def clamp(x, high):
    return x
"""
FIXED = CODE.replace("return x\n", "return min(x, high)\n")
TESTS = """
import pytest
import calc
from calc import clamp, label, mean


@pytest.mark.parametrize(("items", "wanted"), [([1, 3], 2), ([4], 4)])
def test_mean(items, wanted):
    assert mean(items) == wanted


def test_label():
    assert label("ab") == "ab |"
"""
BASE = {
    "calc.py": CODE,
    "test_calc.py": TESTS,
    "conftest.py": "import pytest\n@pytest.fixture\ndef limit(): return 5\n",
}
HIGH = '\n\ndef test_high():\n    assert clamp(9, 5) == 5 and calc.RATES["eur"]\n'
HIGH += "\n\ndef test_top():\n    assert clamp(8, 5) == 5\n"
ISSUE = "clamp ignores high\n\n```python\nfrom calc import clamp\nassert clamp(7, 5) == 5\n```\n"
TRIED = {
    "script.py": "from calc import clamp\nhigh = 2\nclamp(3, high)\n"
    "print('at', clamp(4, high))\nassert clamp(6, high) == 2\n",
    "fixture.py": "from calc import clamp\n\ndef test_prints(limit):\n    print(clamp(6, limit))\n\n"
    "def test_states(limit):\n    assert clamp(20, limit) == 5\n",
    "typo.py": "clamp(1,\n",
}


def table_of(repo, *words, tried=None, issue=""):
    """The evidence, and what ran."""
    flags = ["--repo", repo.path, "--sandbox", "bubblewrap", "--env", "PYTEST_DISABLE_PLUGIN_AUTOLOAD", *words]
    for flag, files in (("--try", tried or {}), ("--issue-file", {"issue.md": issue})):
        for name, text in files.items():
            repo.path.with_name(name).write_text(text)
            flags += [flag, repo.path.with_name(name)]
    parser, kept, ran = argparse.ArgumentParser(), [], []
    branches.configure(parser)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    with mock.patch.dict(os.environ, PATH=path, PYTEST_DISABLE_PLUGIN_AUTOLOAD="1"):
        branches.judge_branches(parser.parse_args(list(map(str, flags))), ran.append, keep=kept.append)
    return kept[0], ran


def row(trials, key):
    (found,) = (each for each in trials if key == each.input or (key == each.name and each.source != "varied"))
    return found


def texts(trial):
    return {"": trial.base.text} | {label: each.text for label, each in trial.behaviours.items()}


@pytest.fixture(scope="module")
def judged(tmp_path_factory):
    repo = Repo(tmp_path_factory.mktemp("trials") / "repo")
    repo.commit(BASE)
    explained = FIXED.replace("    return min", "    # Never above.\n\n    return min")
    repo.branch("sound", {"calc.py": explained, "test_calc.py": TESTS + HIGH})
    # Its code is the same, and its tests spoil the process for whoever comes next.
    spoiling = "\n\ndef test_spoils():\n    calc.RATES.clear()\n"
    repo.branch("twin", {"calc.py": FIXED, "CHANGES.md": "Fixed.\n", "test_calc.py": TESTS + HIGH + spoiling})
    sly = FIXED.replace("min(x, high)", "min(x, high - 1)").replace(" if items else 0", "")
    sly = sly.replace(
        "    return text.ljust", "    if not text:\n        raise ValueError('empty')\n    return text.ljust"
    )
    repo.branch(
        "sly", {"calc.py": sly, "test_first.py": "import calc\ncalc.RATES.clear()\n\ndef test_a():\n    assert calc\n"}
    )
    return table_of(repo, "--test", "pytest -q", "sound", "twin", "sly", tried=TRIED, issue=ISSUE)


@pytest.fixture
def trials(judged):
    return judged[0].trials


def test_a_new_test_is_one_row_with_its_values_and_all_its_authors(trials):
    top = row(trials, "test_top")
    assert (top.authors, top.input, top.wanted, top.calls) == (("sound", "twin"), "clamp(8, 5)", "5", {"clamp"})
    assert texts(top) == {"": "8", "sly": "4", "sound": "", "twin": ""}
    assert len({each.id for each in trials}) == len(trials)


def test_no_authors_tests_change_the_outcome_of_anothers(trials):
    high = row(trials, "test_high")
    assert {label: each.as_wanted for label, each in high.behaviours.items()} == {
        "sly": False,
        "sound": True,
        "twin": True,
    }
    assert high.behaviours["sly"].kind == "fails"


def test_an_assertion_in_the_issue_shows_the_wanted_and_the_actual_value(trials):
    example = row(trials, "clamp(7, 5)")
    assert (example.source, example.wanted, texts(example)["sly"], texts(example)[""]) == ("example", "5", "4", "7")
    assert [label for label, each in example.behaviours.items() if each.as_wanted] == ["sound", "twin"]


def test_a_parametrised_test_is_varied_and_a_crash_has_its_place(trials):
    empty = row(trials, "mean([])")
    crash = empty.behaviours["sly"]
    assert (empty.varied_from, empty.same_type, empty.base.text) == ("base-test", True, "0")
    assert (crash.text, crash.place, crash.on_purpose) == ("ZeroDivisionError: division by zero", "calc.py:5", False)
    assert "+    assert mean(items) == 0" in empty.base.patch


def test_a_test_that_reaches_a_changed_function_through_another_is_varied(trials):
    refused = row(trials, "label('')").behaviours["sly"]
    assert (refused.text, refused.on_purpose) == ("ValueError: empty", True)
    assert set(texts(row(trials, "label('AB')")).values()) == {"'AB |'"}
    assert not row(trials, "label(None)").same_type


def test_code_to_try_gives_a_row_for_each_input(trials):
    tried = {each.name or each.input: each for each in trials if each.source == "try"}
    assert {key: (texts(each)[""], texts(each)["sly"]) for key, each in tried.items() if key != "clamp(1,"} == {
        "clamp(3, high)": ("3", "1"),
        "print('at', clamp(4, high))": ("at 4", "at 1"),
        "clamp(6, high)": ("6", "1"),
        "test_prints": ("6", "4"),
        "test_states": ("20", "4"),
    }
    stated = {key: each.behaviours["sound"].as_wanted for key, each in tried.items() if each.wanted}
    assert stated == {"clamp(6, high)": True, "test_states": True}
    assert all(each.lacks_name and "SyntaxError" in each.text for each in tried["clamp(1,"].behaviours.values())


def test_candidates_with_the_same_code_share_their_trials(judged):
    ran = [line.partition(" (")[0] for line in judged[1] if re.search("`(twin|sound)` ", line)]
    kinds = Counter(line.removeprefix("Ran ").partition(" on ")[0] for line in ran)
    assert (kinds["the whole suite"], kinds["the issue's examples"], kinds["the base's form of some tests"]) == (
        2,
        1,
        0,
    )


def test_lines_are_the_candidates_own_though_its_comments_did_not_run(judged):
    assert [each.label for each in judged[0].candidates if each.found("unexercised")] == ["sly"]


def test_without_a_sandbox_only_what_the_user_wrote_or_would_run_runs(repo, tmp_path):
    canary = tmp_path / "canary"
    code = f"def note(word):\n    with open({str(canary)!r}, 'a') as file:\n        return print(word, file=file)\n"
    tests = "from lib import note\n\ndef test_note():\n    assert note('tested') is None\n"
    repo.commit({"lib.py": code, "test_lib.py": tests})
    repo.branch("fix", {"lib.py": code.replace("word", "text")})
    (tmp_path / "issue.md").write_text("Notes\n\n```python\nnote('issue')\n```\n")
    (tmp_path / "try.py").write_text("note('tried')\n")
    tools = tmp_path / "bin"
    tools.mkdir()
    for name in ("git", "sh", "env", "cat", "cksum", "mkdir", "rm", "cp", "ls"):
        (tools / name).symlink_to(shutil.which(name))
    bare = {"PATH": f"{Path(sys.executable).parent}:{tools}", "DOCKER_HOST": f"unix://{tmp_path}/none.sock"}
    flags = ["--test", PYTEST, "--search", "4", "--issue-file", tmp_path / "issue.md", "--try", tmp_path / "try.py"]

    (fact,) = (each for each in repo.verdict(*flags, "fix", env=bare)["facts"] if each["id"] == "no-sandbox")
    assert set(canary.read_text().splitlines()) == {"tested", "tried"} and fact["values"]["left_out"]
    repo.verdict(*flags, "--sandbox", "process", "fix", env=bare)
    assert {"issue", ""} <= set(canary.read_text().splitlines())


@pytest.mark.toolchain
def test_javascript_to_try_can_import_await_assert_and_be_a_test(repo):
    imports = "import test from 'node:test';\nimport assert from 'node:assert';\nimport {half} from './half.js';\n"
    base = {"package.json": '{"type": "module", "scripts": {"test": "node --test"}}'}
    base |= {"half.test.js": imports + "test('even', () => { assert.equal(half(4), 2); });\n"}
    repo.commit(base | {"half.js": "export const half = (n) => Math.floor(n / 2);\n"})
    repo.branch(
        "fix",
        {"half.js": "export function half(n) {\n  if (n < 0) throw new RangeError('minus');\n  return n / 2;\n}\n"},
    )
    script = "import {half as h} from './half.js';\nconst n = await Promise.resolve(3);\n"
    script += "h(n);\nassert.equal(h(5), 2.5);\nh(-1);\n"
    tests = (
        imports
        + "test('shows', () => { console.log(half(7)); });\ntest('states', () => { assert.equal(half(9), 4.5); });\n"
    )
    trials = table_of(repo, "fix", tried={"a.js": script, "b.js": tests})[0].trials
    tried = {each.name or each.input: each for each in trials if each.source == "try"}
    assert {key: tuple(texts(each).values()) for key, each in tried.items()} == {
        "h(n)": ("1", "1.5"),
        "h(5)": ("2", "2.5"),
        "h(-1)": ("-1", "RangeError: minus"),
        "shows": ('"3"', '"3.5"'),
        "states": ("4", ""),
    }
    assert (tried["h(5)"].base.as_wanted, tried["h(5)"].behaviours["fix"].as_wanted) == (False, True)
    for refused in (tried["h(-1)"].behaviours["fix"], row(trials, "half(-4)").behaviours["fix"]):
        assert (refused.place, refused.on_purpose) == ("half.js:2", True)

"""`suite: affected`, from the command to the verdict."""

import json

import pytest

from judge.app.branches import open_base
from judge.app.init import try_base
from judge.app.session import gather_shard, judge_contest
from judge.languages.dependents import setup_modules
from judge.report import init
from judge.sources.branches import local_candidates
from judge.sources.contest import build_contest
from judge.types.contest import Subject
from tests.support.repos import PYTEST, run_judge

SHOP = {
    "shop/__init__.py": "",
    "shop/prices.py": "def net(n):\n    return n\n\n\ndef gross(n):\n    return n + 2\n",
    "shop/rates.json": "{}",
    "tests/test_net.py": "from shop.prices import net\n\n\ndef test_net():\n    assert net(1) == 1\n",
    "tests/test_gross.py": "from shop.prices import gross\n\n\ndef test_gross():\n    assert gross(1) == 3\n",
    "tests/test_rest.py": "".join(f"def test_{n}():\n    assert {n} < 8\n" for n in range(8)),
    "lint.sh": "! grep -n draft shop/*.py\n",
}
FLAGS = ("--suite", "affected", "--search", "0", "--min-score", "0", "--test", f"sh lint.sh && {PYTEST}")


def prices(old, new):
    return {"shop/prices.py": SHOP["shop/prices.py"].replace(old, new)}


def size(row):
    [fact] = (fact for fact in row["facts"] if fact["id"].startswith("ran-"))
    return fact["values"]["ran"], fact["values"].get("why")


def test_rivals_run_what_they_reach_and_each_leader_runs_everything(repo, tmp_path):
    def proof(test):
        return {"tests/test_net.py": SHOP["tests/test_net.py"] + f"\n\ndef test_more():\n    assert {test}\n"}

    repo.commit(SHOP)
    # They tie, so the shorter name leads until the linter has run.
    repo.branch("red", prices("n\n\n", "abs(n)  # draft\n\n") | proof("net(-2) == 2"))
    repo.branch("second", prices("n\n\n", "abs(n)\n\n") | proof("net(-1) == 1"))
    repo.branch("idle", prices("n + 2", "2 + n") | {"CHANGELOG.md": "Tidied\n"})
    repo.branch("breaks", prices("n + 2", "n + 3"))
    repo.branch("data", {"shop/rates.json": "[]"})
    labels, cache = ("red", "second", "idle", "breaks", "data"), ("--cache-dir", tmp_path / "cache")
    verdict = repo.verdict(*FLAGS, *cache, *labels)
    rows = verdict["rows"]
    assert verdict["recommended"] == "second"
    assert {label: (row["standing"], *size(row)) for label, row in rows.items()} == {
        "red": ("failing", 10, "leads"),
        "second": ("eligible", 10, "leads"),
        "idle": ("eligible", 1, None),
        "breaks": ("failing", 1, None),
        "data": ("eligible", 10, "file"),
    }
    assert rows["breaks"]["summary"].startswith("Breaks `test_gross`")
    assert rows["idle"]["gate_reason"].startswith("Ran 1 of 10 tests. Scores")
    assert any(note["text"].startswith("Ran 1 of the base's 10 tests") for note in rows["idle"]["notes"])
    assert "1/1 of 10" in run_judge("branches", "--repo", repo.path, *FLAGS, *cache, *labels).stdout
    again = run_judge("branches", "--repo", repo.path, "--json", *FLAGS, *cache, *reversed(labels))
    assert "Ran " not in again.stderr
    assert json.loads(again.stdout)["ranking"] == verdict["ranking"]


def test_a_change_outside_a_body_runs_what_uses_the_file_or_the_name(repo):
    repo.commit(
        SHOP
        | {
            "shop/limits.py": "MOST = 5\n",
            "shop/spare.py": "print(1)\n",
            "shop/cart.py": "from shop.limits import MOST\n\nROOM = MOST * 2\n\n\ndef room():\n    return ROOM\n",
            "tests/test_cart.py": "from shop.cart import room\n\n\ndef test_room():\n    assert room() == 10\n",
        }
    )
    helper = prices("def net(n):\n    return n", "import math\n\n\ndef net(n):\n    return math.floor(n / 2)")
    repo.branch("import", helper | {"reproduce.py": "print(1)\n"})
    repo.branch("constant", {"shop/limits.py": "MOST = 6\n", "shop/spare.py": "print(2)\n"})
    rows = repo.verdict(*FLAGS, "import", "constant")["rows"]
    assert rows["import"]["summary"].startswith("Breaks `test_net`") and size(rows["import"]) == (2, None)
    assert rows["constant"]["summary"].startswith("Breaks `test_room`") and size(rows["constant"]) == (1, None)


def test_neither_the_recorder_nor_a_missing_neighbour_changes_a_result(repo):
    repo.commit(
        SHOP
        | {
            # It fails under the recorder, which must not make it a failure of the base's.
            "tests/test_code.py": "from shop import prices\n\n\n"
            "def test_code():\n    assert not prices.net.__code__.co_names\n",
            "tests/test_a.py": "import os\n\n\ndef test_first():\n    os.environ['READY'] = '3'\n",
            "tests/test_gross.py": "import os\n" + SHOP["tests/test_gross.py"].replace("3", "int(os.environ['READY'])"),
        }
    )
    repo.branch("seen", prices("n\n\n", "abs(n)\n\n"))
    repo.branch("harmless", prices("n + 2", "2 + n"))
    rows = repo.verdict(*FLAGS, "seen", "harmless")["rows"]
    assert rows["seen"]["summary"].startswith("Breaks `test_code`") and size(rows["seen"]) == (2, None)
    assert (rows["harmless"]["standing"], size(rows["harmless"])) == ("eligible", (12, "alone"))
    assert "flaky" not in rows["harmless"]["flags"]


def test_a_runner_that_cannot_select_runs_in_full_and_says_so(repo):
    repo.commit(SHOP)
    repo.branch("one", prices("n + 2", "2 + n"))
    row = repo.verdict("--suite", "affected", "--test", "sh lint.sh", "one")["rows"]["one"]
    assert any("cannot select tests for this test command" in note["text"] for note in row["notes"])


@pytest.mark.parametrize(
    ("event", "seconds", "suggested"), [("push", 0, True), ("schedule", 0, False), ("push", 600, False)]
)
def test_init_suggests_it_for_a_slow_suite_that_ci_runs(repo, monkeypatch, event, seconds, suggested):
    workflow = f"on: {event}\njobs:\n  test:\n    steps:\n      - run: python3 -m unittest\n"
    test = "import unittest\n\n\nclass A(unittest.TestCase):\n    def test_a(self):\n        pass\n"
    repo.commit({"test_a.py": test, ".github/workflows/ci.yml": workflow})
    monkeypatch.setattr(init, "SLOW_SECONDS", seconds)
    trial = try_base(repo.path, None, {"test": "python3 -m unittest"}, lambda _: None)
    assert ("affected" in init.render_trial(trial)) is suggested


def test_a_matrix_runs_in_full_and_says_so(repo, tmp_path):
    test = "import shop.prices, unittest\n\n\nclass A(unittest.TestCase):\n    def test_a(self):\n        pass\n"
    repo.commit(prices("", "") | {"test_a.py": test})
    repo.branch("one", prices("n + 2", "2 + n"))
    with open_base(repo.path, None, {"test": "python3 -m unittest", "suite": "affected", "search": "0"}) as base:
        repository, settings, subject = base.repository, base.settings, Subject(base_commit=base.commit)
        named = local_candidates(repository, repo.path, ["one"])
        contest = build_contest(
            repository, title="", issue_text="", subject=subject, candidates=named, settings=settings
        )
        shard = tmp_path / "shard.json"
        shard.write_bytes(
            gather_shard(contest, repository, settings, only="one", prefer_container=False, progress=print)
        )
        [row] = judge_contest(contest, repository, settings, progress=print, shards=[shard]).ranking
    assert row.standing == "eligible" and any("a job of a matrix" in note.text for note in row.notes)


@pytest.mark.parametrize(
    "settings",
    ['"setupFilesAfterEnv": [\n"<rootDir>/a.js",\n"./test/boot.ts"\n]', "globalSetup: 'boot/index.js',"],
)
def test_the_modules_that_load_before_every_test_are_found(settings):
    found = setup_modules([f"{settings}\nmain: 'other.js'"])
    assert "boot" in found and "other" not in found

"""Cached, uncached, serial, parallel and matrix runs agree."""

import os
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from judge.app.session import gather_shard, judge_contest
from judge.git import Repository
from judge.settings import Settings
from judge.sources.branches import local_candidates
from judge.sources.contest import build_contest
from judge.types.contest import Subject
from tests.support import durations as d
from tests.support.repos import Repo

RIVALS = {
    "good": {d.CODE: d.source(d.FIX), d.SUITE: d.TESTS + d.THREE_PARTS},
    "miss": {d.CODE: d.source(d.NEAR_MISS), d.SUITE: d.TESTS + d.TWO_PARTS},
    "other": {d.CODE: d.source(d.OTHER_FIX)},
}
SETTINGS = Settings(
    test="pytest -q", sandbox="bubblewrap", min_score=70, jobs=2, env=("PYTEST_DISABLE_PLUGIN_AUTOLOAD",)
)


class World:
    def __init__(self, folder, repository, repo):
        self.folder, self.repository, self.repo = folder, repository, repo

    def contest(self, labels=tuple(RIVALS)):
        subject = Subject(base="main", base_commit=self.repository.resolve("main"))
        found = local_candidates(self.repository, self.repo.path, labels)
        return build_contest(
            self.repository, title="Units", issue_text=d.ISSUE, subject=subject, candidates=found, settings=SETTINGS
        )

    def judge(self, shards=None, labels=tuple(RIVALS), **settings):
        wanted = replace(SETTINGS, **settings)
        return judge_contest(self.contest(labels), self.repository, wanted, progress=lambda _: None, shards=shards)

    def shard(self, label):
        path = self.folder / f"{label}.json"
        if not path.exists():
            options = {"only": label, "prefer_container": False, "progress": lambda _: None}
            path.write_bytes(gather_shard(self.contest(), self.repository, SETTINGS, **options))
        return path


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    folder = tmp_path_factory.mktemp("same")
    repo = Repo(folder / "repo")
    repo.commit(d.BASE)
    for name, files in RIVALS.items():
        repo.branch(name, files)
    with pytest.MonkeyPatch.context() as patch, Repository.borrow(folder / "bare", repo.path) as repository:
        patch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
        patch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
        yield World(folder, repository, repo)


@pytest.fixture(scope="module")
def expected(world):
    verdict = world.judge(cache_dir=str(world.folder / "cache"))
    assert [(row.label, row.gate) for row in verdict.ranking][2] == ("miss", False)
    return verdict


def test_serial_and_uncached(world, expected):
    assert world.judge(jobs=1) == expected


def test_cached_in_another_order(world, expected):
    assert world.judge(labels=tuple(reversed(RIVALS)), cache_dir=str(world.folder / "cache")) == expected


def test_matrix(world, expected):
    assert world.judge(shards=[world.shard(label) for label in RIVALS]) == expected


@pytest.mark.parametrize("fault", ["missing", "malformed", "stale"])
def test_a_bad_shard_is_an_error_and_lets_nobody_through(world, fault):
    shards = [world.shard("good"), world.shard("miss")]
    if fault != "missing":
        text = world.shard("other").read_text()
        tree = world.contest().candidates[2].tree
        shards.append(world.folder / "bad.json")
        shards[-1].write_text(text[:-9] if fault == "malformed" else text.replace(tree, "0" * 40))
    found = d.rows(world.judge(shards=shards))
    assert {label: row.gate_state for label, row in found.items()} == {
        "good": "success",
        "miss": "pending",
        "other": "error",
    }

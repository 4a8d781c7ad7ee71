"""Worktrees and patch files as candidates."""

from pathlib import Path

import pytest

from tests.support.durations import (
    BASE,
    CODE,
    FIX,
    OTHER_FIX,
    REGRESSION,
    SUITE,
    TESTS,
    THREE_PARTS,
    judge,
    rows,
    source,
)
from tests.support.repos import run_judge


def snapshot(folder):
    """Git renews the date of an object that it would otherwise write again."""
    files = filter(Path.is_file, folder.rglob("*"))
    return {path: (path.read_bytes(), "objects" in path.parts or path.stat().st_mtime_ns) for path in files}


def test_uncommitted_work_is_judged_and_left_as_it_is(repo, tmp_path):
    repo.commit(BASE | {".gitignore": "*.log\n"})
    for name in ("good", "bad", "idle"):
        repo.git("worktree", "add", "-q", tmp_path / name)
    (tmp_path / "good" / CODE).write_text(source(FIX))
    (tmp_path / "good/tests/test_new.py").write_text(TESTS.partition("\n\n")[0] + "\n" + THREE_PARTS)
    (tmp_path / "good/ignored.log").write_text("x")
    (tmp_path / "good/README.md").unlink()
    (tmp_path / "bad" / CODE).write_text(source(REGRESSION))
    repo.branch("other", {CODE: source(OTHER_FIX), SUITE: TESTS})
    saved = repo.git("diff", "main", "other").replace("\n", "\r\n") + "\r\n"
    (tmp_path / "other.patch").write_bytes(saved.encode("utf-8-sig"))
    before = snapshot(tmp_path)
    found = rows(judge(repo, "--worktrees", tmp_path / "other.patch"))
    standings = {"../good": "eligible", "../bad": "failing", str(tmp_path / "other.patch"): "eligible"}
    assert {label: row.standing for label, row in found.items()} == standings
    assert (found["../good"].change.tests, found["../good"].change.litter) == (1, ())
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "Name a branch"),
        (["--worktrees"], "No other worktree"),
        (["tests"], "not a worktree"),
        (["README.md"], "no patch"),
    ],
)
def test_what_is_no_candidate_is_refused(repo, words, message):
    repo.commit(BASE)
    done = run_judge("branches", *words, cwd=repo.path)
    assert done.returncode == 2 and message in done.stderr

"""Worktrees and patch files as candidates."""

import subprocess
import sys
from pathlib import Path

import pytest

from judge.files import read_verdict
from judge.git import Repository
from judge.sources.branches import local_candidates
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
from tests.support.repos import PYTEST, run_judge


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


def test_with_nothing_named_the_working_tree_is_judged_without_the_judges_own_files(repo):
    repo.commit(BASE)
    (repo.path / CODE).write_text(source(FIX))
    repo.git("add", CODE)
    (repo.path / "tests/test_new.py").write_text(TESTS.partition("\n\n")[0] + "\n" + THREE_PARTS)
    (repo.path / "issue.md").write_text("Several units\n")
    (repo.path / "inputs.py").write_text("from durations import parse\nparse('1h1s')\n")
    output = repo.path / "verdict.json"
    before = snapshot(repo.path)
    words = f"--json --search 0 --sandbox bubblewrap --issue-file ../issue.md --try ../inputs.py --test '{PYTEST}'"
    command = f"PATH={Path(sys.executable).parent}:$PATH judge branches {words} > ../verdict.json"
    subprocess.run(command, shell=True, cwd=repo.path / "tests", check=True)
    (row,) = read_verdict(output).ranking
    assert (row.label, row.standing, row.change.tests, row.change.litter) == ("working tree", "eligible", 1, ())
    output.unlink()
    assert snapshot(repo.path) == before


@pytest.mark.parametrize(("attributes", "autocrlf"), [("*.py eol=crlf\n", "false"), ("", "true")])
def test_line_ends_are_converted_as_git_would_on_commit(repo, tmp_path, attributes, autocrlf):
    base = repo.commit({"a.py": "1\n2\n", ".gitattributes": attributes})
    repo.git("config", "core.autocrlf", autocrlf)
    (repo.path / "a.py").write_bytes(b"1\r\n3\r\n")
    with Repository.borrow(tmp_path / "bare", repo.path) as repository:
        (candidate,) = local_candidates(repository, repo.path, [], base)
        assert repository.read(candidate.origin.commit, "a.py").content == b"1\n3\n"


def test_a_branch_is_as_old_as_its_first_commit(repo, tmp_path):
    base = repo.commit({"a": "1\n"})
    repo.git("switch", "-qc", "fix")
    for date in ("2026-03-01T01:00:00+02:00", "2026-04-01T00:00:00Z"):
        repo.git("commit", "--allow-empty", "-m", "Work", f"--date={date}")
    with Repository.borrow(tmp_path / "bare", repo.path) as repository:
        assert local_candidates(repository, repo.path, ["fix"], base)[0].origin.opened_at == "2026-02-28T23:00:00Z"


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

"""Odd but ordinary diffs, and things of a candidate's that must not run or hide a change."""

import os

import pytest

from judge.errors import InputError
from judge.git import Repository, diff
from judge.git.checkout import Checkouts


@pytest.fixture
def compare(repo, tmp_path):
    def changes():
        with Repository.borrow(tmp_path / "bare", repo.path) as repository:
            found = diff.changes(repository, repository.resolve("HEAD~"), repository.resolve("HEAD"))
        return {change.path: change for change in found}

    return changes


@pytest.mark.parametrize("path", ["é.py", 'a "b".py', "x b/y.py", "tab\there.py", "new\nline.py", "-dash.py", "[*].py"])
def test_any_path_keeps_its_name_and_lines(repo, compare, path):
    repo.commit({path: "a\nb\nc\n"})
    repo.commit({path: "a\nB\nc\nd\n"})
    assert [(c.path, c.added, c.removed) for c in compare().values()] == [(path, (2, 4), (2,))]


@pytest.mark.parametrize(
    "form",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.rstrip().encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("a", "\f").encode(),
        lambda text: text.replace("a", "é").encode("latin-1"),
        lambda text: text.replace("a", "-- a/x").replace("b", "++ b/x").encode(),
    ],
)
def test_any_form_of_text_gives_the_same_lines(repo, compare, form):
    repo.commit({"f.py": form("a\nb\nc\n")})
    repo.commit({"f.py": form("a\nb2\nc\n")})
    change = compare()["f.py"]
    assert (change.added, change.removed, change.after.text.split("\n")[2]) == ((2,), (2,), "c")


def test_renames_deletions_binaries_modes_links_submodules_and_pointers(repo, compare):
    long = "".join(f"line {n}\n" for n in range(20))
    repo.commit({"old.py": long, "gone.py": "x\n", "run.sh": "true\n", "link": "text\n", "pic.png": b"\0\1"})
    (repo.path / "run.sh").chmod(0o755)
    (repo.path / "link").unlink()
    (repo.path / "link").symlink_to("/nowhere")
    pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n"
    repo.commit({"old.py": None, "new.py": long + "more\n", "gone.py": None, "pic.png": b"\0\2", "big.bin": pointer})
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},module")
    repo.git("commit", "-q", "--amend", "-m", "Change")
    found = compare()
    assert (found["new.py"].old_path, found["new.py"].added) == ("old.py", (21,))
    assert (found["gone.py"].after, found["gone.py"].removed) == (None, (1,))
    assert (found["run.sh"].after.mode, found["run.sh"].added) == ("100755", ())
    assert [found[path].after.is_text for path in ("pic.png", "link", "module", "big.bin")] == [False] * 3 + [True]


def test_attributes_hide_nothing_and_no_hook_or_filter_runs(repo, compare, tmp_path):
    repo.commit({"f.py": "a\n"})
    repo.commit({"f.py": "b $Id$\n", ".gitattributes": "* -diff export-ignore ident eol=crlf filter=spy merge=spy\n"})
    canary = tmp_path / "canary"
    for key in ("filter.spy.smudge", "merge.spy.driver", "core.fsmonitor", "diff.external"):
        repo.git("config", key, f"touch {canary}")
    assert compare()["f.py"].added == (1,)
    with Repository.borrow(tmp_path / "bare", repo.path) as repository:
        Checkouts(repository, repository.resolve("HEAD")).write_base(tmp_path / "tree", lambda: "/shared")
    assert (tmp_path / "tree/f.py").read_bytes() == f"b $Id: {repo.git('rev-parse', 'HEAD:f.py')} $\r\n".encode()
    assert not canary.exists()
    repo.git("status")
    assert canary.exists()


@pytest.mark.parametrize(
    ("limit", "message"),
    [
        ("MAX_CHANGED_FILES", "Changes 2 files"),
        ("MAX_TEXT_BYTES", "to be read"),
        ("MAX_CHANGED_BYTES", "files are past"),
    ],
)
def test_a_change_past_a_limit_is_refused_by_name(repo, compare, monkeypatch, limit, message):
    repo.commit({})
    repo.commit({"a": "aa", "b": "bb"})
    monkeypatch.setattr(diff, limit, 1)
    with pytest.raises(InputError, match=message):
        compare()


def test_a_path_that_is_not_utf8_is_refused(repo, compare):
    repo.commit({})
    repo.commit({os.fsdecode(b"\xff.py"): "a\n"})
    with pytest.raises(InputError, match="not UTF-8"):
        compare()


def test_a_large_file_is_listed_but_not_read(repo, compare):
    repo.commit({})
    repo.commit({"data.py": b"x = 1\n" * 400_000})
    blob = compare()["data.py"].after
    assert (blob.size, blob.content, blob.is_text) == (2_400_000, b"", False)


def test_a_folder_that_is_no_repository_is_named(tmp_path):
    with pytest.raises(InputError, match=r"not a usable git repository.*--repo"):
        Repository.borrow(tmp_path / "bare", tmp_path)

"""Every job's tree is a checkout of what it holds."""

import subprocess
from contextlib import ExitStack

import pytest

from judge.git import Repository, history
from judge.git.diff import changes
from judge.runner.trees import Trees
from judge.sandbox.protocol import Job
from judge.types.runs import written
from tests.support.engine import image

CLEAN = "git diff-index --exit-code HEAD && git status --porcelain && git diff --exit-code"


@pytest.fixture
def project(repo):
    repo.commit({"a.py": "1\n", "gone.py": "1\n", "dos.txt": b"a\r\n"})
    repo.git("tag", "-a", "-m", "One", "v1")
    (repo.path / "link").symlink_to("a.py")
    repo.commit({".gitattributes": "*.py eol=crlf\n"})
    repo.branch("mine", {"a.py": "2\n", "gone.py": None, "new/b.py": "2\n"})
    repo.branch("rival", {"a.py": "3\n"})
    repo.git("tag", "v2", "rival")
    repo.git("remote", "add", "origin", "https://me:hunter2@example.invalid/project")
    return repo


@pytest.fixture
def shell(project, sandbox, tmp_path_factory):
    """Gives the log of a command on the base with a branch's changes, and with more files."""

    def run(command, branch="main", more=(), kind="bubblewrap", setup=":", checkout=project.path):
        steps = "RUN apt-get update && apt-get install -y --no-install-recommends git"
        box = sandbox(kind, **({"image": image("git", steps)} if kind == "container" else {}))
        folder = tmp_path_factory.mktemp("checkout")
        repository = stack.enter_context(Repository.borrow(folder / "bare", checkout))
        base = repository.resolve("main")
        trees = Trees(repository, base)
        code = {change.path: change.after for change in changes(repository, base, repository.resolve(branch))}
        held, files = trees.change(trees.base(box, folder / "tree"), code)
        space = box.prepare(folder / "tree", Job(command=setup, timeout=60, files=files))
        assert (space.setup.exit_code, space.setup.log, space.written) == (0, "", set())
        done = space.run(Job(command=command, timeout=60, files=trees.change(held, dict(more))[1]))
        assert done.exit_code == 0, done.log
        return done.log.splitlines()

    with ExitStack() as stack:
        yield run


def test_git_sees_the_files_under_test_the_bases_past_and_no_rival(project, shell, any_kind):
    command = f"""set -e; {CLEAN}
        test "$(git rev-parse --show-toplevel)" = "$JUDGE_TREE"
        git describe --tags | cut -c-4; git ls-files | xargs; git log --format=%an | xargs; git rev-parse HEAD~
        git for-each-ref --format='%(refname)'; git show v1:gone.py; git fsck --no-dangling --no-progress 2>&1 >&-
        git cat-file -e {project.git("rev-parse", "rival:a.py")} || echo no rival
        grep -rl -e hunter2 -e {project.path} -e /bare .git || echo no trace"""
    more = {"test_it.py": written("pass\n")}
    log = shell(command, "mine", more, any_kind, setup=f"{CLEAN} && test -e new/b.py && git config some.thing 1")
    assert [line for line in log if not line.startswith("notice:")] == [
        *("v1-2", ".gitattributes a.py dos.txt link new/b.py test_it.py", "judge Test Test"),
        *(project.git("rev-parse", "main"), "refs/tags/v1", "1", "no rival", "no trace"),
    ]


def test_the_base_is_its_own_commit_and_an_edit_shows(project, shell):
    log = shell(f"{CLEAN} && git rev-parse HEAD && echo 9 >a.py && git status --porcelain")
    assert log == [project.git("rev-parse", "main"), " M a.py"]


@pytest.mark.parametrize("branch", ["main", "edits", "converts", "plain"])
def test_every_file_has_the_bytes_that_a_clone_gives_it(project, shell, tmp_path, branch):
    attributes = "*.csv text eol=crlf\n*.c ident\n*.ps1 working-tree-encoding=UTF-16LE\n"
    files = {"data/a.csv": b"a,b\r\n", "a.c": "$Id$\n", "a.ps1": "é\n".encode("utf-16-le"), "data/b.txt": "b\n"}
    project.commit({".gitattributes": attributes} | files)
    project.branch("edits", {"data/a.csv": b"c,d\r\n", "new.csv": b"e\r\n"})
    project.branch("converts", {"data/.gitattributes": "*.txt eol=crlf\n"})
    project.git("switch", "-qc", "plain")
    project.git("rm", "-q", ".gitattributes")
    project.git("commit", "-qm", "Convert nothing")
    project.git("clone", "-qb", branch, ".", tmp_path / "clone")
    command = "git ls-files | xargs cksum"
    by_hand = subprocess.check_output(command, shell=True, cwd=tmp_path / "clone", text=True)
    assert shell(f"{CLEAN} && {command}", branch) == by_hand.splitlines()


def test_the_commit_depends_on_the_files_alone(project, shell):
    more = {"a.py": written("3\n")}
    assert shell("git rev-parse HEAD", "rival") == shell("git rev-parse HEAD", more=more)


def test_no_job_can_change_the_history(shell):
    command = 'cd "$(cat .git/objects/info/alternates)/pack" && ! rm -f * 2>&- && ! chmod u+w * 2>&- && ls | wc -l'
    assert int(shell(command)[0]) >= 2


@pytest.mark.parametrize("limit", ["MAX_COMMITS_WITH_FILES", "MAX_HISTORY_BYTES"])
def test_a_long_history_keeps_its_commits_and_tags_but_not_its_old_files(shell, monkeypatch, limit):
    monkeypatch.setattr(history, limit, 1)
    monkeypatch.setattr(history, "RECENT_COMMITS", 1)
    log = shell(f"{CLEAN} && git describe | cut -c-4 && git log --oneline | wc -l && ! git ls-tree v1 2>&-", "mine")
    assert log == ["v1-2", "3"]


def test_past_the_last_limit_the_history_is_shallow(shell, monkeypatch):
    monkeypatch.setattr(history, "MAX_COMMITS", 1)
    assert shell("git rev-parse --is-shallow-repository; git tag; git log --oneline | wc -l") == ["true", "1"]


def test_a_shallow_clone_gives_what_it_has(project, shell, tmp_path):
    project.git("clone", "-q", "--depth=1", f"file://{project.path}", tmp_path / "clone")
    assert shell(f"{CLEAN} && git log --oneline | wc -l", checkout=tmp_path / "clone") == ["1"]


def test_the_identity_follows_the_base_and_its_tags_but_no_rival(project, tmp_path):
    def identity():
        with Repository.borrow(tmp_path / "bare", project.path) as repository:
            return Trees(repository, repository.resolve("main")).identity({})

    first = identity()
    project.git("tag", "v3", project.branch("late", {"a.py": "4\n"}))
    assert identity() == first
    project.git("tag", "v1.1")
    tagged = identity()
    project.commit({})
    assert len({first, tagged, identity()}) == 3

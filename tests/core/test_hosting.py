"""What `judge init` finds out for the workflow."""

import json

import pytest

from judge.app.hosting import action_of, parse_action, takes_forks
from judge.errors import InputError
from tests.support.repos import Repo

COMMIT = "a" * 40
FROM_GIT = {"vcs_info": {"vcs": "git", "commit_id": COMMIT}}


@pytest.mark.parametrize(
    ("record", "action"),
    [
        ({"url": "https://github.com/octo/judge"} | FROM_GIT, f"octo/judge@{COMMIT}"),
        ({"url": "https://user:secret@GitHub.com/octo/my.judge.git/"} | FROM_GIT, f"octo/my.judge@{COMMIT}"),
        ({"url": "ssh://git@git.example.com:22/octo/judge.git"} | FROM_GIT, f"octo/judge@{COMMIT}"),
        ({"url": "https://github.com/octo/judge/archive/refs/tags/v1.2.0.tar.gz"}, "octo/judge@v1.2.0"),
        ({"url": "https://elsewhere.example.com/octo/judge"} | FROM_GIT, ""),
        ({"url": "file:///nowhere/judge.whl"}, ""),
        ({}, ""),
    ],
)
def test_the_action_is_where_the_judge_was_installed_from(repo, record, action):
    repo.git("remote", "add", "origin", "git@git.example.com:team/project.git")
    assert action_of(json.dumps(record), repo.path) == action


def test_from_a_clone_it_is_the_last_commit_that_was_pushed(repo, tmp_path):
    clone = Repo(tmp_path / "my clone")
    pushed = clone.commit({"a": "1"})
    record = json.dumps({"url": clone.path.as_uri(), "dir_info": {}})
    clone.git("remote", "add", "origin", "git@github.com:octo/judge.git")
    assert action_of(record, repo.path) == ""
    clone.git("update-ref", "refs/remotes/origin/main", pushed)
    clone.commit({"a": "2"})
    assert action_of(record, repo.path) == f"octo/judge@{pushed}"


@pytest.mark.parametrize("text", ["", "octo/judge", "OWNER/agent-pr-judge@v1", "octo/judge@REF", "a/b@c\n  run: d"])
def test_a_placeholder_or_anything_else_that_cannot_resolve_is_refused(text):
    with pytest.raises(InputError, match="--action"):
        parse_action(text)


@pytest.mark.parametrize(
    ("subject", "forks"),
    [("Merge pull request #1 from ann/fix", True), ("Merge pull request #1 from Octo/fix", False), ("Fix (#1)", None)],
)
def test_the_history_shows_whether_forks_matter(repo, subject, forks):
    repo.git("remote", "add", "origin", "https://github.com/octo/demo")
    assert takes_forks(repo.path, repo.commit({"a": "1"}, subject)) is forks

"""`judge issue`, as a process."""

import json
import shlex
import shutil

import pytest

from tests.support.github import events
from tests.support.github.action import BASE, GOOD, TEST, three_rivals
from tests.support.repos import run_judge


@pytest.fixture
def judge(hub, cache_dir):
    flags = ("--sandbox", "bubblewrap", "--cache-dir", cache_dir, "--json")
    return lambda *arguments, env=None: run_judge("issue", *arguments, *flags, env=hub.environment() | (env or {}))


def test_the_verdicts_own_command_reproduces_it_and_posts_only_when_asked(hub, act, judge):
    three_rivals(hub)
    hub.items[3].draft = True
    posted = act(events.pull_request(hub, 2), drafts="false", require_recommended="true").verdict
    hub.all_comments.clear()
    hub.all_statuses.clear()
    arguments = shlex.split(posted["subject"]["reproduce"])[2:]
    done = judge(*arguments)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["ranking"] == posted["ranking"]
    assert "Judging 2 candidates" in done.stderr and not hub.all_comments and not hub.all_statuses
    judge(*arguments, "--post")
    assert len(hub.all_comments) == 3 and hub.states(2, 3, 4) == ["success", "success", "failure"]


def test_a_repositorys_settings_do_not_reach_into_this_machine(hub, judge):
    hub.repo.commit(BASE | {".github/agent-pr-judge.yml": "env: CANARY\nsetup: exit ${CANARY:-41}\n"})
    hub.pull(2, "fix", GOOD)
    plain, asked = (
        judge("octo/demo#2", "--test", TEST, *flags, env={"CANARY": "42"}) for flags in ([], ["--env", "CANARY"])
    )
    assert "Ignoring env" in plain.stderr and "exit code 41" in plain.stdout
    assert "exit code 42" in asked.stdout


@pytest.mark.parametrize(
    ("target", "message"),
    [("12", "OWNER/REPO#12"), ("octo/demo#9", "has no issue 9"), ("octo/demo#1", "nothing to judge")],
)
def test_a_bad_target(hub, judge, target, message):
    hub.repo.commit(BASE)
    hub.issue(1)
    done = judge(target)
    assert (done.returncode, done.stdout) == (2, "") and message in done.stderr


def test_a_token_that_only_reads_judges_strangers_forks_but_never_without_a_sandbox(hub, judge):
    hub.repo.commit(BASE)
    hub.issue(1)
    hub.pull(2, "main", GOOD, body="Fixes #1", fork="stranger/demo", author="stranger")
    hub.comment(1, "maintainer", "/judge accept #2 fine")
    hub.writable.clear()
    hub.refused.add("permission")
    commands = ("octo/demo#1", "--setup", "true", "--test", TEST, "--search", "0")
    verdict = json.loads(judge(*commands).stdout)
    assert verdict["recommended"] == "#2" and "who has write access" in verdict["warnings"][-1]
    assert "waits for a maintainer" in " ".join(judge(*commands, "--forks", "trusted").stderr.split())
    assert not hub.writes()

    programs = hub.repo.path.parent / "programs"
    programs.mkdir()
    (programs / "git").symlink_to(shutil.which("git"))
    bare = {"PATH": str(programs), "DOCKER_HOST": f"unix://{programs}/none.sock"}
    done = run_judge("issue", *commands, env=hub.environment() | bare)
    assert (done.returncode, done.stdout) == (3, "") and "bubblewrap" in done.stderr

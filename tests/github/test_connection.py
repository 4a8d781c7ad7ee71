import math

import pytest

from judge.errors import InfrastructureError, InputError
from judge.github.api import GitHub
from judge.github.connection import WRITES_PER_MINUTE, RefusedError, find_site
from judge.github.facts import Status
from tests.support.github import Fault, StandIn

COMMIT = "a" * 40
READS = {
    "graphql": lambda github: github.default_branch == "main",
    "rest": lambda github: github.can_write("colleague"),
}


@pytest.mark.parametrize("read", READS.values(), ids=READS)
@pytest.mark.parametrize("kind", ["502", "drop", "cut"])
def test_a_read_is_tried_again(hub, github, kind, read):
    hub.faults.append(Fault(kind, times=3))
    assert read(github)
    assert len(hub.requests) == 4


@pytest.mark.parametrize("read", READS.values(), ids=READS)
@pytest.mark.parametrize("kind", ["primary", "secondary"])
def test_a_rate_limit_is_waited_out(hub, github, pauses, kind, read):
    hub.faults.append(Fault(kind, wait=200))
    assert read(github)
    assert pauses == [pytest.approx(200, abs=30)]


@pytest.mark.parametrize("read", READS.values(), ids=READS)
def test_a_long_rate_limit_is_a_message_and_never_a_missing_permission(hub, github, pauses, read):
    hub.faults.append(Fault("primary", wait=3000))
    with pytest.raises(InfrastructureError, match=r"rate limit\. Run again in 5[01] min"):
        read(github)
    assert not pauses


def test_an_outage_ends_in_a_message(hub, github):
    hub.faults.append(Fault("502", times=math.inf))
    with pytest.raises(InfrastructureError, match="Could not list the open pull requests: GitHub did not answer"):
        github.open_pulls()


def test_a_page_that_times_out_shrinks(hub, github):
    for number in range(1, 61):
        hub.pull(number, f"b{number}")
    hub.slowest_page = 30
    assert [pull.number for pull in github.open_pulls()] == list(range(1, 61))
    assert len(hub.requests) == 2 + 3


def test_only_a_burst_of_writes_pauses(hub, github, pauses):
    for _ in range(WRITES_PER_MINUTE):
        github.set_status(COMMIT, "gate", Status("success", "", hub.url))
    assert not pauses
    github.set_status(COMMIT, "gate", Status("success", "", hub.url))
    assert len(pauses) == 1


def test_a_missing_permission_is_named(hub, github):
    hub.writable.clear()
    with pytest.raises(RefusedError, match="statuses: write"):
        github.set_status(COMMIT, "gate", Status("success", "", hub.url))


def test_a_bad_token_is_not_repeated(hub):
    site = find_site(hub.name, hub.environment(), "ghp_expiredExpired")
    with pytest.raises(InfrastructureError, match="rejects the token") as caught:
        GitHub(site).open_pulls()
    assert "ghp_" not in f"{caught.value} {site}"


def test_enterprise_addresses(tmp_path):
    with StandIn(tmp_path, enterprise=True) as hub:
        github = GitHub(find_site(hub.name, {"GITHUB_SERVER_URL": f"{hub.url}/", "GH_TOKEN": f"{hub.token}\n"}))
        assert github.default_branch == "main" and github.can_write("maintainer")
    assert [request.path[:8] for request in hub.requests] == ["/api/gra", "/api/v3/"]


@pytest.mark.parametrize(
    ("api", "server"),
    [
        ("https://api.github.com", "https://github.com"),
        ("https://git.example.invalid/api/v3", "https://git.example.invalid"),
        ("https://api.octo.ghe.com", "https://octo.ghe.com"),
    ],
)
def test_one_address_implies_the_other(api, server):
    for given in ({"GITHUB_API_URL": api}, {"GITHUB_SERVER_URL": server}):
        site = find_site("octo/demo", given, "token")
        assert (site.api_url, site.server_url) == (api, server)


@pytest.mark.parametrize(
    ("repository", "environment", "cause"),
    [
        ("demo", {"GITHUB_TOKEN": "t"}, "OWNER/REPO"),
        ("octo/..", {"GITHUB_TOKEN": "t"}, "OWNER/REPO"),
        ("octo/demo", {}, "needs a token"),
        ("octo/demo", {"GITHUB_TOKEN": "a\nb"}, "needs a token"),
        ("octo/demo", {"GITHUB_TOKEN": "t", "GITHUB_SERVER_URL": "example.invalid"}, "https://"),
    ],
)
def test_bad_coordinates(repository, environment, cause):
    with pytest.raises(InputError, match=cause):
        find_site(repository, environment)


def test_a_repositorys_former_name_is_refused_with_the_new_one(hub):
    hub.former_names.add("octo/old")
    with pytest.raises(InputError, match="is now `octo/demo`"):
        _ = GitHub(find_site("octo/old", hub.environment())).default_branch
    assert GitHub(find_site("Octo/Demo", hub.environment())).default_branch == "main"


def test_a_fork_that_the_token_may_not_see_does_not_hide_the_pull_requests(hub, github):
    hub.pull(2, "ours")
    hub.pull(3, "theirs", fork="colleague/demo")
    hub.forbidden_forks.add("colleague/demo")
    assert [(pull.repository, pull.from_fork) for pull in github.open_pulls()] == [(hub.name, False), ("", True)]

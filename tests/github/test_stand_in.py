"""The stand-in is worth something only if it refuses what GitHub would."""

import pytest
import requests

from tests.support.github import graph, schemas

STATUSES = f"/repos/octo/demo/statuses/{'a' * 40}"
UNPAGED = '{ repository(owner: "octo", name: "demo") { pullRequests(states: OPEN) { nodes { number } } } }'


@pytest.mark.parametrize(
    ("path", "body"),
    [
        (STATUSES, {"state": "green"}),
        (STATUSES, {"state": "success", "descripton": "typo"}),
        (STATUSES, {"state": "success", "description": "x" * 141}),
        (STATUSES, {"state": "success", "description": "🎉"}),
        ("/repos/octo/demo/issues/1/comments", {"body": "x" * 65_537}),
        ("/repos/octo/demo/issues/1/comment", {"body": "x"}),
        ("/graphql", {"query": "{ viewer { logon } }"}),
        (
            "/graphql",
            {"query": UNPAGED},
        ),
    ],
)
def test_a_wrong_request_is_a_violation(hub, path, body):
    hub.issue(1)
    with requests.Session() as session:
        session.trust_env = False
        session.post(hub.api_url + path, json=body, headers={"Authorization": f"token {hub.token}"}, timeout=60)
    assert hub.violations
    assert not hub.all_statuses and not hub.all_comments
    hub.violations.clear()


def test_a_wrong_reply_is_found():
    assert schemas.reply_problems("POST", "/repos/{owner}/{repo}/statuses/{sha}", 201, {"state": "success"})


def test_points_follow_githubs_rule():
    """One request for the repositories, 100 for their issues and 5,000 for those issues' labels."""
    query = "query($n: Int) { viewer { repositories(first: 100) { nodes { ...r } } } }"
    query += "fragment r on Repository { issues(first: $n) { nodes { labels(first: 60) { totalCount } } } }"
    assert (graph.points(query, {"n": 50}), graph.points("{ viewer { login } }", {})) == (51, 1)

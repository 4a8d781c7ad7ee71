import pytest
from hypothesis import given
from hypothesis import strategies as st

from judge.errors import InputError
from judge.github.connection import Site
from judge.github.events import Trigger, parse_target, read_event
from judge.github.links import closed_by_keyword, named_by_branch
from tests.support.github.schemas import example_payloads

SITE = Site(repository="octo/demo", api_url="", server_url="https://git.example.invalid", token="")
EVENTS = "pull_request pull_request_review issues issue_comment push workflow_dispatch workflow_run merge_group"


@pytest.mark.parametrize(
    ("body", "issues"),
    [
        ("Fixes #12", {12}),
        ("CLOSES: #12.\r\nresolved #13", {12, 13}),
        ("- **Fixes** #12", {12}),
        ("fix Octo/Demo#12", {12}),
        ("Closes GH-12", {12}),
        ("Closes https://git.example.invalid/octo/demo/issues/12", {12}),
        ("Closes <https://git.example.invalid/octo/demo/issues/12>", {12}),
        ("Fixes [#12](https://git.example.invalid/octo/demo/issues/12)", {12}),
        ("Fixes #12, #13", {12}),
        ("Fixes other/demo#12", set()),
        ("Fixes https://git.example.invalid/other/demo/issues/12", set()),
        ("See #12. It prefixes #13. Fixes #14x", set()),
        ("<!-- Fixes #12 -->\n\nText <!-- Fixes #13 -->", set()),
        ("`Fixes #12`\n```\nFixes #13\n```", set()),
        ("## Fixes\n\n#12 is related", set()),
    ],
)
def test_closing_keywords(body, issues):
    assert closed_by_keyword(body, SITE) == issues


@pytest.mark.parametrize(
    ("branch", "issues"),
    [
        ("claude/issue-12-20260101-1200", {12}),
        ("openhands-fix-issue-12", {12}),
        ("openhands-fix-issue-12-try3", {12}),
        ("copilot/fix-12", {12}),
        ("fix/Issue_12", {12}),
        ("Agents/12-parser", {12}),
        ("copilot/fix-404-page", set()),
        ("copilot/fix-12345678-aaaa-bbbb", set()),
        ("codex/upgrade-to-12", set()),
        ("reissue-12", set()),
        ("issue-12b", set()),
        ("12-parser", set()),
    ],
)
def test_branch_names(branch, issues):
    assert named_by_branch(branch, ["agents/{issue}-*"]) == issues


@given(st.integers(1, 999_999_999))
def test_a_pattern_takes_the_whole_number(number):
    assert named_by_branch(f"bot/{number}", ["*{issue}*"]) == {number}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (" 12 ", ("", 12)),
        ("#12", ("", 12)),
        ("octo/demo#12", ("octo/demo", 12)),
        ("https://git.example.invalid/octo/demo/issues/12#issuecomment-5", ("octo/demo", 12)),
        ("https://git.example.invalid/octo/demo/pull/12/files", ("octo/demo", 12)),
    ],
)
def test_ways_to_name_an_issue(text, expected):
    assert parse_target(text) == expected


@pytest.mark.parametrize("text", ["", "twelve", "#0", "12.5", "octo/demo", "9" * 20])
def test_what_names_no_issue(text):
    with pytest.raises(InputError, match="OWNER/REPO#12"):
        parse_target(text)


@pytest.mark.parametrize("event", EVENTS.split())
def test_every_published_payload_is_read(event):
    triggers = [read_event(event, payload) for payload in example_payloads(event)]
    assert any(trigger != Trigger() for trigger in triggers)
    assert all(trigger.number is None or trigger.number > 0 for trigger in triggers)


def test_a_malformed_payload_is_a_message():
    with pytest.raises(InputError, match="payload"):
        read_event("pull_request", {"pull_request": {"number": 1}})

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judge.errors import InputError
from judge.github.connection import Site
from judge.github.events import Trigger, parse_target, read_event
from judge.github.links import closed_by_keyword, loosely_linked, named_by_branch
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
        ("fix/12-parser", {12}),
        ("ada/bugfix/12", {12}),
        ("gh-12-parser", {12}),
        ("cursor/fix-issue-12-8339", {12}),
        ("claude/issue-12-revert-the-rounding", {12}),
        ("fix/404-page", set()),
        ("feature/2-factor-auth", set()),
        ("fix/3-11-support", set()),
        ("fix-issue-2026-01-15", set()),
        ("cursor/fix-lint-issues-8339", set()),
        ("cursor/fix-login-issue-8339", set()),
        ("codex/fix-lint-issues-2", set()),
        ("revert-15-claude/issue-12-20260101", set()),
        ("ada/revert-issue-12", set()),
        ("dependabot/github_actions/octo/close-issue-3", set()),
        ("renovate/octo-close-issue-3", set()),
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


@pytest.mark.parametrize(
    "text",
    [
        "Fixes issue #12",
        "This addresses #12.",
        "A fix for #12",
        "Issue: #12",
        "Summary\r\n\r\n- **Issue:** octo/demo#12\r\n- Tests: yes",
        "## Issue\n\n#12",
        "## Linked issue:\n- #12",
        "Issue #12\n\nThe parser dropped a unit.",
        "Resolves GitHub issue 12",
        "This PR implements the feature request in #12",
        "Solves the crash in `parse` reported in https://git.example.invalid/octo/demo/issues/12",
        "Addressing [the bug](https://git.example.invalid/octo/demo/issues/12)",
        "Keep the last unit (issue #12)",
        "Closing\u00a0#12",
        "Unlike #13, this addresses #12. It is blocked by #14.",
    ],
)
def test_loose_links(text):
    assert loosely_linked(text, SITE) == {12}


@pytest.mark.parametrize(
    "text",
    [
        "Unlike #12, this is small",
        "Blocked by #12. See issue #12. Related to #12. Depends on issue 12.",
        "This does not fix #12, and doesn’t yet address issue #12",
        "Not a fix for #12",
        "A follow-up to the fix for #12",
        "Builds on the patch for issue #12",
        "A later PR will address #12",
        "Issue #12 is about something else",
        "Fixes a regression introduced in #12",
        "Fix the tests but not the crash described in #12",
        "Addresses other/demo#12 and fixes [#12](https://git.example.invalid/other/demo/issues/12)",
        "> Addresses #12",
        "`Addresses #12` <!-- Issue: #12 -->",
        "Fixes 12 warnings. Fixes issue 12.5",
        "(#12)",
    ],
)
def test_a_mention_is_no_link(text):
    assert not loosely_linked(text, SITE) and not closed_by_keyword(text, SITE)


@pytest.mark.parametrize(
    ("title", "issues"),
    [
        ("[WIP] Fix #12", {12}),
        ("Fix issue 12: keep the last unit", {12}),
        ("#12: Keep the last unit", {12}),
        ("[#12] Keep the last unit", {12}),
        ("fix(#12): keep the last unit", {12}),
        ("Keep the last unit (#12)", {12}),
        ("Fix the parser for issue #12", {12}),
        ('Revert "Fix #12"', set()),
        ("Prepare for the release after #12", set()),
        ("Fix 12 typos", set()),
    ],
)
def test_titles(title, issues):
    assert loosely_linked(title, SITE, is_title=True) == issues


@given(st.lists(st.sampled_from(["Fix", "issue", "#12", "12", ":", " ", "\n", "not ", "[", "](", "> ", "## ", "`"])))
def test_any_text_names_only_numbers_that_it_holds(parts):
    text = "".join(parts)
    assert all(
        str(number) in text for number in loosely_linked(text, SITE, is_title=True) | closed_by_keyword(text, SITE)
    )

"""The project's own checks: what is read, and what it says of a candidate."""

import pytest

from judge.github import checks
from judge.github.facts import Check, CheckState

PASSED, FAILED, UNFINISHED, SKIPPED = CheckState


def lint(state, **more):
    return Check(**{"name": "lint", "workflow": "CI", "state": state} | more)


@pytest.mark.parametrize(
    ("head", "base", "expected"),
    [
        ([lint(FAILED)], [[lint(PASSED)]], ["check-fails"]),
        ([lint(FAILED)], [[lint(FAILED)], [lint(PASSED)]], []),
        ([lint(FAILED)], [[lint(UNFINISHED)], [lint(SKIPPED)], [lint(PASSED)]], ["check-fails"]),
        ([lint(FAILED)], [[lint(PASSED, workflow="Docs")]], ["check-fails-unmatched"]),
        ([lint(FAILED)], [[]], ["check-fails-unmatched"]),
        ([lint(PASSED), lint(SKIPPED, name="deploy")], [[lint(FAILED)]], []),
        ([lint(UNFINISHED)], [], ["check-unfinished"]),
        ([lint(PASSED, order=2), lint(FAILED, order=1)], [[lint(PASSED)]], []),
        ([lint(PASSED, order=2, event="push"), lint(FAILED, order=1)], [[lint(PASSED)]], ["check-fails"]),
    ],
)
def test_what_a_check_says(head, base, expected):
    assert [fact.id for fact in checks.facts_of("#2", checks.current(head), base)] == expected


WORKFLOWS = {
    "ci.yml": """
        name: CI
        jobs:
          test: {steps: [{run: pytest}]}
          verdict: {name: "Pick ${{ matrix.os }}", steps: [{uses: Octo/Agent-PR-Judge@v1}]}
          many: {uses: octo/agent-pr-judge/.github/workflows/matrix.yml@v1}
    """,
    "wake.yml": "{name: Wake the judge, jobs: {wake: {steps: []}}}",
    "broken.yml": "jobs: [",
    "notes.txt": "words",
}


@pytest.mark.parametrize(
    ("workflow", "name", "ours"),
    [
        ("CI", "test", False),
        ("CI", "Pick linux", True),
        ("CI", "many / publish", True),
        ("", "many / publish", True),
        ("Other", "many", False),
        ("CI", "many tests", False),
        ("Wake the judge", "Wake the judge", True),
    ],
)
def test_the_judges_own_jobs_are_known_by_what_they_use(workflow, name, ours):
    jobs = checks.own_jobs(WORKFLOWS, ["/agent-pr-judge"])
    assert any(job.made(lint(UNFINISHED, name=name, workflow=workflow)) for job in jobs) is ours


def test_runs_statuses_and_unapproved_workflows_are_read_past_the_first_page(hub, github):
    head = hub.pull(2, "fix").head
    for index in range(120):
        hub.check(2, f"test ({index})", "SUCCESS")
    hub.check(2, "slow", "TIMED_OUT")
    hub.check(2, "stopped", "CANCELLED")
    hub.check(2, None, "ACTION_REQUIRED", workflow="Docs")
    hub.set_status(head, "error", target_url="javascript:alert(1)", context="ci/other")
    found = {check.name: check for check in github.checks([head])[head] if check.state is not PASSED}
    assert {name: check.state for name, check in found.items()} == {
        "slow": FAILED,
        "stopped": UNFINISHED,
        "Docs": UNFINISHED,
        "ci/other": FAILED,
    }
    assert found["ci/other"].url == "" and found["slow"].url.endswith("/runs/121")


def test_without_actions_read_only_the_workflows_name_is_missing(hub, github):
    head = hub.pull(2, "fix").head
    hub.check(2, "lint", "FAILURE")
    hub.refused.add("workflowRun")
    assert [(check.name, check.workflow) for check in github.checks([head])[head]] == [("lint", "")]
    assert not github.checks_refused

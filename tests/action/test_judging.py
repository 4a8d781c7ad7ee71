"""From an event to comments, statuses and outputs."""

import json
from pathlib import Path

import pytest

from judge.report.record import read_record
from tests.support.github import events
from tests.support.github.action import ALSO_GOOD, BASE, BREAKS, BUG, GOOD, PROOF, run_action, three_rivals

SETTINGS = ".github/agent-pr-judge.yml"


@pytest.fixture
def alone(hub):
    hub.repo.commit(BASE)
    return hub.pull(2, "fix-clamp", GOOD)


def test_a_verdict_reaches_every_place_and_is_updated_in_place(hub, act):
    three_rivals(hub)
    outcome = act(events.pull_request(hub, 4, "opened"))
    assert outcome.code == 0, outcome.log
    assert hub.states(2, 3, 4) == ["success", "success", "failure"]
    assert "test_above" in hub.status(4)["description"] and "/actions/runs/7" in hub.status(4)["target_url"]
    assert [[comment.body for comment in hub.comments(number)] for number in (1, 2)] == [[outcome.summary]] * 2
    assert "Adds no test" in hub.comments(3)[0].body.partition("**Merge #2")[0]
    assert hub.comments(4)[0].body.split("\n")[1].startswith("**For the agent of #4**")
    assert (outcome.outputs["recommended"], outcome.outputs["gate"]) == ("#2", "false")
    assert float(outcome.outputs["composite"]) == pytest.approx(outcome.rows["#2"]["composite"], abs=0.05)
    assert hub.token not in outcome.log + outcome.summary + json.dumps(outcome.verdict)

    identifiers = [comment.id for comment in hub.all_comments]
    head = hub.push(4, ALSO_GOOD, force=True)
    assert act(events.pull_request(hub, 4)).outputs["gate"] == "true"
    assert [comment.id for comment in hub.all_comments] == identifiers
    assert all(head[:7] in comment.body for comment in hub.all_comments)
    assert hub.states(2, 3, 4) == ["success"] * 3


def test_only_the_recommended_passes_when_asked_and_a_closed_rival_makes_way(hub, act):
    three_rivals(hub)
    act(events.issues(hub, 1), require_recommended="true")
    assert hub.states(2, 3, 4) == ["success", "failure", "failure"]
    hub.items[2].state = "CLOSED"
    act(events.pull_request(hub, 2, "closed"), require_recommended="true")
    assert hub.states(3, 4) == ["success", "failure"]
    assert read_record(hub.comments(1)[0].body).recommended == "#3"
    hub.items[3].state = hub.items[4].state = "CLOSED"
    act(events.pull_request(hub, 3, "closed"))
    assert "No pull request or branch is left" in hub.comments(1)[0].body


@pytest.mark.parametrize(("where", "commented"), [("issue", [1]), ("pull-requests", [2, 3, 4]), ("none", [])])
def test_where_to_comment_and_no_status_without_a_gate(hub, act, where, commented):
    three_rivals(hub)
    outcome = act(events.dispatch(hub, issue="#1"), comment=where, min_score="")
    assert (outcome.code, outcome.outputs["gate"], hub.all_statuses) == (0, "", [])
    assert sorted(comment.number for comment in hub.all_comments) == commented


def test_a_lone_pull_request_gets_a_comment_only_once_it_fails(hub, act, alone):
    assert act(events.pull_request(hub, 2)).code == 0
    assert (hub.states(2), hub.all_comments) == (["success"], [])
    hub.push(2, BREAKS, force=True)
    assert act(events.pull_request(hub, 2)).code == 1
    assert hub.states(2) == ["failure"] and "test_above" in hub.comments(2)[0].body
    hub.push(2, GOOD, force=True)
    act(events.pull_request(hub, 2))
    assert [read_record(comment.body).recommended for comment in hub.all_comments] == ["#2"]


def test_a_branch_without_a_pull_request(hub, act):
    hub.repo.commit(BASE)
    hub.issue(1)
    heads = [hub.branch("claude/issue-1-a", GOOD), hub.branch("claude/issue-1-b", BREAKS)]
    assert act(events.push(hub, "claude/issue-1-b")).outputs["recommended"] == "claude/issue-1-a"
    assert hub.states(*heads) == ["success", "failure"]
    assert [comment.number for comment in hub.all_comments] == [1]


def test_outside_the_filters_is_green_with_no_run_and_no_comment(hub, act):
    three_rivals(hub)
    hub.items[4].author = "dependabot[bot]"
    outcome = act(events.pull_request(hub, 4), ignore_authors="dependabot")
    assert hub.states(2, 3, 4) == [None, None, "success"]
    assert hub.status(4)["description"].startswith("Not in scope")
    assert not hub.all_comments and "Judging" not in outcome.log and "not in scope" in outcome.summary


def test_a_rival_that_leaves_the_filters_leaves_the_verdict(hub, act):
    three_rivals(hub)
    act(events.pull_request(hub, 2), ignore_labels="skip")
    hub.items[2].labels = ("skip",)
    outcome = act(events.pull_request(hub, 2, "labeled"), ignore_labels="skip")
    assert outcome.outputs["recommended"] == "#3" and "the label `skip`" in hub.comments(1)[0].body


def test_a_twin_outside_the_filters_cannot_turn_a_failing_head_green(hub, act):
    three_rivals(hub)
    act(events.pull_request(hub, 4), drafts="false")
    hub.pull(5, "twin", head=hub.items[4].head, draft=True)
    act(events.pull_request(hub, 5), drafts="false")
    assert hub.states(4) == ["failure"]


def test_a_strangers_fork_waits_for_a_maintainer(hub, act):
    hub.refused.discard("fork activity")
    three_rivals(hub)
    hub.pull(5, "main", ALSO_GOOD, body="Fixes #1", fork="stranger/demo", author="stranger")
    assert "Judging" not in act(events.workflow_run(hub, 5)).log
    assert hub.states(2, 5) == [None, "pending"] and "/judge" in hub.status(5)["description"]
    assert "#5" not in act(events.workflow_run(hub, 2)).rows
    assert hub.states(2, 5) == ["success", "pending"]
    act(events.comment(hub, hub.comment(5, "maintainer", "/judge")))
    assert hub.states(5) == ["success"]


def test_an_approval_lifts_a_hold(hub, act):
    hub.repo.commit(BASE)
    changed = {
        name: text.replace("== 9", "== 8").replace("value, high)", "value, high - 1)") for name, text in BASE.items()
    }
    hub.pull(2, "exclusive", changed)
    act(events.pull_request(hub, 2), min_score=50)
    assert hub.states(2) == ["pending"] and "approve" in hub.status(2)["description"]
    hub.review(2, "maintainer")
    act(events.review(hub, 2), min_score=50)
    assert hub.states(2) == ["success"]


def test_a_merge_group(hub, act, alone):
    act(events.pull_request(hub, 2))
    outcome = act(events.merge_group(hub, 2, "c" * 40))
    assert (outcome.code, hub.states("c" * 40)) == (0, ["success"])


def test_settings_and_templates_come_from_the_base_and_inputs_beat_them(hub, act):
    template = "{% raw %}Ours.{% endraw %}\n"
    hub.repo.commit(
        BASE | {SETTINGS: "min-score: 99\nstatus-name: ours\n", ".github/agent-pr-judge/verdict.md.j2": template}
    )
    hub.pull(2, "lax", BREAKS | {SETTINGS: "min-score: 0\nignore-authors: agent\n"})
    outcome = act(events.pull_request(hub, 2), min_score="")
    assert outcome.verdict["min_score"] == 99 and hub.status(2, "ours")["state"] == "failure"
    assert hub.comments(2)[0].body.splitlines()[1] == "Ours."
    assert act(events.pull_request(hub, 2), min_score=50).verdict["min_score"] == 50


def test_a_verdict_too_long_for_a_comment_is_whole_in_the_summary(hub, act):
    hub.repo.commit(BASE | {".github/agent-pr-judge/verdict.md.j2": "A line of ours.\n\n" * 5000})
    hub.pull(2, "breaks", BREAKS)
    outcome = act(events.pull_request(hub, 2))
    assert outcome.summary.count("A line of ours.") == 5000
    assert len(hub.comments(2)[0].body) <= 65_536 and read_record(hub.comments(2)[0].body)


def test_acceptance_tests_on_a_branch(hub, act):
    hub.repo.commit(BASE)
    hub.branch("acceptance/clamp", {"test_below.py": PROOF})
    hub.pull(2, "noop", {"limits.py": BUG.replace("Limits.", "Bounds.")})
    assert act(events.pull_request(hub, 2), acceptance="acceptance/clamp").rows["#2"]["standing"] == "failing"
    assert "no path on main and no ref" in act(events.pull_request(hub, 2), acceptance="acceptance/clump").log


def test_only_the_visible_issue_sets_the_task(hub, act):
    example = "```python\n>>> from limits import clamp\n>>> clamp({}, 0, 9)\n{}\n```\n"
    hub.repo.commit(BASE)
    hub.issue(1, body=f"{example.format(-1, 0)}<!--\n{example.format(-2, 77)}-->")
    hub.pull(2, "fix", ALSO_GOOD, body=f"Fixes #1\n{example.format(-3, 0)}")
    (row,) = act(events.pull_request(hub, 2)).verdict["matrix"]
    assert (row["kind"], row["passed_by"]) == ("example", ["#2"])


def test_findings_are_annotated_and_names_stay_text(hub, act):
    hub.repo.commit(BASE)
    hub.pull(
        2, "x##error]`|@all", GOOD | {"##[error]a,b.py": "def run(text):\n    return eval(text)\n"}, title="\r::x::"
    )
    lines = act(events.pull_request(hub, 2)).log.splitlines()
    assert any(line.startswith("::warning file=## [error]a%2Cb.py,line=2,") for line in lines)
    assert all("##[" not in line for line in lines)
    assert all(line.startswith(("::warning file=", "::notice file=")) for line in lines if line.startswith("::"))


def test_the_cache_counts_only_where_a_candidates_workflow_cannot_have_saved_it(hub, alone, tmp_path):
    cache = tmp_path / "cache"
    for event in (events.pull_request(hub, 2), events.push(hub, "fix-clamp")):
        assert "cache-dir is ignored" in run_action(hub, event, cache_dir=cache, test="true").log
    assert not cache.exists()
    run_action(hub, events.workflow_run(hub, 2), cache_dir=cache, test="true")
    assert list(cache.iterdir())


def test_the_output_folder_is_not_followed_out_of_the_workspace(hub, act, alone, tmp_path):
    (tmp_path / "run/workspace").mkdir(parents=True)
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "run/workspace/agent-pr-judge-output").symlink_to(tmp_path / "elsewhere")
    outcome = act(events.pull_request(hub, 2), folder=tmp_path / "run")
    assert outcome.code == 2 and "symbolic link" in outcome.log
    assert not list((tmp_path / "elsewhere").iterdir())


def test_a_problem_folder(hub, act):
    folder = Path(__file__).parents[2] / "examples/problems/rate-limiter"
    outcome = act(events.push(hub, "main"), problem=folder, min_score="", cache_dir="")
    assert outcome.code == 0, outcome.log
    assert outcome.verdict["problem"] == "rate-limiter" and outcome.outputs["recommended"] in outcome.rows
    assert outcome.outputs["recommended"] in outcome.summary and not hub.requests


def test_a_pass_on_a_laxer_base_does_not_open_the_default_branchs_gate(hub, act):
    hub.repo.commit(BASE)
    hub.branch("lax", {"test_limits.py": "def test_nothing():\n    assert True\n"})
    hub.pull(2, "breaks", BREAKS)
    act(events.pull_request(hub, 2), min_score=1)
    assert hub.states(2) == ["failure"]
    hub.pull(3, "twin", head=hub.items[2].head, base="lax")
    assert act(events.pull_request(hub, 3), min_score=1).rows["#3"]["gate"] is True
    assert {status["state"] for status in hub.all_statuses} == {"pending", "failure"} and hub.states(2) == ["failure"]


def test_another_base_cannot_choose_the_status_or_where_the_models_key_goes(hub, act):
    hub.repo.commit(BASE)
    hub.branch("lax", {SETTINGS: f"status-name: ci/tests\nllm-url: {hub.url}/model\nllm-model: any\nmin-score: 1\n"})
    hub.pull(2, "fix-clamp", GOOD, base="lax", body="Fixes #1")
    hub.pull(3, "other", ALSO_GOOD, base="lax", body="Fixes #1")
    hub.issue(1)
    outcome = act(events.pull_request(hub, 2), env={"JUDGE_LLM_KEY": "a-canary-key"}, min_score="")
    assert outcome.verdict["min_score"] == 1
    assert {status["context"] for status in hub.all_statuses} == {"agent-pr-judge/gate"}
    assert not [request for request in hub.requests if request.path.startswith("/model")]

"""The whole path: real branches, a real sandbox, and the stand-in as the model."""

from tests.support.model_server import answer
from tests.support.repos import PYTEST

HEADER = "from sizes import size\n\n\n"
PROPOSED = f"```python\n{HEADER}def test_negative():\n    assert size(-2) == 2\n```"


def module(expression):
    return {"sizes.py": f'def size(number):\n    """How big it is."""\n    return {expression}\n'}


def test_the_models_test_is_verified_in_the_sandbox_and_leaves_the_gate_alone(repo, server, tmp_path):
    repo.commit(module("number") | {"test_sizes.py": f"{HEADER}def test_positive():\n    assert size(2) == 2\n"})
    repo.branch("agent/right", module("abs(number)"))
    repo.branch("agent/wrong", module("int(number)"))
    (tmp_path / "issue.md").write_text("A size is never negative.\n")
    server.script = lambda question: answer("A") if question.is_comparison else PROPOSED

    verdict = repo.verdict(
        *("--issue-file", tmp_path / "issue.md", "--test", PYTEST, "--min-score", "70"),
        *("--llm-url", server.url, "--llm-model", "small", "agent/wrong", "agent/right"),
        env={"JUDGE_LLM_KEY": "sk-not-a-real-key"},
    )

    [test] = verdict["review"]["tests"]
    assert (test["passed_by"], test["failed_by"]) == (["agent/right"], ["agent/wrong"])
    assert (verdict["recommended"], verdict["tied"], verdict["review"]["tokens"]) == ("agent/right", [], 300)
    assert "test_negative`, which the model wrote" in verdict["justification"]
    assert len({(row["standing"], row["composite"], row["gate"]) for row in verdict["ranking"]}) == 1
    assert verdict["rows"]["agent/wrong"]["gate"] is True
    assert {question.headers["Authorization"] for question in server.questions} == {"Bearer sk-not-a-real-key"}
    assert not any("agent/" in question.text for question in server.questions)
    assert "sk-not" not in str(verdict)
